"""Scenario files: a position, played with chosen dice and cards on the real engine, and checked."""
