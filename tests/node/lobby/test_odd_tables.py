"""S1, the lobby and rematches: odd rooms, charters that cross, guests who will not settle, and changed minds."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.client.lobby.lines import lobby_lines
from p2pgame.errors import TableError
from p2pgame.node import Sighting, notices
from p2pgame.node.frames import JoinRequest, LookChosen, Ready, Room, Welcome, read_frame
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def begins(mock, seats, setup):
    mock.is_honest = False
    genesis = Genesis(pack(Charter(mock.node.table_id, pack_setup(setup), tuple(seats))))
    mock.do(lambda stage: setattr(stage, "genesis", genesis))


# An approval at a lobby that has copied the id of the player's own.


# A keeper that shows the player no seat.


def shows_no_seat(mock, guest):
    def tamper(_peer, data):
        frame = read_frame(data)
        if isinstance(frame, Room):
            seats = tuple(replace(seat, key=None) if seat.key == guest.key else seat for seat in frame.seats)
            return [pack(replace(frame, seats=seats))]
        return [data]

    mock.tamper = tamper


@pytest.mark.parametrize("has_new_ids", [False, True], ids=["control", "a new id each time"])
def test_start_gets_a_player_away_from_a_keeper_that_shows_no_seat(again, finished, tmp_path, has_new_ids):
    """B types `start` every second and a half, for half a minute."""
    world = again
    world._see = lambda *_: None
    guest = opens_at(world, finished[1], "B", 200)
    client = Client(guest, tmp_path)
    mock = opens_at(world, finished[2], "C", 100)
    mock.is_honest = False
    shows_no_seat(mock, guest)
    for number in range(99, 79, -1):
        if has_new_ids:
            mock.crash()
            world.run(0.1)
            mock.boot(bytes([number]) * 16).open_rematch(finished[2])
        guest.node.see_table(listing_of(mock).sighting)
        world.run(0.05)
        if guest.node.table_id == mock.node.table_id and mock not in guest.cables:
            world.connect(guest, mock)
        world.run(0.35)
        client.type("start")
        if guest.node.status.setup.is_revised:
            return
    pytest.fail(f"every `start` was refused: {set(client.refusals)}")


def test_start_gets_a_player_away_from_a_keeper_that_shows_the_seat_now_and_then(again, finished, tmp_path):
    """The seat is there for one tick in each two seconds, which starts the 5 s again."""
    world = again
    mock, guest = opens_at(world, finished[2], "C", 1), opens_at(world, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    world.run(4)
    seats = mock.room.seats
    for _ in range(15):
        shows(world, mock, guest, seats)
        shows(world, mock, guest, [replace(seat, key=None) if seat.key == guest.key else seat for seat in seats])
        client.type("start")
        if guest.node.status.setup.is_revised:
            return
    pytest.fail(f"every `start` was refused: {set(client.refusals)}")


# A guest who is always ready, and changes the terms whenever anyone else is.


def test_the_opener_can_go_on_without_a_guest_who_keeps_changing_the_terms():
    """After 64 names each new one is a change. A and B answer all that they are asked, a second apart."""
    world, opener, guest, mock = table_of("A", "B", "Z", is_open=False)
    mock.is_honest = False
    mock.set_options(is_always_ready=True)
    names = (f"Z{number}" for number in range(1000))
    for _ in range(64):
        mock.node.change_party([next(names)])
        world.run(0.1)

    def unsettle():
        if not mock.playing and opener.room.has_seat(mock.key) and {opener.key, guest.key} & set(mock.room.ready):
            mock.node.change_party([next(names)])
        world.later(0.2, unsettle)

    unsettle()
    world.run(1)
    refusals = set()
    for _ in range(8):
        for act in lambda: opener.node.remove_guest(2), opener.node.start, guest.node.ready, opener.node.ready:
            try:
                act()
            except TableError as error:
                refusals.add(error.code)
            world.run(1)
            if opener.playing or not opener.room.has_seat(mock.key):
                return
    pytest.fail(f"Z is still seated, and the game has not begun: {refusals}")


# What the opener takes a guest to have approved.


def test_the_opener_remembers_for_a_guest_the_key_of_one_who_has_left():
    """Rule 4. All are honest. C comes back at another computer while B's link is dead and nobody knows it yet."""
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest])
    third.crash()
    world.run(1)
    world.block([guest], [opener])
    newer = world.add("D")
    world.visit(newer, opener, names=["C"])
    world.run(0.5)
    assert guest.key not in opener.room.ready, "A counts B as ready for a key behind C that B would be asked about"


def starts_while_a_guest_is_silent(world, opener, guest, name):
    """Someone takes a reserved seat at a new laptop, without a pass, and the others agree to that."""
    newer = world.add("N")
    newer.boot(opener.node.table_id).join([name], opener.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: opener.node.status.applicants)
    opener.node.start()
    world.block([guest], [opener, newer])
    opener.node.admit(newer.key)
    world.run(1)
    newer.node.ready(), opener.node.ready()
    world.run(1)
    return newer


def test_a_silent_guest_is_not_ready_for_a_new_key_in_a_reserved_seat(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready()
    world.run(1)
    starts_while_a_guest_is_silent(world, opener, guest, "C")
    assert not opener.playing and guest.key not in opener.room.ready


# Two charters.


@pytest.mark.parametrize("mock_sends", [False, True], ids=["control", "a second charter"])
def test_a_fellows_charter_does_not_push_out_the_real_one_that_waits_for_an_answer(mock_sends):
    """B's `wait` crosses the start, and A dies. C hands B the real charter, and D then sends one of its own."""
    world, opener, guest, third, mock = table_of("A", "B", "C", "D")
    world.get_ready([guest, third, mock])
    world.run(1)
    seats, setup = opener.room.seats, opener.node.status.setup
    guest.node.wait(), opener.node.start()
    world.run(1)
    opener.crash()
    world.run(5)
    if mock_sends:
        hands_out(world, mock, seats, replace(setup, time_limit=60), guest)
    world.run(60)
    assert third in guest.cables and lobby(guest).question
    guest.node.ready()
    assert guest.chain.game == third.chain.game, "the only answer on B's screen leads to D's game"


def test_a_fellows_charter_gives_way_to_the_openers_next_room():
    world, opener, guest, mock = table_of("A", "B", "C")
    world.get_ready([guest, mock])
    world.block([guest], [opener])
    world.run(8)
    hands_out(world, mock, opener.room.seats[:1] + guest.room.seats[1:], Setup(rules("classic"), time_limit=9), guest)
    number = lobby(guest).question.number
    world.heal()
    world.run(3)
    with suppress(TableError):
        guest.node.ready(number)
    assert not guest.playing and not lobby(guest).question and guest.key in opener.room.ready


def test_an_answer_to_one_charter_does_not_take_the_next():
    world, opener, guest = table_of("A", "B")
    seats, setup = opener.room.seats, opener.node.status.setup
    hands_out(world, opener, seats, replace(setup, time_limit=600), guest)
    number = lobby(guest).question.number
    hands_out(world, opener, seats, replace(setup, time_limit=60), guest)
    with pytest.raises(TableError):
        guest.node.ready(number)
    assert not guest.playing


def test_a_bad_room_after_a_charter_seats_nobody():
    world, opener, guest = table_of("A", "B")
    room = opener.room
    hands_out(world, opener, room.seats, replace(opener.node.status.setup, time_limit=60), guest)
    sends(world, opener, guest, replace(room, setup=b"\x00"))
    world.run(3)
    assert not guest.playing and lobby(guest).question and not guest.node.status.setup.time_limit


def test_a_room_and_a_charter_in_one_read_seat_nobody_unasked():
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    room = replace(opener.room, setup=pack_setup(replace(opener.node.status.setup, stand_in_after=1)))
    welcome = Welcome(pack(Charter(opener.node.table_id, room.setup, room.seats)))
    guest.node.received(opener.key, [pack(room), pack(welcome)] * 2)
    assert not guest.playing and lobby(guest).question.changes.earlier_setup


# The door of a rematch.


@pytest.mark.parametrize("knocks_twice", [False, True], ids=["control", "a second knock"])
def test_a_proven_cheats_pass_gives_no_seat_unless_it_is_admitted(again, finished, knocks_twice):
    """At an open table with changes. Without the pass, the name alone would be put to A as another computer's."""
    world = again
    for terms in finished:
        terms.convicted = frozenset({finished[2].old_key})
        terms.setup = replace(terms.setup, is_open=True)
    opener, mock = changed_table(world, finished[0]), world.add("Z")
    opener.node.remove_guest(1)
    opener.node.start()
    mock.is_honest, table = False, opener.node.table_id
    if knocks_twice:
        mock.boot(table).join(["Z"], opener.key, NOWHERE, None, wants_seat=True)
        world.until(lambda: opener.room.has_seat(mock.key))
        sends(world, mock, opener, JoinRequest(("C",), True, finished[2].sign_pass(mock.key, table)))
    else:
        mock.returns_to(opener.key, ["C"], table=table, rematch=finished[2])
        world.run(2)
    sends(world, mock, opener, Ready(opener.room.terms_id))
    assert not opener.playing, f"A plays {opener.history.names}, and was never asked"


def test_a_pass_for_the_plain_table_cannot_be_shown_in_a_second_knock(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    passes = opener.node.status.setup.passes
    sends(world, mock, opener, JoinRequest(("B", "C"), True, finished[2].sign_pass(mock.key, bytes(16))))
    assert opener.node.status.setup.passes == passes
    assert [player.name for player in lobby(opener).question.changes.replaced] == ["C"]


def test_two_pass_holders_who_share_a_key_get_only_the_seat_that_it_came_in_for(again, finished):
    world = again
    opener = changed_table(world, finished[0])
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    opener.node.start()
    sends(world, mock, opener, JoinRequest(("B", "C"), True, finished[2].sign_pass(mock.key, opener.node.table_id)))
    sends(world, mock, opener, Ready(opener.room.terms_id))
    assert not opener.playing and lobby(opener).awaited == ("C",)


def test_a_pass_holder_comes_after_a_namesake_took_the_seat_and_left(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    stranger = world.add("N")
    stranger.boot(opener.node.table_id).join(["B"], opener.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: opener.node.status.applicants)
    opener.node.admit(stranger.key)
    world.run(1)
    stranger.crash()
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready(), opener.node.start()
    world.until(lambda: seated(guest), 3)


def test_a_stranger_gets_no_seat_at_an_open_plain_rematch(again, finished):
    finished[0].setup = replace(finished[0].setup, is_open=True)
    opener, stranger = opens_at(again, finished[0], "A", 1), again.add("B")
    stranger.boot(opener.node.table_id).join(["B"], opener.key, NOWHERE, None, wants_seat=True)
    again.run(2)
    assert lobby(opener).awaited == ("B", "C") and stranger.told(notices.TurnedAway)


def test_two_windows_for_one_seat_do_not_keep_a_rematch_from_starting(world, finished):
    opener, *_ = (asks_again(world, finished[seat], "ABC"[seat], number) for seat, number in ((0, 1), (1, 2), (1, 3)))
    world.run(8)
    third = asks_again(world, finished[2], "C", 4)
    world.until(lambda: seated(opener) and seated(third), 10)
    world.run(1)
    assert sum(map(seated, world.laptops)) == 3


# Honest mishaps at a rematch.


@pytest.mark.parametrize("seed", range(4))
def test_three_who_each_make_a_change_at_once_can_meet(finished, seed):
    world = RematchWorld(seed)
    table = [asks_again(world, terms, "ABC"[seat], seat + 1) for seat, terms in enumerate(finished)]
    table[2].node.wait()
    world.run(3 + seed)
    for minutes, laptop in enumerate(table, 1):
        laptop.node.change_time_limit(600 * minutes)
    world.run(5)
    for laptop in table[1:]:
        laptop.node.accept_invitation(table[0].node.table_id)
    world.run(3)
    table[0].node.start()
    assert all(lobby(laptop).question for laptop in table[1:])
    for laptop in table[1:]:
        laptop.node.ready()
    world.until(lambda: all(map(seated, table)), 5)
    assert {laptop.genesis.setup.time_limit for laptop in table} == {600}


@pytest.mark.parametrize("fuse", range(4))
def test_a_keeper_that_crashes_while_it_makes_a_change_leaves_play_again_standing(world, finished, fuse):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    opener.fuse = fuse
    opener.call(opener.node.add_bot, "buyer")
    if opener.node:
        opener.crash(quietly=True)
    table = [guest, asks_again(world, finished[0], "A", 9), asks_again(world, finished[2], "C", 8)]
    world.until(lambda: all(map(seated, table)), 25)


def test_a_rematch_meets_over_slow_links(world, finished):
    world.delay = 0.8
    table = [asks_again(world, terms, "ABC"[seat], 3 - seat) for seat, terms in enumerate(finished)]
    world.until(lambda: all(map(seated, table)), 60)


def test_a_rematch_meets_when_the_lowest_table_was_seen_and_never_reached(world, finished):
    table = [asks_again(world, terms, "ABC"[seat], seat + 1) for seat, terms in enumerate(finished)]
    world.block(table[:1], table[1:])
    for _ in range(20):
        for laptop in table[1:]:
            laptop.node.see_table(listing_of(table[0]).sighting)
        world.run(1)
    world.heal()
    world.until(lambda: all(map(seated, table)), 15)


def test_a_stale_listing_of_ones_own_table_does_no_harm(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    own = listing_of(guest).sighting
    world.run(4)
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    guest.node.see_table(own)
    table = [guest, asks_again(world, finished[0], "A", 9), asks_again(world, finished[2], "C", 8)]
    world.until(lambda: all(map(seated, table)), 20)


def test_wait_that_crosses_the_start_of_a_plain_rematch_can_be_undone(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    opener.node.wait()
    asks_again(world, finished[2], "C", 3)
    world.run(5)
    guest.node.wait(), opener.node.ready()
    world.run(40)
    assert seated(opener) and not guest.playing
    guest.node.ready(lobby(guest).question.number)
    assert guest.chain.game == opener.chain.game


def test_yes_to_an_invitation_that_crosses_the_plain_start_signs_nothing(again, finished):
    world = again
    opener, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    opener.node.wait()
    opens_at(world, finished[2], "C", 3)
    other = changed_table(world, finished[2])
    world.run(5)
    guest.node.accept_invitation(other.node.table_id), opener.node.ready()
    world.run(2)
    other.node.quit(), other.crash()
    world.run(15)
    assert seated(opener) and not guest.playing and lobby(guest).question


def test_never_mind_after_start_at_a_rematch_holds_when_the_guest_comes(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    opener.node.start(), opener.node.wait()
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(guest.node.status.invitations[0].table.table)
    world.until(lambda: lobby(guest) and lobby(guest).question)
    assert lobby(guest).question.changes.gone == ("C",)
    guest.node.ready()
    world.run(3)
    assert not opener.playing


def test_a_listing_of_a_game_that_was_never_approved_draws_nobody(world, finished):
    guest, mock = asks_again(world, finished[1], "B", 2), world.add("Z")
    guest.node.see_table(Sighting(guest.node.table_id, mock.key, NOWHERE, None, bytes(32), (guest.key,)))
    assert lobby(guest).is_opener


# Odd frames and changed minds in an ordinary lobby.


@pytest.mark.parametrize(
    "oddity", ["too many seats", "key and bot", "all reserved", "start at one", "all pieces alike"]
)
def test_an_odd_room_leaves_the_guests_screen_working(tmp_path, oddity):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    screen, room, setup = Screen(client), opener.room, opener.node.status.setup
    extra = [Seat(f"X{number}", None, None) for number in range(6)]
    few = replace(setup, rules=rules("classic", ("max-players=2",)))
    room = {
        "too many seats": replace(room, seats=(*room.seats, *extra), setup=pack_setup(few)),
        "key and bot": replace(room, seats=(room.seats[0], Seat("B", guest.key, "buyer"))),
        "all reserved": replace(room, seats=(*extra, room.seats[1]), is_starting=True),
        "start at one": replace(room, start_at=1, ready=(guest.key,) * 3),
        "all pieces alike": replace(room, setup=pack_setup(setup.with_extras([Extras(32, 32)] * 8))),
    }[oddity]
    opener.tamper = lambda *_: []
    sends(world, opener, guest, room)
    for line in "piece", "ready", "player Kid", "remove Kid", "start", "colour red", "no":
        screen.type(line)
    assert screen.text and not guest.playing


@pytest.mark.parametrize("start_at", [4, 8], ids=["control", "more than the rules allow"])
def test_a_keepers_start_at_crashes_no_players_lobby_lines(again, finished, tmp_path, start_at):
    finished[2].setup = replace(finished[2].setup, rules=rules("classic", ("max-players=4",)))
    finished[1].setup = finished[2].setup
    mock, guest = opens_at(again, finished[2], "C", 1), opens_at(again, finished[1], "B", 2)
    client = Client(guest, tmp_path)
    again.run(4)
    mock.tamper = lambda *_: []
    sends(again, mock, guest, replace(mock.room, start_at=start_at))
    assert lobby_lines(client.session)


def test_a_look_for_a_seat_that_has_just_moved_changes_no_handicap():
    world, opener, one, other = table_of("A", "B", "C")
    opener.node.change_handicap(2, 500)
    world.run(0.5)
    one.crash()
    world.run(0.5)
    sends(world, other, opener, LookChosen(2, 3, 3), LookChosen(8, 3, 3), LookChosen(1, 32, 32))
    assert [extras.cash for extras in opener.node.status.setup.extras] == [0, 500]


def test_a_name_keeps_its_key_through_wait_and_ready():
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest])
    third.crash()
    world.run(1)
    guest.node.wait(), guest.node.ready()
    hands_out(world, opener, [*opener.room.seats, Seat("C", opener.key, None)], opener.node.status.setup, guest)
    assert not seated(guest)


def test_a_handicap_that_left_before_ready_is_put_to_the_guest_when_it_returns():
    world, opener, guest, third = table_of("A", "B", "C")
    opener.node.change_handicap(2, 500)
    world.run(0.5)
    world.block([third], [opener])
    world.run(4)
    guest.node.ready()
    world.heal()
    world.run(3)
    assert [player.cash for player in lobby(guest).question.changes.handicaps] == [500]


def test_wait_with_the_lid_closed_holds_when_the_table_fills():
    world, opener, guest, third = table_of("A", "B", "C", start_at=3)
    world.get_ready([guest])
    world.run(0.5)
    world.block([guest], [opener, third])
    guest.node.wait(), third.node.ready()
    world.run(10)
    world.heal()
    world.run(5)
    assert seated(opener) and not guest.playing
    guest.node.ready()
    assert seated(guest)


def test_a_guest_who_knocks_many_times_changes_nobodys_readiness():
    world, opener, guest, mock = table_of("A", "B", "C", is_open=False)
    world.get_ready([guest, mock])
    for _ in range(40):
        world.connect(mock, opener)
        world.run(0.2)
    opener.node.admit(mock.key)  # It has come so often that it waits at the door.
    opener.node.start()
    world.until(lambda: all(map(seated, (opener, guest, mock))), 3)
