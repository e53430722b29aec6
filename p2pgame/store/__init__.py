"""Keys, saved games, records and preferences on disk."""
