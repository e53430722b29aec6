"""A leaderless log of signed rounds with fair chance, for any deterministic game. It does no I/O. See SPEC.md."""
