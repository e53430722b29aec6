"""S1, the lobby and rematches: two changes in one question, typed lines, the menu, and chains of restarts."""

import random
from contextlib import suppress
from copy import deepcopy

import msgspec
import pytest
from msgspec.structs import replace

from p2pgame.client.lobby.changes import change_lines
from p2pgame.engine import BadRules, read_rules
from p2pgame.errors import UserError
from p2pgame.node.frames import RejectReason, TurnAway
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame.record.terms import Changes
from tests.client.harness import Client
from tests.cluster.world import rules
from tests.node.lobby.computer import is_ready_at_a_rematch, opens_a_lobby
from tests.node.lobby.tables import hands_out, lobby, opens_at, seated
from tests.node.lobby.test_after_a_power_cut import STOPS, keeps_records  # noqa: F401
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_choices_and_listings import chooses
from tests.node.lobby.test_menu_and_invitations import first_in_the_menu
from tests.node.lobby.test_ways_back import changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit

# A change that comes together with a harmless one.


def with_one_change(value):
    """Yields each way to change one thing in some rules, with where that is."""
    if isinstance(value, bool):
        yield (), not value
    elif isinstance(value, int):
        yield (), value * 2 or 100
    elif isinstance(value, str):
        yield (), value + "x"
    elif isinstance(value, dict):
        for key in value:
            for path, changed in with_one_change(value[key]):
                yield (key, *path), value | {key: changed}
    elif isinstance(value, (list, tuple)) and value:
        yield ("reversed",), list(reversed(value))
        yield ("shorter",), list(value[:-1])
        yield ("longer",), [*value, value[0]]
        for place, each in enumerate(value):
            for path, changed in with_one_change(each):
                yield ("*", *path), [*value[:place], changed, *value[place + 1 :]]


@pytest.mark.parametrize("base", ["classic", "electrowind"])
def test_no_change_in_play_is_hidden_by_another(base):
    before = rules(base)
    harmless = replace(before, switches=replace(before.switches, bail=before.switches.bail * 3))
    changes = Changes(earlier_setup=Setup(before))
    told, tried, hidden = change_lines(changes, Setup(harmless)), set(), []
    for path, written in with_one_change(msgspec.to_builtins(harmless)):
        if path in tried:
            continue
        with suppress(BadRules):
            after = read_rules(deepcopy(written))
            if after != harmless:
                tried.add(path)
                if change_lines(changes, Setup(after)) == told:
                    hidden.append(path)
    assert len(tried) > 30
    # A card is picked when it is drawn, so neither the order of these lists nor the set's own name changes play.
    assert set(hidden) <= {
        ("name",),
        ("groups", "reversed"),
        ("decks", "reversed"),
        ("decks", "*", "cards", "reversed"),
    }


@pytest.mark.parametrize("beside", ["nothing", "another bot"])
def test_a_bot_that_loses_its_handicap_is_asked_about(beside):
    world, opener, guest = table_of("A", "B")
    opener.node.add_bot("buyer"), opener.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    opener.node.change_handicap(2, 0)
    if beside == "another bot":
        opener.node.add_bot("buyer")
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, opener, guest)


@pytest.mark.parametrize("term", ["time_limit", "stand_in_after", "handicap"])
def test_a_charter_with_the_first_of_two_approved_terms_is_asked_about(term):
    world, opener, guest = table_of("A", "B")
    plain = opener.node.status.setup
    first = plain.with_extras([Extras(cash=300), Extras()]) if term == "handicap" else replace(plain, **{term: 60})
    room = opener.room
    opener.tamper = lambda *_: []
    for setup in first, plain:
        sends(world, opener, guest, replace(room, setup=pack_setup(setup)))
        guest.node.ready()
    hands_out(world, opener, room.seats, first, guest)
    assert not seated(guest) and lobby(guest).question.changes


# Typed lines.


ODD_LINES = [
    "handicap @0 100", "handicap @9 100", "handicap B -100", "handicap B 99999999999999999999", "handicap B 1e9",
    "minutes -1", "minutes 1441", "minutes 99999999999", "standin 86401", "standin -5", "level @1 hard", "level",
    "remove @0", "remove @99", "piece @9 dog", "colour @2 red", "player \u200b", "player " + "x" * 500, "set 0",
    "set max-players=1", "set min-players=8", "set start-cash=0", "set smallest-note=0", "set target=1",
    "set dealt-deeds=99", "set =", "follow @1", "follow B", "bot nonesuch", "set salary=²", "set ٣", "minutes ²",
]  # fmt: skip


@pytest.mark.parametrize("who", ["keeper", "guest"])
@pytest.mark.parametrize("part", range(4))
def test_odd_lines_after_no_break_nothing_and_sign_nothing(again, finished, tmp_path, who, part):
    keeper, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.until(lambda: guest.key in keeper.room.ready)
    typist = keeper if who == "keeper" else guest
    client = Client(typist, tmp_path)
    client.type("no")
    opens_at(again, finished[2], "C", 3)
    client.type(*ODD_LINES[part::4])
    assert not seated(typist) and lobby(typist).question


@pytest.mark.parametrize("seed", range(2))
def test_after_typing_and_lids_the_game_is_the_one_on_each_screen(tmp_path, seed):
    rng = random.Random(seed)
    world, *laptops = table_of("A", "B", "C")
    opener, *guests = laptops
    clients = {laptop: Client(laptop, tmp_path / laptop.name) for laptop in laptops}
    own = ["bot easy", "handicap @2 200", "handicap @3 300", "short", "whole", "minutes 30", "player B"]
    any_line = ["ready", "no", "player Robo", "player B", "player Chip", "remove Robo", "remove Chip", "remove B 2"]
    for _ in range(20):
        laptop = rng.choice(laptops)
        line = rng.choice(own if laptop is opener else any_line)
        has_room = len(lobby(opener).seats) < 6 and not world.blocked
        if has_room or not line.startswith(("player", "bot")):  # One who comes back to a full table is turned away.
            clients[laptop].type(line)
        if rng.random() < 0.2:
            world.block([rng.choice(guests)], [opener])
        elif rng.random() < 0.4:
            world.heal()
    world.heal()
    world.run(6)
    for _ in range(3):
        for applicant in opener.node.status.applicants:
            opener.node.admit(applicant.key)
        for laptop in laptops:
            clients[laptop].type("ready")
    shown = {laptop: (lobby(laptop).seats, laptop.node.status.setup) for laptop in laptops}
    clients[opener].type("start")
    all_sit(world, *laptops)
    for laptop in laptops:
        assert shown[laptop] == (lobby(opener).seats, laptop.genesis.setup)


@pytest.mark.parametrize("why", [RejectReason.BUSY, RejectReason.CLOSED, RejectReason.REMOVED], ids=str)
def test_a_keeper_that_sends_one_away_keeps_no_approval_past_a_later_no(again, finished, tmp_path, why):
    keeper, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    third = opens_at(again, finished[2], "C", 3)
    keeper.node.wait()
    again.until(lambda: {guest.key, third.key} <= set(keeper.room.ready))
    seats, setup = keeper.room.seats, keeper.node.status.setup
    client = Client(guest, tmp_path)
    sends(again, keeper, guest, TurnAway(why))
    client.type("no")
    starts_by_force(keeper, seats, setup)
    again.run(12)
    assert not seated(guest)


# Restarts, by each command and by the menu.

WAYS = ["join", "resume", "rematch", "menu"]


def comes_back(computer, way, table):
    if way == "menu":
        return chooses(computer, first_in_the_menu(computer, table))
    guest = computer.types(way, table)
    if way != "join":
        guest = computer.looks_around(table)
    computer.world.run(3)
    return guest


@pytest.mark.parametrize("first", WAYS)
@pytest.mark.parametrize("second", WAYS)
def test_an_unanswered_charter_is_asked_about_again_by_any_way_back(computer, last_game, first, second):
    world = computer.world
    cheat = changed_table(world, last_game)
    computer.types("join", cheat).node.ready()
    world.run(1)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    STOPS["power"](computer)
    starts_by_force(cheat, seats, setup.with_extras([Extras(cash=1400), Extras()]))
    guest = comes_back(computer, first, cheat)
    assert not seated(guest) and lobby(guest).question
    STOPS["window"](computer)
    guest = comes_back(computer, second, cheat)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, cheat)
    assert handicaps(guest) == {"A": 1400}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("stop", STOPS)
def test_a_changed_table_that_is_still_open_can_be_played_after_a_restart(computer, last_game, way, stop):
    world = computer.world
    opener = changed_table(world, last_game)
    opener.node.change_time_limit(600)
    computer.types("join", opener).node.ready()
    world.run(1)
    STOPS[stop](computer)
    guest = comes_back(computer, way, opener)
    for invitation in guest.node.status.invitations:
        guest.node.accept_invitation(invitation.table.table)
    world.run(5)
    opener.node.start()
    world.run(2)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, opener)


@pytest.mark.parametrize("way", ["join", "resume", "menu"])
def test_a_guest_who_crashed_after_signing_is_not_held_by_the_lobby(computer, way):
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    all_sit(world, opener, guest)
    STOPS["power"](computer)
    world.run(5)
    guest = chooses(computer, first_in_the_menu(computer, opener)) if way == "menu" else computer.types(way, opener)
    all_sit(world, opener, guest)


@pytest.mark.parametrize("stop", STOPS)
def test_resume_after_no_at_a_second_run_does_not_use_the_first_runs_play_again(computer, last_game, stop):
    world = computer.world
    keeper, guest = is_ready_at_a_rematch(computer, last_game)
    STOPS[stop](computer), keeper.crash()
    computer.types("resume").node.wait()
    STOPS[stop](computer)
    keeper = opens_at(world, last_game, "A", 1)
    guest = computer.types("resume")
    world.run(8)
    assert not seated(guest) and lobby(guest).question
    guest.node.ready()
    all_sit(world, guest, keeper)


@pytest.mark.parametrize("stop", STOPS)
def test_a_player_who_quit_the_rematch_is_not_brought_back_ready(computer, last_game, stop):
    world = computer.world
    keeper, _guest = is_ready_at_a_rematch(computer, last_game)
    STOPS[stop](computer)
    computer.types("resume")
    computer.stops(quits=True)
    world.run(5)
    keeper.node.ready()
    with suppress(UserError):
        computer.types("resume")
    world.run(8)
    assert not seated(computer.laptop) and not keeper.playing
