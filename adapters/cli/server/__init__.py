"""What `serve` wires together."""
