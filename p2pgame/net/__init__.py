"""Discovery and encrypted links."""
