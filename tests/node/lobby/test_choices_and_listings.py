"""S1, the lobby and rematches: the menu's "Play again", old keys, tables that change their kind, and a late `no`."""

import random

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.menu import Menu
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.errors import CheckFailed
from p2pgame.node import notices
from p2pgame.node.frames import Ready, RejectReason, Room, Start, TurnAway, Welcome, read_frame
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.computer import arguments, finder_with, opens_a_lobby, run_now
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated
from tests.node.lobby.test_between_runs import handicaps, starts_by_force
from tests.node.lobby.test_going_back_unasked import says_yes_to_all, watches
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit, silent_mock

# The menu's "Play again".


def plays_an_even_game(computer):
    """A and B finish a later game, with no handicap. Returns A's terms for a rematch of it."""
    opener = opens_a_lobby(computer.world, "A", "turn-limit=1")
    guest = computer.types("join", opener)
    guest.node.ready(), opener.node.start()
    for laptop in opener, guest:
        laptop.set_options(autoplay="buyer", pace=0)
    computer.world.until(lambda: all(each.playing and each.chain.is_over for each in (opener, guest)))
    computer.world.run(3)
    latest = opener.node.rematch()
    computer.stops(quits=True), opener.crash()
    return latest


def play_again_in_the_menu(computer, *in_sight):
    """Returns the menu's first choice to play again, while these laptops' tables are found."""
    finder = finder_with(map(listing_of, in_sight))
    choices = Menu(Launcher(arguments(computer, "join")), None, is_named=True)._all(finder)
    return next(choice for choice in choices if choice.label.startswith("Play again with"))


def chooses(computer, choice):
    try:
        run_now(choice.value())
    except Sequel as sequel:
        computer._run(sequel.command, sequel.arguments)
    computer.world.run(10)
    return computer.laptop


@pytest.mark.parametrize("is_older", [False, True], ids=["control", "A's table is for the older game"])
def test_play_again_in_the_menu_approves_no_game_that_it_does_not_name(computer, last_game, is_older):
    """B has just finished an even game with A. Some time before that, they played one in which A had 1,000 extra."""
    latest = plays_an_even_game(computer)
    keeper = opens_at(computer.world, latest, "A", 1)
    usual = play_again_in_the_menu(computer, keeper)
    if is_older:
        keeper.crash()
        keeper = opens_at(computer.world, last_game, "A", 1)
    choice = play_again_in_the_menu(computer, keeper)
    looks_the_same = (choice.label, list(choice.notes)) == (usual.label, list(usual.notes))
    guest = chooses(computer, choice)
    assert is_older or seated(guest)
    assert not (looks_the_same and seated(guest) and handicaps(guest)), (
        f"B chose {choice.label!r} {choice.notes}, and signs for {handicaps(guest)}"
    )


def test_the_command_rematch_is_not_drawn_to_an_older_games_table(computer, last_game):
    plays_an_even_game(computer)
    keeper = opens_at(computer.world, last_game, "A", 1)
    computer.types("rematch")
    guest = computer.looks_around(keeper)
    computer.world.run(8)
    assert not seated(guest) and lobby(guest).is_opener


def test_join_asks_about_an_older_games_table(computer, last_game):
    plays_an_even_game(computer)
    guest = computer.types("join", opens_at(computer.world, last_game, "A", 1))
    computer.world.run(8)
    assert not seated(guest) and lobby(guest).question


def test_play_again_in_the_menu_approves_nothing_at_a_table_with_changes(computer, last_game):
    opener = changed_table(computer.world, last_game)
    opener.node.start()
    guest = chooses(computer, play_again_in_the_menu(computer, opener))
    assert not seated(guest) and lobby(guest).question


# A proven cheat's key from the finished game.


def mock_with_the_old_key(world, last_game, table):
    mock = world.add("Z")
    mock.identity, mock.key = last_game._identity, last_game.old_key
    world.by_key[mock.key] = mock
    mock.is_honest, mock.tamper = False, lambda *_: []
    mock.boot(table).open(["Z"], Setup(rules("classic")))
    return mock


@pytest.mark.parametrize("is_old_key", [False, True], ids=["control", "it links with its old key"])
def test_a_proven_cheat_does_not_seat_itself_under_its_old_key(again, finished, is_old_key):
    """SPEC: "such a key must be admitted by hand", and "an old key without [a pass] counts as a stranger"."""
    world = again
    for each in finished:
        each.convicted = frozenset({finished[2].old_key})
    keeper, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    table, setup = keeper.node.table_id, keeper.node.status.setup
    cheat = silent_mock(world, table)
    seats = [replace(seat, key=cheat.key) if seat.name == "C" else seat for seat in keeper.room.seats]
    setup = replace(setup, passes=(*setup.passes, finished[2].sign_pass(cheat.key, table)))
    world.block([guest], [keeper])
    world.until(lambda: guest.node.status.opener_is_missing)
    sender = mock_with_the_old_key(world, finished[2], table) if is_old_key else cheat
    world.connect(sender, guest)
    hands_out(world, sender, seats, setup, guest)
    assert not seated(guest), f"nobody has admitted C, and B signs for a game of {guest.history.names}"


def test_an_old_key_gets_no_seat_at_the_keeper_without_a_pass(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    mock = mock_with_the_old_key(world, finished[2], keeper.node.table_id)
    mock.tamper = None
    mock.boot(keeper.node.table_id).join(["C"], keeper.key, NOWHERE, None, wants_seat=True)
    world.run(3)
    assert lobby(keeper).awaited == ("C",) and not keeper.node.status.applicants


# A table that was listed with changes, and later without.


def lists_changes(mock, is_revised):
    mock.do(lambda stage: setattr(stage.seats, "setup", replace(stage.seats.setup, is_revised=is_revised)))


def meets_a_table_that_changes_its_kind(world, finished, *, has_looked, answer):
    """B may look at A's table with changes, which closes. B then wants the same again, and A lists that id as plain."""
    mock = opens_at(world, finished[0], "A", 1)
    mock.is_honest = False
    lists_changes(mock, True)
    guest = opens_at(world, finished[1], "B", 2)
    world.until(lambda: guest.node.status.invitations)
    if has_looked:
        guest.node.accept_invitation(mock.node.table_id)
        world.until(lambda: lobby(guest) and lobby(guest).question)
        sends(world, mock, guest, TurnAway(RejectReason.CLOSED))
        guest.node.ready()
    assert lobby(guest).is_opener and lobby(guest).is_waiting_rematch and not lobby(guest).question
    mock.tamper = lambda _, data: [pack(answer(frame)) if isinstance(frame := read_frame(data), Room) else data]
    lists_changes(mock, False)
    return mock, guest


HAS_LOOKED = pytest.mark.parametrize("has_looked", [False, True], ids=["control", "B once looked at its changes"])


@HAS_LOOKED
def test_a_table_that_nobody_chose_and_that_shows_no_seat_is_left(again, finished, has_looked):
    """SPEC: "It opens its own again if that one closes, turns it away, shows it no seat or sends no `room`"."""

    def without_b(room):
        return replace(room, seats=tuple(seat for seat in room.seats if seat.name != "B"))

    _, guest = meets_a_table_that_changes_its_kind(again, finished, has_looked=has_looked, answer=without_b)
    again.run(30)
    assert lobby(guest).is_opener, f"B's node is held at a table of {lobby(guest).names}, and has no seat there"


@HAS_LOOKED
def test_a_turn_away_from_a_table_that_changed_its_kind_ends_no_program(again, finished, tmp_path, has_looked):
    refusal = TurnAway(RejectReason.DENIED)
    _, guest = meets_a_table_that_changes_its_kind(again, finished, has_looked=has_looked, answer=lambda _: refusal)
    client = Client(guest, tmp_path)
    again.run(15)
    assert not client.session.error


@HAS_LOOKED
def test_start_gets_a_player_away_from_a_table_that_changed_its_kind(again, finished, has_looked):
    mock, guest = meets_a_table_that_changes_its_kind(again, finished, has_looked=has_looked, answer=lambda room: room)
    again.run(10)
    guest.node.start()
    again.run(5)
    assert guest.node.table_id != mock.node.table_id, "B's node went there by itself, and `start` does nothing"


def test_a_table_that_changed_its_kind_gets_no_signature_for_other_terms(again, finished):
    mock, guest = meets_a_table_that_changes_its_kind(again, finished, has_looked=False, answer=lambda room: room)
    third = opens_at(again, finished[2], "C", 3)
    mock.node.wait()
    again.until(lambda: mock.room.has_seat(guest.key) and mock.room.has_seat(third.key))
    again.run(1)
    hands_out(again, mock, mock.room.seats, replace(mock.node.status.setup, time_limit=60), guest)
    assert not seated(guest) and lobby(guest).question


# A rematch that began while B's laptop was off, and whose other computers have changed since.


def misses_the_start_of(computer, last_game, kind):
    """B is ready, and loses power as A starts. A goes on with a stand-in for B."""
    world = computer.world
    if kind == "an ordinary game":
        opener = opens_a_lobby(world)
        computer.types("join", opener).node.ready()
    else:
        opener = opens_at(world, last_game, "A", 1)
        opener.node.wait()
        guest = computer.types("rematch")
        world.until(lambda: guest.key in opener.room.ready)
    world.run(1)
    key = computer.laptop.key
    computer.stops(quietly=True)
    opener.node.start() if kind == "an ordinary game" else opener.node.ready()
    world.run(8)
    assert key in opener.chain.seating.owners
    opener.go_on()
    world.run(3)
    return opener


def moves_to_a_spare(world, opener):
    spare = world.add("A's spare")
    spare.boot(opener.node.table_id).join(["A"], opener.key, NOWHERE, opener.chain.game, wants_seat=True)
    says_yes_to_all(world, opener, 6)
    assert seated(spare)
    opener.crash()
    world.run(5)
    return spare


def joins_three_times(computer, contact):
    """B types `join` for the game under way, and says yes to what is asked. So does the player there."""
    for _ in range(3):
        guest = computer.types("join", contact)
        if not guest.playing and lobby(guest) and lobby(guest).question:
            guest.node.ready()
        says_yes_to_all(computer.world, contact, 8)
        if guest.playing:
            break
        assert guest.told(notices.TurnedAway)[-1] == notices.TurnedAway(RejectReason.CLOSED)
        computer.stops(error=CheckFailed("closed"))
    return guest


@pytest.mark.parametrize("kind", ["an ordinary game", "a rematch"], ids=["control", "a rematch"])
def test_a_guest_who_missed_the_start_gets_in_at_a_spare_computer(computer, last_game, kind):
    """All are honest. A has moved to a spare, and switched the first laptop off (P6). The charter has B's seat."""
    spare = moves_to_a_spare(computer.world, misses_the_start_of(computer, last_game, kind))
    guest = joins_three_times(computer, spare)
    assert guest.playing, "each `join` ends with the table being called closed, while it is being played"


def test_a_guest_who_missed_the_start_of_a_rematch_can_watch_at_a_spare_and_sit(computer, last_game):
    spare = moves_to_a_spare(computer.world, misses_the_start_of(computer, last_game, "a rematch"))
    guest = watches(computer, spare)
    guest.node.sit(1)
    says_yes_to_all(computer.world, spare)
    assert seated(guest)


@pytest.mark.parametrize("has_asked_anew", [False, True], ids=["control", "B has typed `rematch` since"])
def test_a_guest_who_missed_the_start_of_a_changed_rematch_gets_in_at_a_newcomer(computer, last_game, has_asked_anew):
    """All are honest. N is new at A's changed table. B loses power as it starts, and A's laptop is then shut."""
    world, opener = computer.world, changed_table(computer.world, last_game)
    newcomer = world.add("N")
    newcomer.boot(opener.node.table_id).join(["N"], opener.key, NOWHERE, None, wants_seat=True)
    computer.types("join", opener).node.ready(), newcomer.node.ready()
    world.run(1)
    computer.stops(quietly=True), opener.node.start()
    world.run(5)
    assert seated(newcomer) and computer.laptop.key in newcomer.chain.seating.owners
    opener.crash()
    if has_asked_anew:
        computer.types("rematch"), computer.stops(quits=True)
    guest = joins_three_times(computer, newcomer)
    assert guest.playing, "each `join` ends with the table being called closed, while N waits there for B"


# `no` takes a moment to type.


@pytest.mark.parametrize("meanwhile", ["nothing", "A says start", "A tries a time limit"])
def test_no_takes_ready_back_whatever_happens_while_it_is_typed(tmp_path, meanwhile):
    """All are honest. docs/table.md: "`no` takes the approval back". C gets ready a moment later."""
    world, opener, guest, third = table_of("A", "B", "C")
    client = Client(guest, tmp_path)
    client.type("ready")
    screen = Screen(client)
    client.session.note_typing(True), screen.write("no")
    if meanwhile == "A says start":
        opener.node.start()
    elif meanwhile == "A tries a time limit":
        opener.node.change_time_limit(600)
    world.run(0.3)
    screen.press("enter")
    opener.node.change_time_limit(0), opener.node.start()
    world.run(0.2)
    third.node.ready()
    world.run(1)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


@pytest.mark.parametrize("is_crossed", [False, True], ids=["control", "A comes while it is typed"])
def test_no_takes_play_again_back_while_others_come(again, finished, tmp_path, is_crossed):
    """All are honest. The line that B answers goes from "waits for A and C" to "waits for C"."""
    world, keeper = again, opens_at(again, finished[1], "B", 1)
    client = Client(keeper, tmp_path)
    other = opens_at(world, finished[0], "A", 2)
    if not is_crossed:
        world.until(lambda: other.key in keeper.room.ready)
    client.session.note_typing(True)
    world.until(lambda: other.key in keeper.room.ready)
    client.type("no")
    opens_at(world, finished[2], "C", 3)
    world.run(5)
    assert not seated(keeper), f"B's last word was no, which was answered with {client.refusals}"


def test_ready_that_is_typed_across_a_change_approves_nothing(tmp_path):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.session.note_typing(True)
    opener.node.change_handicap(0, 500), opener.node.start()
    world.run(5)
    client.type("ready")
    assert not seated(guest) and lobby(guest).question


def test_yes_to_a_question_that_has_gone_takes_no_invitation(again, finished, tmp_path):
    """B has put C's invitation off. A's change is undone while B types yes to it."""
    world, opener = again, changed_table(again, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.type("ready")
    world.play_again(finished[2], "C", is_revised=True)
    world.until(lambda: guest.node.status.invitations)
    client.type("no")
    opener.node.change_time_limit(600)
    world.run(4)
    client.session.note_typing(True)
    opener.node.change_time_limit(0)
    world.run(1)
    client.type("yes")
    assert guest.node.table_id == opener.node.table_id


# Other mishaps and mocks.


def test_a_player_who_is_drawn_back_to_a_changed_game_can_decline_and_play_again(computer, last_game):
    """B only looked at A's changed table. A's mock then starts it with B's key, on other terms."""
    world, mock = computer.world, changed_table(computer.world, last_game)
    guest = computer.types("join", mock)
    seats, setup = mock.room.seats, replace(mock.node.status.setup, time_limit=60)
    sends(world, mock, guest, TurnAway(RejectReason.CLOSED))
    guest.node.ready()
    starts_by_force(mock, seats, setup)
    world.until(lambda: guest.node.table_id == mock.node.table_id and lobby(guest) and lobby(guest).question)
    computer.stops(quits=True)
    computer.types("rematch")
    guest = computer.looks_around(mock)
    world.run(5)
    assert lobby(guest).is_opener and lobby(guest).is_waiting_rematch


def test_a_handicap_does_not_follow_a_seat_to_a_new_name(three):
    world, mock, guest, third = three
    mock.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    world.run(1)
    seats = [replace(seat, name="D") if seat.key == third.key else seat for seat in mock.room.seats]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_second_charter_changes_nothing_for_one_who_has_signed(three):
    world, mock, guest, _ = three
    seats, setup = mock.room.seats, mock.node.status.setup
    first, second = (
        pack(Charter(mock.node.table_id, pack_setup(each), seats))
        for each in (setup, setup.with_extras([Extras(cash=900)]))
    )
    sends(world, mock, guest, Welcome(first), Welcome(second))
    assert guest.genesis.raw == first


def test_a_ready_for_the_room_before_a_handicap_starts_nothing(three):
    world, opener, mock, third = three
    earlier = opener.room.terms_id
    mock.tamper = lambda *_: []
    opener.node.change_handicap(0, 500)
    world.run(1)
    third.node.ready()
    sends(world, mock, opener, Ready(earlier), Start())
    assert not seated(opener) and lobby(opener).unready_seats == (1,)


def test_a_guest_who_is_alone_at_a_changed_table_with_no_opener_can_follow_another_invitation(world, finished):
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready(), opener.crash(quietly=True)
    other = world.play_again(finished[2], "C", is_revised=True)
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(other.node.table_id)
    world.until(lambda: lobby(guest) and lobby(guest).question)
    other.node.remove_guest(0), other.node.start()
    world.run(2)
    assert not seated(guest)
    guest.node.ready()
    all_sit(world, guest, other)


LINES = (
    "ready", "yes", "no", "", "start", "bot", "minutes 30", "short", "player C", "player Robo", "player Kid",
    "remove A", "remove C", "remove Kid", "remove Robo", "handicap B 500", "handicap @4 100", "piece dog",
)  # fmt: skip


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_typed_at_a_rematch_nobody_crashes_or_signs_unasked(world, finished, tmp_path, seed):
    """Three honest players type at random over links that break. The referee checks each signature."""
    rng = random.Random(seed)
    table = [asks_again(world, each, name, rng.randrange(256)) for each, name in zip(finished, "ABC", strict=True)]
    clients = [Client(laptop, tmp_path / laptop.name) for laptop in table]
    for _ in range(40):
        client = rng.choice(clients)
        if rng.random() < 0.1:
            world.heal() if world.blocked else world.block(
                [client.laptop], [each for each in table if each is not client.laptop]
            )
        elif not client.laptop.playing:
            client.session.take(rng.choice(LINES[:4] if rng.random() < 0.5 else LINES))
        world.run(rng.choice([0, 0.02, 0.5, 2]))
    errors = [client.session.error for client in clients if client.session.error]
    assert all(isinstance(error, CheckFailed) for error in errors), errors
