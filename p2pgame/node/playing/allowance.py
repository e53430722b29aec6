"""How much each signer may add to the log. Without a limit, a cheat could fill every disk, and so end the game."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from p2pgame.engine import End, Roll
from p2pgame.record.adapter import EngineAdapter, Played
from p2pgame_protocol.messages import Act, Message, Reveal, Round, requests_in
from p2pgame_protocol.seating import SeatChange, Seating

# These are in bytes.
ALLOWANCE = 128 * 1024  # That is about a thousand moves with no throw between them.
ROUND_COST = 100
EARNED_BY_A_DRAW = 2048

HAND_OVER_GAP = 1.0  # seconds from an empty round until one that has only a hand-over is begun or answered


class Allowance:
    """Decides whether a round that someone has begun deserves an answer.

    An honest player begins a round only with something to do. So after one round in which nothing happened, the next
    must show its purpose. And a player who has added far more to the log than any game needs, as by going away and
    coming back without end, gets an answer only for rolling or for ending their turn.

    A hand-over falls through if someone takes their yes back. Those who have signed that round can make no move until
    it is complete, so it is always answered, but slowly.
    """

    def __init__(self) -> None:
        self._used: defaultdict[bytes, int] = defaultdict(int)
        self._last_round_was_empty = False

    def charge(self, messages: Round, seating: Seating) -> None:
        """Counts what each signer adds by its own choice, before the round is applied. Each draw forgives some."""
        for _, body in messages:
            if isinstance(body, Reveal) and body.signer in self._used:
                self._used[body.signer] -= EARNED_BY_A_DRAW
                if self._used[body.signer] <= 0:
                    del self._used[body.signer]
            elif isinstance(body, Act) and (body.moves or body.requests):
                size = sum([len(move.data) for move in body.moves])
                if body.requests and not _carries_only_good_requests(body, seating):
                    size += sum(map(len, body.requests))
                if size:
                    self._used[body.signer] += ROUND_COST + size

    def note_round(self, number: int, steps: Sequence[object]) -> None:
        """Takes what happened in a round. Nothing does in the first, which only brings commitments."""
        self._last_round_was_empty = number > 0
        for step in steps:
            if isinstance(step, SeatChange) and step.giver:  # A new key does not start afresh.
                self._used[step.key] = max(self._used[step.key], self._used[step.giver])
            if not (isinstance(step, Played) and step.refusal):
                self._last_round_was_empty = False

    def allows_hand_over(self, waited: float) -> bool:
        return waited >= HAND_OVER_GAP or not self._last_round_was_empty

    def deserves_answer(self, answers: Mapping[bytes, Message], adapter: EngineAdapter, waited: float) -> bool:
        """Says whether any message for the next round does, when the last round was `waited` seconds ago."""
        return bool(answers) and any(self._deserves_answer(body, adapter, waited) for _, body in answers.values())

    def _deserves_answer(self, body: object, adapter: EngineAdapter, waited: float) -> bool:
        if not isinstance(body, Act):
            return True
        if self._used.get(body.signer, 0) > ALLOWANCE:
            return _gets_on_with_game(body, adapter)
        if body.hand_over and self.allows_hand_over(waited):
            return True
        is_table_suspect = self._last_round_was_empty or max(self._used.values(), default=0) > ALLOWANCE
        return not is_table_suspect or _has_purpose(body, adapter)


def _carries_only_good_requests(act: Act, seating: Seating) -> bool:
    """Those cost their carrier nothing, since it is others who make them. The protocol limits their number."""
    good = {request.signer for request in requests_in(act) if seating.would_act_on(request, act.signer)}
    return len(good) == len(act.requests)


def _gets_on_with_game(act: Act, adapter: EngineAdapter) -> bool:
    onward = [adapter.move(adapter.game.active, action) for action in (Roll(), End())]
    return any(move in onward and not adapter.refusal(move) for move in act.moves)


def _has_purpose(act: Act, adapter: EngineAdapter) -> bool:
    return (
        any(adapter.refusal(move) is None for move in act.moves)
        or (act.leaving and adapter.seating.may_leave(act.signer))
        or any(adapter.seating.would_act_on(request, act.signer) for request in requests_in(act))
    )
