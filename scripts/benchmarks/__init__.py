"""The measurements of bench.py. Each yields rows: what, the figure, and its floor or peer."""
