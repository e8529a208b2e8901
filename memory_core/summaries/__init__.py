"""The extractive summary: a thread's own sentences, chosen with no language model."""
