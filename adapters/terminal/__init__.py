"""A chat platform in the terminal."""
