"""A game as a log of rounds: how it begins, how the engine plays it, what has happened in it, and how it is checked.

A running node and `verify` both build on this package. It does no I/O of its own.
"""
