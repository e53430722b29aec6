"""A property-trading board game for the terminal, played over the LAN with no server and no banker."""

__version__ = "0.3.1"
