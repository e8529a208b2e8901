"""The conversation reader: a small trained model that tells what each message does."""
