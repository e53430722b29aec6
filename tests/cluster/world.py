"""Real tables on a fake network, clock and disk. One seed decides everything."""

import heapq
import random
from functools import cache
from itertools import combinations, count

from p2pgame.bots import decide
from p2pgame.data import load_rules
from p2pgame.node.frames import Address, Knock
from p2pgame.node.match import Founding
from p2pgame.node.node import Node
from p2pgame.node.setup import Habits, Setup
from p2pgame.node.table import Surroundings, Table
from p2pgame_protocol.keys import Identity
from tests.cluster.disk import Crash, Disk
from tests.cluster.referee import Referee

TICK = 0.5
DEAD_AFTER = 3.3
NOWHERE = Address("127.0.0.1", 1)

rules = cache(load_rules)


class Cable:
    """One connection. Each direction keeps its order, and each end learns of a break in its own time."""

    def __init__(self):
        self.is_whole = True
        self.arrives_at = {}


class Laptop:
    """The table's wire and its view."""

    def __init__(self, world, name, habits):
        self.world, self.name, self.habits = world, name, habits
        self.identity = Identity(world.rng.randbytes(32))
        self.key = self.identity.key
        self.table = self.disk = None
        self.cables = {}
        self.notices = []
        self.is_honest = True
        self.tamper = None  # (peer, frame) -> the frames to send instead
        self.fuse = None  # how many more writes and sends until it crashes
        self.on_tick = None

    def __repr__(self):
        return self.name

    @property
    def node(self):
        return self.table.phase if self.table and isinstance(self.table.phase, Node) else None

    @property
    def chain(self):
        return self.node.ledger.chain

    @property
    def game(self):
        return self.node.story.game

    @property
    def seat(self):
        return self.node.hand.seats[0]

    def told(self, kind):
        return [notice for notice in self.notices if isinstance(notice, kind)]

    def boot(self):
        world = self.world
        around = Surroundings(lambda: world.now, next(world.serials) << 20, self._new_disk)
        self.table = Table(self.identity, world.table_id, self.habits, around)
        self.table.wire, self.table.show = self, self._show
        return self.table

    def restart(self):
        self.boot().resume(Founding(self.disk.charter), self.disk)
        self.world.referee.restarted(self)

    def crash(self, *, quietly=False):
        """A killed process closes its connections. A laptop that loses power does not."""
        for peer in list(self.cables):
            self.world.sever(self, peer, DEAD_AFTER if quietly else 0)
        self.table = self.fuse = None
        self.cables = {}
        if self.disk:
            self.disk.lose_power()

    def call(self, function, *arguments):
        try:
            function(*arguments)
        except Crash:
            self.crash(quietly=self.world.rng.random() < 0.5)

    def do(self, act):
        """Does something to the table as a player would, in a step."""

        def in_step():
            with self.table.step():
                act(self.table.phase)

        self.call(in_step)

    def play(self, action, seat=None):
        seat = self.seat if seat is None else seat

        def queue(node):
            node.hand.play(seat, action)
            self.world.referee.queued(self, node.hand.queue[seat])

        self.do(queue)

    def play_as(self, level):
        """Makes a bot's move by hand, if there is one."""
        for seat in self.node.hand.seats:
            node = self.node
            is_free = node and node.replica.is_signer and seat not in node.hand.queue
            if is_free and (action := decide(level, self.game, seat)):
                self.play(action, seat)

    def go_on(self):
        self.do(lambda node: node.going_on.decide(node.going_on.plan()))

    def rejoin(self):
        self.world.referee.agreed(self)
        self.do(Node.rejoin)

    def send(self, peer, frame):
        self._burn()
        self.world.referee.sent(self, frame)
        other = self.world.by_key[peer]
        for data in self.tamper(other, frame) if self.tamper else [frame]:
            self.world.carry(self, other, data)

    def cut(self, peer):
        self.world.referee.cut(self, self.world.by_key[peer])
        self.world.hang_up(self, self.world.by_key[peer])

    def wake(self):
        self.world.later(0.05, self._wake, self.table)

    def tick(self):
        if self.table:
            self.call(self.table.tick)
        if self.node and self.on_tick:
            self.on_tick(self)
        self.world.later(TICK, self.tick)

    def _wake(self, table):
        if table is self.table:
            self.call(table.tick)

    def _show(self, notices):
        self.notices += notices
        self.world.referee.shown(self, notices)

    def _new_disk(self, _identity, founding):
        self.disk = Disk(founding.raw)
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
    def __init__(self, seed=0):
        self.rng = random.Random(seed)
        self.now = 1000.0
        self.table_id = self.rng.randbytes(16)
        self.laptops, self.by_key = [], {}
        self.blocked = set()
        self.delay = 0.01
        self.serials = count(1)
        self.referee = Referee(self)
        self._events, self._order = [], count()
        self.later(0, self._dial)

    def add(self, name, **habits):
        laptop = Laptop(self, name, Habits(**habits))
        self.laptops.append(laptop)
        self.by_key[laptop.key] = laptop
        self.later(self.rng.random() * TICK, laptop.tick)
        return laptop

    def seat(self, people, *settings, base="classic", bots=(), is_open=True, stand_in_after=0, **habits):
        """Starts a game through the lobby. Each of `people` is a string of the initials at one keyboard."""
        host, *others = laptops = [self.add(initials, **habits) for initials in people]
        setup = Setup(rules(base, settings), is_open, stand_in_after)
        host.boot().open(list(host.name), setup, bots, len("".join(people)) + len(bots))
        for laptop in others:
            self.visit(laptop, host)
            self.until(lambda laptop=laptop: host.table.phase.is_member(laptop.key) or self._admit(host))
        self.until(lambda: all(laptop.node and not laptop.game.chance for laptop in laptops))
        self.until(lambda: all(len(laptop.node.peers.statuses) == len(others) for laptop in laptops))
        self.run(TICK)
        for laptop in laptops:
            laptop.notices.clear()
        return laptops

    def visit(self, laptop, contact, *, wants_seat=True):
        laptop.boot().join(
            Knock(tuple(laptop.name), wants_seat), contact.key, NOWHERE, contact.table.phase.poster().game
        )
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
                end.call(end.table.connected, peer.key, "0000", NOWHERE)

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
            receiver.call(receiver.table.received, sender.key, [frame])

    def _unplug(self, cable, end, peer):
        if end.cables.get(peer) is cable:
            del end.cables[peer]
            end.call(end.table.disconnected, peer.key)

    def _dial(self):
        for one, other in combinations(self.laptops, 2):
            is_wanted = one.table and other.table and (one.node or other.node)
            is_linked = other in one.cables and one in other.cables
            if is_wanted and not is_linked and frozenset((one.key, other.key)) not in self.blocked:
                self.connect(one, other)
        self.later(0.5 + self.rng.random() / 2, self._dial)

    def _admit(self, host):
        for applicant in host.table.phase.applicants():
            host.do(lambda lobby, key=applicant.key: lobby.judge(key, admit=True))

    def _next(self):
        self.now, _, function, arguments = heapq.heappop(self._events)
        function(*arguments)
