"""One node in a game under way. It hands each frame to the part that deals with it, and signs when there is cause."""

from collections import deque

from p2pgame.node import frames, notices
from p2pgame.node.catchup import CatchUp
from p2pgame.node.door import Door
from p2pgame.node.frames import Address, Applicant, Carry, Frame, Poster, Tell
from p2pgame.node.going_on import IDLE, GoingOn
from p2pgame.node.hand import Hand
from p2pgame.node.ledger import Ledger
from p2pgame.node.limits import MAX_EARLY
from p2pgame.node.lines import Lines
from p2pgame.node.match import Founding
from p2pgame.node.notices import Hindered, Hindrance
from p2pgame.node.peers import Peers
from p2pgame.node.post import Post
from p2pgame.node.presence import Presence
from p2pgame.node.setup import Habits
from p2pgame.node.story import Story
from p2pgame.node.talk import Talk
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.messages import Drop, Message, Round, read_message
from p2pgame_protocol.notes import Hold, Note, read_note
from p2pgame_protocol.wire import Malformed

STATUS_EVERY = 1.0  # seconds
FAREWELL = 5.0  # seconds that peers have to acknowledge the last round
ROUNDS_A_STEP = 4  # so that a node that signs alone still listens


class Node:
    def __init__(
        self, post: Post, talk: Talk, habits: Habits, founding: Founding, journal: Journal, *, resumed: bool
    ) -> None:
        self.ledger = ledger = Ledger(post, founding, journal)
        self.replica = ledger.replica
        self.peers = Peers(post, ledger)
        self.lines = Lines(post, ledger, self.peers)
        self.catch_up = CatchUp(post, ledger, self.peers, self.lines, self._advance, resumed=resumed)
        self.hand = Hand(post, ledger, habits)
        self.presence = Presence(post, ledger, self.peers, self.lines)
        self.door = Door(post, ledger, self.peers, habits)
        self.going_on = GoingOn(post, ledger, self.presence, self.catch_up, self.door, habits)
        self.split: notices.Split | None = None
        self.is_leaving = False
        self._post = post
        self._talk = talk
        self._habits = habits
        self._early: dict[bytes, deque[Message]] = {}
        self._held_in_turn = -1  # a claim is given time once a turn
        self._held_until = 0.0
        self._status_at = post.now
        self._ended_at: float | None = None
        self._opened_ended = ledger.chain.is_over
        self._told: set[object] = set()
        post.tell(notices.Started(resumed))

    @property
    def story(self) -> Story:
        return self.ledger.story

    # What players ask for. Each raises Hindered if it does nothing.

    def applicants(self) -> list[Applicant]:
        return list(self.door.applicants.waiting.values())

    def judge(self, key: bytes, *, admit: bool) -> None:
        self.door.judge(key, admit=admit)

    def say(self, speaker: int, text: str) -> None:
        self._hear(self._talk.chat(speaker, text, self.ledger.chain.height), self._post.me)

    def leave(self) -> None:
        self.is_leaving = True
        self.door.wants_seat = False

    def rejoin(self) -> None:
        """Gives up this line for the other one. What is given up stays in the journal."""
        if not (best := self.lines.best()):
            raise Hindered(Hindrance.NO_OTHER_LINE)
        branch = best[0]
        self.hand.clear(Hindrance.CHANGED)
        self.going_on.decision = self.split = self._ended_at = None
        self._told -= {notices.Over(), notices.Done()}
        if branch.number < self.ledger.chain.height:
            self.ledger.rewind(branch.number)
        self._advance(branch.messages)
        self.door.wants_seat = self._post.me in self.ledger.seating.owners
        self.catch_up.start_over()
        self.peers.send_status()

    # What the network asks and brings.

    def poster(self) -> Poster:
        story = self.story
        free = sum(bool(seat.bot) and story.match.in_game(index) for index, seat in enumerate(story.seating.seats))
        return Poster(story.names[0], len(story.names), free, None, story.chain.game)

    def is_member(self, key: bytes) -> bool:
        return self.peers.is_member(key)

    def is_seeking(self) -> bool:
        """Whether it is worth looking for more nodes of this table."""
        return any(key not in self._post.links for key in self.ledger.other_signers)

    def is_guest(self, key: bytes) -> bool:
        return key not in self.ledger.seating.owners

    def addresses(self) -> dict[bytes, list[Address]]:
        return self.peers.addresses

    def connected(self, peer: bytes) -> None:
        if self.peers.is_member(peer):
            self.peers.send_directory()
            self.peers.send_status()
            self.catch_up.fetch(peer)

    def disconnected(self, peer: bytes) -> None:
        self._early.pop(peer, None)
        self.catch_up.forget(peer)
        self.lines.branches.pop(peer, None)
        if self.peers.statuses.pop(peer, None):
            self.peers.send_status()

    def received(self, peer: bytes, frame: Frame) -> None:
        """Raises Malformed for what no honest node sends. Other frames that are out of place are passed over."""
        is_member = self.peers.is_member(peer)
        match frame:
            case Carry(raw) if is_member:
                if not self.replica.holds(raw):
                    self._take(read_message(raw), peer)
            case frames.Status(height, head):  # a stranger may be a newcomer whom this node has not yet heard of
                if is_member:
                    self.peers.take_status(peer, frame)
                if self.ledger.chain.has(height, head):
                    self.lines.branches.pop(peer, None)
                else:
                    self.catch_up.fetch(peer)
            case frames.Rounds():
                self.catch_up.take(peer, frame)
            case frames.Knock():
                self.door.knock(peer, frame)
            case frames.Fetch() if is_member:
                self.catch_up.serve(peer, frame)
            case Tell(raw) if is_member:
                self._hear(read_note(raw), peer)
            case frames.Ask(raw) if is_member:
                self.door.hear(peer, raw)
            case frames.Accuse(proof) if is_member:
                self.replica.convict(proof)
            case frames.Directory() if peer in self.ledger.seating.owners:
                self.peers.learn(frame)
            case frames.TurnAway(frames.Rebuff.DENIED as why) if peer in self.ledger.seating.signers:
                if self.door.wants_seat and self._post.me not in self.ledger.seating.owners:
                    self.door.wants_seat = False
                    self._post.tell(notices.TurnedAway(why))

    def blame(self, peer: bytes, why: str) -> None:
        if names := self.story.names_of([peer]):
            self._tell_once(notices.BadPeer(names[0], why), key=peer)

    def tick(self) -> None:
        """What depends on the time, or is too slow to look at for each frame."""
        self.catch_up.expire()
        self.presence.update()
        self.going_on.update()
        self.door.update(is_caught_up=not self.catch_up.is_behind and bool(self.peers.statuses))
        self._watch_lines()
        if self._post.now >= self._status_at + STATUS_EVERY:
            self._status_at = self._post.now
            self.peers.send_status()

    def step(self) -> None:
        """Signs what is due and applies what is complete. Runs after everything that happens to the node."""
        for _ in range(ROUNDS_A_STEP):
            if not self.ledger.chain.is_over and (message := self._sign()):
                self.peers.publish(Carry(message.raw))
            if not (messages := self.replica.complete()):
                break
            self._advance(messages)
        else:
            self._post.has_more_to_do = True
        self._report()

    def _take(self, message: Message, source: bytes) -> None:
        body, chain = message.body, self.ledger.chain
        if body.game != chain.game:
            raise Malformed("a message from another game")
        if body.number > chain.height:
            self._early.setdefault(source, deque(maxlen=MAX_EARLY)).append(message)
        elif self.replica.receive(message):
            self.peers.relay(Carry(message.raw), body.signer, source)

    def _hear(self, note: Note, source: bytes) -> None:
        body, height = note.body, self.ledger.chain.height
        names = self.peers.names_of(body.signer)
        if self._talk.hear(note, source, names, height, is_guest=self.is_guest(body.signer)):
            self.peers.relay(Tell(note.raw), body.signer, source)
            if isinstance(body, Hold) and body.number >= height:
                self.presence.hold(body.signer, body.seconds)

    def _sign(self) -> Message | None:
        replica = self.replica
        if (terms := self.going_on.drop()) and (message := replica.drop(*terms)):
            return message
        if not replica.is_signer or replica.has_answered or replica.cheats_at_table():
            return None
        if self.ledger.chain.is_drawing:
            return replica.reveal()
        if not self.catch_up.is_sure() or (replica.is_stale and len(self.ledger.seating.signers) > 1):
            return None
        return self._act()

    def _act(self) -> Message | None:
        ledger, now = self.ledger, self._post.now
        urgent, requests = self.hand.urgent(), self.door.carried()
        leaving = self.is_leaving and ledger.seating.may_leave(self._post.me)
        own, bots = self.hand.automatic()
        is_due = (own or bots) and now >= ledger.reached_at + self._habits.pace
        if not (urgent or requests or leaving or is_due or not ledger.chain.height or ledger.round_is_open()):
            return None
        if self.hand.needs_time_to_claim():
            if self._held_in_turn != self.story.game.turn:
                self._held_in_turn, self._held_until = self.story.game.turn, now + self._habits.claim_seconds
                self._hear(self._talk.hold(self._habits.claim_seconds, ledger.chain.height), self._post.me)
            if now < self._held_until:
                return None
        return self.replica.act([*urgent, *(move for move in own if move not in urgent)], bots, requests, leaving)

    def _advance(self, messages: Round) -> None:
        drop = messages[0].body
        if isinstance(drop, Drop):
            self._before_drop(drop)
        self.hand.settle(self.ledger.advance(messages))
        self.presence.new_round()
        if isinstance(drop, Drop):
            self._status_at -= STATUS_EVERY  # those who were dropped learn of it from the status
        for source, early in self._early.items():
            for _ in range(len(early)):
                self._take(early.popleft(), source)

    def _before_drop(self, drop: Drop) -> None:
        post = self._post
        if post.me in drop.roster:
            if drop.roster == (post.me,) and self.going_on.decision:
                self.catch_up.make_sure()
                self.replica.trust_folder()
            return
        link = post.links.get(drop.signer)
        was_awaited = not set(self.hand.seats).isdisjoint(self.story.game.awaited())
        was_idle = link and post.now - max(link.since, self.ledger.reached_at) > IDLE - 2 and was_awaited
        if was_idle and not (self.hand.queue or self.replica.is_stale or self._habits.autoplay):
            self.door.wants_seat = False
            post.tell(notices.Resting())

    def _watch_lines(self) -> None:
        best = self.lines.best()
        split = best[1] if best else None
        if split and split.advised and not (split.events_lost or split.draw_lost or split.seat_closed):
            self.rejoin()  # there is nothing to give up, and so nothing to ask
            return
        if split and (not self.split or (split.round, split.advised) != (self.split.round, self.split.advised)):
            self._post.tell(split)
        self.split = split
        if split and split.advised and self._habits.autoplay:
            self.rejoin()

    def _report(self) -> None:
        replica, chain = self.replica, self.ledger.chain
        for key, number, proof in replica.convictions.values():
            if self._tell_once(notices.Cheated(self.story.names_of([key]), proof.offence, number), key=proof):
                self.peers.publish(frames.Accuse(proof))
        if replica.is_stale:
            self._tell_once(notices.StaleFolder())
        if chain.is_over:
            self._tell_once(notices.Over())
        elif not self.is_leaving or (chain.seating.may_leave(self._post.me) and not self.presence.missing):
            return
        if self._ended_at is None:
            self._ended_at = self._post.now
            self.peers.send_status()
        if self._post.now >= self._ended_at + FAREWELL or self._is_acknowledged():
            self._tell_once(notices.Done())

    def _is_acknowledged(self) -> bool:
        """A game that was over when it was opened is served to every seat; otherwise those connected are enough."""
        chain, statuses = self.ledger.chain, self.peers.statuses
        owed = {*self.peers.linked(), *(chain.seating.owners if self._opened_ended else ())} - {self._post.me}
        if not chain.is_over:
            return all(key in statuses and self._post.me not in statuses[key].signers for key in owed)
        return all(key in statuses and statuses[key].head == chain.head for key in owed)

    def _tell_once(self, notice: notices.Notice, key: object = None) -> bool:
        if (key or notice) in self._told:
            return False
        self._told.add(key or notice)
        self._post.tell(notice)
        return True
