"""A line of a game as players see it: the state, the names, and all that has happened."""

from collections.abc import Iterable
from typing import cast

from p2pgame.node.match import Match, Played, Step
from p2pgame.node.names import distinct
from p2pgame.node.notices import Happened, Names, SeatsChanged
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.messages import Reveal
from p2pgame_protocol.seating import Change, SeatChange


class Story:
    def __init__(self, chain: Chain[Step]) -> None:
        self.chain = chain
        self.seating = chain.seating
        self.match = cast(Match, chain.machine)
        self.game = self.match.game
        self.names = distinct(seat.name for seat in self.seating.seats)
        self.log: list[Happened] = []
        self.fortunes: list[tuple[int, ...]] = []  # everyone's, as each turn began
        self.draws = 0
        self.lone_draws = 0  # those made by one node alone, which could choose them
        self._turn = -1

    def names_of(self, keys: Iterable[bytes]) -> Names:
        wanted = set(keys)
        return tuple(name for name, seat in zip(self.names, self.seating.seats, strict=True) if seat.key in wanted)

    def note(self, steps: Iterable[Step | SeatChange]) -> list[Happened]:
        """Takes in the round that the chain has just applied."""
        number, game = self.chain.height - 1, self.game
        news = []
        if isinstance(self.chain.last[0].body, Reveal):
            self.draws += 1
            self.lone_draws += len(self.chain.last) == 1
        for step in steps:
            if isinstance(step, SeatChange):
                news.append(Happened(number, SeatsChanged(step.change, tuple(self.seating.seats_of(step.key)))))
                if step.change is Change.SEATED:
                    self._name_newcomer(step.key)
            elif not isinstance(step, Played):
                news.append(Happened(number, step))
        self.log += news
        if game.turn != self._turn or game.winners:
            self._turn = game.turn
            self.fortunes.append(tuple([game.fortune(seat) for seat in range(len(self.names))]))
        return news

    def _name_newcomer(self, key: bytes) -> None:
        [seat] = self.seating.seats_of(key)
        others = self.names[:seat] + self.names[seat + 1 :]
        [self.names[seat]] = distinct([self.seating.seats[seat].name], others)
