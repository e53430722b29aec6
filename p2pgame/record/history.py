"""One fork of a game as players see it: the state, the names, and all that has happened."""

from collections import Counter
from collections.abc import Iterable
from typing import cast

from msgspec import Struct

from p2pgame.engine import Event
from p2pgame.names import Names, distinct
from p2pgame.record.adapter import EngineAdapter, Played, Step
from p2pgame.record.table_moves import SeatsChanged, TableEvent
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.messages import Act, Drop, Reveal, Round
from p2pgame_protocol.seating import Change, SeatChange
from p2pgame_protocol.standing import Standing

FIRST_RELEASE_BOTS = 1  # The version of the bots in release 0.1.0.


class Happened(Struct, frozen=True):
    """An event, and the number of the round that it happened in."""

    round: int
    event: Event | TableEvent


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
        self.draws_without_someone = 0  # The other draws that some player in the game had no part in.
        self.redraws: Counter[bytes] = Counter()  # How often a draw has been made again without each key.
        self.standing = Standing()
        self.absent: tuple[bytes, ...] = ()  # The owners who are in the game and do not sign.
        self.bots_versions: dict[bytes, int] = {}  # The version in each key's latest action.
        self._out_at: dict[bytes, int] = {}  # For each key, the height after it last signed a seat of its own out.
        self._in_game = self.game.in_game()
        self._have_signed: set[bytes] = set()
        self._turn = -1

    def names_of(self, keys: Iterable[bytes]) -> Names:
        """Returns the names of the seats that these keys own, in seat order."""
        wanted = set(keys)
        if not wanted:
            return ()
        return tuple(name for name, seat in zip(self.names, self.seating.seats, strict=True) if seat.key in wanted)

    def unconfirmed(self) -> Names:
        """Returns the players who do not stand behind this fork."""
        return self.names_of(self.unconfirmed_keys())

    def unconfirmed_keys(self) -> set[bytes]:
        silent = set(self.seating.owners) - self._have_signed - self.standing.acceptances.keys()
        return {*self.standing.unconfirmed, *self.yet_to_accept(), *silent}

    def yet_to_accept(self) -> list[bytes]:
        """Returns those whose last message is in the round that ended their game, and who have not accepted it.

        A message vouches only for the rounds before its own. Someone could keep one, and finish that round with it
        long after its signer had gone on in another way. Release 0.1.0 signed no acceptances, so none is asked of it.
        """
        chain, heights = self.chain, self.ending_heights()
        if not heights:
            return []
        accepted = {key: body.height for key, (_, body) in self.standing.acceptances.items()}
        if chain.is_over and not self.game.winners:  # The log is full, which is no result that anyone could accept.
            return list(heights)
        return [key for key in heights if accepted.get(key, 0) < heights[key] and not self.plays_first_release(key)]

    def ending_heights(self) -> dict[bytes, int]:
        """Returns, for each key, the height after the last round that it signed and that ended a game of its own."""
        if self.chain.is_over:
            return self._out_at | {body.signer: self.chain.height for _, body in self.chain.last}
        return self._out_at

    def has_vouched_beyond(self, key: bytes, height: int) -> bool:
        """Says whether a key that is out of the game went out, or accepted a head, above this height."""
        acceptance = self.standing.acceptances.get(key)
        return self._out_at.get(key, 0) > height or (acceptance is not None and acceptance.body.height > height)

    def plays_first_release(self, key: bytes) -> bool:
        """Only a key's own signature shows this, so that nobody can claim it for another."""
        return self.bots_versions.get(key) == FIRST_RELEASE_BOTS

    def slow_clocks(self) -> Names:
        """Returns the players whose nodes have not said that the time is up, if another has."""
        out_of_time = self.adapter.votes.out_of_time
        if not out_of_time or self.game.last_round or self.chain.is_over:
            return ()
        return tuple(self.names[seat] for seat in self.adapter.people() if seat not in out_of_time)

    def add_round(self, steps: Iterable[Step | SeatChange]) -> list[Happened]:
        """Takes in the round that the chain has just applied, and returns its events."""
        number = self.chain.height - 1
        self._count_signers(number)
        events = []
        for step in steps:
            if isinstance(step, SeatChange):
                seats = tuple(self.seating.seats_of(step.key))
                events.append(Happened(number, SeatsChanged(step.change, seats)))
                if step.change is Change.SEATED:
                    self._name_newcomer(step.key)
                elif step.change is Change.REDRAWN:
                    self.redraws[step.key] += 1
            elif not isinstance(step, Played):
                events.append(Happened(number, step))
        self.log += events
        self._sample_fortunes()
        return events

    def _count_signers(self, number: int) -> None:
        """Notes who took part in the last round, and who did not."""
        messages = self.chain.last
        first = messages[0].body
        absent, self.absent = self.absent, self.seating.absent()
        self._note_who_went_out(messages)
        if len(self._have_signed) < len(self.seating.owners):
            self._have_signed.update(body.signer for _, body in messages)
        if isinstance(first, Drop):  # Those whom a drop drops have no part in it.
            absent = self.absent
        if absent or self.standing.unconfirmed:
            self.standing.add_round(number, [body.signer for _, body in messages], absent)
        if isinstance(first, Reveal):
            self.draws += 1
            if len(messages) == 1:
                self.lone_draws += 1
            elif absent:
                self.draws_without_someone += 1
        elif isinstance(first, Act):
            for _, body in messages:
                if isinstance(body, Act):
                    self.bots_versions[body.signer] = body.bots_version

    def _note_who_went_out(self, messages: Round) -> None:
        in_game = self.game.in_game()
        if len(in_game) != len(self._in_game):
            keys = {self.seating.seats[seat].key for seat in self._in_game if seat not in in_game}
            self._out_at |= {body.signer: self.chain.height for _, body in messages if body.signer in keys}
            self._in_game = in_game

    def _sample_fortunes(self) -> None:
        game = self.game
        if game.turn < self._turn:  # The end of a turn has been taken back.
            self._turn = game.turn
            self.fortunes.pop()
        if game.turn != self._turn or game.winners:
            self._turn = game.turn
            self.fortunes.append(tuple(map(game.fortune, range(len(self.names)))))

    def _name_newcomer(self, key: bytes) -> None:
        [seat] = self.seating.seats_of(key)
        others = self.names[:seat] + self.names[seat + 1 :]
        [self.names[seat]] = distinct([self.seating.seats[seat].name], others)
