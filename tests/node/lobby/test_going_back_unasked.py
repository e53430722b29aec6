"""S1, the lobby and rematches: where a command goes by itself, saves that share a table, and late news."""

from copy import copy
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from p2pgame.cli.arguments import parse_arguments
from p2pgame.cli.runtime import joining
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.errors import TableError
from p2pgame.names import short_id
from p2pgame.node import Sighting, notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, Start, TableInfo, TurnAway, Welcome
from p2pgame.record.rematch import RematchPass
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.computer import arguments, opens_a_lobby, run_now
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, lists_a_game, sends, table_of
from tests.node.seats import moves_to, says_yes

REAL_PLAY = Launcher.play


def says_yes_to_all(world, opener, seconds=10):
    for _ in range(seconds):
        world.run(1)
        for applicant in opener.node.status.applicants:
            opener.node.admit(applicant.key)
        says_yes(opener)


def what_was_signed(guest):
    setup = guest.genesis.setup
    cash = [extras.cash for extras in setup.extras]
    return f"it signs for a seat among {guest.history.names}, salary {setup.rules.switches.salary}, handicaps {cash}"


def watches(computer, opener):
    run_now(joining.join(Launcher(arguments(computer, "join")), listing_of(opener), watch=True))
    says_yes_to_all(computer.world, opener, 3)
    assert computer.laptop.playing and not seated(computer.laptop)
    return computer.laptop


def starts_on_other_terms(opener):
    opener.node.change_rules(rules("classic", ("salary=777",)))
    opener.node.add_bot("buyer"), opener.node.start()
    assert opener.playing


def lists_the_key(mock, key):
    mock.is_honest, info = False, mock.node.table_info
    mock.node.table_info = lambda: replace(info(), first_keys=(*info().first_keys, key))


# `rematch` and `resume` go to a game by themselves. That is no request for a seat in it.


@pytest.mark.parametrize("has_watched", [False, True], ids=["control", "B has watched"])
def test_rematch_asks_for_no_seat_from_a_watchers_save(computer, last_game, has_watched):
    """B looked at A's changed table, and quit. A starts without B, and lists B's key among the first."""
    opener = changed_table(computer.world, last_game)
    key = computer.types("join", opener).key
    computer.stops(quits=True)
    computer.world.run(1)
    opener.node.remove_guest(1)
    starts_on_other_terms(opener)
    if has_watched:
        watches(computer, opener)
        computer.stops(quits=True)
    lists_the_key(opener, key)
    computer.types("rematch")
    guest = computer.looks_around(opener)
    says_yes_to_all(computer.world, opener)
    assert not seated(guest), f"B typed only `rematch`, and {what_was_signed(guest)}"


@pytest.mark.parametrize("has_watched", [False, True], ids=["control", "B has watched"])
def test_resume_asks_for_no_seat_from_a_watchers_save(computer, has_watched):
    """B's window was closed in A's lobby before B was ready. Later B resumes a game with D, who is not there."""
    world = computer.world
    opener = opens_a_lobby(world)
    key = computer.types("join", opener).key
    computer.stops()
    world.run(1)
    starts_on_other_terms(opener)
    if has_watched:
        watches(computer, opener)
        computer.stops(quits=True)
    other = opens_a_lobby(world, "D")
    computer.types("join", other).node.ready()
    other.node.start()
    world.run(2)
    computer.stops(quits=True)
    other.crash()
    lists_the_key(opener, key)
    assert computer.types("resume").chain.game != opener.chain.game
    world.until(lambda: computer.laptop.status.waiting.has_met_nobody)
    guest = computer.looks_around(opener)
    assert guest.node.table_id == opener.node.table_id
    says_yes_to_all(world, opener)
    assert guest.key not in opener.chain.seating.owners, f"B typed only `resume`, and {what_was_signed(guest)}"


def second_window(computer, *words):
    """Runs a command for C in the same home, and leaves B's window open."""
    computer._run(words[0], parse_arguments(["--home", str(computer.folder), *words, "--name", "C"]))
    computer.world.run(1)
    return computer.laptop


def turns_to(computer, window):
    computer.launcher, computer.laptop, computer._beside = window


@pytest.mark.parametrize("is_second", [False, True], ids=["control", "C's window opens after B has gone there"])
def test_a_second_window_asks_for_no_seat_in_the_first_ones_changed_game(computer, is_second):
    """All are honest. B and C share a home. A and B start a changed table without C, who asked for the same again."""
    world, windows = computer.world, []
    opener = opens_a_lobby(world, "A", "turn-limit=1")
    computer.in_sight = [opener]
    for name in "BC":
        laptop = computer.types("join", opener) if name == "B" else second_window(computer, "join")
        laptop.node.ready()
        windows.append((computer.launcher, laptop, None))
    opener.node.start()
    table = [opener, *(window[1] for window in windows)]
    for laptop in table:
        laptop.set_options(autoplay="buyer", pace=0)
    world.until(lambda: all(each.playing and each.chain.is_over for each in table))
    world.run(3)
    finished = opener.node.rematch()
    for window in windows:
        turns_to(computer, window)
        computer.stops(quits=True)
    opener.crash()

    opener, windows = changed_table(world, finished), {}
    opener.node.change_rules(rules("classic", ("salary=777",)))
    opener.node.add_bot("buyer"), opener.node.remove_guest(2)
    for name in "BC" if is_second else "CB":
        laptop = computer.types("join", opener) if name == "B" else second_window(computer, "rematch")
        windows[name] = computer.launcher, laptop, computer._beside
    windows["B"][1].node.ready(), opener.node.start()
    world.until(lambda: seated(windows["B"][1]))
    turns_to(computer, windows["C"])
    guest = computer.looks_around(opener)
    says_yes_to_all(world, opener)
    message = seated(guest) and what_was_signed(guest)
    computer.stops()
    turns_to(computer, windows["B"])
    assert not message, f"C typed only `rematch`, and {message}"


def begins_the_rematch(computer, last_game):
    opener = opens_at(computer.world, last_game, "A", 1)
    guest = computer.types("rematch")
    computer.world.until(lambda: seated(guest) and guest.chain.height > 1)
    computer.world.run(2)
    return opener, guest


def test_rematch_does_not_ask_for_a_seat_that_its_player_has_given_away(computer, last_game):
    """All are honest. B gives the seat in the rematch to A's keyboard, quits, and later types `rematch --change`."""
    opener, guest = begins_the_rematch(computer, last_game)
    moves_to(computer.world, opener, 1, guest)
    computer.stops(quits=True)
    computer._run("rematch", arguments(computer, "rematch", "--change"))
    guest = computer.looks_around(opener)
    says_yes_to_all(computer.world, opener)
    assert not seated(guest), "B asked for a new table with changes, and has the seat that B gave away"


# A listing that takes a player out of the rematch that they asked for.


def where_three_rematches_end(computer, mock, *options):
    places = []
    for _ in range(3):
        computer._run("rematch", arguments(computer, "rematch", *options))
        places.append("an old game" if computer.looks_around(mock).playing else "the lobby")
        computer.world.run(6)
        computer.stops(quits=True)
    return places


def a_stranger_lists(world, table, info):
    mock = world.add("Z")
    mock.is_honest, mock.tamper = False, lambda *_: []
    mock.boot(table).open(["Z"], Setup(rules("classic")))
    mock.node.table_info = lambda: info(mock)
    world.block([mock], world.laptops)
    return mock


@pytest.mark.parametrize("options", [(), ("--change",)], ids=["plain", "with changes"])
def test_a_strangers_listing_of_an_abandoned_rematch_does_not_hold_each_later_one(computer, last_game, options):
    """A and B gave their first rematch up. Z has no key of any game, and lists that table with another game's id."""
    opener, _ = begins_the_rematch(computer, last_game)
    table = opener.node.table_id
    computer.stops(quits=True)
    opener.crash()
    mock = a_stranger_lists(computer.world, table, lambda _: TableInfo("A", 2, 0, None, bytes(32)))
    places = where_three_rematches_end(computer, mock, *options)
    assert "the lobby" in places, f"each `rematch` ended in {places}"


def leaves_a_later_game(computer, *settings):
    other = opens_a_lobby(computer.world, "D", "salary=777", *settings)
    computer.types("join", other).node.ready()
    other.node.start()
    computer.world.run(3)
    assert seated(computer.laptop)
    computer.stops(quits=True)
    return other


@pytest.mark.parametrize("names_it", [False, True], ids=["control", "the pass names B's unfinished game"])
def test_a_strangers_pass_does_not_hold_each_later_rematch(computer, last_game, names_it):
    """SPEC: "A lobby whose id is not its opener's is passed over." Z signs the pass itself. A game's id is public."""
    other = leaves_a_later_game(computer)
    game = other.chain.game if names_it else bytes(32)
    other.crash()

    def info(mock):
        raw = mock.identity.seal("rematch", RematchPass(mock.key, game, mock.key, bytes(16))).raw
        return TableInfo("Z", 1, 0, pack_setup(Setup(rules("classic"), passes=(raw,))), None)

    places = where_three_rematches_end(computer, a_stranger_lists(computer.world, bytes(16), info))
    assert "the lobby" in places, f"each `rematch` ended in {places}"


def test_a_programs_rematch_of_a_named_game_signs_for_no_other_games_terms(computer, last_game, monkeypatch):
    """All are honest. `rematch GAME --json` names A's game. D has ended a later one without B, and plays it again."""
    world, other = computer.world, leaves_a_later_game(computer, "turn-limit=1")
    world.run(5)
    other.go_on()
    other.set_options(autoplay="buyer", pace=0)
    world.until(lambda: other.chain.is_over)
    keeper = opens_at(world, other.node.rematch(), "D", 1)
    played, play = [], Launcher.play

    async def note(launcher, node, **options):
        played.append(options)
        await play(launcher, node, **options)

    async def has_ended(*_, **__):
        dialogue = SimpleNamespace(sequel=None, wants_to_quit=False, wants_changes=False, invitation=None)
        return SimpleNamespace(dialogue=dialogue, is_done=True, record=True)

    monkeypatch.setattr(Launcher, "play", note)
    monkeypatch.setattr(Launcher, "_play", has_ended)
    computer._run("rematch", arguments(computer, "rematch", short_id(last_game.game), "--json"))
    guest = computer.looks_around(keeper)
    if guest.playing:  # It was taken to the ending. The program accepts that, and the command goes on as it does.
        world.until(lambda: guest.status.is_asked)
        guest.rejoin()
        world.until(lambda: guest.told(notices.Done))
        node = guest.node
        computer.stops()
        with pytest.raises(Sequel) as sequel:
            run_now(REAL_PLAY(computer.launcher, node, then=played[-1].get("then")))
        computer._run(sequel.value.command, sequel.value.arguments)
    world.run(10)
    assert not seated(computer.laptop), f"it asked to play A again, and {what_was_signed(computer.laptop)}"


# Two games at one table.


def signs_a_fellows_charter(computer):
    """B's link to A breaks as A starts. C's mock hands B the same terms and seats, with another piece."""
    world = computer.world
    opener, mock = opens_a_lobby(world), world.add("C")
    mock.boot(opener.node.table_id).join(["C"], opener.key, NOWHERE, None, wants_seat=True)
    guest = computer.types("join", opener)
    guest.node.ready(), mock.node.ready()
    world.run(1)
    seats, setup = opener.room.seats, opener.node.status.setup.with_extras([Extras(piece=5)])
    world.block([guest], [opener, mock])
    opener.node.start()
    world.until(lambda: guest.node.status.opener_is_missing)
    mock.tamper = lambda *_: []
    world.connect(mock, guest)
    hands_out(world, mock, seats, setup, guest)
    assert seated(guest) and guest.chain.game != opener.chain.game and guest.key in opener.chain.seating.owners
    computer.stops(quits=True)
    mock.crash()
    world.heal()
    return opener


def test_join_comes_to_the_game_that_is_listed_after_a_fellows_matching_charter(computer):
    opener, reached = signs_a_fellows_charter(computer), []
    for _ in range(3):
        guest = computer.types("join", opener)
        says_yes_to_all(computer.world, opener)
        reached.append(bool(guest.playing) and guest.chain.game == opener.chain.game)
        computer.stops(quits=True)
    assert any(reached), "each `join` to A's game opened the mock's game, in which nobody else signs"


def test_a_watcher_can_ask_for_their_seat_after_a_fellows_matching_charter(computer):
    opener = signs_a_fellows_charter(computer)
    guest = watches(computer, opener)
    guest.node.sit(2)
    says_yes_to_all(computer.world, opener)
    assert seated(guest) and guest.chain.game == opener.chain.game


# Commands, between runs.


def test_rematch_asks_about_a_game_that_began_as_the_window_closed(computer, last_game):
    opener = changed_table(computer.world, last_game)
    opener.node.change_time_limit(600)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    computer.stops(quietly=True)
    opener.node.start()
    computer.types("rematch")
    guest = computer.looks_around(opener)
    computer.world.run(4)
    assert not seated(guest)
    guest.node.ready()
    assert seated(guest)


def test_watching_another_lobby_takes_an_approval_back(computer):
    opener = opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    computer.world.run(1)
    computer.stops(quietly=True)
    opener.node.start()
    run_now(
        joining.join(Launcher(arguments(computer, "join")), listing_of(opens_a_lobby(computer.world, "D")), watch=True)
    )
    computer.stops()
    guest = computer.types("join", opener)
    computer.world.run(4)
    assert not seated(guest) and lobby(guest).question


def test_no_at_ones_own_table_is_on_disk_before_the_power_goes(computer, last_game):
    opener = opens_at(computer.world, last_game, "A", 1)
    opener.node.wait()
    guest = computer.types("rematch")
    computer.world.until(lambda: guest.key in opener.room.ready)
    opener.node.quit()
    computer.world.until(lambda: lobby(guest).is_opener)
    opener.crash()
    guest.node.wait()
    for pending in computer.launcher._pending.values():
        pending._save.close()
    computer.launcher._rematch_lock.close()
    guest.crash()
    opens_at(computer.world, last_game, "A", 1)
    guest = computer.types("resume")
    computer.world.run(8)
    assert not seated(guest) and lobby(guest).question


# Rematches on the simulated network.


def test_start_gets_a_player_away_from_two_silent_listings(world, finished):
    """B has left two tables. A stranger lists both as started, so that B goes from one to the other."""
    guest, listings = asks_again(world, finished[1], "B", 9), []
    for number in 1, 2:
        keeper = asks_again(world, finished[0], "A", number)
        world.until(lambda keeper=keeper: keeper.room.has_seat(guest.key))
        table = keeper.node.table_id
        keeper.node.quit(), keeper.crash()
        world.run(4)
        listings.append(Sighting(table, world.add("Z").key, NOWHERE, None, bytes(32), (guest.key,)))

    def looks(seconds):
        for _ in range(seconds * 5):
            for seen in listings:
                guest.node.see_table(seen)
            world.run(0.2)

    looks(12)
    guest.node.start()
    looks(7)
    assert lobby(guest).is_opener and guest.node.status.setup.is_revised


def test_a_stranded_guest_at_a_changed_table_goes_to_no_convicted_keepers_table(again, finished):
    for each in finished:
        each.convicted = frozenset({finished[2].old_key})
    opener = changed_table(again, finished[0])
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    table = guest.node.table_id
    opener.crash()
    opens_at(again, finished[2], "C", 0)
    again.run(10)
    assert guest.node.status.opener_is_missing and guest.node.table_id == table


def test_a_keeper_cannot_swap_the_bot_and_a_player_in_the_order(world, finished):
    keeper, guest, _ = (asks_again(world, finished[n], "ABC"[n], n + 1) for n in range(3))
    keeper.node.wait()
    world.run(5)
    first, second, third, bot = keeper.room.seats
    hands_out(world, keeper, [first, second, bot, third], keeper.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.is_reordered


def test_a_keeper_cannot_bring_a_second_key_for_the_guests_own_pass(world, finished):
    keeper, earlier = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    keeper.node.wait()
    asks_again(world, finished[2], "C", 3)
    world.run(5)
    old_passes = keeper.node.status.setup.passes
    earlier.crash()
    guest = asks_again(world, finished[1], "B", 4)
    world.run(5)
    setup = keeper.node.status.setup
    seats = [replace(seat, key=earlier.key) if seat.name == "C" else seat for seat in keeper.room.seats]
    hands_out(world, keeper, seats, replace(setup, passes=tuple({*old_passes, *setup.passes})), guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


@pytest.mark.parametrize("why", list(RejectReason))
def test_a_keepers_turn_away_leaves_the_other_two_a_game(world, finished, why):
    keeper, guest, third = (asks_again(world, finished[n], "ABC"[n], n + 1) for n in range(3))
    keeper.node.wait()
    world.run(4)
    sends(world, keeper, guest, TurnAway(why))
    assert not guest.told(notices.TurnedAway)
    guest.node.remove_guest(0)
    world.until(lambda: third.node.status.invitations)
    third.node.accept_invitation(guest.node.table_id)
    world.until(lambda: lobby(third) and lobby(third).question)
    third.node.ready(), guest.node.start()
    world.run(2)
    assert seated(guest) and seated(third)


def test_a_refused_change_after_no_approves_nothing(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    guest.node.wait()
    with pytest.raises(TableError):
        guest.node.change_handicap(1, -5)
    asks_again(world, finished[2], "C", 3)
    world.run(6)
    assert not keeper.playing and lobby(guest).question
    guest.node.ready()
    world.until(lambda: seated(guest), 5)


def test_an_invitation_whose_table_has_died_ends_in_a_question_and_then_a_game(world, finished):
    guest, opener = asks_again(world, finished[1], "B", 2), changed_table(world, finished[0])
    world.until(lambda: guest.node.status.invitations)
    table = opener.node.table_id
    opener.crash()
    guest.node.accept_invitation(table)
    others = asks_again(world, finished[0], "A", 1), asks_again(world, finished[2], "C", 3)
    world.run(15)
    assert not any(each.playing for each in (guest, *others))
    guest.node.ready()
    world.until(lambda: all(map(seated, (guest, *others))), 10)


def test_a_charter_for_the_plain_table_is_no_good_after_the_guest_has_made_a_change(world, finished):
    keeper, guest, _ = (asks_again(world, finished[n], "ABC"[n], n + 1) for n in range(3))
    keeper.node.wait()
    world.run(5)
    room = keeper.room
    guest.node.change_time_limit(600)
    charter = pack(Charter(keeper.node.table_id, room.setup, room.seats))
    mock, seen = lists_a_game(world, keeper.node.table_id, lambda _: charter)
    guest.node.see_table(seen)
    world.connect(mock, guest)
    sends(world, mock, guest, Welcome(charter))
    assert not guest.playing and guest.node.status.setup.time_limit == 600


def test_a_party_at_one_keyboard_cannot_come_to_a_plain_rematch_under_other_names(world, finished):
    keeper, mock = asks_again(world, finished[0], "A", 1), world.add("Z")
    mock.is_honest = False
    mock.terms = copy(finished[1])
    mock.returns_to(keeper.key, ["C", "A"], table=keeper.node.table_id, rematch=mock.terms)
    world.run(2)
    assert [seat.name for seat in keeper.room.seats if seat.key == mock.key] == ["B"]


@pytest.mark.parametrize("seed", range(4))
def test_a_plain_rematch_meets_after_second_thoughts_on_bad_links(finished, seed):
    world = RematchWorld(seed)
    world.delay, rng = 0.2, world.rng
    table = [asks_again(world, finished[n], "ABC"[n], rng.randrange(256)) for n in range(3)]
    table[0].node.wait()
    for _ in range(15):
        one, other = rng.sample(table, 2)
        match rng.randrange(4):
            case 0:
                world.block([one], [other])
            case 1:
                world.heal()
            case 2:
                one.node.wait()
            case _ if one is not table[0] and lobby(one).question:
                one.node.ready()
        world.run(rng.choice([0.1, 1, 6]))
    assert not any(each.playing for each in table)
    world.heal()
    for _ in range(25):
        for each in table:
            if not each.playing and lobby(each).question:
                each.node.ready()
        world.run(1)
    assert all(map(seated, table))


# An ordinary lobby.


def test_a_fellows_room_is_not_heeded_while_the_opener_is_missing(three):
    world, opener, guest, mock = three
    room = opener.room
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and mock in guest.cables)
    sends(world, mock, guest, replace(room, setup=pack_setup(replace(opener.node.status.setup, time_limit=60))))
    assert not guest.node.status.setup.time_limit and not lobby(guest).question


def test_a_name_that_a_fellows_charter_brought_does_not_keep_its_real_player_out(three):
    world, opener, guest, mock = three
    seats, setup = opener.room.seats, replace(opener.node.status.setup, time_limit=60)
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and mock in guest.cables)
    hands_out(world, mock, [*seats, Seat("D", mock.key, None)], setup, guest)
    assert lobby(guest).question.is_from_fellow_guest
    mock.crash(), world.heal()
    newcomer = world.add("D")
    world.visit(newcomer, opener)
    world.run(3)
    guest.node.ready(), newcomer.node.ready(), opener.node.start()
    world.run(2)
    assert seated(guest) and not guest.genesis.setup.time_limit


def test_a_handicap_cannot_ride_on_a_name_that_differs_by_an_accent(three):
    world, mock, guest, _ = three
    seats = [*mock.room.seats, Seat("\N{LATIN CAPITAL LETTER A WITH ACUTE}", mock.key, None)]
    hands_out(world, mock, seats, mock.node.status.setup.with_extras([*[Extras()] * 3, Extras(cash=500)]), guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_key_that_was_shown_for_a_moment_stays_behind_its_name_through_a_restart(three):
    world, mock, guest, third = three
    seats, setup = mock.room.seats, mock.node.status.setup
    shows(world, mock, guest, [*seats, Seat("D", third.key, None)])
    shows(world, mock, guest, seats)
    guest.crash()
    world.run(1)
    guest.returns_to(mock.key, ["B"], approval=guest.approvals[world.table_id])
    world.until(lambda: mock in guest.cables)
    hands_out(world, mock, [*seats, Seat("D", mock.key, None)], setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_guests_ready_and_start_do_not_answer_the_openers_question():
    world, opener, mock = table_of("A", "B")
    opener.node.change_handicap(1, 500)
    sends(world, mock, opener, JoinRequest(("X",), True))
    for _ in range(3):
        sends(world, mock, opener, Ready(opener.room.terms_id), Start())
    assert not opener.playing and lobby(opener).question


def test_ready_typed_before_a_change_came_does_not_approve_it(tmp_path):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.session.note_typing(True)
    opener.node.change_handicap(0, 1000), opener.node.start()
    world.run(5)
    client.type("ready")
    assert not seated(guest) and client.refusals
    client.type("ready")
    assert seated(guest)


def test_a_guest_with_an_open_question_approves_nothing_by_start_or_a_piece(tmp_path):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready")
    opener.node.change_time_limit(600)
    world.run(4)
    guest.node.choose_look(1, 4, 4)
    client.type("start", "player Ida")
    assert not opener.playing and lobby(guest).question


def test_a_table_that_fills_while_a_guests_lid_is_closed_does_not_change_under_them():
    world, opener, guest = table_of("A", "B", start_at=3)
    guest.node.ready()
    world.run(1)
    world.block([guest], [opener])
    opener.node.add_bot("buyer")
    world.run(5)
    world.heal()
    world.run(3)
    assert not opener.playing and lobby(guest).question.changes.bots
