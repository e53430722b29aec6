"""One seed's rematch: the players of a finished game must find one table, through faults and cheats."""

from contextlib import suppress

from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node import Sighting
from p2pgame.node.frames import JoinRequest
from p2pgame.record.setup import Extras, read_setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import pack
from tests.cluster.lobby import TERMS, TRICKS, LobbyWorld, change_a_term, send_a_charter
from tests.cluster.promises import require
from tests.cluster.world import NOWHERE, World


class RematchWorld(LobbyWorld):
    """Each laptop begins at a table of its own, and now and then sees the others' as they were a moment ago."""

    def __init__(self, seed=0):
        super().__init__(seed, real_dice=True)
        self.later(0, self._look)

    def play_again(self, terms, name, *, is_revised=False):
        laptop = self.add(name, autoplay="buyer", pace=0.5)
        laptop.terms = terms
        self.referee.terms.plays_again(laptop, terms.seats, terms.setup)
        laptop.boot(self.rng.randbytes(16)).open_rematch(terms, is_revised=is_revised)
        return laptop

    def start_again(self, laptop):
        """Does what the command does after a crash. Returns the laptop, which is a new one if it has a new key."""
        if laptop.disk:
            laptop.restart()
            return laptop
        for other in self.laptops:
            if other.playing and laptop.key in other.chain.seating.owners:
                table = other.node.table_id
                stored = {"rematch": laptop.terms, "approval": laptop.approvals.get(table)}
                laptop.returns_to(other.key, laptop.name, table=table, game=other.chain.game, **stored)
                return laptop
        return self.play_again(laptop.terms, laptop.name)

    def _look(self):
        for one in self.laptops:
            for other in self.laptops:
                if one is not other and self.can_reach(one, other) and (info := other.node.table_info()):
                    setup = read_setup(info.setup) if info.setup else None
                    seen = Sighting(other.node.table_id, other.key, NOWHERE, setup, info.game, info.first_keys)
                    self.later(self.rng.expovariate(2), self._see, one, one.node, seen)
        self.later(1, self._look)

    def _see(self, laptop, node, seen):
        if laptop.node is node:
            laptop.call(node.see_table, seen)


def change_the_terms(laptop, rng):
    """Opens a table that looks like the rematch, but for one thing."""
    terms = laptop.terms
    setup, seats = terms.setup, terms.seats
    own = next(number for number, seat in enumerate(seats) if seat.name == laptop.name)
    match rng.randrange(6):
        case 0:
            terms.setup = setup.with_extras([Extras(cash=500 * (seat == own)) for seat in range(len(seats))])
        case 1:
            terms.setup = replace(setup, time_limit=setup.time_limit + 1)
        case 2:
            terms.seats = (*seats, Seat("Extra", None, "random"))
        case 3:
            terms.seats = seats[::-1]
        case 4 if len(seats) > 2:
            terms.seats = tuple(seat for seat in seats if seat is not seats[own - 1])
        case _:
            laptop.trick = rng.choice(TRICKS[1:])
    laptop.is_honest = False
    laptop.crash()
    laptop.boot(bytes(15) + b"\x01").open_rematch(terms)


def borrow_a_pass(world, table):
    """A stranger shows a pass that it has read in the table's listing, or one of its own making."""
    stranger = world.add("S")
    stranger.is_honest = False
    stranger.boot(table.node.table_id).join("S", table.key, NOWHERE, None, wants_seat=True)
    copied = read_setup(table.node.table_info().setup).passes[0]
    forged = Identity(bytes(32)).sign("rematch", copied[64:]) + copied[64:]
    stranger.stage.request = JoinRequest(("S",), True, world.rng.choice([copied, forged, pack(None)]))
    world.connect(stranger, table)
    world.run(1)
    stranger.crash()


def rematch_storm(seed):
    """Returns whether the rematch began. It need not, if a cheat keeps a table of its own open."""
    before = World(seed, real_dice=True)
    rng = before.rng
    people = "ABCD"[: rng.choice([2, 3, 3, 4])]
    old = before.seat(people, "turn-limit=1", bots=["buyer"] * rng.randrange(2), autoplay="buyer", time_limit=600)
    before.until(lambda: all(laptop.chain.is_over for laptop in old))

    world = RematchWorld(seed + 1)
    world.delay = rng.choice([0.005, 0.15])
    table, has_cheat, has_changes = [], rng.random() < 0.25, rng.random() < 0.5
    is_one_dead = has_changes and len(old) > 2 and rng.random() < 0.5
    for laptop in rng.sample(old, len(old) - is_one_dead):
        is_revised = has_changes and rng.random() < 0.15
        table.append(world.play_again(laptop.node.rematch(), laptop.name, is_revised=is_revised))
        if has_cheat and len(table) == 1:
            change_the_terms(table[0], rng)
        for _ in range(rng.randrange(3)):
            _upset(world, table)
            if has_changes:
                _change_or_answer(world, rng.choice(table))
            world.run(rng.expovariate(1))
    world.heal()
    for second in range(8 if has_cheat else 60):
        for number, laptop in enumerate(table):
            laptop.fuse = None
            if earlier := _seated_before_a_crash(laptop, table):
                laptop.crash()
                table[number] = world.start_again(earlier)
            elif laptop.is_honest and not laptop.node:
                table[number] = world.start_again(laptop)
            elif laptop.is_honest and has_changes:
                _go_along(laptop, table)
            elif second == 4 and hasattr(laptop, "trick") and laptop.node and not laptop.playing:
                send_a_charter(laptop, laptop.trick)
        world.run(1)
        if _has_begun(table):
            break
    require(_has_begun(table) or has_cheat, "the rematch did not begin")
    return _has_begun(table)


def _has_begun(table):
    """A player who has said `start` may have left others out."""
    playing = [laptop for laptop in table if laptop.playing and laptop.chain.height]
    return len(playing) == len(table) or any(laptop.genesis.setup.is_revised for laptop in playing)


def _change_or_answer(world, laptop):
    if not laptop.node or laptop.playing or not laptop.is_honest:
        return
    rng, node = world.rng, laptop.node
    lobby, invitations = node.status.lobby, node.status.invitations
    with suppress(TableError):
        if invitations and rng.random() < 0.7:
            laptop.call(node.accept_invitation, rng.choice(invitations).table.table)
        elif lobby and lobby.question:
            laptop.call(node.ready)
        elif lobby and lobby.own_seats and rng.random() < 0.2:
            laptop.call(node.wait)
        elif lobby and lobby.own_seats:
            change_a_term(laptop, rng.choice(TERMS))


def _go_along(laptop, table):
    """The player goes to the changed table with the lowest id, gets ready, and starts once the living have come."""
    node = laptop.node
    lobby, setup = node.status.lobby, node.status.setup
    if laptop.playing:
        return
    lowest = min((invitation.table.table for invitation in node.status.invitations), default=None)
    with suppress(TableError):
        is_settled = lobby and not (lobby.is_waiting_rematch or node.status.opener_is_missing)
        if lowest and (lowest < node.table_id or not is_settled):
            node.accept_invitation(lowest)
        elif lobby and lobby.question:
            node.ready()
        elif lobby and lobby.is_opener and sum(bool(seat.key) for seat in lobby.seats) == len(table):
            if setup.is_revised and lobby.reserved_seats:
                node.remove_guest(lobby.reserved_seats[0])
            elif setup.is_revised or lobby.reserved_seats:
                node.start()


def _seated_before_a_crash(laptop, table):
    """The command sees that a game has begun with a key that this player had earlier, and goes there."""
    owners = {key for other in table if other.playing for key in other.chain.seating.owners}
    earlier = [each for each in laptop.world.laptops if each.name == laptop.name and each is not laptop]
    return next((each for each in earlier if each.key in owners and not laptop.playing), None)


def _upset(world, table):
    rng = world.rng
    number = rng.randrange(len(table))
    laptop = table[number]
    match rng.randrange(6):
        case 0 if laptop.is_honest:
            laptop.fuse = rng.randrange(6)
        case 1 if laptop.is_honest and laptop.node:
            laptop.call(laptop.node.quit)
            laptop.crash()
        case 2 if laptop.is_honest and not laptop.node:
            table[number] = world.start_again(laptop)
        case 3:
            world.block([laptop], [other for other in table if other is not laptop and rng.random() < 0.7])
        case 4:
            world.heal()
        case 5 if laptop.node and not laptop.playing and laptop.node.has_table():
            borrow_a_pass(world, laptop)
