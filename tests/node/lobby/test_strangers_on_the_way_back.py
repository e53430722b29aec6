"""S1, the lobby and rematches: ways back to an ordinary table, passes for others' keys, and a no to an invitation."""

import random
from copy import copy

import pytest
from msgspec.structs import replace

from p2pgame.errors import CheckFailed, TableError
from p2pgame.node import notices
from p2pgame.node.frames import Guest, Ready, RejectReason, Start, TurnAway, Welcome
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame.store.pending import seats_to_return_to
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, seated
from tests.node.lobby.test_between_runs import starts_by_force
from tests.node.lobby.test_going_back_unasked import (
    leaves_a_later_game,
    lists_the_key,
    says_yes_to_all,
    starts_on_other_terms,
    what_was_signed,
)
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of
from tests.node.lobby.test_who_is_heeded import (
    PROGRAM,
    all_sit,
    has_lost_touch_with_a_lobby,
    lists_a_lobby_at,
    lists_as_started,
    runs,
    says_ready,
    silent_mock,
    unfair_terms,
)


@pytest.fixture(scope="module")
def played_with_a_child():
    world = World()
    table = world.seat(["A", "BK", "C"], "turn-limit=1", bots=["buyer"], autoplay="buyer", is_open=False)
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


@pytest.fixture
def family(played_with_a_child):
    return list(map(copy, played_with_a_child))


def key_behind(laptop, name):
    return laptop.genesis.charter.seats[laptop.history.names.index(name)].key


# The way back to an ordinary table. Anyone can list its id as started, with any keys.


def plays_under_the_id(world, table, key):
    """Z's mock plays a bot on terms of its own under this table's id, and lists a key that has no seat there."""
    mock = world.add("Z")
    mock.boot(table).open(["Z"], Setup(rules("classic"), is_open=True))
    starts_on_other_terms(mock)
    lists_the_key(mock, key)
    return mock


def has_missed_the_start(computer, *options):
    """B has an unfinished game with D. B is ready at A's table, and loses power as that starts."""
    leaves_a_later_game(computer).crash()
    opener = opens_a_lobby(computer.world)
    guest = runs(computer, "join", *options, sees=opener)
    says_ready(computer.world, guest)
    computer.stops(quietly=True)
    opener.node.start()
    computer.world.run(5)
    assert guest.key in opener.chain.seating.owners
    return opener, guest


@pytest.mark.parametrize("command", ["resume", "join"])
@pytest.mark.parametrize("is_mock", [False, True], ids=["control", "a stranger answers first"])
def test_a_strangers_charter_without_a_seat_does_not_cost_the_stored_key(computer, command, is_mock):
    """Rule 5 lets only the opener's charter make a guest watch. Rule 6: "It keeps its key whatever the answer is"."""
    world = computer.world
    opener, first = has_missed_the_start(computer)
    if is_mock:
        mock = plays_under_the_id(world, opener.node.table_id, first.key)
        world.block([opener], [first, mock])
        runs(computer, "resume", sees=mock)
        says_yes_to_all(world, mock, 2)
        computer.stops()
        mock.crash()
        world.heal()
    stored = [seat.key for seat in seats_to_return_to(computer.launcher.home.lobbies, even_if_left=True)]
    guest = runs(computer, command, sees=opener)
    says_ready(world, *filter(lobby, [guest]))
    assert seated(guest) and guest.chain.game == opener.chain.game, f"the key is still stored: {first.key in stored}"


@pytest.mark.parametrize("way", ["at once", "from the saved game"])
@pytest.mark.parametrize("options", [(), PROGRAM], ids=["control", "a program"])
def test_resume_takes_no_seat_in_a_strangers_game(computer, options, way):
    """SPEC: "A command that leaves for another game by itself ... asks for no seat". A's lobby is still open."""
    world = computer.world
    opener, key = has_lost_touch_with_a_lobby(computer, *options)
    mock = plays_under_the_id(world, opener.node.table_id, key)
    world.block([opener], [mock, computer.laptop])
    guest = runs(computer, "resume", *options, sees=mock if way == "at once" else None)
    if way != "at once":
        world.until(lambda: guest.status.waiting.has_met_nobody)
        guest = computer.looks_around(mock)
    says_yes_to_all(world, mock, 6)
    assert key not in mock.chain.seating.owners, f"B typed only `resume`, and {what_was_signed(guest)}"


@pytest.mark.parametrize("says_no", [False, True], ids=["control", "B had said no"])
def test_a_stranger_is_not_put_to_a_guest_as_the_opener(computer, says_no):
    """B has seen A's key behind "A", and has that key stored as the opener's. Z's charter has its own key there."""
    opener, key = has_lost_touch_with_a_lobby(computer, says_no=says_no)
    mock = silent_mock(computer.world, opener.node.table_id)
    charter = lists_as_started(mock, [Seat("A", mock.key, None), Seat("B", key, None)], opener.node.status.setup)
    guest = runs(computer, "resume", sees=mock)
    sends(computer.world, mock, guest, Welcome(charter))
    question = lobby(guest) and lobby(guest).question
    assert not (guest.key == key and seated(guest))
    assert not question or question.changes or question.is_from_fellow_guest, (
        f"B is asked about {lobby(guest).names}, with no word of a change or of the sender"
    )


def turns_a_strangers_game_down(computer, *, says_no):
    """`resume` finds Z's listing of A's table, and B is asked about Z's charter. Then B's window is closed."""
    opener, key = has_lost_touch_with_a_lobby(computer)
    mock = silent_mock(computer.world, opener.node.table_id)
    charter = lists_as_started(mock, [Seat("A", mock.key, None), Seat("B", key, None)], unfair_terms())
    guest = runs(computer, "resume", sees=mock)
    sends(computer.world, mock, guest, Welcome(charter))
    assert not seated(guest)
    if says_no:
        guest.node.wait()
    computer.stops()
    return opener, key, mock, charter


@pytest.mark.parametrize("says_no", [False, True], ids=["control", "B says no"])
def test_no_to_a_strangers_charter_leaves_the_way_back_to_the_opener(computer, says_no):
    opener, key, mock, _ = turns_a_strangers_game_down(computer, says_no=says_no)
    mock.crash()
    [seat] = seats_to_return_to(computer.launcher.home.lobbies)
    runs(computer, "resume", sees=opener)
    assert opener.room.has_seat(key), f"the stranger is stored as the opener: {seat.opener == mock.key}"


@pytest.mark.parametrize("says_no", [False, True], ids=["control", "B says no"])
def test_no_to_a_strangers_charter_does_not_make_a_program_sign_it(computer, says_no):
    """A program approves what the opener sets. Z is not the opener, and this is the charter that B has refused."""
    _, key, mock, charter = turns_a_strangers_game_down(computer, says_no=says_no)
    guest = runs(computer, "resume", *PROGRAM, sees=mock)
    sends(computer.world, mock, guest, Welcome(charter))
    assert not (guest.key == key and seated(guest)), what_was_signed(guest)


@pytest.mark.parametrize("says_no", [False, True], ids=["control", "B says no"])
def test_no_to_a_strangers_charter_does_not_make_its_rooms_count(computer, says_no):
    """SPEC: "A guest heeds a `room` from the opener alone"."""
    opener, key, mock, _ = turns_a_strangers_game_down(computer, says_no=says_no)
    mock.crash()
    mock.tamper = None
    mock.boot(opener.node.table_id).open(["Z"], unfair_terms())
    guest = runs(computer, "resume", sees=mock)
    assert not mock.room.has_seat(key), f"B sits in the lobby of {lobby(guest).opener}"


def test_a_strangers_lobby_does_not_cost_the_way_back_to_a_started_game(computer):
    opener, first = has_missed_the_start(computer)
    mock = lists_a_lobby_at(computer.world, opener.node.table_id)
    computer.world.block([opener], [first, mock])
    runs(computer, "resume", sees=mock)
    computer.stops()
    mock.crash()
    computer.world.heal()
    all_sit(computer.world, opener, runs(computer, "join", sees=opener))


def test_a_strangers_turn_away_leaves_the_key_for_join(computer):
    opener, first = has_missed_the_start(computer)
    mock = silent_mock(computer.world, opener.node.table_id)
    lists_as_started(mock, [Seat("A", mock.key, None), Seat("B", first.key, None)], unfair_terms())
    computer.world.block([opener], [first, mock])
    guest = runs(computer, "resume", sees=mock)
    sends(computer.world, mock, guest, TurnAway(RejectReason.DENIED))
    computer.stops(error=CheckFailed("denied") if guest.told(notices.TurnedAway) else None)
    mock.crash()
    computer.world.heal()
    all_sit(computer.world, opener, runs(computer, "join", sees=opener))


def test_a_guest_comes_back_at_a_fellow_when_the_opener_has_gone(computer):
    world = computer.world
    opener, other = opens_a_lobby(world), world.add("C")
    other.boot(opener.node.table_id).join(["C"], opener.key, NOWHERE, None, wants_seat=True)
    says_ready(world, runs(computer, "join", sees=opener), other)
    computer.stops(quietly=True)
    opener.node.start()
    world.until(lambda: seated(other))
    opener.crash()
    all_sit(world, other, runs(computer, "join", sees=other))


# A pass is not signed by the key that it names.


@pytest.mark.parametrize("name", ["N", "C"], ids=["a newcomer", "C on a new laptop"])
@pytest.mark.parametrize("has_pass", [False, True], ids=["control", "A signs a pass for that key"])
def test_the_opener_cannot_put_its_own_key_behind_a_name_that_a_guest_has_seen(again, finished, name, has_pass):
    """B approves a table where an honest laptop holds this seat, with 500 extra. The charter gives the seat to A."""
    world = again
    cheat = changed_table(world, finished[0])
    if name != "C":
        cheat.node.remove_guest(2)
    table, visitor = cheat.node.table_id, world.add(name)
    visitor.boot(table).join([name], cheat.key, NOWHERE, None, wants_seat=True)
    world.until(lambda: cheat.node.status.applicants)
    cheat.node.admit(visitor.key)
    seat = lobby(cheat).names.index(name)
    cheat.node.change_handicap(seat, 500)
    if has_pass:
        cheat.is_honest = False
        cheat.do(lambda stage: stage.seats._passes.update({visitor.key: finished[0].sign_pass(visitor.key, table)}))
    guest = comes_from_the_end_screen(world, finished[1], "B", cheat)
    says_ready(world, guest)
    assert lobby(guest).seats[seat].key == visitor.key and not lobby(guest).question
    seats = list(cheat.room.seats)
    seats[seat] = replace(seats[seat], key=cheat.key)
    hands_out(world, cheat, seats, cheat.node.status.setup, guest)
    assert not seated(guest), f"A's key plays {name}: {key_behind(guest, name) == cheat.key}. {what_was_signed(guest)}"


def test_a_pass_that_comes_later_for_a_newcomers_key_moves_no_seat(again, finished):
    cheat = changed_table(again, finished[0])
    cheat.node.remove_guest(2)
    table, visitor = cheat.node.table_id, again.add("N")
    guest = comes_from_the_end_screen(again, finished[1], "B", cheat)
    visitor.boot(table).join(["N"], cheat.key, NOWHERE, None, wants_seat=True)
    again.until(lambda: cheat.node.status.applicants)
    cheat.node.admit(visitor.key)
    again.run(1)
    says_ready(again, guest)
    setup = cheat.node.status.setup
    seats = [replace(seat, key=cheat.key) if seat.key == visitor.key else seat for seat in cheat.room.seats]
    hands_out(
        again, cheat, seats, replace(setup, passes=(*setup.passes, finished[0].sign_pass(visitor.key, table))), guest
    )
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_pass_for_a_players_old_key_does_not_bring_that_player(again, finished):
    cheat, guest = asks_again(again, finished[0], "A", 1), asks_again(again, finished[1], "B", 2)
    again.until(lambda: guest.key in cheat.room.ready)
    old_key, setup = finished[2].old_key, cheat.node.status.setup
    seats = [seat if seat.key or seat.bot else replace(seat, key=old_key) for seat in cheat.room.seats]
    passes = (*setup.passes, finished[0].sign_pass(old_key, cheat.node.table_id))
    hands_out(again, cheat, seats, replace(setup, passes=passes), guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


# A no to a table that one was ready at.


@pytest.mark.parametrize("noes", [2, 1], ids=["control: a second no", "one no"])
def test_no_to_the_invitation_of_a_table_that_one_has_left_takes_its_approval_back(again, finished, tmp_path, noes):
    """S1: "and still want". B's node has drifted from A's changed table, and B is asked whether to go there."""
    world = again
    cheat = changed_table(world, finished[0])
    cheat.node.remove_guest(2)
    cheat.node.change_handicap(0, 1000)
    guest = comes_from_the_end_screen(world, finished[1], "B", cheat)
    client = Client(guest, tmp_path)
    client.type("ready")
    seats, setup = cheat.room.seats, cheat.node.status.setup
    world.block([guest], [cheat])
    third = asks_again(world, finished[2], "C", 1)
    world.until(lambda: third.room.has_seat(guest.key))
    world.heal()
    world.run(5)
    assert client.session.front.title == "Play again, with changes?"
    client.type(*["no"] * noes)
    assert not client.refusals
    starts_by_force(cheat, seats, setup)
    world.run(10)
    assert not seated(guest), f"B's last word about that table was no, and {what_was_signed(guest)}"


def test_an_approval_does_not_come_back_with_a_second_visit(again, finished):
    cheat = changed_table(again, finished[0])
    cheat.node.remove_guest(2)
    guest = comes_from_the_end_screen(again, finished[1], "B", cheat)
    says_ready(again, guest)
    seats, setup = cheat.room.seats, cheat.node.status.setup
    sends(again, cheat, guest, TurnAway(RejectReason.CLOSED))
    again.until(lambda: guest.node.status.invitations)
    again.block([guest], [cheat])
    guest.node.accept_invitation(cheat.node.table_id)
    again.run(7)
    starts_by_force(cheat, seats, setup)
    again.heal()
    again.run(10)
    assert not seated(guest)


def test_a_piece_that_is_chosen_at_ones_own_table_ends_the_way_back(again, finished):
    cheat, guest = asks_again(again, finished[0], "A", 1), asks_again(again, finished[1], "B", 2)
    cheat.node.wait()
    third = asks_again(again, finished[2], "C", 3)
    again.until(lambda: {guest.key, third.key} <= set(cheat.room.ready))
    seats, setup = cheat.room.seats, cheat.node.status.setup
    sends(again, cheat, guest, TurnAway(RejectReason.CLOSED))
    guest.node.choose_look(1, 7, 0)
    hands_out(again, cheat, seats, setup, third)
    starts_by_force(cheat, seats, setup)
    again.run(10)
    assert seated(third) and not seated(guest) and lobby(guest).is_opener


# Charters and rooms from an opener that does not follow the rules.


@pytest.mark.parametrize("trick", ["a longer list", "a shorter list", "on a bot"])
def test_a_list_of_extras_that_does_not_fit_the_seats_hides_no_handicap(three, trick):
    world, opener, guest, _ = three
    opener.node.add_bot("buyer")
    opener.node.change_handicap(1, 500)
    world.run(1)
    says_ready(world, guest)
    seats, none, some = opener.room.seats, Extras(), Extras(cash=500)
    extras = {"a longer list": (none,) * 4 + (some,), "a shorter list": (none,), "on a bot": (none, some, none, some)}
    hands_out(world, opener, seats, replace(opener.node.status.setup, extras=extras[trick]), guest)
    assert not seated(guest) and lobby(guest).question.changes


def test_a_room_full_of_spectators_does_not_stop_a_guest_who_is_left_out(three):
    world, opener, guest, _ = three
    crowd = tuple(Guest(Identity(bytes([number]) * 32).key, f"W{number}") for number in range(32))
    room, setup = opener.room, opener.node.status.setup
    opener.tamper = lambda *_: []
    sends(world, opener, guest, replace(room, guests=crowd))
    hands_out(world, opener, [seat for seat in room.seats if seat.key != guest.key], setup, guest)
    assert guest.playing and not seated(guest) and guest.told(notices.MissedStart)


def test_a_question_does_not_keep_its_number_when_a_handicap_goes_and_returns(three):
    world, opener, guest, other = three
    opener.node.change_handicap(2, 500)
    world.run(1)
    world.block([other], [opener])
    world.run(5)
    guest.node.wait()
    number = lobby(guest).question.number
    world.heal()
    world.until(lambda: "C" in lobby(guest).names)
    with pytest.raises(TableError):
        guest.node.ready(number)


def test_passes_in_an_ordinary_charter_hide_no_change_of_key(three, finished):
    world, opener, guest, other = three
    passes = tuple(finished[0].sign_pass(key, world.table_id) for key in (opener.key, other.key))
    setup = replace(opener.node.status.setup, passes=passes, is_revised=True)
    opener.tamper = lambda *_: []
    sends(world, opener, guest, replace(opener.room, setup=pack_setup(setup)))
    seats = [replace(seat, key=opener.key) if seat.key == other.key else seat for seat in opener.room.seats]
    hands_out(world, opener, seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_keeper_cannot_part_a_child_from_its_keyboard(again, family):
    cheat, guest = asks_again(again, family[0], "A", 1), asks_again(again, family[1], "B", 2)
    cheat.node.wait()
    third = asks_again(again, family[2], "C", 3)
    again.until(lambda: {guest.key, third.key} <= set(cheat.room.ready))
    seats = [replace(seat, key=third.key) if seat.name == "K" else seat for seat in cheat.room.seats]
    hands_out(again, cheat, seats, cheat.node.status.setup, guest, third)
    assert all(not seated(each) and lobby(each).question.changes.replaced for each in (guest, third))


def test_a_charter_that_was_refused_is_not_signed_when_it_comes_again(three):
    world, opener, guest, _ = three
    charter = pack(Charter(world.table_id, opener.room.setup, opener.room.seats))
    guest.node.wait()
    opener.tamper = lambda *_: []
    for _ in range(3):
        sends(world, opener, guest, Welcome(charter), opener.room, Welcome(charter))
        world.sever(opener, guest, 0)
        world.run(3)
    assert not seated(guest)
    guest.node.ready()
    assert guest.chain.game == Genesis(charter).id


def test_a_guests_ready_and_start_do_not_undo_the_keepers_no(world, finished):
    keeper = asks_again(world, finished[0], "A", 1)
    keeper.node.wait()
    cheat, third = asks_again(world, finished[1], "B", 2), asks_again(world, finished[2], "C", 3)
    world.until(lambda: {cheat.key, third.key} <= set(keeper.room.ready))
    sends(world, cheat, keeper, Ready(None), Start(), Ready(keeper.room.terms_id), Start(), keeper.room)
    assert not keeper.playing and lobby(keeper).question
    keeper.node.ready()
    all_sit(world, keeper, cheat, third)


# Honest mishaps.


@pytest.mark.parametrize("fuse", range(3))
def test_a_guest_who_crashes_while_saying_no_and_yes_gets_one_seat(fuse):
    world, opener, guest, other = table_of("A", "B", "C")
    says_ready(world, guest, other)
    guest.fuse = fuse
    guest.call(guest.node.wait)
    if guest.node:
        guest.call(guest.node.ready)
    guest.crash(quietly=True)
    world.run(5)
    approval = guest.approvals.get(world.table_id)
    guest.returns_to(opener.key, guest.party, approval=approval)
    world.run(3)
    assert bool(lobby(guest).question) == (fuse == 0), "the no is stored before it is sent, and so is the yes"
    says_ready(world, guest)
    opener.node.start()
    all_sit(world, opener, guest, other)
    assert sorted(opener.history.names) == ["A", "B", "C"]


def test_a_family_that_drifts_from_a_changed_table_keeps_the_childs_handicap(world, family):
    opener = changed_table(world, family[0])
    opener.node.change_handicap(2, 500)
    guest = comes_from_the_end_screen(world, family[1], "B", opener)
    says_ready(world, guest)
    world.block([guest], [opener])
    third = asks_again(world, family[2], "C", 1)
    world.until(lambda: third.room.has_seat(guest.key))
    world.heal()
    for laptop in third, guest:
        world.until(lambda laptop=laptop: laptop.node.status.invitations)
        laptop.node.accept_invitation(opener.node.table_id)
    world.run(3)
    says_ready(world, guest, third)
    opener.node.start()
    all_sit(world, opener, guest, third)
    assert [extras.cash for extras in guest.genesis.setup.extras] == [0, 0, 500, 0, 0]


def test_a_stale_listing_of_a_keeper_that_has_made_a_change_holds_nobody(world, finished):
    opener = asks_again(world, finished[0], "A", 1)
    stale = listing_of(opener).sighting
    opener.node.remove_guest(2)
    guest = asks_again(world, finished[1], "B", 2)
    guest.node.see_table(stale)
    world.until(lambda: lobby(guest).is_opener and guest.node.status.invitations, 10)
    guest.node.accept_invitation(opener.node.table_id)
    world.run(2)
    says_ready(world, guest)
    opener.node.start()
    all_sit(world, opener, guest)


LINES = (
    *("ready", "yes", "no", "start", "") * 2,
    *("player C", "player K", "player Robo", "remove K", "remove C", "remove A", "remove B", "remove Robo"),
    *("bot easy", "handicap K 500", "handicap C 100", "minutes 45", "short", "set max-players=5", "piece hat"),
)


@pytest.mark.parametrize("seed", range(4))
def test_a_family_that_types_at_random_can_still_meet_at_one_changed_table(again, family, tmp_path, seed):
    """Nobody's screen fails, and those who are left then get a game by answering what they are asked."""
    world, rng = again, random.Random(seed)
    table = [asks_again(world, each, name, rng.randrange(256)) for each, name in zip(family, "ABC", strict=True)]
    screens = {laptop: Screen(Client(laptop, tmp_path / laptop.name)) for laptop in table}
    table[0].node.wait()
    for _ in range(25):
        laptop = rng.choice(table)
        if rng.random() < 0.12:
            world.heal() if world.blocked else world.block([laptop], [each for each in table if each is not laptop])
        elif laptop.node and not laptop.playing:
            screens[laptop].client.session.take(rng.choice(LINES))
        world.run(rng.choice([0, 0.02, 0.7, 3.5]))
        for each, screen in screens.items():
            if error := each.node and screen.client.session.error:
                assert isinstance(error, CheckFailed), error
                each.crash()
            elif each.node:
                screen.draw()
    world.heal()
    for _ in range(30):
        world.run(2)
        waiting = [each for each in table if each.node and not each.playing and not screens[each].client.session.error]
        if any(each.playing for each in table):
            break
        for laptop in filter(lobby, waiting):
            goes_along(laptop)
    assert any(map(seated, table)), [(each, lobby(each)) for each in waiting]


def goes_along(laptop):
    """Goes to the lowest table with changes, is ready, and starts there without those who do not come."""
    node, status = laptop.node, laptop.node.status
    lowest = min((each.table.table for each in status.invitations), default=None)
    is_settled = not (status.lobby.is_waiting_rematch or status.opener_is_missing)
    if lowest and (lowest < node.table_id or not is_settled):
        node.accept_invitation(lowest)
    elif status.lobby.question:
        node.ready()
    elif status.lobby.may_change and len(status.lobby.seats) < 2:
        node.add_bot("buyer")
    elif status.lobby.is_opener and status.lobby.is_starting and status.lobby.reserved_seats:
        node.remove_guest(status.lobby.reserved_seats[0])
    elif status.lobby.may_change:
        node.start()
