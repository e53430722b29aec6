"""S1 in an ordinary lobby: what a modified opener or guest could try, and awkward timing."""

import pytest
from msgspec.structs import replace

from p2pgame.node.frames import Guest, JoinRequest, Ready, Room, Start
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.lobby import Lobby, LobbyWorld
from tests.cluster.moments import all_continue, is_asked, plays_on
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, World, rules
from tests.node.lobby.tables import (
    LONG_NAME,
    comes_from_the_end_screen,
    comes_to_the_door,
    gets_in_and_starts,
    hands_out,
    lobby,
    opens_at,
    seated,
    shows,
    without,
)
from tests.node.seats import all_agree, dies, holder, moves_to, says_yes, spare_asks


def test_the_opener_is_asked_when_a_guest_changes_a_handicap():
    world = LobbyWorld(real_dice=True)
    opener, guest = Lobby(world, 2).laptops
    world.run(1)
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    opener.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    guest.node.change_party(["B", "Kiddo"])
    guest.node.start()
    world.run(2)
    question = lobby(opener).question
    assert [(player.name, player.cash) for player in question.changes.handicaps] == [("Kid", 0)]
    opener.node.choose_look(0, 5, 5)
    opener.node.start()
    assert not seated(opener)
    opener.node.ready(question.number)
    assert opener.history.names == ["A", "B", "Kiddo"]


def test_a_seat_that_the_player_gave_up_long_ago_is_not_signed_for(three):
    world, cheat, guest, _ = three
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    seats = cheat.room.seats
    guest.node.change_party(["B"])
    world.run(30)
    hands_out(world, cheat, seats, cheat.node.status.setup, guest)
    assert not seated(guest), guest.status.own_seats


def test_a_player_is_not_seated_under_a_name_that_they_never_gave(three):
    world, cheat, guest, _ = three
    seats = [replace(seat, name="Loser") if seat.key == guest.key else seat for seat in cheat.room.seats]
    hands_out(world, cheat, seats, cheat.node.status.setup, guest)
    question = lobby(guest).question
    assert not seated(guest) and (question.changes.come, question.changes.gone) == (("Loser",), ("B",))
    guest.node.ready(question.number)
    assert guest.status.own_seats == (1,)


def test_a_game_may_start_with_a_numbered_name_while_a_change_of_party_is_on_its_way(three):
    world, opener, _, guest = three
    guest.node.change_party(["C", "a"])
    world.run(1)
    guest.node.change_party(["C"])
    opener.node.start()
    world.until(lambda: seated(guest))
    assert guest.history.names == ["A", "B", "C", "a 2"]


def test_a_second_ready_forgets_none_of_fewer_than_64_names(three):
    world, cheat, guest, _ = three
    room, setup = cheat.room, cheat.node.status.setup
    cheat.tamper = lambda *_: []
    for number in range(33):
        seats = (*room.seats[:2], Seat(f"N{number}", cheat.key, None))
        world.carry(cheat, guest, pack(replace(room, seats=seats)))
    setup = replace(setup, time_limit=600)
    world.carry(cheat, guest, pack(replace(room, seats=room.seats[:2], setup=pack_setup(setup))))
    world.run(2)
    guest.node.ready()
    hands_out(world, cheat, (*room.seats[:2], Seat("C", cheat.key, None)), setup, guest)
    assert not seated(guest)


def test_a_fellow_guest_cannot_take_a_player_out_of_a_lobby_that_is_still_there(three):
    world, opener, guest, cheat = three
    seats = [seat for seat in opener.room.seats if seat.key != guest.key]
    world.block([guest], [opener])
    world.until(lambda: guest.node.status.opener_is_missing and cheat in guest.cables)
    hands_out(world, cheat, seats, opener.node.status.setup, guest)
    world.heal()
    world.run(10)
    assert opener.room.has_seat(guest.key)


def test_odd_rooms_crash_no_guest(three):
    world, cheat, guest, _ = three
    setup = cheat.room.setup
    for seats in (
        [Seat("\x1b", None, None)],
        [Seat("B", guest.key, "buyer")] * 8,
        [Seat("B", guest.key, None)] * 8,
        [Seat("A", None, "buyer"), Seat("a", guest.key, None)],
    ):
        world.carry(cheat, guest, pack(Room(setup, tuple(seats), (), (), 8, (), True)))
        world.run(0.2)
        assert lobby(guest).seats


def test_a_spectators_ready_and_start_do_nothing(three):
    world, opener, *_ = three
    watcher = world.add("W")
    world.visit(watcher, opener, wants_seat=False)
    world.run(1)
    for frame in Ready(opener.room.terms_id), Start(), JoinRequest(("W",), True):
        world.carry(watcher, opener, pack(frame))
    world.run(2)
    assert not opener.status and len(lobby(opener).seats) == 3


def test_a_knock_for_a_seat_that_does_not_exist_asks_nobody():
    world = World()
    one, _ = world.seat("AB")
    spare_asks(world, one, "X", seat=7)
    assert not one.status.seat_questions and not one.node.status.applicants


def test_a_spare_plays_the_rematch_in_the_dead_laptops_place():
    world = World()
    one, dead, other = world.seat("ABC", "turn-limit=2")
    dies(world, dead)
    spare = spare_asks(world, one, "B")
    all_agree(world, one, other)
    assert holder(one, 1) == spare.key
    table = one, spare, other
    for laptop in table:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    world.run(3)
    assert "B" in one.history.unconfirmed()
    new = RematchWorld()
    laptops = [new.play_again(laptop.node.rematch(), name) for laptop, name in zip(table, "ABC", strict=True)]
    new.until(lambda: all(map(seated, laptops)))


def test_admitting_a_party_approves_no_name_that_the_door_did_not_show():
    """S1: the key behind each name that I have seen is a term. A long name must not hide the next."""
    world = LobbyWorld()
    opener, friend = world.add("A"), world.add("B")
    opener.boot().open(["A"], Setup(rules("classic"), is_open=False))
    world.visit(friend, opener)
    world.until(lambda: opener.node.status.applicants)
    opener.node.admit(friend.key)
    world.run(1)
    friend.crash()
    world.run(1)
    stranger, shown = comes_to_the_door(world, opener, [LONG_NAME, "B"])
    gets_in_and_starts(world, opener, stranger)
    assert shown == f"{LONG_NAME} & B" and not seated(opener)


# Once the invisible sign is gone, the accent has no letter, and only the name is left.
PREFIX = "\N{ZERO WIDTH SPACE} \N{COMBINING ACUTE ACCENT} "


def test_a_second_seat_with_a_handicap_is_put_to_the_guest(three):
    """S1: the handicaps are terms. One seat with 500 extra was approved, and the charter has two."""
    world, cheat, guest, _ = three
    cheat.node.change_handicap(0, 500)
    world.run(1)
    guest.node.ready()
    seats = [*cheat.room.seats, Seat(PREFIX + "A", cheat.key, None)]
    setup = cheat.node.status.setup.with_extras([Extras(cash=500), Extras(), Extras(), Extras(cash=500)])
    hands_out(world, cheat, seats, setup, guest)
    assert not seated(guest), [player.cash for player in guest.game.players]


def test_a_room_with_one_name_twice_crashes_no_guest(three):
    """No frame may crash a node."""
    world, cheat, guest, _ = three
    room = cheat.room
    for more in [Seat("X", None, None)], [Seat("X", cheat.key, None), Seat(PREFIX + "X", cheat.key, None)]:
        world.carry(cheat, guest, pack(Room(room.setup, (*room.seats, *more), (), (), 0)))
        world.run(0.3)
    assert not seated(guest)


@pytest.mark.parametrize("name", ["Zoe", "Zoe\N{ZERO WIDTH SPACE}\N{COMBINING DIAERESIS}"], ids=["plain", "odd"])
def test_one_guests_name_does_not_make_the_others_ready_count_for_nothing(three, name):
    """S1, and the lobby's rules 3 and 4: a guest who has approved the table is ready."""
    world, opener, guest, other = three
    guest.node.wait()
    other.node.change_party([name])
    world.run(1)
    guest.node.ready()
    world.run(3)
    assert lobby(guest).question is None
    assert guest.key in opener.room.ready


@pytest.mark.parametrize("is_shown_out", [True, False], ids=["shown without a seat", "control"])
def test_a_guest_can_always_take_ready_back(three, is_shown_out):
    """S1: a node signs only on terms that its player still wants."""
    world, cheat, guest, _ = three
    seats = cheat.room.seats
    shows(world, cheat, guest, without(guest, seats) if is_shown_out else seats)
    guest.node.wait()
    hands_out(world, cheat, seats, cheat.node.status.setup, guest)
    assert not seated(guest)


def test_a_guest_who_has_restarted_can_take_ready_back(three):
    """S1: a node signs only on terms that its player still wants. All are honest."""
    world, opener, guest, other = three
    guest.crash(quietly=True)
    opener.node.start()
    world.block([guest], [opener, other])
    world.run(5)
    stored = guest.approvals[world.table_id]
    guest.returns_to(opener.key, ["B"], game=opener.chain.game, approval=stored)
    guest.node.wait()
    world.heal()
    world.run(5)
    assert not seated(guest)


def test_a_name_that_was_seen_from_outside_the_table_keeps_its_key(three):
    """S1: the key behind each name that I have seen is a term."""
    world, cheat, guest, _ = three
    seats, friend = cheat.room.seats, world.add("D")
    shows(world, cheat, guest, [*without(guest, seats), Seat("D", friend.key, None)])
    assert "D" in lobby(guest).names
    hands_out(world, cheat, [*seats, Seat("D", cheat.key, None)], cheat.node.status.setup, guest)
    assert not seated(guest)


@pytest.mark.parametrize("changes_party", [True, False], ids=["change of party", "control"])
def test_a_change_of_party_on_its_way_does_not_cost_the_old_party_its_handicap(three, changes_party):
    """S1: the handicaps are terms. B has approved Kid with 500, and has asked for Kiddo, but never Kid with nothing."""
    world, cheat, guest, _ = three
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    cheat.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    seats, setup = cheat.room.seats, cheat.node.status.setup
    cheats.rewrite(cheat, lambda _: [])
    if changes_party:
        guest.node.change_party(["B", "Kiddo"])
    hands_out(world, cheat, seats, replace(setup, extras=()), guest)
    assert not seated(guest), (guest.history.names, guest.genesis.setup.extras)


def test_a_handicap_does_not_move_from_one_bot_to_another(three):
    """S1: the handicaps and the bots are terms."""
    world, cheat, guest, _ = three
    cheat.node.add_bot("buyer")
    cheat.node.add_bot("random")
    cheat.node.change_handicap(4, 500)
    world.run(1)
    guest.node.ready()
    world.run(1)
    setup = cheat.node.status.setup.with_extras([Extras(cash=500 * (seat == 3)) for seat in range(5)])
    hands_out(world, cheat, cheat.room.seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.bots


@pytest.mark.parametrize("name", ["KID", "Kid 2", "Kid"], ids=["capitals", "numbered", "control"])
def test_adding_a_player_does_not_cost_one_who_stays_their_handicap(three, name):
    """S1: B has approved Kid with 500, and only adds Gran. The opener spells Kid another way, and drops the 500."""
    world, cheat, guest, _ = three
    guest.node.change_party(["B", "Kid"])
    world.run(1)
    cheat.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    seats, setup = list(cheat.room.seats), cheat.node.status.setup
    cheats.rewrite(cheat, lambda _: [])
    guest.node.change_party(["B", "Kid", "Gran"])
    seats[2:3] = [replace(seats[2], name=name), Seat("Gran", guest.key, None)]
    hands_out(world, cheat, seats, replace(setup, extras=()), guest)
    assert not seated(guest), (guest.history.names, guest.genesis.setup.extras)


def test_a_name_that_was_seen_from_the_door_keeps_its_key():
    """S1: the key behind each name that I have seen is a term. B sees D while waiting to be let in."""
    world = LobbyWorld(real_dice=True)
    world.referee.terms.sits_down = lambda *_: None
    cheat, friend, guest = map(world.add, "ADB")
    cheat.boot().open(["A"], Setup(rules("classic")))
    for laptop in friend, guest:
        world.visit(laptop, cheat)
    world.run(1)
    cheat.node.admit(friend.key)
    world.run(1)
    assert "D" in lobby(guest).names
    friend.crash()
    world.run(1)
    cheat.node.admit(guest.key)
    world.get_ready([guest])
    hands_out(world, cheat, [*cheat.room.seats, Seat("D", cheat.key, None)], cheat.node.status.setup, guest)
    assert not seated(guest)


def test_a_bot_with_a_players_name_does_not_take_their_handicap(three):
    """S1: a bot that is seated first under C's name would make C `C 2`."""
    world, cheat, guest, third = three
    cheat.node.add_bot("buyer")
    world.run(1)
    world.get_ready([guest, third])
    *people, bot = cheat.room.seats
    hands_out(world, cheat, [replace(bot, name="c"), *people], cheat.node.status.setup, guest, third)
    assert not seated(guest) and not seated(third)


@pytest.mark.parametrize("was_a_bots", [False, True])
def test_a_name_keeps_its_key_after_a_bot_has_had_it(three, was_a_bots):
    """S1: the terms hold the key behind each name that I have seen."""
    world, opener, guest, other = three
    seats, setup = without(other, opener.room.seats), opener.node.status.setup
    name = "C" if was_a_bots else "Robo"
    shows(world, opener, guest, [*seats, Seat(name, None, "buyer")])
    guest.node.ready(lobby(guest).question.number)
    hands_out(world, opener, [*seats, Seat("C", opener.key, None), Seat("Robo", None, "buyer")], setup, guest)
    assert not seated(guest)


def test_a_room_that_lists_the_players_as_spectators_harms_no_game(three):
    world, opener, second, third = three
    guests = tuple(Guest(each.key, "Z") for each in (opener, second, third))
    for guest in second, third:
        world.carry(opener, guest, pack(replace(opener.room, guests=guests)))
    world.run(0.5)
    opener.tamper = lambda _, frame: [] if b"room" in frame[:8] else [frame]
    opener.node.start()
    world.until(lambda: all(each.playing and not each.game.chance for each in (opener, second, third)))
    assert plays_on(world, [opener, second, third], rounds=4)
    assert not second.status.spectators


def key_behind(laptop, name):
    return holder(laptop, laptop.history.names.index(name))


def is_always_ready(world, laptop, seconds=3):
    for _ in range(2 * seconds):
        if not laptop.playing:
            laptop.node.ready()
        world.run(0.5)


def test_start_does_not_approve_a_visitors_key_behind_a_players_name(again, finished):
    """S1: the opener has only ever seen C's key behind "C". `start` gives up C's seat, and "C 2" becomes "C"."""
    opener = opens_at(again, finished[0], "A", 1)
    opener.node.change_time_limit(900)
    friend = comes_from_the_end_screen(again, finished[2], "C", opener)
    visitor = again.add("Z")
    visitor.boot(opener.node.table_id).join(["C"], opener.key, NOWHERE, None, wants_seat=True)
    again.until(lambda: opener.node.status.applicants)
    opener.node.admit(visitor.key)
    again.run(1)
    friend.crash()
    again.run(1)
    assert [seat.name for seat in lobby(opener).seats if seat.key == visitor.key] == ["C 2"]
    assert not lobby(opener).question
    opener.node.start()
    is_always_ready(again, visitor)
    assert not (seated(opener) and key_behind(opener, "C") == visitor.key)


@pytest.mark.parametrize("who_starts", ["opener", "guest"])
def test_removing_a_guest_does_not_approve_another_key_behind_their_name(three, who_starts):
    """S1: "B 2" becomes "B" when B is removed. The other guests would be asked about that, but the opener is not."""
    world, opener, friend, cheat = three
    friend.node.wait()
    cheat.node.change_party(["B"])
    world.run(1)
    assert [seat.name for seat in lobby(opener).seats] == ["A", "B", "B 2"] and not lobby(opener).question
    opener.node.remove_guest(1)
    world.run(0.2)
    friend.crash()  # The real program ends when it is turned away.
    world.run(1)
    (opener if who_starts == "opener" else cheat).node.start()
    is_always_ready(world, cheat)
    assert not (seated(opener) and key_behind(opener, "B") == cheat.key)


def test_a_late_ready_does_not_accept_a_hand_over_of_that_seat(three):
    world, opener, guest, late = three
    late.node.wait()
    opener.node.start()  # The charter is made before the `wait` has arrived.
    world.run(5)
    assert seated(opener) and not late.playing
    all_continue(world, [opener, guest])
    world.until(lambda: not opener.game.chance)
    moves_to(world, guest, 2, opener)
    late.node.ready()
    assert [lost.seat for lost in is_asked(world, late).seats_to_decide] == [2]
    assert opener.history.claims()
    late.node.sit(2)
    opener.on_tick = guest.on_tick = says_yes
    world.until(lambda: late.chain.height and late.chain.head == opener.chain.head and holder(opener, 2) == late.key)
