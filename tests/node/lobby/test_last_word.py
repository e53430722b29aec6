"""S1, the lobby and rematches: `no` as it is typed, where `rematch` goes by itself, and keys that come back."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.cli.runtime import joining
from p2pgame.cli.runtime.launcher import Launcher
from p2pgame.cli.runtime.running import Sequel
from p2pgame.client.lobby.changes import change_lines
from p2pgame.errors import CheckFailed, TableError
from p2pgame.names import distinct
from p2pgame.node import notices
from p2pgame.node.frames import JoinRequest, Ready, Start, TableInfo, Verdict
from p2pgame.record.setup import Extras, Setup
from p2pgame.record.terms import Approval, Terms
from p2pgame_protocol.charter import Seat
from tests.client.harness import Client, Screen
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.computer import arguments, opens_a_lobby, run_now
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, listing_of, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of

# `no`, as a player types it. docs/table.md: "`no` takes the approval back".


@pytest.mark.parametrize("is_asked", [False, True], ids=["control", "while a change is put to B"])
def test_no_takes_ready_back(tmp_path, is_asked):
    """All are honest. A tries a time limit, B says no, and A takes it off again and starts."""
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready")
    if is_asked:
        opener.node.change_time_limit(600)
    world.run(3)
    client.type("no")
    opener.node.change_time_limit(0), opener.node.start()
    world.run(2)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


@pytest.mark.parametrize("has_come", [False, True], ids=["control", "all are shown as ready"])
def test_no_takes_play_again_back(again, finished, tmp_path, has_come):
    """The keeper holds the charter back until B has changed their mind."""
    world = again
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    mock.node.wait()
    opens_at(world, finished[2], "C", 3)
    client = Client(guest, tmp_path)
    world.run(5)
    room = mock.room
    if has_come:
        sends(world, mock, guest, replace(room, ready=(mock.key, *room.ready)))
    world.run(3)
    client.type("no")
    hands_out(world, mock, room.seats, mock.node.status.setup, guest)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


def test_no_takes_ready_back_while_the_room_shows_no_seat(three, tmp_path):
    world, mock, guest, _ = three
    client, seats = Client(guest, tmp_path), mock.room.seats
    shows(world, mock, guest, [seat for seat in seats if seat.key != guest.key])
    world.run(3)
    client.type("no")
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


def test_no_takes_back_the_approval_at_a_changed_table_that_one_has_drifted_from(again, finished, tmp_path):
    """All are honest. B's link to A breaks, and B's node goes to C's plain table, where B is asked and says no."""
    world = again
    opener = changed_table(world, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    client = Client(guest, tmp_path)
    client.type("ready")
    third = opens_at(world, finished[2], "C", 1)
    world.block([guest], [opener])
    opener.node.start()
    world.until(lambda: third.room.has_seat(guest.key))
    world.run(3)
    assert lobby(guest).question
    client.type("no")
    world.heal()
    world.run(10)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


def test_no_takes_ready_back_while_the_opener_is_missing(tmp_path):
    world, opener, guest = table_of("A", "B")
    client = Client(guest, tmp_path)
    client.type("ready")
    world.block([guest], [opener])
    opener.node.start()
    world.run(8)
    client.type("no")
    world.heal()
    world.run(5)
    assert seated(opener) and not seated(guest)
    client.type("ready")
    assert seated(guest)


def test_no_to_an_invitation_leaves_play_again_standing(world, finished, tmp_path):
    guest = asks_again(world, finished[1], "B", 2)
    client, other = Client(guest, tmp_path), changed_table(world, finished[0])
    world.run(5)
    client.type("no")
    other.node.quit(), other.crash()
    table = [guest, asks_again(world, finished[0], "A", 1), asks_again(world, finished[2], "C", 3)]
    world.until(lambda: all(map(seated, table)), 10)


def test_enter_that_crosses_a_change_approves_nothing(tmp_path):
    world, opener, guest = table_of("A", "B")
    screen = Screen(Client(guest, tmp_path))
    world.run(3)
    opener.node.change_handicap(0, 1000), opener.node.start()
    world.run(0.1)
    screen.press("enter")
    assert not seated(guest)


def test_a_second_yes_after_an_invitation_approves_no_unseen_table(again, finished, tmp_path):
    guest = opens_at(again, finished[1], "B", 2)
    client, opener = Client(guest, tmp_path), changed_table(again, finished[0])
    opener.node.change_handicap(0, 1000), opener.node.remove_guest(2), opener.node.start()
    again.run(5)
    client.session.take("yes"), client.session.take("yes")
    again.run(3)
    assert not seated(guest) and lobby(guest).question


# Where the command `rematch` goes by itself.


@pytest.mark.parametrize("has_watched", [False, True], ids=["control", "B has watched"])
def test_rematch_takes_no_seat_in_a_game_that_was_only_watched(computer, last_game, has_watched):
    """All are honest. B has looked in at D's game, and then asks to play A again. D lets in whoever asks."""
    world = computer.world
    other = opens_a_lobby(world, "D", "salary=777")
    other.node.add_bot("buyer"), other.node.start()
    if has_watched:
        run_now(joining.join(Launcher(arguments(computer, "join")), listing_of(other), watch=True))
        world.until(lambda: computer.laptop.playing)
        world.run(2)
        computer.stops(quits=True)
    computer.types("rematch")
    guest = computer.looks_around(other)
    for _ in range(6):
        world.run(2)
        for applicant in other.node.status.applicants:
            other.node.admit(applicant.key)
    assert not seated(guest), f"B signs for a seat with a salary of {guest.genesis.setup.rules.switches.salary}"


def test_rematch_does_not_leave_for_another_unfinished_game(computer, last_game):
    """All are honest. B has put D's game away, and asks to play A again. D's window is still open."""
    world = computer.world
    other = opens_a_lobby(world, "D", "salary=777")
    computer.types("join", other).node.ready()
    other.node.start()
    world.until(lambda: seated(computer.laptop))
    world.run(2)
    computer.stops(quits=True)
    computer.types("rematch")
    guest = computer.looks_around(other)
    assert guest.node.table_id != other.node.table_id, "B asked for a rematch with A, and is in D's game"


def has_been_at_a_rematch(computer, terms):
    """B waits at A's plain table, says no, and quits. A quits too. Returns a mock that lists it as started."""
    world = computer.world
    opener = opens_at(world, terms, "A", 1)
    opener.node.wait()
    guest = computer.types("rematch")
    world.until(lambda: guest.key in opener.room.ready)
    table, keys = opener.node.table_id, (opener.key, guest.key)  # Both are in the lobby's listing.
    guest.node.wait()
    computer.stops(quits=True)
    opener.crash()
    mock = world.add("Z")
    mock.is_honest, mock.tamper = False, lambda *_: []
    mock.boot(table).open(["Z"], Setup(rules("classic"), is_open=True))
    mock.node.table_info = lambda: TableInfo("A", 2, 0, None, bytes(32), first_keys=keys)
    return mock


def test_a_silent_listing_does_not_end_each_later_rematch(computer, last_game):
    """The first run cannot tell it from a game that has begun with B's seat."""
    mock, endings = has_been_at_a_rematch(computer, last_game), []
    for _ in range(3):
        computer.types("rematch")
        guest = computer.looks_around(mock)
        computer.world.run(7)
        endings += [notice.why for notice in guest.told(notices.TurnedAway)[:1]]  # A session ends at this notice.
        error = CheckFailed("closed") if guest.told(notices.TurnedAway) else None
        guest.notices.clear()
        computer.stops(quits=not error, error=error)
    assert len(endings) == 1, f"each `rematch` ended with {endings}"


def test_a_programs_rematch_approves_no_lobby_that_answers_at_a_listed_address(computer, last_game):
    """By the time that B goes there, the mock shows an ordinary lobby."""
    world, mock = computer.world, has_been_at_a_rematch(computer, last_game)
    computer._run("rematch", arguments(computer, "rematch", "--autoplay", "buyer"))
    computer.in_sight = [mock]
    try:
        run_now(computer._beside())
    except Sequel as sequel:
        computer.stops()
        mock.crash()
        mock = opens_a_lobby(world, "Z", "salary=777")
        mock.node.change_handicap(0, 1000)
        computer.in_sight = [mock]
        computer._run(sequel.command, sequel.arguments)
    world.run(2)
    assert not mock.room.has_seat(computer.laptop.key)


def test_rematch_with_change_is_not_drawn_to_a_listed_game(computer, last_game):
    mock = has_been_at_a_rematch(computer, last_game)
    computer._run("rematch", arguments(computer, "rematch", "--change"))
    assert lobby(computer.looks_around(mock)).is_opener


# A key that has been let in once, and comes back with something else.


@pytest.mark.parametrize("was_in", [False, True], ids=["control", "it has been in without the pass"])
def test_a_proven_cheats_pass_on_a_new_link_is_admitted_by_hand(again, finished, was_in):
    """At an open table with changes. A has said `start`, and waits for C's seat."""
    world = again
    for terms in finished:
        terms.convicted = frozenset({finished[2].old_key})
        terms.setup = replace(terms.setup, is_open=True)
    opener, mock = changed_table(world, finished[0]), world.add("Z")
    opener.node.remove_guest(1)
    mock.is_honest, table = False, opener.node.table_id
    if was_in:
        mock.boot(table).join(["Z"], opener.key, NOWHERE, None, wants_seat=True)
        world.until(lambda: opener.room.has_seat(mock.key))
        mock.crash()
        world.run(1)
    opener.node.start()
    mock.returns_to(opener.key, ["C"], table=table, rematch=finished[2])
    world.run(2)
    sends(world, mock, opener, Ready(opener.room.terms_id))
    assert not opener.playing, f"A plays {opener.history.names}, and was never asked"


def test_a_removed_guest_must_ask_again_under_the_same_key(again, finished):
    opener = changed_table(again, finished[0])
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    opener.node.remove_guest(1)
    again.run(4)
    assert guest.told(notices.TurnedAway) and not opener.room.has_seat(guest.key)


def test_one_who_was_admitted_to_watch_is_asked_about_again_for_a_seat():
    world, opener, _ = table_of("A", "B", is_open=False)
    mock = world.add("Z")
    world.visit(mock, opener, wants_seat=False)
    world.run(0.5)
    opener.node.admit(mock.key)
    world.run(0.5)
    sends(world, mock, opener, JoinRequest(("Z",), True))
    mock.crash()
    world.run(1)
    world.visit(mock, opener)
    world.run(1)
    assert opener.node.status.applicants and not opener.room.has_seat(mock.key)


def test_a_removed_guests_verdict_admits_nobody():
    world, opener, mock = table_of("A", "B", is_open=False)
    stranger = world.add("Z")
    world.visit(stranger, opener)
    world.run(0.5)
    opener.node.remove_guest(1)
    sends(world, mock, opener, Verdict(stranger.key, True), Start())
    assert not opener.room.has_seat(stranger.key) and not opener.room.is_starting


# Reserved seats.


@pytest.mark.parametrize("takes_the_name", [False, True], ids=["control", "B has had C's name for a moment"])
def test_a_guest_cannot_give_up_a_seat_that_is_reserved_for_another(again, finished, takes_the_name):
    """A waits for C, who has a handicap, and touches no key."""
    world = again
    opener = changed_table(world, finished[0])
    opener.node.change_handicap(2, 500)
    mock = comes_from_the_end_screen(world, finished[1], "B", opener)
    if takes_the_name:
        sends(world, mock, opener, JoinRequest(("B", "C"), True), JoinRequest(("B",), True))
    sends(world, mock, opener, Ready(opener.room.terms_id), Start())
    assert not opener.playing, f"A plays {opener.history.names}, and never gave C up"


def test_a_reserved_seat_keeps_its_handicap_through_two_windows(world, finished):
    opener = changed_table(world, finished[0])
    opener.node.change_handicap(1, 500), opener.node.remove_guest(2)
    comes_from_the_end_screen(world, finished[1], "B", opener).crash(quietly=True)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    guest.node.ready(), opener.node.start()
    world.until(lambda: seated(guest), 5)
    assert guest.genesis.setup.extras_of(guest.seat).cash == 500


def test_a_pass_holder_is_put_in_a_seat_that_was_given_up_with_no_old_handicap(again, finished):
    for terms in finished:
        terms.setup = terms.setup.with_extras([Extras(), Extras(cash=500), Extras(), Extras()])
    opener = changed_table(again, finished[0])
    opener.node.remove_guest(1)
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)
    assert [(each.name, each.cash) for each in lobby(guest).question.changes.handicaps] == [("B", 0)]


def test_a_new_bot_takes_no_reserved_seat_at_a_full_table(again, finished):
    opener = changed_table(again, finished[0])
    with suppress(TableError):
        for _ in range(8):
            opener.node.add_bot("buyer")
    guests = [comes_from_the_end_screen(again, finished[seat], "ABC"[seat], opener) for seat in (1, 2)]
    again.get_ready(guests), opener.node.start()
    again.until(lambda: all(map(seated, guests)), 5)


# Names and terms.


def test_whatever_table_is_approved_then_matches():
    """Otherwise `ready` would put the same question again."""
    rng, setup = random.Random(1), Setup(rules("classic"))
    names, keys = ["Ola", "ola", "Ola 2", "Robo", "Åse", "?", "\u200d", "Z" * 30], [b"a" * 32, b"b" * 32, b"c" * 32]

    def table():
        chosen = distinct(["Host", *rng.choices(names, k=rng.randrange(1, 7))])
        kinds = [(keys[0], None), *rng.choices([*((key, None) for key in keys), (None, None), (None, "buyer")], k=7)]
        seats = [Seat(name, *kind) for name, kind in zip(chosen, kinds, strict=False)]
        return Terms.of(seats, setup.with_extras([Extras(cash=rng.choice([0, 0, 500])) for _ in seats]), keys[0])

    for _ in range(300):
        approval = Approval(replace(table(), is_rematch=rng.random() < 0.3))
        for _ in range(5):
            terms = table()
            approval = approval.after_seeing(terms)
            if not approval.covers(terms):
                approval = approval.given_to(terms)
                assert approval.covers(terms)


@pytest.mark.parametrize("change", ["card order", "one card in a deck", "name", "revision", "a colour"])
def test_a_small_change_of_rules_is_asked_about_in_words(change):
    world, opener, guest = table_of("A", "B")
    world.get_ready([guest])
    old = opener.node.status.setup.rules
    deck, *decks = old.decks
    new = {
        "card order": replace(old, decks=(replace(deck, cards=deck.cards[::-1]), *decks)),
        "one card in a deck": replace(old, decks=(replace(deck, cards=deck.cards[-1:]), *decks)),
        "name": replace(old, name="other"),
        "revision": replace(old, revision=0),
        "a colour": replace(old, groups=(replace(old.groups[0], colour="#010203"), *old.groups[1:])),
    }[change]
    hands_out(world, opener, opener.room.seats, replace(opener.node.status.setup, rules=new), guest)
    assert not seated(guest)
    assert not lobby(guest).question or change_lines(lobby(guest).question.changes, guest.node.status.setup)


def test_two_cards_with_one_id_seat_nobody():
    world, opener, guest = table_of("A", "B")
    old = opener.node.status.setup.rules
    deck, *decks = old.decks
    cards = (replace(deck.cards[1], id=deck.cards[0].id), *deck.cards)
    twice = replace(old, decks=(replace(deck, cards=cards), *decks))
    hands_out(world, opener, opener.room.seats, replace(opener.node.status.setup, rules=twice), guest)
    guest.node.ready()
    assert not seated(guest) or guest.genesis.setup.rules == old


def test_a_handicap_of_two_bots_of_one_level_does_not_vanish_with_the_other():
    world, opener, guest = table_of("A", "B")
    opener.node.add_bot("buyer"), opener.node.add_bot("buyer"), opener.node.change_handicap(2, 500)
    world.run(1)
    guest.node.ready()
    opener.node.remove_bot(2), opener.node.add_bot("buyer"), opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(guest).question.changes.bots


def test_a_guest_who_is_left_out_gets_no_seat_back_from_an_earlier_ready():
    world, opener, guest, third = table_of("A", "B", "C")
    world.get_ready([guest, third])
    world.block([guest], [opener, third])
    world.run(5)
    opener.node.add_bot("buyer"), opener.node.start()
    world.get_ready([third])
    world.run(1)
    third.node.ready()
    world.until(lambda: seated(third))
    world.heal()
    for _ in range(6):
        world.run(2)
        for laptop in opener, third:
            for applicant in laptop.node.status.applicants:
                laptop.node.admit(applicant.key)
    assert guest.playing and not seated(guest)


# Honest mishaps at a rematch.


@pytest.mark.parametrize("seed", range(3))
def test_a_rematch_meets_while_one_lid_opens_and_closes(finished, seed):
    world = RematchWorld(seed)
    table = [asks_again(world, terms, "ABC"[seat], seat + 1) for seat, terms in enumerate(finished)]
    table[2].node.wait()
    for _ in range(4):
        world.run(world.rng.uniform(1, 4))
        world.block(table[:1], table[1:])
        world.run(world.rng.uniform(2, 8))
        world.heal()
    world.run(10)
    table[2].node.ready()
    world.until(lambda: all(map(seated, table)), 15)


def test_a_rematch_meets_at_the_keeper_whom_only_one_can_reach_after_start(world, finished):
    """A and B cannot reach each other. C, who reaches both, opens a table with changes."""
    table = [asks_again(world, terms, "ABC"[seat], seat + 1) for seat, terms in enumerate(finished)]
    world.block(table[:1], table[1:2])
    world.run(6)
    table[2].node.start()
    world.run(5)
    for laptop in table[:2]:
        laptop.node.accept_invitation(table[2].node.table_id)
    world.run(3)
    for laptop in table[1], table[0]:
        laptop.node.ready()
    world.until(lambda: all(map(seated, table)), 5)


def test_a_change_after_wait_approves_nothing_of_the_last_game(world, finished):
    opener = asks_again(world, finished[0], "A", 1)
    opener.node.wait()
    opener.node.remove_guest(2), opener.node.remove_guest(1), opener.node.start()
    world.run(2)
    assert not opener.playing
    opener.node.ready(lobby(opener).question.number)
    assert seated(opener)


def test_a_watcher_of_a_plain_rematch_cannot_hold_it_up(world, finished):
    opener, watcher = asks_again(world, finished[0], "A", 1), world.add("W")
    watcher.boot(opener.node.table_id).join(["B"], opener.key, NOWHERE, None, wants_seat=False)
    world.until(lambda: opener.node.status.applicants)
    opener.node.admit(watcher.key)
    table = [opener, asks_again(world, finished[1], "B", 2), asks_again(world, finished[2], "C", 3)]
    world.until(lambda: all(map(seated, table)) and watcher.playing, 10)
    assert not seated(watcher) and list(opener.history.names[:3]) == ["A", "B", "C"]


def test_a_question_from_the_plain_table_is_not_answered_at_ones_changed_one(world, finished):
    asks_again(world, finished[0], "A", 1)
    guest = asks_again(world, finished[1], "B", 2)
    world.run(4)
    guest.node.wait()
    number = lobby(guest).question.number
    guest.node.change_time_limit(600)
    with pytest.raises(TableError):
        guest.node.ready(number)


def test_a_table_whose_opener_has_given_up_its_seat_never_matches():
    """Rule 2. The question stays, whatever B answers."""
    world, mock, guest, _ = table_of("A", "B", "C")
    hands_out(world, mock, mock.room.seats[1:], mock.node.status.setup, guest)
    guest.node.ready()
    assert not seated(guest) and lobby(guest).question.changes.gone == ("A",)
