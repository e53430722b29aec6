"""S1, the lobby and rematches: typed lines across restarts, every way back, and what a question shows."""

import random

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.node.address import Address
from p2pgame.node.frames import RejectReason, TurnAway
from p2pgame.record.setup import Extras
from tests.client.harness import Client, Screen, words
from tests.cluster.world import NOWHERE
from tests.node.lobby.computer import arguments, finder_with, opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses
from tests.node.lobby.test_ways_back import changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit

WAYS = ["join", "resume", "rematch", "menu"]


def comes_back(computer, way, table):
    if way == "menu":
        finder = finder_with([listing_of(table)])
        computer.in_sight = [table]
        chooses(computer, Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)[0])
    else:
        computer.types(way, table)
    if computer._beside and computer._beside.__class__.__name__ == "function":
        computer.looks_around(table)
    computer.world.run(3)
    return computer.laptop


def at_a_keeper(computer, terms):
    keeper = opens_at(computer.world, terms, "A", 0)
    keeper.node.wait()
    guest = computer.types("rematch")
    computer.world.until(lambda: keeper.room.has_seat(guest.key))
    computer.world.run(1)
    return keeper, guest


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("stop", STOPS)
def test_a_typed_no_at_a_keeper_holds_on_each_way_back(computer, last_game, way, stop):
    keeper, guest = at_a_keeper(computer, last_game)
    seats, setup = keeper.room.seats, keeper.node.status.setup
    Client(guest, computer.folder).type("no")
    STOPS[stop](computer)
    starts_by_force(keeper, seats, setup)
    guest = comes_back(computer, way, keeper)
    assert not seated(guest) and lobby(guest).question
    Client(guest, computer.folder).type("ready")
    all_sit(computer.world, guest, keeper)


@pytest.mark.parametrize("way", WAYS)
def test_a_larger_handicap_behind_a_power_cut_is_shown_on_each_way_back(computer, last_game, way):
    keeper, guest = at_a_keeper(computer, last_game)
    seats, setup = keeper.room.seats, keeper.node.status.setup
    STOPS["power"](computer)
    starts_by_force(keeper, seats, setup.with_extras([Extras(cash=1300), Extras()]))
    guest = comes_back(computer, way, keeper)
    assert not seated(guest)
    client = Client(guest, computer.folder)
    assert "300" in " ".join(client.session.front.lines)
    client.type("ready")
    all_sit(computer.world, guest, keeper)
    assert handicaps(guest) == {"A": 1300}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("line", ["start", "player Ida"])
def test_a_typed_change_ends_the_approval_at_the_keeper_after_a_power_cut(computer, last_game, way, line):
    keeper, guest = at_a_keeper(computer, last_game)
    seats, setup = keeper.room.seats, keeper.node.status.setup
    client = Client(guest, computer.folder)
    client.type(line)
    assert guest.node.status.setup.is_revised, client.refusals
    STOPS["power"](computer)
    starts_by_force(keeper, seats, setup)
    guest = comes_back(computer, way, keeper)
    assert not seated(guest) and lobby(guest).question


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
def test_an_honest_start_behind_a_power_cut_outlasts_a_second_one_on_the_way_back(computer, way):
    world, opener = computer.world, opens_a_lobby(computer.world)
    Client(computer.types("join", opener), computer.folder).type("ready")
    STOPS["power"](computer)
    opener.node.start()
    world.block([computer.laptop], [opener])
    assert not seated(comes_back(computer, way, opener))
    STOPS["power"](computer)
    world.heal()
    all_sit(world, comes_back(computer, way, opener), opener)


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
def test_a_program_that_was_ready_leaves_no_blank_approval_for_a_person(computer, way):
    cheat = opens_a_lobby(computer.world)
    computer.in_sight = [cheat]
    computer._run("join", arguments(computer, "join", "--json"))
    computer.world.run(3)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    assert computer.laptop.key in cheat.room.ready
    computer.stops()
    starts_by_force(cheat, seats, replace(setup, time_limit=60))
    guest = comes_back(computer, way, cheat)
    assert not seated(guest) and lobby(guest).question.changes


@pytest.mark.parametrize("why", list(RejectReason))
def test_a_typed_no_outlasts_a_turn_away_and_a_restart(computer, last_game, why):
    keeper, guest = at_a_keeper(computer, last_game)
    guest.node.wait()
    sends(computer.world, keeper, guest, TurnAway(why))
    STOPS["power"](computer), keeper.crash()
    keeper = opens_at(computer.world, last_game, "A", 1)
    guest = comes_back(computer, "resume", keeper)
    computer.world.run(5)
    assert not seated(guest)
    Client(guest, computer.folder).type("ready")
    all_sit(computer.world, guest, keeper)


# What a question shows.


def with_noise(rules, count):
    """Raises the price of this many deeds by a trifle, the cheapest first."""
    squares, deeds = list(rules.squares), [n for n, each in enumerate(rules.squares) if getattr(each, "price", 0)]
    for number in deeds[:count]:
        squares[number] = replace(squares[number], price=squares[number].price + 2)
    return replace(rules, squares=tuple(squares)), deeds[-1]


@pytest.mark.parametrize("count", [0, 5, 26])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_large_change_is_not_buried_under_trifles(tmp_path, count, is_first):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    if not is_first:
        client.type("ready")
    rules, last = with_noise(opener.node.status.setup.rules, count)
    squares = list(rules.squares)
    squares[last] = replace(squares[last], price=778)
    opener.node.change_rules(replace(rules, squares=tuple(squares)))
    world.run(4)
    assert "778" in " ".join(client.session.front.lines), client.session.front.lines


@pytest.mark.parametrize("size", [(80, 24), (60, 16), (40, 12)])
def test_enter_approves_no_handicap_that_the_screen_has_no_room_for(tmp_path, size):
    world, opener, guest, _ = table_of("A", "B", "CDEFGH")
    screen = Screen(Client(guest, tmp_path), size)
    opener.node.change_rules(with_noise(opener.node.status.setup.rules, 26)[0])
    for seat in range(8):
        opener.node.change_handicap(seat, 770 + seat)
    world.run(1), screen.draw(), world.run(4)
    shown = words(screen)
    screen.press("enter")
    assert lobby(guest).question or "777" in shown, shown


def test_a_charter_that_makes_a_reserved_seat_a_strangers_is_put_to_the_guest(again, finished):
    opener = changed_table(again, finished[0])
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    guest.node.ready(), again.run(1)
    seats = list(opener.room.seats)
    seats[2] = replace(seats[2], key=again.add("Z").key)
    hands_out(again, opener, seats, opener.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_charter_that_gives_the_openers_seat_to_a_guest_is_put_to_the_other():
    world, mock, guest, other = table_of("A", "B", "C")
    guest.node.ready(), world.run(1)
    seats = [replace(seat, key=other.key) if seat.key == mock.key else seat for seat in mock.room.seats]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question


# Honest people who type at random, and restart.

LINES = [
    "no",
    "no",
    "ready",
    "ready",
    "yes",
    "start",
    "follow",
    "minutes 5",
    "player Ida",
    "remove Ida",
    "bot",
    "unbot",
]
LINES += ["handicap B 100", "handicap A 0", "remove A", "remove B", "short", "piece", "", "level expert", "rematch"]


@pytest.mark.parametrize("seed", range(3))
def test_after_typing_and_restarts_a_game_can_be_had(computer, last_game, tmp_path, seed):
    rng, world = random.Random(seed), computer.world
    keeper, guest = at_a_keeper(computer, last_game)
    a, b = Client(keeper, tmp_path / "A"), Client(guest, computer.folder)
    for _ in range(14):
        step = rng.choice("aabbbrrlh")
        if step == "a":
            a.type(rng.choice(["no", "minutes 7", "handicap A 200", "bot", "follow"]), "no")
        elif step == "b":
            b.type(rng.choice([line for line in LINES if line not in ("remove A", "bot", "player Ida")]))
        elif step == "l":
            world.block([computer.laptop], [keeper]), world.run(rng.choice([1, 7]))
        elif step == "h":
            world.heal(), world.run(2)
        else:
            rng.choice(list(STOPS.values()))(computer)
            way = rng.choice(["join", "rematch", "menu"]) if keeper.node.has_table() else "rematch"
            computer.in_sight = [keeper]
            guest = computer.types("rematch") if way == "rematch" else comes_back(computer, way, keeper)
            b = Client(guest, computer.folder)
        if seated(guest) or seated(keeper):
            break
    world.heal()
    for _ in range(20):
        for client in a, b:
            status = client.laptop.node.status
            if status.playing or not status.lobby:
                continue
            invited = [each.table.table for each in status.invitations]
            is_settled = not (status.lobby.is_waiting_rematch or status.opener_is_missing)
            if invited and (min(invited) < client.laptop.node.table_id or not is_settled):
                client.type("follow")
            elif status.lobby.question:
                client.type("ready")
            elif not status.lobby.is_waiting_rematch or status.opener_is_missing:
                client.type("start")
        world.run(1)
        if seated(guest) and seated(keeper):
            break
    all_sit(world, guest, keeper)


# A network with no multicast, where a table is found only at an address that is asked.


def without_multicast(computer, monkeypatch, keeper, address):
    """Returns the keeper's listing at an address. A lookout finds it only if it asks there."""

    async def find_table(_interfaces, addresses, is_wanted, as_long_as):
        listing = replace(listing_of(keeper), address=address)
        return listing if as_long_as() and address in addresses and is_wanted(listing) else None

    for command in "rematch", "resume":
        monkeypatch.setattr(f"p2pgame.cli.commands.{command}.find_table", find_table)
    see = computer.world._see
    computer.world._see = lambda laptop, *rest: see(laptop, *rest) if laptop is keeper else None
    return replace(listing_of(keeper), address=address)


def joins_at(computer, listing):
    args = arguments(computer, "join")
    args.listing = listing
    computer._run("join", args)


def keeps_looking(computer, keeper):
    for _ in range(15):
        if not computer.laptop.playing and computer._beside.__class__.__name__ == "function":
            computer.looks_around(keeper)
        computer.world.run(2)
        if not computer.laptop.playing and lobby(computer.laptop) and lobby(computer.laptop).question:
            computer.laptop.node.ready()


ADDRESSES = {"the old address": NOWHERE, "a new address": Address("127.0.0.2", 1)}


@pytest.mark.parametrize("at", ADDRESSES)
def test_join_by_address_comes_to_a_plain_rematch(computer, last_game, monkeypatch, at):
    """All are honest. A's table has the lower id, and B types its address."""
    keeper = opens_at(computer.world, last_game, "A", 0)
    joins_at(computer, without_multicast(computer, monkeypatch, keeper, ADDRESSES[at]))
    keeps_looking(computer, keeper)
    assert seated(computer.laptop), f"A waits for {lobby(keeper).awaited}, and B for {lobby(computer.laptop).awaited}"


@pytest.mark.parametrize("command", ["resume", "rematch"])
@pytest.mark.parametrize("at", ADDRESSES)
def test_the_way_back_to_a_rematch_asks_at_the_stored_address(computer, last_game, monkeypatch, at, command):
    """All are honest. B is ready at A's table with changes, and loses power as it starts."""
    world = computer.world
    keeper = changed_table(world, last_game)
    joins_at(computer, without_multicast(computer, monkeypatch, keeper, ADDRESSES[at]))
    world.run(3), computer.laptop.node.ready(), world.run(1)
    STOPS["power"](computer)
    keeper.node.start()
    assert seated(keeper)
    computer.types(command)
    keeps_looking(computer, keeper)
    assert seated(computer.laptop), f"A's game waits for B, and B waits for {lobby(computer.laptop).awaited}"
