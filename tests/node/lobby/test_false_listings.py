"""S1, the lobby and rematches: listings that are neither a lobby nor a game, and overfull tables."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands import join as join_command
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.errors import CheckFailed, TableError
from p2pgame.node import notices
from p2pgame.node.frames import (
    JoinRequest,
    LookChosen,
    Ready,
    RejectReason,
    Start,
    TableInfo,
    TurnAway,
    Verdict,
    Welcome,
    read_table_info,
)
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import Malformed, pack
from tests.client.harness import Client, Screen
from tests.cluster.world import World, rules
from tests.node.lobby.computer import opens_a_lobby, run_now
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_last_word import has_been_at_a_rematch
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def play(people, *settings, bots=()):
    world = World()
    table = world.seat(people, "turn-limit=1", *settings, bots=bots, autoplay="buyer", is_open=False)
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


# A player who has chosen a lobby, and lands in a game under way.


@pytest.mark.parametrize(("setup", "game"), [(b"rules", b"g" * 32), (None, None), (b"", None), (b"", b"g" * 32)])
def test_a_listing_is_of_a_lobby_or_of_a_game(setup, game):
    """The screens tell them apart by the set-up, and the node by the game."""
    assert read_table_info(pack(["A", 2, 0, b"rules", None])).setup
    with pytest.raises(Malformed):
        read_table_info(pack(["A", 2, 0, setup, game]))


def begins_on_other_terms(opener):
    opener.node.change_handicap(0, 1000), opener.node.add_bot("buyer"), opener.node.start()


def lets_everyone_in(world, opener):
    for _ in range(5):
        world.run(2)
        for applicant in opener.node.status.applicants:
            opener.node.admit(applicant.key)


def terms_signed(guest):
    setup = guest.genesis.setup
    return (
        f"B signs for a seat with a salary of {setup.rules.switches.salary} and {setup.extras_of(0).cash} extra for A"
    )


@pytest.mark.parametrize("has_begun", [False, True], ids=["control", "it begins while B is on the way"])
def test_following_an_opener_takes_no_seat_in_a_game_under_way(computer, monkeypatch, has_begun):
    """B is in A's lobby and touches no key. A opens a new lobby, which has begun when B's program asks again."""
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    opener.crash()
    world.until(lambda: guest.node.status.opener_is_missing)
    opener = opens_a_lobby(world, "A", "salary=777")
    computer.in_sight = [opener]
    with pytest.raises(Sequel) as sequel:
        run_now(computer._beside())
    computer.stops()
    if has_begun:
        begins_on_other_terms(opener)

    async def table_at(*_):
        return listing_of(opener)

    monkeypatch.setattr(join_command, "table_at", table_at)
    run_now(join_command._find_and_join(Launcher(sequel.value.arguments), sequel.value.arguments))
    lets_everyone_in(world, opener)
    assert not seated(computer.laptop), terms_signed(computer.laptop)


# The way back, from one run to the next.


def test_a_strangers_charter_does_not_hold_each_later_rematch(computer, last_game):
    """B once waited at A's plain table, said no and quit. Z lists that table as begun, with a charter of its own."""
    world, mock = computer.world, has_been_at_a_rematch(computer, last_game)
    key = mock.node.table_info().first_keys[1]
    seats = (Seat("A", mock.key, None), Seat("B", key, None))
    charter = pack(Charter(mock.node.table_id, pack_setup(Setup(rules("classic", ("salary=777",)))), seats))
    mock.node.table_info = lambda: TableInfo("A", 2, 0, None, Genesis(charter).id, first_keys=(mock.key, key))
    held = []
    for _ in range(3):
        computer.types("rematch")
        guest = computer.looks_around(mock)
        world.run(1.5)
        sends(world, mock, guest, Welcome(charter))
        world.run(6)
        if question := guest.node.table_id == mock.node.table_id and lobby(guest) and lobby(guest).question:
            held.append((bool(question.changes), question.is_from_fellow_guest))
        error = CheckFailed("closed") if guest.told(notices.TurnedAway) else None
        guest.notices.clear()
        computer.stops(quits=not error, error=error)
    assert len(held) <= 1, f"each `rematch` stayed at Z's charter. (Shows changes, warns of its sender): {held}"


def test_resume_after_two_crashes_still_asks_about_a_changed_charter(computer):
    world, opener = computer.world, opens_a_lobby(computer.world)
    computer.types("join", opener).node.ready()
    world.run(1)
    seats, setup = opener.room.seats, replace(opener.node.status.setup, time_limit=60)
    for _ in range(2):
        hands_out(world, opener, seats, setup, computer.laptop)
        assert lobby(computer.laptop).question.changes
        computer.stops()
        computer.types("resume")
    hands_out(world, opener, seats, setup, computer.laptop)
    assert not seated(computer.laptop)


def test_resume_at_a_lobby_that_began_without_the_guest_only_watches(computer):
    world, opener = computer.world, opens_a_lobby(computer.world, "A", "salary=777")
    computer.types("join", opener).node.ready()
    computer.stops()
    world.run(1)
    begins_on_other_terms(opener)
    guest = computer.types("resume", opener)
    lets_everyone_in(world, opener)
    assert guest.playing and not seated(guest)


# More seats than the rules allow.


@pytest.fixture
def unlisted(again):
    """Nobody looks for tables here, since the harness cannot pass over a listing that is unreadable."""
    again._look = again._see = lambda *_: None
    again.run(0.1)
    return again


def test_a_guests_new_name_does_not_overfill_a_changed_rematch(unlisted, finished):
    """The table is full. B's mock takes C's reserved seat by name, and swaps that name for X. Then C comes."""
    world = unlisted
    opener = changed_table(world, finished[0])
    for _ in range(4):
        opener.node.add_bot("buyer")
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    mock.tamper = lambda *_: []
    mock.node.received = lambda *_: None
    sends(world, mock, opener, JoinRequest(("B", "C"), True), JoinRequest(("B", "X"), True))
    assert len(lobby(opener).names) == 8 and "X" not in lobby(opener).names


def test_a_change_of_party_with_the_link_down_does_not_overfill_a_changed_rematch(unlisted, finished):
    """All are honest. C sits at B's keyboard and then gives way to X, while A fills the last seat with a bot."""
    world = unlisted
    opener = changed_table(world, finished[0])
    for _ in range(3):
        opener.node.add_bot("buyer")
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.change_party(["B", "C"])
    world.run(1)
    opener.node.ready()
    sizes, show = [], opener.node.show
    opener.node.show = lambda told: (show(told), sizes.append(len(lobby(opener).seats)))
    world.block([guest], [opener])
    guest.node.change_party(["B", "C", "X"]), guest.node.change_party(["B", "X"])
    opener.node.add_bot("buyer")
    world.run(4)
    world.heal()
    world.run(10)
    answers = guest.told(notices.TurnedAway)
    assert max(sizes) <= 8, f"A has shown {max(sizes)} seats, and B is told {answers[:1]}"


def test_a_guests_new_names_do_not_crash_the_openers_screen(unlisted, tmp_path):
    """Two people share C's keyboard, so two reserved seats are there to be doubled."""
    world, terms = unlisted, play(["A", "B", "CD"], bots=["buyer"] * 4)
    opener = changed_table(world, terms[0])
    client = Client(opener, tmp_path)
    screen = Screen(client)
    mock = comes_from_the_end_screen(world, terms[1], "B", opener)
    mock.node.received = lambda *_: None
    sends(world, mock, opener, JoinRequest(("B", "C", "D"), True), JoinRequest(("B", "X", "Y"), True))
    client.settle()
    assert "X" in screen.text or len(lobby(opener).seats) == 8


def test_a_rename_does_not_overfill_an_ordinary_table():
    world, opener, mock, third = table_of("A", "B", "C", start_at=4)
    sends(world, mock, opener, JoinRequest(("X", "Y"), True), JoinRequest(("P", "Q", "R"), True))
    assert len(lobby(opener).seats) <= 4 and lobby(third).own_seats


# A guest who cannot sit still.


def test_a_guest_who_keeps_taking_ready_back_can_be_removed():
    world, opener, guest, other = table_of("A", "B", "C")
    guest.node.ready()
    for _ in range(3):
        other.node.ready(), world.run(0.2), other.node.wait(), world.run(0.2)
    opener.node.start(), opener.node.remove_guest(2)
    world.until(lambda: seated(guest), 5)


def test_a_visitor_who_keeps_knocking_does_not_hold_a_start():
    world, opener, guest = table_of("A", "B", is_open=False)
    opener.node.start()
    for number in range(6):
        visitor = world.add("Z")
        world.visit(visitor, opener)
        world.run(0.03)
        if number == 2:
            guest.node.ready()
        visitor.crash()
    world.until(lambda: seated(guest), 5)


# Charters and rooms that differ in a small way.


@pytest.mark.parametrize(
    "change",
    [
        lambda setup: replace(setup, stand_in_after=1),
        lambda setup: replace(setup, rules=replace(setup.rules, revision=setup.rules.revision - 1)),
        lambda setup: replace(setup, rules=replace(setup.rules, decks=setup.rules.decks[::-1])),
        lambda setup: replace(setup, is_revised=True, extras=(Extras(), Extras(), Extras(cash=1))),
    ],
    ids=["a stand-in after a second", "an earlier revision", "the decks in another order", "one coin for a third"],
)
def test_a_small_change_in_the_charter_is_put_into_words(three, tmp_path, change):
    world, mock, guest, _ = three
    screen = Screen(Client(guest, tmp_path))
    hands_out(world, mock, mock.room.seats, change(mock.node.status.setup), guest)
    assert not seated(guest) and "Something has changed" in screen.text


def test_names_that_differ_only_past_the_limit_keep_their_keys_and_handicaps():
    long = "Z" * 24
    world, mock, guest, _ = table_of("A", [long + "b"], [long + "c"])
    mock.node.change_handicap(1, 500)
    world.run(1)
    guest.node.ready()
    first, second, third = mock.room.seats
    seats = [first, replace(third, name=long + "c"), replace(second, name=long + "b")]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest)


def test_a_name_with_an_unseen_character_keeps_its_key(three):
    world, mock, guest, _ = three
    *others, third = mock.room.seats
    hands_out(
        world, mock, [*others, Seat("\N{ZERO WIDTH SPACE}C\x1b[0m", mock.key, None)], mock.node.status.setup, guest
    )
    assert not seated(guest) and lobby(guest).question.changes.replaced[0].name == third.name


def test_a_second_seat_under_the_guests_own_name_is_put_to_them(three):
    world, mock, guest, _ = three
    hands_out(world, mock, [*mock.room.seats, Seat("B", guest.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question


def test_a_room_that_leaves_the_guest_out_approves_none_of_its_changes(three):
    world, mock, guest, _ = three
    seats = mock.room.seats
    with_bot = [*seats, Seat("Robo", None, "buyer")]
    shows(world, mock, guest, [seat for seat in with_bot if seat.key != guest.key])
    with suppress(TableError):
        guest.node.ready()
    hands_out(world, mock, with_bot, mock.node.status.setup, guest)
    assert not seated(guest)


def test_a_charter_that_was_shown_is_not_signed_after_a_room_replaces_it(three):
    world, mock, guest, _ = three
    seats, setup = mock.room.seats, replace(mock.node.status.setup, time_limit=60)
    hands_out(world, mock, seats, setup, guest)
    sends(world, mock, guest, replace(mock.room, setup=pack_setup(replace(setup, time_limit=3600))))
    guest.node.ready()
    hands_out(world, mock, seats, setup, guest)
    assert not seated(guest)


def test_ready_and_wait_in_one_breath_start_no_game_for_the_guest():
    world, opener, guest = table_of("A", "B")
    opener.node.start()
    world.run(1)
    guest.node.ready(), guest.node.wait()
    world.run(3)
    assert not seated(guest)
    guest.node.ready()
    world.until(lambda: seated(guest) and seated(opener), 5)


def test_a_start_at_table_that_loses_its_bot_waits_for_the_guests_answer():
    world, opener, guest, other = table_of("A", "B", "C", start_at=4)
    opener.node.add_bot("buyer")
    world.run(1)
    guest.node.ready()
    opener.node.remove_bot()
    world.run(1)
    other.node.ready(), other.node.change_party(["C", "D"])
    world.run(2)
    assert not opener.playing and lobby(guest).question
    guest.node.ready()
    world.until(lambda: all(map(seated, (opener, guest, other))), 5)


# Rematches.


def test_a_rematch_meets_when_a_person_has_the_name_that_an_earlier_bot_is_given(again, finished):
    """C took the last bot's seat under the name Robo, after B had taken Robo's."""
    world = again
    for terms in finished:
        first, second, third, bot = terms.seats
        terms.seats = (first, second, replace(bot, name="Chip"), replace(third, name="Robo"))
    table = [
        opens_at(world, terms, name, number + 1)
        for number, (terms, name) in enumerate(zip(finished, "ABC", strict=True))
    ]
    for _ in range(10):
        world.run(1)
        for laptop in table:
            if not laptop.playing and lobby(laptop).question:
                laptop.node.ready()
    assert all(map(seated, table))


def test_a_keeper_that_is_busy_for_a_while_is_tried_again(world, finished):
    keeper, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    keeper.tamper = lambda *_: [pack(TurnAway(RejectReason.BUSY))]
    world.run(8)
    keeper.tamper = None
    table = [keeper, guest, asks_again(world, finished[2], "C", 3)]
    world.until(lambda: all(map(seated, table)), 20)


def test_a_plain_charter_marked_as_changed_leaves_nobody_out(again, finished):
    mock, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(4)
    seats = [seat for seat in mock.room.seats if seat.key or seat.bot]
    hands_out(again, mock, seats, replace(mock.node.status.setup, is_revised=True), guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("C",)
    guest.node.start()
    assert lobby(guest).is_opener and lobby(guest).question


def test_a_keeper_cannot_play_an_awaited_seat_at_a_plain_rematch(again, finished):
    mock, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.run(4)
    seats = [seat if seat.key or seat.bot else replace(seat, key=mock.key) for seat in mock.room.seats]
    hands_out(again, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_one_who_follows_three_invitations_is_ready_only_at_the_last(again, finished):
    world = again
    first, second = changed_table(world, finished[0]), world.play_again(finished[2], "C", is_revised=True)
    guest = comes_from_the_end_screen(world, finished[1], "B", first)
    guest.node.ready()
    for opener in second, first:
        world.until(lambda opener=opener: any(each.table.key == opener.key for each in guest.node.status.invitations))
        guest.node.accept_invitation(opener.node.table_id)
        world.until(lambda: lobby(guest) and lobby(guest).question)
    first.node.remove_guest(2), first.node.start()
    world.run(2)
    assert not first.playing and not any(guest.approvals.values())


def test_a_changed_table_whose_opener_drops_its_own_player_keeps_the_others_seats(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.change_party(["C"])
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    assert lobby(guest).question.changes.gone == ("A",) and lobby(guest).question.changes.replaced
    guest.node.ready(), opener.node.start()
    world.until(lambda: seated(guest), 5)


@pytest.mark.parametrize("seed", range(4))
def test_a_pass_holders_random_frames_start_nothing_that_the_opener_has_not_approved(world, finished, tmp_path, seed):
    rng, opener = random.Random(seed), changed_table(world, finished[0])
    opener.node.change_handicap(1, 300), opener.node.change_handicap(2, 500)
    screen = Screen(Client(opener, tmp_path))
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    mock.node.received = lambda *_: None
    for _ in range(25):
        if opener.playing:
            break
        names = tuple(rng.choices(["A", "B", "C", "c", "B 2", "Robo", "?", "X"], k=rng.randint(1, 3)))
        frames = [JoinRequest(names, True), LookChosen(rng.randrange(9), 32, 32), Verdict(mock.key, True), Start()]
        sends(world, mock, opener, rng.choice(frames))
        if not opener.playing:
            sends(world, mock, opener, Ready(opener.room.terms_id))
        assert screen.text
