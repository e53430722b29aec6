"""The node's copy of the log: the protocol's replica and the game's history, kept in step."""

from bisect import bisect_left
from contextlib import suppress
from itertools import islice

from p2pgame.node.context import Context
from p2pgame.node.notices import Advanced, Rewound
from p2pgame.node.playing.allowance import Allowance
from p2pgame.record.adapter import Step, read_move
from p2pgame.record.automatic import Check, check_round
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame.record.table_moves import typed_word
from p2pgame_protocol.acceptance import Acceptance, read_acceptance
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.keys import Signed
from p2pgame_protocol.messages import Act, Round, carries_requests, hand_over_in, is_signed_by, recall_round
from p2pgame_protocol.replay import replay
from p2pgame_protocol.replica import Replica, saved_acceptances
from p2pgame_protocol.seating import SeatChange, Seating
from p2pgame_protocol.wire import Malformed, pack


class Log:
    history: History
    chain: Chain[Step]  # This and the seating are the history's.
    seating: Seating

    def __init__(self, context: Context, genesis: Genesis, journal: Journal) -> None:
        self.genesis = genesis
        self.journal = journal
        self.replica = Replica[Step](context.identity, journal)
        self.advanced_at = context.now  # When the head last moved.
        self.rewinds = 0  # How often the log has gone back. The numbers of offers and votes are then used again.
        self._context = context
        self._allowance = Allowance()
        self._early_acceptances: dict[bytes, Signed[Acceptance]] = {}
        self._load()

    @property
    def other_signers(self) -> list[bytes]:
        return [key for key in self.seating.signers if key != self._context.me]

    @property
    def stands_behind(self) -> bool:
        """Says whether this node has signed or accepted its whole log. Only a save of release 0.1.0 may not have."""
        me, standing = self._context.me, self.history.standing
        if me in self.seating.closed and me in standing.acceptances:
            return True  # Its player has been told that the seat is closed, and only watches from there on.
        return me not in standing.unconfirmed

    @property
    def moves_check(self) -> Check:
        """Returns the worst result of checking the automatic moves in this log, as `verify` would find it."""
        found = (check for check in (Check.FAILED, Check.NOT_CHECKED) if self._has_found(check))
        return next(found, Check.PASSED)

    @property
    def awaits_first_answer(self) -> bool:
        """Says whether the game cannot begin until this node's player has said how their rent is to be claimed."""
        is_undecided = self._context.options.auto_claim is None and self.history.game.switches.rent_claims
        return is_undecided and self.chain.height == 0 and self.replica.is_signer and not self.replica.has_answered

    def is_playing(self, seating: Seating) -> bool:
        """Says whether this node has a seat in the game that is not closed. It is then asked about any absence."""
        return seating.plays(self._context.me) and self._context.me not in seating.closed

    def events_since(self, number: int) -> int:
        """Counts the events from a round on."""
        events = self.history.log
        return len(events) - bisect_left(events, number, key=lambda happened: happened.round)

    def moves_given_up(self, height: int, head: bytes) -> tuple[str, ...]:
        """Returns the words of the moves that this node has signed on from a head, and that are not in its log.

        A node never signs twice for one place, and sends what it has stored. So going on from that head could make
        those moves after all, both in the next round and along any fork that the node has given up from there.
        """
        words: list[str] = []
        parents = {head}
        while head != self.chain.head and parents:
            made = next(self.journal.rounds(height), ())
            for raw, body in recall_round(self.journal.signed(height)):
                if isinstance(body, Act) and body.parent in parents and raw not in made:
                    words += _typed_words(body, self.seating.seats_of(self._context.me))
            if not any(body.parent in parents for _, body in recall_round(self.journal.abandoned(height))):
                break
            height += 1
            later = recall_round([*self.journal.signed(height), *self.journal.abandoned(height)])
            parents = {body.parent for _, body in later if not self.chain.has(height, body.parent)}
        return tuple(dict.fromkeys(filter(None, words)))

    def accept_head(self, height: int | None = None) -> Signed[Acceptance]:
        """Signs that this node's player accepts the log up to a height, or else as it stands."""
        chain = self.chain
        height = chain.height if height is None else height
        acceptance = self._context.identity.seal(
            "acceptance", Acceptance(self._context.me, chain.game, height, chain.heads[height])
        )
        self.add_acceptance(acceptance)
        return acceptance

    def add_acceptance(self, acceptance: Signed[Acceptance]) -> bool:
        """Keeps an acceptance if it is a player's, and of a head in this log. Says whether it was news."""
        body = acceptance.body
        if body.height > self.chain.height and body.signer in self.seating.owners:
            self._early_acceptances[body.signer] = acceptance  # It has overtaken the round, and its signer may be gone.
        is_news = self._fits(acceptance.body) and self.history.standing.add_acceptance(acceptance)
        if is_news:
            self._save_acceptances()
        return is_news

    def advance(self, messages: Round) -> list[Step | SeatChange]:
        """Appends a sound round, tells the view what happened in it, and returns its steps."""
        check = self._check(messages)
        self._allowance.charge(messages, self.seating)
        steps = self.replica.advance(messages)
        self.note_check(check)
        self._allowance.note_round(self.chain.height - 1, steps)
        self.advanced_at = self._context.now
        for happened in self.history.add_round(steps):
            self._context.outbox.notify(happened)
        self._note_own_arrival()
        for key, early in list(self._early_acceptances.items()):
            if early.body.height <= self.chain.height:
                self.add_acceptance(self._early_acceptances.pop(key))
        self._context.outbox.notify(Advanced())
        return steps

    def _note_own_arrival(self) -> None:
        """The charter does not show a seat that was taken later, and the menu must know of it without a replay."""
        for transfer in self.history.transfers[-1:]:
            if transfer.round == self.chain.height - 1 and transfer.receiver == self._context.me:
                self.journal.put("seated as", transfer.name.encode())

    def note_check(self, check: Check) -> None:
        """Keeps the result of checking automatic moves, for as long as the log has its present head."""
        if check is not Check.PASSED and not self._has_found(check):
            self.journal.put(f"check {check}", self.chain.head)

    def rewind(self, height: int) -> None:
        """Goes back to the head after this many rounds. The later rounds are set aside in the journal."""
        stood_behind = self.stands_behind
        self.journal.abandon(height)
        self.rewinds += 1
        self._load()
        if stood_behind and not self.stands_behind:
            self.accept_head()  # Its later messages and acceptances had vouched for these rounds too.
        self._save_acceptances()
        self._context.outbox.notify(Rewound(height))

    def history_at(self, height: int) -> History:
        """Returns a new history of the first rounds of the log. That costs a replay."""
        history = History(self.genesis.new_chain())
        for steps in replay(history.chain, islice(self.journal.rounds(), height)):
            history.add_round(steps)
        return history

    def round_is_open(self) -> bool:
        """Says whether someone has begun a round that deserves an answer."""
        waited = self._context.now - self.advanced_at
        return self._allowance.deserves_answer(self.replica.pool.answers, self.history.adapter, waited)

    def may_try_hand_over(self) -> bool:
        """A signer who says yes and then does not carry it must not make the others fill the log."""
        return self._allowance.allows_hand_over(self._context.now - self.advanced_at)

    def _check(self, messages: Round) -> Check:
        """This node has worked out the automatic moves of a round that it signed, but not whom others let in."""
        if is_signed_by(messages, self._context.me) and not carries_requests(messages):
            return Check.PASSED
        return check_round(self.history, messages)

    def _has_found(self, check: Check) -> bool:
        return self.journal.get(f"check {check}") in self.chain.heads

    def _load(self) -> None:
        self.chain = self.genesis.new_chain()
        self.seating = self.chain.seating
        self.history = History(self.chain)
        for steps in self.replica.load(self.chain):
            self.history.add_round(steps)
        for acceptance in map(read_acceptance, saved_acceptances(self.journal)):
            if self._fits(acceptance.body):
                self.history.standing.add_acceptance(acceptance)

    def _fits(self, acceptance: Acceptance) -> bool:
        is_of_this_log = acceptance.game == self.chain.game and self.chain.has(acceptance.height, acceptance.head)
        return is_of_this_log and acceptance.signer in self.seating.owners

    def _save_acceptances(self) -> None:
        """They are sorted, so that every player's record of a game has the same bytes."""
        self.journal.put("acceptances", pack(sorted(each.raw for each in self.history.standing.acceptances.values())))


def _typed_words(act: Act, own_seats: list[int]) -> list[str]:
    words = ["leave"] if act.leaving else []
    if signed := hand_over_in(act):
        word = "give" if signed.body.seat in own_seats else "yes"
        words.append("sit" if signed.body.signer == act.signer else word)
    for move in act.moves:
        with suppress(Malformed):  # A move that cannot be read does nothing.
            words.append(typed_word(read_move(move)[1]))
    return words
