"""A lobby whose terms change, honestly and not. The storm takes its steps at random, and the search takes them all."""

from contextlib import suppress
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.node.frames import Room, Welcome
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.wire import pack
from tests.cluster.promises import require
from tests.cluster.world import World, rules


class LobbyWorld(World):
    """A laptop dials whoever it counts as a member, as long as they are at one table and not in two games."""

    def can_reach(self, one, other):
        return one.node and other.node and frozenset((one.key, other.key)) not in self.blocked

    def _dial(self):
        for one, other in combinations(self.laptops, 2):
            if self.can_reach(one, other) and one.node.table_id == other.node.table_id:
                is_wanted = one.node.is_member(other.key) or other.node.is_member(one.key)
                is_split = one.playing and other.playing and one.chain.game != other.chain.game
                if is_wanted and not is_split and other not in one.cables and one not in other.cables:
                    self.connect(one, other)
        self.later(self.tick / 2 + self.rng.random() / 2, self._dial)


def change_a_term(laptop, which):
    """Each change is undone by making it again."""
    node = laptop.node
    lobby, setup = node.status.lobby, node.status.setup
    own = lobby.own_seats[0]
    if which == "a rule":
        switches = replace(setup.rules.switches, salary=777 if setup.rules.switches.salary != 777 else 200)
        laptop.call(node.change_rules, replace(setup.rules, switches=switches))
    elif which == "a handicap":
        laptop.call(node.change_handicap, own, 0 if setup.extras_of(own).cash else 500)
    elif which == "the time limit":
        laptop.call(node.change_time_limit, 0 if setup.time_limit else 600)
    elif any(seat.bot for seat in lobby.seats):
        laptop.call(node.remove_bot)
    else:
        laptop.call(node.add_bot, "buyer")


TERMS = ("a rule", "a handicap", "the time limit", "the bots")


def send_a_charter(cheat, trick):
    """Hands the others a charter of its own making, whoever is ready. As a guest it sends a room to match."""
    world, stage = cheat.world, cheat.stage
    seats, setup = [seat for seat in stage.room.seats if seat.key or seat.bot], stage.setup
    if len(seats) < 2:
        return
    if trick == "other rules":
        setup = replace(setup, rules=rules("classic", ("target=3000", "dealt-deeds=1")))
    elif trick == "a handicap":
        setup = setup.with_extras([Extras(cash=1499 * (seat.key == cheat.key)) for seat in seats])
    elif trick == "another's name":
        victims = [number for number, seat in enumerate(seats) if seat.key not in (None, cheat.key)]
        for number in victims[:1]:
            seats[number] = replace(seats[number], key=cheat.key)
    cheat.is_honest = False
    charter = Charter(cheat.node.table_id, pack_setup(setup), tuple(seats))
    for other in world.laptops:
        if other is not cheat and world.can_reach(cheat, other) and not other.playing:
            if other not in cheat.cables and cheat not in other.cables and other.node.table_id == charter.table:
                world.connect(cheat, other)
            world.carry(cheat, other, pack(Room(charter.setup, charter.seats, (), (), 0)))
            world.carry(cheat, other, pack(Welcome(pack(charter))))
    cheat.do(lambda lobby: setattr(lobby, "genesis", Genesis(pack(charter))))


TRICKS = ("the same terms", "other rules", "a handicap", "another's name")


class Lobby:
    """The others have seats at A's open table. A may cheat, and so may the last of three or more."""

    def __init__(self, world, nodes):
        self.world = world
        self.opener, *self.guests = self.laptops = [world.add(name) for name in "ABCDEFGH"[:nodes]]
        self.cheats = [self.opener, *self.laptops[2:][-1:]]
        self.opener.boot().open(["A"], Setup(rules("classic"), is_open=True))
        for guest in self.guests:
            world.visit(guest, self.opener)
            world.until(partial(self.opener.node.is_member, guest.key))

    def steps(self):
        """Returns the steps that can be taken now, by name."""
        steps = {"the network heals": self.world.heal} if self.world.blocked else {}
        for laptop in self.laptops:
            if laptop.playing:
                continue
            own = self._opener_steps() if laptop is self.opener else self._guest_steps(laptop)
            if laptop in self.cheats and laptop.node and laptop.node.status.lobby:
                own |= {f"sends a charter with {trick}": partial(send_a_charter, laptop, trick) for trick in TRICKS}
            steps |= {f"{laptop} {verb}": step for verb, step in own.items()}
        return steps

    def take(self, name):
        with suppress(TableError):
            self.steps()[name]()

    def check_recovery(self):
        """Unless someone has cheated, the game begins once the network has healed and everyone is ready."""
        world, opener = self.world, self.opener
        if not all(laptop.is_honest for laptop in self.laptops):
            return
        world.heal()
        for _ in range(20):
            for guest in self.guests:
                if not guest.node or (guest.told(notices.TurnedAway) and not opener.playing):
                    self._start_again(guest)
                elif not guest.playing and guest.node.status.lobby and guest.node.status.lobby.question:
                    guest.node.ready()
            if not opener.playing:
                opener.node.ready()
            if not opener.playing and len(opener.node.status.lobby.seats) > 1:
                opener.node.start()
            world.run(1)
            if opener.playing and opener.chain.height:
                return
        require(False, "the game did not begin")

    def _opener_steps(self):
        node = self.opener.node
        steps = {f"changes {which}": partial(change_a_term, self.opener, which) for which in TERMS}
        steps["starts the game"] = node.start
        if question := node.status.lobby.question:
            steps["is ready"] = partial(node.ready, question.number)
        for seat in node.status.lobby.unready_seats[:1]:
            steps["removes a guest"] = partial(node.remove_guest, seat)
        return steps

    def _guest_steps(self, guest):
        if not guest.node or guest.told(notices.TurnedAway):
            return {"comes again": partial(self._start_again, guest)}
        steps, lobby = {"stops": guest.crash}, guest.node.status.lobby
        if not self.world.blocked:
            steps["loses the opener"] = partial(self.world.block, [guest], [self.opener])
        if guest in self.cheats and lobby and lobby.own_seats:
            steps["changes their name"] = partial(guest.node.change_party, ["B" if "B" not in lobby.party else "C"])
            steps["starts the game"] = guest.node.start
        if lobby and lobby.question:
            steps["is ready"] = partial(guest.node.ready, lobby.question.number)
        elif lobby and lobby.own_seats:
            steps["takes it back"] = guest.node.wait
        return steps

    def _start_again(self, guest):
        """Comes back with the key and the approval that were stored, as `resume` does."""
        guest.crash()
        guest.notices.clear()
        if guest.disk:
            guest.restart()
        else:
            approval = guest.approvals.get(self.world.table_id)
            guest.returns_to(self.opener.key, guest.party, approval=approval)


def lobby_storm(seed):
    """Takes steps at random, often with frames still on their way. Returns whether an honest guest sat down."""
    world = LobbyWorld(seed, real_dice=True)
    rng = world.rng
    lobby = Lobby(world, rng.choice([2, 3, 3, 4]))
    world.delay = rng.choice([0.005, 0.15])
    has_cheats = rng.random() < 0.5
    for _ in range(rng.randrange(4, 20)):
        names = [name for name in lobby.steps() if has_cheats or "charter" not in name]
        if not names:
            break
        [name] = rng.choices(names, [6 if "ready" in name else 0.3 if "charter" in name else 1 for name in names])
        lobby.take(name)
        world.run(rng.choice([0, 0.05, 0.5, 6 if "loses" in name else 0.2]))
    world.run(1)
    lobby.check_recovery()
    return any(guest.is_honest and guest.playing for guest in lobby.guests)
