"""A table whose game is under way. `playing.py` puts the parts together."""
