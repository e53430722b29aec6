"""Real tables on a fake network, clock and disk.

A world's seed decides the keys and the network's delays. A test gives the dice, as `dice.py` describes.
"""

import heapq
import random
from contextlib import contextmanager
from functools import cache
from itertools import combinations, count

from msgspec.structs import replace

from p2pgame import versions
from p2pgame.bots import decide
from p2pgame.data import load_rules
from p2pgame.node import Contact, Environment, KeptSeat, Node, NodeOptions
from p2pgame.node.frames import Address, MessageFrame
from p2pgame.node.playing.playing import Playing
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Setup
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.messages import Drop
from p2pgame_protocol.replica import ActionContent
from tests.cluster.dice import GivenDice, RealDice
from tests.cluster.disk import Crash, Disk
from tests.cluster.referee import Referee

DEAD_AFTER = 3.3
NOWHERE = Address("127.0.0.1", 1)

rules = cache(load_rules)


class Cable:
    """One connection. Each direction keeps its order, and each end learns of a break in its own time."""

    def __init__(self):
        self.is_whole = True
        self.arrives_at = {}


class WatchedNode(Node):
    """Tells the referee what its player says, however they say it. Its transport is its laptop."""

    def go_on(self, plan):
        self.transport.world.referee.voted(self.transport, plan)
        super().go_on(plan)

    def rejoin(self, split_id=None):
        self.transport.world.referee.agreed(self.transport)
        super().rejoin(split_id)

    def rewind(self, split_id=None):
        self.transport.world.referee.asked_to_rewind(self.transport)
        super().rewind(split_id)
        self.transport.world.referee.seats.stopped_asking(self.transport)

    def join(self, names, *arguments, wants_seat, **options):
        self.transport.world.referee.seats.asked(self.transport, len(names) * wants_seat)
        super().join(names, *arguments, wants_seat=wants_seat, **options)

    def return_to(self, seat, *arguments):
        self.transport.world.referee.seats.asked(self.transport, len(seat.names))
        super().return_to(seat, *arguments)

    def ready(self, question=None):
        asked = self.status.lobby and self.status.lobby.question
        if asked and question in (None, asked.number):
            self.transport.world.referee.terms.approved(self.transport)
        super().ready(question)

    def open(self, *arguments, **options):
        with self.transport.world.referee.terms.own_change(self.transport, is_asked=False):
            super().open(*arguments, **options)

    def open_rematch(self, *arguments, **options):
        with self.transport.world.referee.terms.own_change(self.transport, is_asked=False):
            super().open_rematch(*arguments, **options)

    @contextmanager
    def _changing(self, seat=None):
        with self._own_change(), super()._changing(seat) as lobby:
            yield lobby

    def _own_change(self):
        lobby = self.status.lobby
        is_asked = bool(lobby and lobby.question and not lobby.is_waiting_rematch)
        return self.transport.world.referee.terms.own_change(self.transport, is_asked=is_asked)

    def accept_invitation(self, table):
        super().accept_invitation(table)
        self.transport.world.referee.terms.took_it_back(self.transport)

    def wait(self):
        lobby = self.status.lobby
        if lobby and (lobby.is_waiting_rematch or not lobby.is_opener):
            self.transport.world.referee.terms.took_it_back(self.transport)
        super().wait()

    def sit(self, seat=None, name=None, split_id=None):
        self.transport.world.referee.asked_for_a_seat(self.transport, seat)
        super().sit(seat, name, split_id)

    def sit_when_caught_up(self, names, seat=None):
        self.transport.world.referee.seats.asked(self.transport, len(names))
        super().sit_when_caught_up(names, seat)

    def leave(self):
        self.transport.world.referee.seats.stopped_asking(self.transport)
        super().leave()

    def stop_asking(self):
        self.transport.world.referee.seats.stopped_asking(self.transport)
        super().stop_asking()

    def give(self, seat, question_id=None):
        self.transport.world.referee.gave(self.transport, seat)
        super().give(seat, question_id)

    def answer_seat_request(self, question_id, *, agrees):
        for question in self.status.playing.seat_questions:
            if agrees and question.id == question_id:
                self.transport.world.referee.agreed_to_a_request(self.transport, question)
        super().answer_seat_request(question_id, agrees=agrees)

    def admit(self, applicant):
        self.transport.world.referee.seats.agreed(self.transport, applicant)
        with self._own_change():
            super().admit(applicant)


class Laptop:
    """A node's transport and its view."""

    def __init__(self, world, name, options):
        self.world, self.name, self.options = world, name, options
        self.identity = Identity(world.rng.randbytes(32))
        self.key = self.identity.key
        self.node = self.disk = None
        self.party = ()  # The names that were last stored with a guest's key.
        self.approvals = {}  # By table. Each is stored with a guest's key, and so outlasts a crash.
        self.cables = {}
        self.notices = []
        self.is_honest = True
        self.tamper = None  # (peer, frame) -> the frames to send instead
        self.fuse = None  # how many more writes and sends until it crashes
        self.on_tick = None
        self.linked_at = {}
        self._woken = None  # The node that has asked for a tick.

    def __repr__(self):
        return self.name

    # The node's insides. These are for the harness and its cheats. A test uses `status`, or the probes below.

    @property
    def stage(self):
        return self.node._stage

    @property
    def playing(self):
        return self.stage if self.node and isinstance(self.stage, Playing) else None

    # What a test can ask.

    @property
    def status(self):
        """The game's part of the node's status. It is None in the lobby, and while the node is not running."""
        return self.node and self.node.status.playing

    @property
    def history(self):
        """The same as `status.history`, but the referee may also read it in the middle of a step."""
        return self.playing.log.history

    @property
    def room(self):
        """The lobby as its opener last described it to this node."""
        return self.stage.room

    @property
    def genesis(self):
        return self.playing.log.genesis

    @property
    def chain(self):
        return self.history.chain

    @property
    def game(self):
        return self.history.game

    @property
    def seat(self):
        return self.playing.moves.seats[0]

    @property
    def split(self):
        return self.playing.review.split

    @property
    def is_signer(self):
        return self.key in self.chain.seating.signers

    @property
    def is_reading(self):
        """Says whether the node means to give way to another fork, and has not yet."""
        return self.playing.review.is_reading

    @property
    def knows_of_a_fork(self):
        return bool(self.playing.forks.by_peer)

    @property
    def trusts_its_disk(self):
        """Says whether the node has compared logs with enough peers since it started to sign an action."""
        return self.playing.sync.trusts_journal()

    @property
    def answer(self):
        """The action or reveal that the node has signed for the next round, or None."""
        return self.playing.log.replica.pool.answers.get(self.key)

    @property
    def held_messages(self):
        """Everyone's messages that the node holds for the next round."""
        return list(self.playing.log.replica.pool)

    @property
    def guests(self):
        return list(self.playing.peers.guests)

    def held_for_later(self, other):
        """Returns the messages for later rounds that the node holds from the other laptop."""
        return list(self.playing._early.get(other.key, ()))

    def drops_by(self, other):
        """Returns the other laptop's drops that the node holds for the next round."""
        return [body for _, body in self.held_messages if isinstance(body, Drop) and body.signer == other.key]

    def misses(self, other):
        """Says whether the node counts the other laptop as missing."""
        return other.key in self.playing.presence.missing

    def told(self, kind):
        return [notice for notice in self.notices if isinstance(notice, kind)]

    # What can happen to the laptop, and what its player can do.

    def boot(self, table_id=None):
        world = self.world
        around = Environment(lambda: world.now, next(world.serials) << 20, self._new_disk, self._keep_seat)
        self.node = WatchedNode(self.identity, table_id or world.table_id, self.options, around)
        self.node.transport, self.node.show = self, self._show
        return self.node

    def returns_to(self, key, names, *, table=None, game=None, approval=None, rematch=None):
        """Starts a node that comes back to a lobby, or to its game, with what was stored for it."""
        seat = KeptSeat(tuple(names), key, NOWHERE, approval)
        self.boot(table).return_to(seat, Contact(key, NOWHERE, game), rematch)

    def restart(self):
        genesis = Genesis(self.disk.charter)
        self.boot(genesis.charter.table).resume(genesis, self.disk)
        self.world.referee.restarted(self)

    def crash(self, *, quietly=False):
        """A killed process closes its connections. A laptop that loses power does not."""
        if self.playing:
            self.world.referee.consent.crashing(self)
        for peer in list(self.cables):
            self.world.sever(self, peer, DEAD_AFTER if quietly else 0)
        self.node = self.fuse = None
        self.cables = {}
        if self.disk:
            self.disk.lose_power()

    def call(self, function, *arguments):
        try:
            function(*arguments)
        except Crash:
            self.crash(quietly=self.world.rng.random() < 0.5)

    def do(self, act):
        """Does something to the inside of the node, in a step."""

        def in_step():
            with self.node._step():
                act(self.stage)

        self.call(in_step)

    def take(self, message):
        """Hands the node a message for its next round, as if any peer had passed it on."""
        self.do(lambda playing: playing.log.replica.receive(message))

    def play(self, action, seat=None):
        seat = self.seat if seat is None else seat

        def queue(playing):
            playing.play(seat, action, None)
            self.world.referee.queued(self, playing.moves.queued[seat])

        self.do(queue)

    def play_as(self, level):
        """Makes a bot's move by hand, if there is one."""
        for seat in self.playing.moves.seats:
            playing = self.playing
            is_free = (
                playing
                and not playing.must_answer
                and playing.log.replica.is_signer
                and seat not in playing.moves.queued
            )
            if is_free and (action := decide(level, self.game, seat)):
                self.play(action, seat)

    def go_on(self):
        plan = self.node.plan_drop()
        self.call(self.node.go_on, plan)
        return plan

    def rejoin(self):
        self.call(self.node.rejoin)

    def rewind(self):
        self.call(self.node.rewind)

    def sign_action(self, moves=(), bots=(), requests=(), leaving=False, hand_over=None):
        """Signs and sends an action that the node itself would not."""

        def sign(playing):
            content = ActionContent(moves, bots, requests, leaving, hand_over)
            message = playing.log.replica.next_round.act(content, versions.BOTS)
            playing.peers.publish(MessageFrame(message.raw))

        self.do(sign)

    def sign_drop(self, roster, closed=()):
        self.do(lambda playing: playing.log.replica.next_round.drop(roster, closed))

    def leave(self):
        self.call(self.node.leave)

    def set_options(self, **changes):
        self.options = replace(self.options, **changes)
        self.node.set_options(self.options)

    # The node's transport and view.

    def send(self, peer, frame):
        self._burn()
        self.world.referee.sent(self, frame)
        other = self.world.by_key[peer]
        for data in self.tamper(other, frame) if self.tamper else [frame]:
            self.world.carry(self, other, data)

    def disconnect(self, peer):
        self.world.referee.cut(self, self.world.by_key[peer])
        self.world.hang_up(self, self.world.by_key[peer])

    def wake(self):
        """Like the real mesh, it keeps one request at a time. Otherwise a lone node would go ever faster."""
        if self._woken is not self.node:
            self._woken = self.node
            self.world.later(0.05, self._wake, self.node)

    def tick(self):
        if self.node:
            self.call(self.node.tick)
        if self.playing and self.on_tick:
            self.on_tick(self)
        self.world.later(self.world.tick, self.tick)

    def _wake(self, node):
        if node is self.node:
            self._woken = None
            self.call(node.tick)

    def _show(self, notices):
        self.notices += notices
        self.world.referee.shown(self, notices)

    def _keep_seat(self, _identity, table, names, _opener, _address, approval):
        self.party = names
        self.approvals[table] = approval if approval and approval.is_given else None

    def _new_disk(self, _identity, genesis):
        self.world.referee.terms.sits_down(self, genesis)
        self.world.dice.take_over(genesis.id)
        self.disk = Disk(genesis.raw)
        self.disk.before_write = self._burn
        self.disk.before_signing = lambda message: self.world.referee.signing(self, message)
        self.disk.before_abandoning = lambda number: self.world.referee.abandoning(self, number)
        return self.disk

    def _burn(self):
        if self.fuse is not None:
            self.fuse -= 1
            if self.fuse < 0:
                raise Crash


class World:
    tick = 0.5  # seconds between the ticks of each node

    def __init__(self, seed=0, *, real_dice=False):
        self.rng = random.Random(seed)
        self.dice = RealDice() if real_dice else GivenDice()
        self.now = 1000.0
        self.table_id = self.rng.randbytes(16)
        self.laptops, self.by_key = [], {}
        self.blocked = set()
        self.delay = 0.01
        self.serials = count(1)
        self.referee = Referee(self)
        self._events, self._order = [], count()
        self.later(0, self._dial)

    def add(self, name, **options):
        laptop = Laptop(self, name, NodeOptions(**options))
        self.laptops.append(laptop)
        self.by_key[laptop.key] = laptop
        self.later(self.rng.random() * self.tick, laptop.tick)
        return laptop

    def seat(self, people, *settings, base="classic", bots=(), is_open=True, stand_in_after=0, time_limit=0, **options):
        """Starts a game through the lobby. Each of `people` is a string of the initials at one keyboard."""
        host, *others = laptops = [self.add(initials, **options) for initials in people]
        setup = Setup(rules(base, settings), is_open, stand_in_after, time_limit)
        host.boot().open(list(host.name), setup, bots, len("".join(people)) + len(bots))
        for laptop in others:
            self.visit(laptop, host)
            self.until(lambda laptop=laptop: host.node.is_member(laptop.key) or self._admit(host))
        self.get_ready(others)
        self.until(lambda: all(laptop.playing and not laptop.game.chance for laptop in laptops))
        self.until(lambda: all(len(laptop.playing.peers.statuses) == len(others) for laptop in laptops))
        self.run(self.tick)
        for laptop in laptops:
            laptop.notices.clear()
        return laptops

    def get_ready(self, guests):
        """Waits until each guest in a lobby is shown its terms, and has the player approve them."""
        for guest in guests:
            self.until(lambda guest=guest: guest.node.status.lobby and guest.node.status.lobby.own_seats)
            guest.node.ready()

    def visit(self, laptop, contact, *, wants_seat=True, names=None, seat=None):
        """The names are by default the letters of the laptop's own."""
        game = contact.node.table_info().game
        laptop.boot().join(names or laptop.name, contact.key, NOWHERE, game, wants_seat=wants_seat, seat=seat)
        self.connect(laptop, contact)

    def later(self, delay, function, *arguments):
        heapq.heappush(self._events, (self.now + delay, next(self._order), function, arguments))

    def run(self, seconds):
        end = self.now + seconds
        while self._events[0][0] <= end:
            self._next()
        self.now = end

    def until(self, condition, seconds=60):
        end = self.now + seconds
        while not condition():
            assert self.now < end, f"it did not happen in {seconds} s"
            self._next()

    def block(self, these, those):
        for one in these:
            for other in those:
                self.blocked.add(frozenset((one.key, other.key)))
                if other in one.cables:
                    self.sever(one, other, DEAD_AFTER)

    def heal(self):
        self.blocked.clear()

    def connect(self, one, other):
        cable = one.cables[other] = other.cables[one] = Cable()
        for end, peer in ((one, other), (other, one)):
            if end.cables.get(peer) is cable:
                end.linked_at[peer] = self.now
                end.call(end.node.connected, peer.key, "0000", NOWHERE)

    def carry(self, sender, receiver, frame):
        cable = sender.cables.get(receiver)
        if cable and cable.is_whole:
            self._in_order(cable, receiver, self._deliver, cable, sender, receiver, frame)

    def hang_up(self, one, other):
        if cable := one.cables.get(other):
            self._in_order(cable, other, self._unplug, cable, other, one)
            cable.is_whole = False
            self.later(0, self._unplug, cable, one, other)

    def sever(self, one, other, unnoticed):
        """What is on its way may or may not arrive."""
        cable = one.cables[other]
        cable.is_whole = False
        for end, peer in ((one, other), (other, one)):
            self.later(unnoticed + self.rng.random() * self.delay, self._unplug, cable, end, peer)

    def _in_order(self, cable, receiver, function, *arguments):
        at = max(cable.arrives_at.get(receiver, 0), self.now + self.rng.expovariate(1 / self.delay))
        cable.arrives_at[receiver] = at
        heapq.heappush(self._events, (at, next(self._order), function, arguments))

    def _deliver(self, cable, sender, receiver, frame):
        if receiver.cables.get(sender) is cable:
            receiver.call(receiver.node.received, sender.key, [frame])

    def _unplug(self, cable, end, peer):
        if end.cables.get(peer) is cable:
            del end.cables[peer]
            end.call(end.node.disconnected, peer.key)

    def _dial(self):
        for one, other in combinations(self.laptops, 2):
            is_wanted = one.node and other.node and (one.playing or other.playing)
            is_linked = other in one.cables and one in other.cables
            if is_wanted and not is_linked and frozenset((one.key, other.key)) not in self.blocked:
                self.connect(one, other)
        self.later(0.5 + self.rng.random() / 2, self._dial)

    def _admit(self, host):
        for applicant in host.node.status.applicants:
            host.node.admit(applicant.key)

    def _next(self):
        self.now, _, function, arguments = heapq.heappop(self._events)
        function(*arguments)
