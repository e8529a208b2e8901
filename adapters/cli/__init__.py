"""The command line, which wires the other adapters together."""
