"""Bots against bots, with no network: the same engine and the same bots as at a table."""
