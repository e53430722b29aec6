"""Playing a node's own stored rounds again, and noticing if the game no longer goes as it did."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain as concatenate
from itertools import pairwise

from p2pgame_protocol.chain import Chain, Step
from p2pgame_protocol.messages import Act, Drop, Reveal, recall_round
from p2pgame_protocol.seating import SeatChange

CHECK_EVERY = 64  # rounds between comparisons of the state hash, which costs more than playing a round does


class Diverged(Exception):
    """The stored rounds lead to another state than the one that was signed, so the game's rules have changed."""

    def __init__(self, number: int) -> None:
        super().__init__(f"the replay differs from the signed state by round {number}")
        self.number = number


def replay(chain: Chain[Step], rounds: Iterable[Sequence[bytes]]) -> Iterator[list[Step | SeatChange]]:
    """Applies stored rounds to the chain, and yields what happened in each. Raises Diverged.

    The signatures were checked when the rounds came in, and are not checked again. Every message signs the state that
    it builds on, and the last round is always among those compared with it.
    """
    for raws, following in pairwise(concatenate(rounds, [()])):
        messages = recall_round(raws)
        body = messages[0].body
        is_compared = not following or chain.height % CHECK_EVERY == 0
        if not _is_expected(chain, body) or (is_compared and body.state != chain.state):
            raise Diverged(chain.height)
        yield chain.apply(messages)


def _is_expected(chain: Chain[Step], body: Act | Reveal | Drop) -> bool:
    """Says whether the game waits for this kind of round. The engine cannot take a draw that it did not ask for."""
    if chain.is_over:
        return False
    return isinstance(body, Drop) or isinstance(body, Reveal) == chain.is_drawing
