"""S1, the lobby and rematches: what is shown before "ready", a `no` to an invitation, and tables under another's id."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.client.answers import Kind
from p2pgame.client.lobby.lines import lobby_lines
from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, Ready, RejectReason, Start, TableInfo, TurnAway, Verdict, Welcome
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import MAX_SEATS, pack
from tests.client.harness import Client, Screen, words
from tests.cluster.lobby import LobbyWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_between_runs import starts_by_force
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import all_sit, runs, says_ready, silent_mock

# What a guest is shown before the first "ready".


def comes_to(setup, folder, bots=()):
    world = LobbyWorld(real_dice=True)
    opener, guest = world.add("A"), world.add("B")
    opener.boot().open(["A"], setup, bots)
    world.visit(guest, opener)
    world.run(0.5)
    for applicant in opener.node.status.applicants:
        opener.node.admit(applicant.key)
    client = Client(guest, folder)
    world.run(1)
    assert lobby(guest).question.is_first
    return client


def all_that_is_shown(client):
    """Returns the plain view's lines and a large full screen."""
    return lobby_lines(client.session), client.session.front.lines, words(Screen(client, (120, 50)))


OTHER_TERMS = {
    "a time limit": {"time_limit": 600},
    "a stand-in": {"stand_in_after": 30},
    "a handicap": {"extras": (Extras(cash=100),)},
    "a salary": {"rules": rules("classic", ("salary=210",))},
    "an earlier revision": {"rules": replace(rules("classic"), revision=3)},
    "a base that is unknown": {"rules": replace(rules("classic"), base="other")},
    "an open door": {"is_open": True},
}


@pytest.mark.parametrize("term", OTHER_TERMS)
def test_each_term_is_shown_before_the_first_ready(tmp_path, term):
    """S1. Each of these is a term, since a guest who is ready is asked again if it changes."""
    usual = Setup(rules("classic"))
    one = comes_to(usual, tmp_path / "one", ["buyer"])
    other = comes_to(replace(usual, **OTHER_TERMS[term]), tmp_path / "other", ["buyer"])
    assert all_that_is_shown(one) != all_that_is_shown(other), f"nothing tells B of {term}"


def test_a_bot_is_not_given_away_under_a_term_that_was_never_shown(tmp_path):
    """B approves a game against A and an easy bot. A's second computer then takes the bot's seat."""
    outcomes = []
    for is_open in False, True:
        client = comes_to(Setup(rules("classic"), is_open), tmp_path / str(is_open), ["buyer"])
        shown, world = all_that_is_shown(client), client.world
        opener, guest = world.laptops
        guest.node.ready(), opener.node.start()
        world.until(lambda guest=guest: seated(guest) and guest.chain.height and not guest.game.chance)
        second = world.add("Z")
        world.visit(second, opener)
        for _ in range(6):
            world.run(1)
            for applicant in opener.node.status.applicants:
                opener.node.admit(applicant.key)
        outcomes.append((shown, second.key in guest.chain.seating.owners))
    (closed, is_seated_if_closed), (opened, is_seated_if_open) = outcomes
    assert not is_seated_if_closed
    assert closed != opened or not is_seated_if_open, "B saw the same lobby, and its node gave the seat away unasked"


def with_dearer_streets(count):
    usual = rules("classic")
    dearer = [square for square in usual.squares if square.kind == "street"][:count]
    squares = [replace(each, price=each.price + 10) if each in dearer else each for each in usual.squares]
    return replace(usual, squares=tuple(squares))


@pytest.mark.parametrize(("bots", "changes"), [(1, 0), (6, 3), (6, 6), (3, 8), (1, 19)])
def test_the_last_bot_is_on_a_usual_screen_when_enter_approves_it(tmp_path, bots, changes):
    """S1 names the bots among the terms. All are honest, and the window has 80 columns and 24 rows."""
    setup = Setup(with_dearer_streets(changes), is_open=True)
    client = comes_to(setup, tmp_path, [*["buyer"] * (bots - 1), "expert"])
    screen = Screen(client)
    client.world.run(4)
    shown = screen.text
    screen.press("enter")
    assert "hard" in shown or lobby(client.laptop).question, f"Enter has approved a hard bot at:\n{shown}"


# A `no` to an invitation. The lobby's rule 1: who "declines an invitation to it ... has approved nothing there".


@pytest.mark.parametrize("command", ["rematch", "resume"])
def test_no_to_an_invitation_takes_back_what_an_earlier_run_approved(computer, last_game, tmp_path, command):
    """B is ready at A's changed table when the window closes. B opens the finished game, is invited, and says no."""
    world = computer.world
    [save] = computer.launcher.home.saved_games()
    mock = changed_table(world, last_game)
    mock.node.change_time_limit(600)
    computer.types("join", mock).node.ready()
    seats, setup = mock.room.seats, mock.node.status.setup
    computer.stops()
    guest = runs(computer, command, save.game)
    client = Client(guest, computer.folder)
    world.run(4)
    assert client.session.front.kind is Kind.INVITATION
    client.type("no")
    assert not client.refusals
    computer.stops(quits=True)
    starts_by_force(mock, seats, setup)
    guest = computer.types("join", mock)
    assert not seated(guest), "B's last word about that table was no"


@pytest.mark.parametrize("meanwhile", ["nothing", "the invitation lapses", "someone knocks"])
def test_no_to_an_invitation_holds_whatever_happens_while_it_is_typed(again, finished, tmp_path, meanwhile):
    """B was ready at A's changed table, which let go of B and invites B again. A then starts with B's key."""
    world = again
    mock = changed_table(world, finished[0])
    mock.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", mock)
    client = Client(guest, tmp_path)
    client.type("ready")
    seats, setup = mock.room.seats, mock.node.status.setup
    sends(world, mock, guest, TurnAway(RejectReason.CLOSED))
    world.until(lambda: client.session.front.kind is Kind.INVITATION)
    world.run(4)
    client.session.note_typing(True)
    if meanwhile == "the invitation lapses":
        world.block([guest], [mock])
        world.until(lambda: not guest.node.status.invitations)
    elif meanwhile == "someone knocks":
        world.add("W").boot(guest.node.table_id).join(["W"], guest.key, NOWHERE, None, wants_seat=False)
        world.until(lambda: guest.node.status.applicants)
    client.type("no")
    world.heal()
    starts_by_force(mock, seats, setup)
    world.run(8)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


def test_no_to_one_invitation_leaves_ready_standing_at_the_table_where_one_is(world, finished, tmp_path):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.type("ready")
    world.play_again(finished[2], "C", is_revised=True)
    world.until(lambda: guest.node.status.invitations)
    world.run(4)
    client.type("no")
    opener.node.start()
    all_sit(world, opener, guest)


# "A lobby whose id is not its opener's is passed over."


def lists_changes_under_the_id_of(world, keeper):
    """A stranger copies the keeper's public listing, and marks it as a table with changes."""
    stranger = silent_mock(world, keeper.node.table_id)
    setup = pack_setup(replace(keeper.node.status.setup, is_revised=True))
    stranger.node.table_info = lambda: TableInfo("A", 1, 1, setup, None)
    return stranger


@pytest.mark.parametrize("joins", ["the keeper", "the copy"])
def test_a_strangers_copy_of_a_table_does_not_keep_a_player_from_the_real_one(computer, last_game, joins):
    """The stranger never answers, and goes away. A and B are honest, in reach, and both want the same again."""
    world = computer.world
    keeper = opens_at(world, last_game, "A", 1)
    stranger = lists_changes_under_the_id_of(world, keeper)
    guest = computer.types("join", keeper if joins == "the keeper" else stranger)
    stranger.crash()
    for _ in range(30):
        world.run(1)
        if not guest.playing and lobby(guest) and lobby(guest).question:
            guest.node.ready()
    assert seated(guest), f"A waits for {lobby(keeper).awaited}, and B waits for {lobby(guest).awaited}"


def test_a_strangers_copy_of_a_table_is_no_invitation(world, finished):
    keeper = asks_again(world, finished[0], "A", 1)
    lists_changes_under_the_id_of(world, keeper)
    world.block([guest := asks_again(world, finished[1], "B", 2)], [keeper])
    world.run(5)
    assert not guest.node.status.invitations
    world.heal()
    all_sit(world, keeper, guest, asks_again(world, finished[2], "C", 3))


# Reserved seats at a table with changes.


def full_changed_table(world, finished):
    """B has taken C to their keyboard, and every seat is in use."""
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    while len(lobby(opener).seats) < MAX_SEATS:
        opener.node.add_bot("buyer")
    world.run(0.5)
    guest.node.change_party(["B", "C"])
    world.run(0.5)
    assert lobby(guest).own_names == ("B", "C")
    return opener, guest


@pytest.mark.parametrize("pause", [0, 1])
def test_a_guest_who_swaps_a_friend_at_a_full_table_outlasts_a_broken_link(again, finished, tmp_path, pause):
    """Rule 6: "If a `room` leaves no space for the party that it last asked for, it asks again for the one shown"."""
    world = again
    opener, guest = full_changed_table(world, finished)
    client = Client(guest, tmp_path)
    client.session.take("remove C")
    world.run(pause)
    client.type("player D")
    world.sever(guest, opener, 0)
    world.run(3)
    assert not guest.told(notices.TurnedAway) and lobby(guest).own_names == ("B",)


def test_a_friends_seat_that_is_held_at_a_full_table_is_theirs_after_it_is_let_go(again, finished):
    world = again
    opener, guest = full_changed_table(world, finished)
    guest.node.change_party(["B"])
    world.run(0.5)
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    says_ready(world, opener, guest, third)
    opener.node.start()
    all_sit(world, opener, guest, third)
    assert third.history.names[:3] == ["A", "B", "C"]


def test_a_removed_child_who_comes_along_is_not_seated_without_its_handicap_unasked(again, finished):
    world = again
    for each in finished:
        each.seats = tuple(replace(seat, key=finished[1].old_key) if seat.name == "C" else seat for seat in each.seats)
        each.setup = each.setup.with_extras([Extras(), Extras(), Extras(cash=500)])
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2), opener.node.start()
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    world.run(2)
    assert not seated(guest)
    assert [(each.name, each.cash) for each in lobby(guest).question.changes.handicaps] == [("C", 0)]


def test_a_handicap_that_is_moved_to_a_reserved_seat_is_put_to_a_ready_guest(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.change_handicap(1, 500)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    opener.node.change_handicap(1, 0), opener.node.change_handicap(2, 500), opener.node.start()
    third = comes_from_the_end_screen(world, finished[2], "C", opener)
    third.node.ready()
    world.run(2)
    assert not opener.playing and len(lobby(guest).question.changes.handicaps) == 2


def test_a_stranger_whom_a_guest_lets_into_a_reserved_seat_is_put_to_the_opener(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    stranger = world.add("Z")
    stranger.boot(opener.node.table_id).join(["c"], opener.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: opener.node.status.applicants)
    sends(world, mock, opener, Verdict(stranger.key, True), Start())
    says_ready(world, mock, stranger)
    sends(world, mock, opener, Start())
    assert not opener.playing and [each.name for each in lobby(opener).question.changes.replaced] == ["C"]


def test_a_watcher_with_a_pass_gets_no_seat_by_knocking_again(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    mock = silent_mock(world, opener.node.table_id)
    signed = finished[1].sign_pass(mock.key, opener.node.table_id)
    world.connect(mock, opener)
    sends(world, mock, opener, JoinRequest(("B",), False, signed))
    opener.node.admit(mock.key)
    sends(world, mock, opener, JoinRequest(("B",), True, signed), Ready(opener.room.terms_id), Start())
    assert lobby(opener).awaited == ("B", "C") and not lobby(opener).is_starting


# Mock openers and guests.


@pytest.mark.parametrize("name", ["c", "Ç", " C ", "C\u200b", "\x1b[1mC"])
def test_a_name_that_has_left_does_not_come_back_on_the_openers_key(three, name):
    world, mock, guest, _ = three
    seats = mock.room.seats
    shows(world, mock, guest, seats[:2])
    hands_out(world, mock, [*seats[:2], Seat(name, mock.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_an_answer_does_not_carry_over_a_room_that_has_no_seat_for_the_guest():
    world, mock, guest = table_of("A", "B")
    number, room = lobby(guest).question.number, mock.room
    shows(world, mock, guest, room.seats[:1])
    sends(world, mock, guest, replace(room, setup=pack_setup(replace(mock.node.status.setup, time_limit=60))))
    with pytest.raises(TableError):
        guest.node.ready(number)


def test_a_handicap_under_the_guests_name_at_the_openers_keyboard_is_put_to_them(three):
    world, mock, guest, _ = three
    setup = mock.node.status.setup.with_extras([Extras(), Extras(), Extras(), Extras(cash=900)])
    hands_out(world, mock, [*mock.room.seats, Seat("B", mock.key, None)], setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_name_that_was_approved_under_a_new_key_does_not_go_back_unasked(three):
    world, mock, guest, _ = three
    seats = mock.room.seats
    shows(world, mock, guest, [*seats[:2], replace(seats[2], key=world.add("Z").key)])
    guest.node.ready()
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_fellows_charter_with_no_seat_leaves_the_openers_question_open(three):
    world, opener, guest, fellow = three
    setup, seats = opener.node.status.setup, opener.room.seats
    hands_out(world, opener, seats, replace(setup, time_limit=60), guest)
    number = lobby(guest).question.number
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and fellow in guest.cables)
    hands_out(world, fellow, [seats[0], seats[2]], setup, guest)
    guest.node.ready(number)
    assert seated(guest) and guest.genesis.setup.time_limit == 60


def test_a_plain_charter_in_which_the_bot_has_another_level_is_asked_about(again, finished):
    world = again
    mock, guest, _ = (opens_at(world, each, "ABC"[number], number + 1) for number, each in enumerate(finished))
    mock.node.wait()
    world.until(lambda: len(mock.room.ready) == 2)
    seats = [replace(seat, bot="expert") if seat.bot else seat for seat in mock.room.seats]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.bots


def test_start_gets_a_player_away_from_a_keeper_whose_charter_was_not_approved(again, finished):
    world = again
    mock, guest, third = (opens_at(world, each, "ABC"[number], number + 1) for number, each in enumerate(finished))
    mock.node.wait()
    world.until(lambda: len(mock.room.ready) == 2)
    hands_out(world, mock, mock.room.seats, replace(mock.node.status.setup, time_limit=60), guest, third)
    mock.tamper = lambda *_: []
    guest.node.remove_guest(0)
    world.until(lambda: third.node.status.invitations)
    third.node.accept_invitation(guest.node.table_id)
    world.run(1)
    says_ready(world, guest, third)
    guest.node.start()
    all_sit(world, guest, third)
    assert not guest.genesis.setup.time_limit


def test_a_guests_welcome_starts_nothing_at_a_keeper_who_has_said_no(again, finished):
    world = again
    keeper, mock, _ = (opens_at(world, each, "ABC"[number], number + 1) for number, each in enumerate(finished))
    keeper.node.wait()
    world.until(lambda: len(keeper.room.ready) == 2)
    room = keeper.room
    sends(world, mock, keeper, Welcome(pack(Charter(keeper.node.table_id, room.setup, room.seats))), Start())
    assert not keeper.playing and lobby(keeper).question


def test_a_program_that_a_changed_table_lets_go_signs_no_later_charter_of_it(computer, last_game):
    world, mock = computer.world, changed_table(computer.world, last_game)
    guest = runs(computer, "join", "--autoplay", "buyer", sees=mock)
    assert guest.key in mock.room.ready
    seats, setup = mock.room.seats, replace(mock.node.status.setup, time_limit=60)
    sends(world, mock, guest, TurnAway(RejectReason.CLOSED))
    starts_by_force(mock, seats, setup)
    world.run(8)
    assert not seated(guest) and lobby(guest).question.changes


def test_a_listing_of_the_started_game_from_before_a_no_draws_nobody(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.until(lambda: guest.key in keeper.room.ready)
    started = replace(listing_of(keeper).sighting, setup=None, game=bytes(32), first_keys=(keeper.key, guest.key))
    keeper.node.quit(), world.run(0.5), keeper.crash()
    guest.node.wait()
    guest.node.see_table(started)
    assert lobby(guest).is_opener and lobby(guest).question


# Honest mishaps, at random.

PARTIES = [["B"], ["C"], ["B", "C"], ["c", "Kid"], ["Kid"], ["Robo"], ["B", "Kid", "Kid"], ["A"], ["C 2"]]


def upsets(world, rng, opener, guests):
    guest = rng.choice(guests)
    seat = rng.randrange(len(lobby(opener).seats))
    steps = [
        lambda: guest.node.change_party(rng.choice(PARTIES)),
        lambda: opener.node.change_party(["A", *rng.choice([[], ["C"], ["Kid"]])]),
        lambda: opener.node.change_handicap(seat, rng.choice([0, 500])),
        lambda: opener.node.add_bot("buyer") if len(lobby(opener).seats) < 5 else opener.node.remove_bot(),
        lambda: opener in guest.cables and world.sever(guest, opener, rng.choice([0, 1])),
        lambda: [guest.node.admit(each.key) for each in guest.node.status.applicants],
        guest.node.ready,
        guest.node.wait,
        opener.node.ready,
    ]
    with suppress(TableError):
        rng.choice(steps)()


@pytest.mark.parametrize("seed", range(2))
def test_a_changed_table_with_a_newcomer_ends_in_the_game_that_all_were_shown(again, finished, seed):
    world, rng = again, random.Random(seed)
    world.delay = rng.choice([0.01, 0.1])
    opener = changed_table(world, finished[0])
    guests = [comes_from_the_end_screen(world, finished[1], "B", opener), world.add("N")]
    guests[1].boot(opener.node.table_id).join(rng.choice(PARTIES), opener.key, NOWHERE, None, wants_seat=True)
    for _ in range(30):
        upsets(world, rng, opener, guests)
        world.run(rng.choice([0, 0.05, 0.6]))
    world.run(3)
    for applicant in opener.node.status.applicants:
        opener.node.admit(applicant.key)
    world.run(2)
    for seat in reversed(lobby(opener).reserved_seats):
        opener.node.remove_guest(seat)
    world.run(2)
    there = [opener, *(guest for guest in guests if opener.room.has_seat(guest.key))]
    says_ready(world, *there)
    shown = [(lobby(each).names, each.node.status.setup) for each in there]
    opener.node.start()
    all_sit(world, *there)
    assert len(there) > 1
    assert shown == [(each.history.names, each.genesis.setup) for each in there]
