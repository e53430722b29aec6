"""Full screen, plain lines and JSON lines: three views of one table."""
