"""How much a node takes from others, and how often. Each limit is far above what honest play needs."""

MAX_GUESTS = 32  # spectators that a node remembers
MAX_APPLICANTS = 16  # people waiting to be let in
MAX_EARLY = 96  # messages from one peer for rounds that this node has not reached
BATCH_ROUNDS = 128  # in one answer to a node that catches up
BATCH_BYTES = 32 * 1024  # A slow link carries this much well within the time that a node waits for an answer.

# Each link has an allowance of points. A frame costs its sender's rate for each COST_BYTES that it has begun.
COST_BYTES = 4096
OWNER_RATE = 1
GUEST_RATE = 10
STRANGER_RATE = 500
WORK_COST = 50  # This is added where a few bytes ask for much work: a batch of rounds, or judging a proof.


class TokenBucket:
    """Allows `burst` points at once, and then `per_second`."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second = per_second
        self._burst = burst
        self._left = float(burst)
        self._at = 0.0

    def spend(self, now: float, cost: int = 1) -> bool:
        """Takes the points if there are enough, and says whether there were."""
        earned = max(0.0, now - self._at) * self._per_second
        self._left = min(self._burst, self._left + earned)
        self._at = now
        if self._left < cost:
            return False
        self._left -= cost
        return True


def frames() -> TokenBucket:
    return TokenBucket(per_second=10_000, burst=40_000)


def own_chat() -> TokenBucket:
    return TokenBucket(per_second=2, burst=20)


def others_chat() -> TokenBucket:
    """Others get a larger burst than this node gives itself, since the network can bunch their lines up."""
    return TokenBucket(per_second=2, burst=40)


def join_requests() -> TokenBucket:
    return TokenBucket(per_second=1, burst=2 * MAX_APPLICANTS)


def unasked_entries() -> TokenBucket:
    """The times that a guest gets a seat in a lobby without being admitted anew."""
    return TokenBucket(per_second=1 / 30, burst=6)


def seat_requests() -> TokenBucket:
    return TokenBucket(per_second=1 / 20, burst=10)


def unasked_holds() -> TokenBucket:
    """The times that the table waits for a hand-over that no person here has agreed to, whoever asks for it."""
    return TokenBucket(per_second=1 / 60, burst=8)
