"""What players type and read."""
