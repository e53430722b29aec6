"""Sums up the rounds that were played without one key, for its player to accept or not."""

from typing import TypeAlias

from msgspec import Struct

from p2pgame.engine import events
from p2pgame.names import Names
from p2pgame.record.adapter import Played
from p2pgame.record.automatic import Check, check_round
from p2pgame.record.history import Happened, History
from p2pgame.record.table_moves import VoteEvent
from p2pgame_protocol.messages import Round

HARMLESS_SIZE = 64 * 1024  # bytes of missed rounds; many more could be meant to fill the log

# The stand-in's moves that its player will want to know of.
StandInEvent: TypeAlias = (
    events.Bought
    | events.AuctionWon
    | events.Built
    | events.Sold
    | events.DeedSold
    | events.Mortgaged
    | events.Pledged
    | events.Redeemed
)


class Summary(Struct, frozen=True):
    """What happened while a player was absent, up to one head. It names no winner."""

    height: int
    head: bytes
    played_by: Names
    turns: int
    fortunes: tuple[tuple[str, int, int], ...]  # Each player's name, and their fortune before and after.
    stand_in: tuple[StandInEvent, ...]
    draws: int
    lone_draws: int
    check: Check
    had_left: bool  # The player had typed `leave`, and was not dropped.
    is_out: bool
    seat_closed: bool
    is_over: bool
    undos: int = 0
    new_time_limit: int | None = None  # They have set this one, where 0 is none.
    is_last_round: bool = False
    was_stopped: bool = False  # The game has ended by a vote.
    has_no_seat: bool = False  # There is none to come back to, though the player is neither out nor closed.


class Absence:
    """Applies rounds to a history, and keeps track of those since the key last signed."""

    def __init__(self, history: History, key: bytes, *, is_playing: bool) -> None:
        """`is_playing` says whether the key plays on its own fork. It may have no seat yet where this one begins."""
        self.history = history
        self._key = key
        self.is_playing = is_playing
        self._fortunes = self._all_fortunes()  # The player has seen nothing from here on, not even what they signed.
        self._is_unseated = is_playing and key not in history.seating.owners
        self._check = Check.PASSED
        self._start_over()

    @property
    def has_missed_rounds(self) -> bool:
        return (self._is_unseated or self._key in self.history.standing.unconfirmed) and bool(self._signers)

    @property
    def is_harmless(self) -> bool:
        """Says whether nothing happened that a player could object to, so that they need not be asked."""
        if self._size > HARMLESS_SIZE:
            return False
        has_drawn = self.history.draws > self._draws
        has_voted = self._has_voted or self.history.adapter.votes.encoded() != self._votes
        return (
            not (has_drawn or has_voted or self._has_moved or self.history.chain.is_over)
            and self._check is Check.PASSED
        )

    def add_round(self, messages: Round) -> None:
        """Applies a round that has passed the chain's check."""
        history = self.history
        signers = [body.signer for _, body in messages]
        self._is_unseated &= self._key not in signers
        is_without_key = self._key not in signers and (self._is_unseated or history.seating.plays(self._key))
        if is_without_key or (self._key not in signers and self.has_missed_rounds):  # The stand-in may be out by now.
            self._check = self._check.worst(check_round(history, messages))
        if is_without_key:
            self._signers.update(signers)
            self._size += sum(len(message.raw) for message in messages)
        steps = history.chain.apply(messages)
        happened = history.add_round(steps)
        if is_without_key:
            seats = history.seating.seats_of(self._key)
            self._has_moved |= any(isinstance(step, Played) and step.move.seat in seats for step in steps)
            self._has_voted |= any(isinstance(each.event, VoteEvent | events.FinishVoted) for each in happened)
            self._note_stand_in(happened, seats)
        elif self._key in signers or self._key not in history.standing.unconfirmed:
            self._start_over()

    def summary(self) -> Summary:
        history, game, seating = self.history, self.history.game, self.history.seating
        votes = history.adapter.votes
        return Summary(
            height=history.chain.height,
            head=history.chain.head,
            played_by=history.names_of(self._signers),
            turns=game.turn - self._turn,
            fortunes=tuple(zip(history.names, self._fortunes, self._all_fortunes(), strict=True)),
            stand_in=tuple(self._stand_in),
            draws=history.draws - self._draws,
            lone_draws=history.lone_draws - self._lone_draws,
            check=self._check,
            had_left=self._had_left,
            is_out=self.is_playing and self._key in seating.owners and not seating.plays(self._key),
            seat_closed=self._key in seating.closed,
            is_over=history.chain.is_over,
            undos=votes.undos - self._undos,
            new_time_limit=None if votes.limit_number == self._limit_number else votes.time_limit,
            is_last_round=bool(game.last_round),
            was_stopped=bool(game.winners) and all(game.players[seat].votes_finish for seat in game.in_game()),
            has_no_seat=self._has_no_seat(),
        )

    def _has_no_seat(self) -> bool:
        seating, key = self.history.seating, self._key
        if key not in seating.owners:  # A newcomer sat down after this fork branched off.
            return True
        return key in seating.away and seating.plays(key) and seating.ticket(key) is None

    def _start_over(self) -> None:
        history = self.history
        self._turn = history.game.turn
        self._draws = history.draws
        votes = history.adapter.votes
        self._votes, self._undos, self._limit_number = votes.encoded(), votes.undos, votes.limit_number
        self._lone_draws = history.lone_draws
        last_signers = [body.signer for _, body in history.chain.last]
        self._had_left = self._key in last_signers and self._key in history.seating.away
        self._signers: set[bytes] = set()
        self._stand_in: list[StandInEvent] = []
        self._size = 0
        self._has_moved = self._has_voted = False
        self._check = Check.PASSED

    def _all_fortunes(self) -> list[int]:
        return [self.history.game.fortune(seat) for seat in range(len(self.history.names))]

    def _note_stand_in(self, happened: list[Happened], seats: list[int]) -> None:
        for each in happened:
            if isinstance(each.event, StandInEvent) and each.event.player in seats:
                self._stand_in.append(each.event)
