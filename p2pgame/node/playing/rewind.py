"""Going back to where a player became absent, if they ask for it and the others agree.

Nobody cuts their log back at once, since a node at the old head would only complete its stored drop again. Each one
who agrees signs for the round after that head, and stays on its own fork until that round is complete.

A request, and every yes to it, is for one `Loss`. When that changes, they all lapse, and the players are asked again.
"""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct, field

from p2pgame import versions
from p2pgame.engine import Claim
from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node.context import Context
from p2pgame.node.frames import MessageFrame
from p2pgame.node.notices import RewindAsked
from p2pgame.node.playing.forks import Fork, Forks
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.loss import Loss
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.review import Review
from p2pgame.node.playing.sync import Sync
from p2pgame.record.automatic import automatic_moves
from p2pgame_protocol.messages import Message, Move, Round, is_signed_by, recall_round
from p2pgame_protocol.notes import Meaning, Rewind, Signal
from p2pgame_protocol.replica import ActionContent, NextRound

REPEAT = 1.0  # seconds between the asker's notes, and between the messages of those who agree
LIFETIME = 6.0  # seconds after which a request or a yes that was not repeated is forgotten
REFUSAL_HOLDS = 5.0  # seconds for which a refused player's notes get the same answer


class RewindRequest(Struct):
    note: Rewind
    heard_at: float
    is_where_they_left: bool
    loss: Loss
    is_shown: bool = False
    agreed_at: dict[bytes, float] = field(default_factory=dict)  # When each of the others last said yes.


class OwnRequest(Struct):
    fork: Fork  # The others are asked to give this up.
    loss: Loss


class CommonRound:
    """The round after an earlier head, in which the asker and those who signed there come together again."""

    def __init__(self, context: Context, log: Log, asker: bytes, height: int) -> None:
        self.height = height
        self._me = context.me
        self._history = log.history_at(height)
        self._new_round = partial(NextRound, context.identity, log.journal, self._history.chain)
        self._round = self._new_round()
        self.convicted = set(log.replica.convictions)
        seating = self._history.seating
        self.roster = seating.in_order({*seating.signers, asker} - self.convicted)
        self._closed = seating.in_order(self.convicted.intersection(seating.signers))
        # The round must bring back an asker who had left, and close the seat of a cheat. Only a drop does those things.
        self._is_drop = self.roster != seating.signers

    def own_messages(self, *, may_act: bool) -> list[Message]:
        """Signs this node's part, unless it has before, and returns it. A pending draw keeps its result."""
        if self._me not in self.roster:
            return []
        for stored in self._new_round().pool:  # The node may have signed at that head meanwhile, if it is its own.
            self._round.pool.add(stored)
        if self._is_drop:
            self._round.drop(self.roster, self._closed)
            drops = self._round.pool.drops.get(self._me, {}).values()
            return [drop for drop in drops if getattr(drop.body, "roster", None) == self.roster]
        if not self._round.has_answered:
            if self._history.chain.is_drawing:
                self._round.reveal()
            elif may_act:
                content = ActionContent(self._claims_at_risk(), automatic_moves(self._history.adapter))
                self._round.act(content, versions.BOTS)
        return [message for key, message in self._round.pool.answers.items() if key == self._me]

    def add(self, message: Message) -> bool:
        return self._round.pool.add(message)

    def awaited(self) -> list[bytes]:
        held = self._round.pool.drops if self._is_drop else self._round.pool.answers
        return [key for key in self.roster if key != self._me and key not in held]

    def complete(self) -> Round | None:
        if self._is_drop:
            return self._round.pool.whole_drop(self._me, self.roster)
        return self._round.pool.whole_round()

    def is_signed_by_all(self, messages: Round) -> bool:
        """Says whether a sound round, wherever it came from, is this one."""
        signers = tuple(body.signer for _, body in messages if body.parent == self._history.chain.head)
        return signers == self.roster

    def _claims_at_risk(self) -> list[Move]:
        """Another player's roll in this round would void these claims, and there is no countdown to make them in."""
        game, adapter = self._history.game, self._history.adapter
        seats = [seat for seat in self._history.seating.seats_of(self._me) if seat != game.active]
        return [adapter.move(seat, Claim()) for seat in seats if game.claim_at_risk(seat)]


class Rewinding:
    def __init__(
        self,
        context: Context,
        log: Log,
        *,
        peers: Peers,
        forks: Forks,
        sync: Sync,
        review: Review,
        switch: Callable[[int, Sequence[Round]], None],
        send_request: Callable[[int], None],
        signal: Callable[[Meaning], None],
    ) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._forks = forks
        self._sync = sync
        self._review = review
        self._switch = switch
        self._send_request = send_request
        self._signal = signal
        self._own: OwnRequest | None = None
        self._request: RewindRequest | None = None  # Someone else's.
        self._round: CommonRound | None = None  # This is there while this node asks, or has agreed.
        self._refused_at: dict[bytes, float] = {}
        self._sent_at = -REPEAT

    @property
    def is_asking(self) -> bool:
        return self._own is not None

    @property
    def has_agreed(self) -> bool:
        return self._request is not None and self._round is not None

    def waits_for(self) -> Names:
        """Returns those whom this node waits for, if it has asked to go back or has agreed to."""
        if self._round is None:
            return ()
        others = [key for key in self._round.roster if key != self._context.me]
        return self._log.history.names_of(self._round.awaited() or others) or ("?",)

    def question(self) -> RewindAsked | None:
        """Returns someone else's request, until this node's player has answered it.

        It waits while the player is asked about another fork, since `rejoin` answers both.
        """
        request = self._request
        if request is None or self._round or self._review.is_asking_player:
            return None
        names, loss = self._log.history.names_of([request.note.signer]), request.loss
        return RewindAsked(
            names, loss.height, loss.events, loss.has_draw, request.is_where_they_left, loss.revived, loss.id
        )

    def ask(self, split_id: bytes | None = None) -> None:
        preview = self._review.preview
        if not (preview and self._review.split):
            raise TableError(TableCode.NO_OTHER_FORK)
        if split_id not in (None, self._review.split.id):
            raise TableError(TableCode.CHANGED)
        self._own, self._request = OwnRequest(preview.fork, Loss.of(self._log, preview.fork.number)), None
        self._round = CommonRound(self._context, self._log, self._context.me, preview.fork.number)
        self._send()

    def agree(self) -> None:
        if self._request:
            self._round = CommonRound(self._context, self._log, self._request.note.signer, self._request.note.number)
            self._send()

    def refuse(self) -> None:
        if self._request:
            self._refused_at[self._request.note.signer] = self._context.now
            self._signal(Meaning.NO_REWIND)
            self.cancel()

    def cancel(self) -> None:
        self._own = self._request = self._round = None

    def take_request(self, note: Rewind) -> None:
        now, request = self._context.now, self._request
        if now < self._refused_at.get(note.signer, -REFUSAL_HOLDS) + REFUSAL_HOLDS:
            self._signal(Meaning.NO_REWIND)
        elif request and (request.note.signer, request.note.number) == (note.signer, note.number):
            request.heard_at = now
        elif not request and not self._own and self._concerns_me(note):
            self._request = RewindRequest(note, now, self._is_where_they_left(note), Loss.of(self._log, note.number))
            self._show_request()
            if self._context.options.autoplay:
                self.refuse()

    def take_refusal(self, key: bytes) -> bool:
        """Says whether this ends a request that this node has made or has agreed to."""
        if self._request:
            self._request.agreed_at.pop(key, None)
        if self._round is None or key not in self._round.roster:
            return False
        self.cancel()
        return True

    def take_agreement(self, yes: Signal) -> None:
        """A yes from before the latest event was for a smaller loss, and has lapsed on its way here."""
        if self._request and yes.number >= self._request.loss.played_until:
            self._request.agreed_at[yes.signer] = self._context.now

    def take_message(self, message: Message, source: bytes) -> None:
        if self._round and message.body.number == self._round.height and self._round.add(message):
            self._peers.relay(MessageFrame(message.raw), message.body.signer, source)

    def update(self) -> None:
        now, preview = self._context.now, self._review.preview
        if self._own and not (preview and preview.fork.hash == self._own.fork.hash):
            self.cancel()  # The others have come back, or have gone yet another way.
        if self._own and self._round and self._has_all_come_back(self._round):
            self.cancel()  # Computers that were seated on the other fork may still be on it.
        if self._request and now > self._request.heard_at + LIFETIME:
            self.cancel()
        if self._round and now >= self._sent_at + REPEAT:
            self._send()

    def refresh(self) -> None:
        """Lets whatever was said about an earlier loss lapse. Call this whenever the log may have changed."""
        if self._round and self._round.convicted != self._log.replica.convictions.keys():
            self.cancel()
        if self._own and self._round:
            self._refresh_own(self._own, self._round)
        elif self._request:
            self._refresh_request(self._request)

    def step(self) -> None:
        """Changes to the common round, once it is complete."""
        self.refresh()
        common = self._round
        if common is None:
            return
        own = recall_round(next(self._log.journal.rounds(common.height), ()))
        if common.is_signed_by_all(own):
            return  # This node has the round already, and it is the others who have to come over.
        came_over = {peer: fork for peer, fork in self._forks.by_peer.items() if common.is_signed_by_all(fork.messages)}
        # The round may be complete with messages that were signed long ago, which say nothing of anyone's answer.
        honest = {body.signer for _, body in own} - self._log.replica.convictions.keys()
        if self._request and honest - {*self._agreed(self._request), *came_over}:
            return
        messages = common.complete() or next((fork.messages for fork in came_over.values()), None)
        if messages and is_signed_by(messages, self._context.me):
            if self._request:
                self.cancel()
                self._review.close()
            self._switch(common.height, [messages])
            self._peers.send_status()

    def _has_all_come_back(self, common: CommonRound) -> bool:
        statuses = [self._peers.statuses.get(key) for key in common.roster if key != self._context.me]
        is_back = common.is_signed_by_all(self._log.chain.last)
        return is_back and all(status and status.head == self._log.chain.head for status in statuses)

    def _refresh_own(self, own: OwnRequest, common: CommonRound) -> None:
        if common.is_signed_by_all(self._log.chain.last):
            return  # This node has gone back, and keeps asking until the others have too.
        is_in_log = self._log.chain.has(own.fork.number, own.fork.messages[0].body.parent)
        if is_in_log and (loss := own.loss.updated(self._log)).id == own.loss.id:
            own.loss = loss
        else:
            self.cancel()
            self._review.close()  # A new summary comes if the fork is still there.

    def _refresh_request(self, request: RewindRequest) -> None:
        if not self._concerns_me(request.note):
            self.cancel()
            return
        loss = request.loss.updated(self._log)
        if loss.id != request.loss.id:
            self._round = None
            request.agreed_at.clear()
            request.is_shown = False
        request.loss = loss
        self._show_request()

    def _agreed(self, request: RewindRequest) -> list[bytes]:
        """Returns this node, and those who still say yes."""
        others = [key for key, at in request.agreed_at.items() if self._context.now <= at + LIFETIME]
        return [self._context.me, *others]

    def _show_request(self) -> None:
        if self._request and not self._request.is_shown and (question := self.question()):
            self._request.is_shown = True
            self._context.outbox.notify(question)

    def _is_where_they_left(self, note: Rewind) -> bool:
        """An asker who has accepted a part of their absence names a later head. So may one who likes it better."""
        if note.number == 0:
            return True
        before = recall_round(next(self._log.journal.rounds(note.number - 1)))
        return is_signed_by(before, note.signer)

    def _concerns_me(self, note: Rewind) -> bool:
        """Says whether the asker was absent from that head on, and this node signed the round after it."""
        log = self._log
        stretch = log.history.standing.unconfirmed.get(note.signer)
        if stretch is None or note.signer in log.replica.convictions or not log.chain.has(note.number, note.head):
            return False
        if not stretch.first <= note.number <= stretch.last:
            return False
        # Someone who signed the round before was a signer there too, even if that round dropped them.
        rounds = log.journal.rounds(max(note.number - 1, 0))
        nearby = (*recall_round(next(rounds, ())), *recall_round(next(rounds, ())))
        return is_signed_by(nearby, self._context.me)

    def _send(self) -> None:
        self._sent_at = self._context.now
        if self._own:
            self._send_request(self._own.fork.number)
        elif self.has_agreed:
            self._signal(Meaning.YES_REWIND)
        if self._round is None:
            return
        replica = self._log.replica
        # At this node's own head, its action is signed as any other is, with its player's move in it.
        may_act = self._round.height < self._log.chain.height and self._sync.trusts_journal() and not replica.is_stale
        for message in self._round.own_messages(may_act=may_act):
            replica.receive(message)  # That head may be this node's own.
            self._peers.publish(MessageFrame(message.raw))
