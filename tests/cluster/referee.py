"""Checks the protocol's promises on all that honest laptops send, store and show."""

from collections import defaultdict

from p2pgame.engine.events import Rolled
from p2pgame.node import notices
from p2pgame.node.frames import MessageFrame, read_frame
from p2pgame_protocol.messages import Act, Reveal, recall_round, round_hash, slot
from tests.cluster.consent import Consent
from tests.cluster.promises import Broken, require
from tests.cluster.seats import SeatReferee, holders_at
from tests.cluster.terms import TermsReferee


class Referee:
    def __init__(self, world):
        self.world = world
        self.states = {}  # by head
        self.bodies = {}  # that honest keys have sent, by key and slot
        self.on_screen = {}  # each laptop's last shown height and head
        self.pending = defaultdict(dict)  # each laptop's moves that are neither applied nor refused, by seat
        self.signed_moves = defaultdict(dict)  # the first message that carried each
        self.last_event = {}  # the round of each laptop's last shown event
        self.may_lose_from = {}  # the round from which each laptop's player has agreed to give its fork up
        self.checked = set()  # rounds
        self.consent = Consent(world)
        self.seats = SeatReferee(world, self.consent)
        self.terms = TermsReferee(world)
        self._last_frame = None

    def queued(self, laptop, move):
        self.pending[laptop][move.seat] = move
        self.signed_moves[laptop].pop(move, None)

    def voted(self, laptop, plan):
        self.consent.voted(laptop, plan)

    def agreed(self, laptop):
        """The player says `rejoin`, to a request to go back or to what the screen shows of another fork."""
        playing = laptop.node.status.playing
        if playing is None:
            return
        if playing.rewind_request:
            self.may_lose_from[laptop] = playing.rewind_request.round
            self.seats.agreed_to_go_back(laptop)
        elif playing.split:
            self._accepted(laptop, playing.split)

    def asked_for_a_seat(self, laptop, seat):
        """Under a summary, that accepts it once the seat has come. It also goes on without a holder who is missing."""
        self.seats.asked(laptop)
        if laptop.playing:
            self.consent.votes[laptop] |= laptop.playing.presence.missing.keys()
            if laptop.split and laptop.split.summary.seats_lost:
                self._accepted(laptop, laptop.split)
                if laptop.split.joins_first or len(laptop.split.summary.seats_lost) > 1:
                    self.seats.gave(laptop, seat)  # The player was told that it joins before this seat has come.

    def gave(self, laptop, seat):
        self.seats.gave(laptop, seat)
        for question in laptop.status.seat_questions:
            if question.seat == seat:
                self.agreed_to_a_request(laptop, question)
        if laptop.split and laptop.split.seats_to_decide:
            self._accepted(laptop, laptop.split)

    def agreed_to_a_request(self, laptop, question):
        self.seats.agreed(laptop, question.asker)
        if question.plan:
            self.consent.voted(laptop, question.plan)

    def check_result(self, laptop, history):
        self.consent.check_result(laptop, history)
        self.seats.check_result(laptop, history)

    def _accepted(self, laptop, split):
        self.may_lose_from[laptop] = split.round
        self.consent.accepted(laptop, split.summary)

    def asked_to_rewind(self, laptop):
        if split := laptop.playing and laptop.split:
            self.may_lose_from[laptop] = split.round
            self.seats.agreed_to_go_back(laptop)

    def abandoning(self, laptop, number):
        """An autoplayer agrees by itself. A spectator is not asked, nor is anyone about rounds that showed nothing."""
        has_agreed = self.may_lose_from.pop(laptop, None) == number or laptop.options.autoplay
        is_onlooker = not laptop.chain.seating.plays(laptop.key) or laptop.key in laptop.chain.seating.closed
        if has_agreed or is_onlooker or self.last_event.get(laptop, -1) < number:
            self.on_screen.pop(laptop, None)

    def restarted(self, laptop):
        """A move that was typed and never stored dies with the process, as a half-typed line does."""
        self.seats.stopped_asking(laptop)
        pending = self.pending[laptop]
        self.pending[laptop] = {
            seat: move for seat, move in pending.items() if self.signed_moves[laptop].get(move) in laptop.disk.stored
        }
        for seat, move in self.pending[laptop].items() if laptop.is_honest else ():
            was_dealt_with = laptop.disk.stored_height > self.on_screen.get(laptop, (0,))[
                0
            ] or laptop.playing.log.history.adapter.refusal(move)
            require(laptop.playing.moves.queued.get(seat) == move or was_dealt_with, "P4: a crash lost a signed move")
        self.pending[laptop] = dict(laptop.playing.moves.queued)
        self._keeps_what_was_shown(laptop)

    def cut(self, laptop, peer):
        if (
            laptop.is_honest
            and peer.is_honest
            and laptop.playing
            and peer.playing
            and laptop.playing.is_member(peer.key)
        ):
            raise Broken(f"P7: {laptop} hung up on honest {peer}")

    def sent(self, laptop, data):
        if data is self._last_frame or not data.startswith(b"\x92\xa7message"):
            return
        self._last_frame = data
        frame = read_frame(data)
        assert isinstance(frame, MessageFrame)
        [message] = recall_round([frame.raw])
        body = message.body
        if body.signer != laptop.key or not laptop.is_honest:
            return
        if isinstance(body, Reveal):
            is_complete = laptop.chain.has(body.number, body.parent) and laptop.disk.stored_height >= body.number
            require(is_complete, "P3: a secret was revealed before its round was complete")
        require(frame.raw in laptop.disk.stored, "P5: a message was sent before it was stored")
        first = self.bodies.setdefault((laptop.key, slot(body)), message.content)
        require(first == message.content, "P7: an honest node signed twice")

    def signing(self, laptop, raw):
        """A move that is left out must have been refused in this very step, or applied in the round before."""
        [(_, body)] = recall_round([raw])
        require(not laptop.is_honest or raw[:64] == laptop.identity.sign("message", raw[64:]), "P2: a forgery was kept")
        if laptop.is_honest and laptop.playing:
            self.consent.signing(laptop, body)
            self.seats.signing(laptop, body)
        if laptop.is_honest and isinstance(body, Act) and laptop.playing and body.parent == laptop.chain.head:
            for seat, move in self.pending[laptop].items():
                if move in body.moves:
                    self.signed_moves[laptop].setdefault(move, raw)
                else:
                    require(laptop.playing.moves.queued.get(seat) != move, "P4: a queued move was left out")

    def shown(self, laptop, news):
        if not laptop.playing:
            self.terms.shown(laptop)
        if not (laptop.is_honest and laptop.playing):
            return
        chain = laptop.chain
        self.consent.shown(laptop, news)
        self.seats.shown(laptop, news)
        if any(isinstance(notice, notices.Over | notices.Confirmed) for notice in news):
            self.check_result(laptop, laptop.history)
        for notice in news:
            if isinstance(notice, notices.Rewound):
                self.last_event[laptop] = (
                    laptop.playing.log.history.log[-1].round if laptop.playing.log.history.log else -1
                )
            elif isinstance(notice, notices.MoveRefused):
                self.pending[laptop].pop(notice.seat, None)
            elif isinstance(notice, notices.Happened):
                self.last_event[laptop] = notice.round
                if isinstance(notice.event, Rolled):
                    self._dice_are_the_draw(laptop, notice)
        for key in laptop.playing.log.replica.convictions:
            require(not self.world.by_key[key].is_honest, "P7: an honest player was convicted")
        require(laptop.disk.stored_height == chain.height, "P5: a round was shown before it was stored")
        self._keeps_what_was_shown(laptop)
        require(self.states.setdefault(chain.head, chain.state) == chain.state, "P1: one head, two states")
        for number in range(self.on_screen.get(laptop, (0,))[0], chain.height):
            self._round(laptop, number)
        self.on_screen[laptop] = chain.height, chain.head

    def _keeps_what_was_shown(self, laptop):
        if laptop.is_honest and laptop in self.on_screen:
            require(laptop.chain.has(*self.on_screen[laptop]), "P5: a shown move was taken back")

    def _dice_are_the_draw(self, laptop, happened):
        bodies = [message.body for message in recall_round(laptop.disk.log[happened.round])]
        require(all(isinstance(body, Reveal) for body in bodies), "P3: dice without a reveal round")
        throw = self.world.dice.throw_of(laptop.chain.game, [body.secret for body in bodies])
        require(happened.event.dice == throw, "P3: the dice are not the draw")

    def _round(self, laptop, number):
        raws = laptop.disk.log[number]
        messages = recall_round(raws)
        first = messages[0].body
        for move in (move for _, body in messages if isinstance(body, Act) for move in body.moves):
            if self.pending[laptop].get(move.seat) == move and laptop.playing.moves.queued.get(move.seat) != move:
                del self.pending[laptop][move.seat]
        if (head := round_hash(raws)) in self.checked:
            return
        self.checked.add(head)
        holders = holders_at(laptop.history, number)
        signers = {body.signer for _, body in messages}
        for raw, body in messages:
            author = self.world.by_key[body.signer]
            require(not author.is_honest or raw in author.disk.stored, "P2: a message that its key did not sign")
            if isinstance(body, Act):
                require(all(holders[move.seat] == body.signer for move in body.moves), "P2: a move for another")
                require(all(holders[move.seat] not in signers for move in body.bots), "P2: a bot moved a signer")
                require(body.bots == first.bots, "P1: a puppeted bot")
