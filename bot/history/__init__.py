"""Messages that were not heard live."""
