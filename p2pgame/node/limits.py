"""How much, and how often, a node takes from others. Each limit is far above what honest play needs."""

MAX_FRAME = 512 * 1024  # bytes
MAX_GUESTS = 32  # spectators that a node remembers
MAX_APPLICANTS = 16  # people waiting at the door
MAX_EARLY = 96  # messages from one peer for rounds that are not yet reached
BATCH_ROUNDS = 128  # in one answer to a node that catches up
BATCH_BYTES = 192 * 1024

# What a frame costs of its link's allowance, for each COST_BYTES begun. A player's costs 1.
COST_BYTES = 4096
GUEST_COST = 10
STRANGER_COST = 500
LABOUR_COST = 100  # on top, where a few bytes ask for a batch of rounds or for a proof to be judged


class Allowance:
    """A token bucket."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second = per_second
        self._burst = burst
        self._left = float(burst)
        self._at = 0.0

    def spend(self, now: float, cost: int = 1) -> bool:
        self._left = min(self._burst, self._left + max(0.0, now - self._at) * self._per_second)
        self._at = now
        if self._left < cost:
            return False
        self._left -= cost
        return True


def frames() -> Allowance:
    return Allowance(per_second=10_000, burst=40_000)


def chat_lines(*, own: bool) -> Allowance:
    """Others get more room than oneself, since the network can bunch lines up."""
    return Allowance(per_second=2, burst=20 if own else 40)


def knocks() -> Allowance:
    return Allowance(per_second=1, burst=2 * MAX_APPLICANTS)
