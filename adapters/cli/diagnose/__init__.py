"""`relembra doctor`."""
