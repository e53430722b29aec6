"""One fork of a game as players see it: the state, the names, and all that has happened."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from p2pgame.engine import Event
from p2pgame.names import Names, distinct
from p2pgame.record.adapter import EngineAdapter, Played, Step
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.messages import Reveal
from p2pgame_protocol.seating import Change, SeatChange


@dataclass(frozen=True, slots=True)
class SeatsChanged:
    """An event that changes who plays a seat. The engine knows nothing of these."""

    kind: Change
    players: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Happened:
    """An event, and the number of the round that it happened in."""

    round: int
    event: Event | SeatsChanged


class History:
    """Follows a chain round by round. Only whoever applies the rounds calls `add_round`, and everyone else reads."""

    def __init__(self, chain: Chain[Step]) -> None:
        self.chain = chain
        self.seating = chain.seating
        self.adapter = cast(EngineAdapter, chain.machine)
        self.game = self.adapter.game
        self.names = distinct(seat.name for seat in self.seating.seats)
        self.log: list[Happened] = []
        self.fortunes: list[tuple[int, ...]] = []  # Everyone's fortune as each turn began.
        self.draws = 0
        self.lone_draws = 0  # The draws that one node made alone, and so could have chosen.
        self._turn = -1

    def names_of(self, keys: Iterable[bytes]) -> Names:
        """Returns the names of the seats that these keys own, in seat order."""
        wanted = set(keys)
        return tuple(name for name, seat in zip(self.names, self.seating.seats, strict=True) if seat.key in wanted)

    def add_round(self, steps: Iterable[Step | SeatChange]) -> list[Happened]:
        """Takes in the round that the chain has just applied, and returns its events."""
        number = self.chain.height - 1
        if isinstance(self.chain.last[0].body, Reveal):
            self.draws += 1
            if len(self.chain.last) == 1:
                self.lone_draws += 1
        events = []
        for step in steps:
            if isinstance(step, SeatChange):
                seats = tuple(self.seating.seats_of(step.key))
                events.append(Happened(number, SeatsChanged(step.change, seats)))
                if step.change is Change.SEATED:
                    self._name_newcomer(step.key)
            elif not isinstance(step, Played):
                events.append(Happened(number, step))
        self.log += events
        self._sample_fortunes()
        return events

    def _sample_fortunes(self) -> None:
        game = self.game
        if game.turn != self._turn or game.winners:
            self._turn = game.turn
            self.fortunes.append(tuple([game.fortune(seat) for seat in range(len(self.names))]))

    def _name_newcomer(self, key: bytes) -> None:
        [seat] = self.seating.seats_of(key)
        others = self.names[:seat] + self.names[seat + 1 :]
        [self.names[seat]] = distinct([self.seating.seats[seat].name], others)
