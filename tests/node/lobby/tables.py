"""What the tests of a lobby do to it, honestly and not."""

from msgspec.structs import replace

from p2pgame.names import MAX_NAME
from p2pgame.net.finder import Listing
from p2pgame.node import Sighting
from p2pgame.node.frames import Welcome
from p2pgame.record.setup import pack_setup, read_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.wire import pack
from tests.cluster.world import NOWHERE

LONG_NAME = "Z" * MAX_NAME


def lobby(laptop):
    return laptop.node.status.lobby


def seated(laptop):
    return bool(laptop.status and laptop.status.own_seats)


def opens_at(world, terms, name, number):
    laptop = world.add(name)
    laptop.terms = terms
    laptop.boot(bytes([number]) * 16).open_rematch(terms)
    return laptop


def comes_from_the_end_screen(world, terms, name, opener):
    laptop = world.add(name)
    laptop.terms = terms
    seen = Sighting(opener.node.table_id, opener.key, NOWHERE, opener.node.status.setup, None)
    laptop.boot(world.rng.randbytes(16)).join_rematch(terms, seen)
    world.until(lambda: lobby(laptop) and lobby(laptop).question)
    return laptop


def hands_out(world, cheat, seats, setup, *guests):
    cheat.is_honest = False
    raw = pack(Charter(cheat.node.table_id, pack_setup(setup), tuple(seats)))
    for guest in guests:
        world.carry(cheat, guest, pack(Welcome(raw)))
    world.run(1)
    return raw


def comes_to_the_door(world, opener, names):
    """Returns a stranger who has knocked, and the name under which the opener's player is asked about them."""
    stranger = world.add("Z")
    stranger.is_honest = False
    stranger.boot(opener.node.table_id).join(names, opener.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: opener.node.status.applicants)
    [applicant] = opener.node.status.applicants
    return stranger, applicant.name


def gets_in_and_starts(world, opener, stranger):
    opener.node.admit(stranger.key)
    world.run(1)
    stranger.node.ready()
    stranger.node.start()
    world.run(2)


def shows(world, cheat, guest, seats):
    room = cheat.room
    cheat.is_honest, cheat.tamper = False, lambda *_: []
    world.carry(cheat, guest, pack(replace(room, seats=tuple(seats))))
    world.run(0.5)


def without(laptop, seats):
    return [seat for seat in seats if seat.key != laptop.key]


def listing_of(laptop):
    info = laptop.node.table_info()
    setup = read_setup(info.setup) if info.setup else None
    listing = Listing(laptop.node.table_id, laptop.key, NOWHERE, info.title, info.players, info.free, setup, info.game)
    return replace(listing, first_keys=info.first_keys)
