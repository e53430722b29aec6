"""S1, the lobby and rematches: keys that a guest has let in, a full disk, long names, and changes that cross."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node.frames import Ready, RejectReason, Start, TurnAway, Verdict
from p2pgame.record.setup import Extras
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.pending import PendingFile
from p2pgame.store.save import Save
from p2pgame_protocol.charter import Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.lobby import TERMS, change_a_term
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE
from tests.node.lobby.computer import opens_a_lobby
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def is_ready_if_asked(*laptops):
    for laptop in laptops:
        if laptop.node and not laptop.playing and lobby(laptop) and lobby(laptop).question:
            laptop.node.ready()


def in_one_game(*laptops):
    return all(map(seated, laptops)) and len({laptop.chain.game for laptop in laptops}) == 1


# A guest who has let other keys in.


class Pest:
    """A mock guest that is never ready. It has one key in a seat, and lets a spare one in, which hangs up again.

    It changes over to the spare when it is removed, or when a `start` waits for it.
    """

    def __init__(self, world, opener, first, *, has_spares):
        self.world, self.opener, self.inside, self.has_spares = world, opener, first, has_spares
        self.spare, self.is_spare_admitted, self.count = None, False, 0
        first.is_honest = False
        self.act()

    def knocks(self, laptop):
        laptop.is_honest = False
        node = laptop.boot(self.opener.node.table_id)
        node.join([laptop.name], self.opener.key, NOWHERE, None, wants_seat=True)
        self.world.connect(laptop, self.opener)

    def act(self):
        world, opener = self.world, self.opener
        if opener.playing:
            return
        world.later(0.1, self.act)
        if self.inside and self.inside.room is None:
            return
        is_in = self.inside and opener.room.has_seat(self.inside.key)
        if not is_in or self.inside.room.is_starting:
            if self.inside:
                self.inside.crash()
            self.inside, self.spare = self.spare if self.is_spare_admitted else None, None
            self.is_spare_admitted = False
            if self.inside:
                self.knocks(self.inside)
        elif self.has_spares and self.spare is None:
            self.count += 1
            self.spare = world.add(f"Z{self.count}")
            self.knocks(self.spare)
        elif self.spare and not self.is_spare_admitted:
            if self.inside.room.has_seat(self.spare.key):
                self.spare.crash()
                self.is_spare_admitted = True
            else:
                world.carry(self.inside, opener, pack(Verdict(self.spare.key, True)))


def tries_to_start_without_the_pest(world, opener, guest):
    """For half a minute A removes every stranger and says `start`, in turn and a second apart."""
    for _ in range(15):
        while not opener.playing and (
            strangers := [at for at, seat in enumerate(lobby(opener).seats) if seat.name.startswith("Z")]
        ):
            opener.node.remove_guest(strangers[0])
        world.run(1)
        is_ready_if_asked(opener, guest)
        if not opener.playing:
            opener.node.start()
        world.run(1)
        is_ready_if_asked(opener, guest)


@pytest.mark.parametrize("has_spares", [False, True], ids=["control", "Z keeps a spare key"])
def test_the_opener_can_play_without_a_guest_who_comes_back_with_keys_that_it_has_let_in(has_spares):
    """The door is shut, and A admits nobody but B and Z's first key."""
    world, opener, guest, first = table_of("A", "B", "Z", is_open=False)
    Pest(world, opener, first, has_spares=has_spares)
    world.run(2)
    tries_to_start_without_the_pest(world, opener, guest)
    assert in_one_game(opener, guest), f"after 15 tries the table is {lobby(opener).names}"


@pytest.mark.parametrize("has_spares", [False, True], ids=["control", "Z keeps a spare key"])
def test_a_changed_rematch_can_start_without_a_guest_who_comes_back_with_keys_that_it_has_let_in(
    again, finished, has_spares
):
    world, opener = again, changed_table(again, finished[0])
    opener.node.remove_guest(2)
    guest = comes_from_the_end_screen(world, finished[1], "B", opener)
    first = world.add("Z")
    first.returns_to(opener.key, ["Z"], table=opener.node.table_id, rematch=finished[2])
    world.run(2)
    Pest(world, opener, first, has_spares=has_spares)
    world.run(2)
    tries_to_start_without_the_pest(world, opener, guest)
    assert in_one_game(opener, guest), f"after 15 tries the table is {lobby(opener).names}"


def test_a_friend_whom_a_guest_let_in_is_not_ready_after_a_broken_link_and_a_change():
    world, opener, guest = table_of("A", "B", is_open=False)
    friend = world.add("C")
    world.visit(friend, opener)
    world.run(1)
    guest.node.admit(friend.key)
    world.get_ready([guest, friend])
    world.block([friend], [opener, guest])
    world.run(5)
    opener.node.change_time_limit(600)
    world.heal()
    world.run(3)
    guest.node.ready(), opener.node.start()
    world.run(2)
    assert not opener.playing and lobby(friend).question
    friend.node.ready()
    world.until(lambda: in_one_game(opener, guest, friend), 5)


def test_a_ready_guest_who_keeps_saying_start_cannot_start_past_the_openers_question():
    world, opener, mock, guest = table_of("A", "Z", "B")
    guest.crash()
    world.run(1)
    mock.node.change_party(["Z", "B"])
    world.run(1)
    for _ in range(5):
        sends(world, mock, opener, Ready(opener.room.terms_id), Start())
    assert not opener.playing and lobby(opener).question.changes.replaced


# A disk that is full for a moment.


def test_ready_that_cannot_be_stored_is_not_sent(computer, monkeypatch):
    opener = opens_a_lobby(computer.world)
    guest = computer.types("join", opener)
    opener.node.start()

    def fails(*_):
        raise OSError

    monkeypatch.setattr(PendingFile, "update", fails)
    with pytest.raises(OSError):
        guest.node.ready()
    computer.world.run(2)
    assert not opener.playing and not guest.playing


@pytest.mark.parametrize("is_full", [False, True], ids=["control", "the disk is full"])
@pytest.mark.parametrize("word", ["no", "quit"])
def test_an_approval_that_is_taken_back_on_a_full_disk_does_not_come_back(computer, monkeypatch, word, is_full):
    """All are honest. B's word crosses the start. B makes room on the disk, and later finds that game."""
    world = computer.world
    opener = opens_a_lobby(world)
    guest = computer.types("join", opener)
    guest.node.ready()
    world.run(1)
    opener.node.start()

    def fails(save, *_):
        raise StoreError(Trouble.CANNOT_WRITE, save.path)

    with monkeypatch.context() as disk:
        if is_full:
            disk.setattr(Save, "put_alone", fails)
        if word == "no":
            with suppress(StoreError):  # It ends the session.
                guest.node.wait()
        computer.stops(quits=word == "quit")
    world.run(1)
    guest = computer.types("resume" if word == "no" else "join", opener)
    assert not seated(guest), f"B's last word at this table was {word}"
    assert lobby(guest).question


def test_ready_no_ready_outlasts_a_closed_window_and_covers_no_change(computer):
    opener = opens_a_lobby(computer.world)
    guest = computer.types("join", opener)
    guest.node.ready(), guest.node.wait()
    opener.node.change_handicap(1, 300)
    computer.world.run(1)
    guest.node.ready()
    computer.stops()
    computer.world.run(1)
    guest = computer.types("resume")
    assert lobby(guest).own_seats and not lobby(guest).question
    opener.node.change_handicap(1, 0), opener.node.start()
    computer.world.run(2)
    assert not guest.playing and lobby(guest).question.changes.handicaps


# Names.


@pytest.mark.parametrize("taken", [0, 1])
def test_two_long_names_of_which_one_is_numbered_get_their_seats(taken):
    names = ["Alexandrina Victoria Ann", "Alexandrina Victoria Bo"]
    world, opener, guest = table_of([names[taken]], names)
    guest.node.ready(), opener.node.start()
    world.run(2)
    is_ready_if_asked(guest)
    assert in_one_game(opener, guest) and len(guest.status.own_seats) == 2


@pytest.mark.parametrize("other", ["c", "Ç", " C ", "Ｃ", "C\u200d", "\x1b[1mC"])
def test_a_charter_with_another_spelling_of_a_name_on_the_openers_key_is_put_to_the_guest(three, other):
    world, mock, guest, _ = three
    seats = [*mock.room.seats[:2], Seat(other, mock.key, None)]
    hands_out(world, mock, seats, mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_name_keeps_its_key_after_sixty_others_have_come_and_gone(three):
    world, mock, guest, _ = three
    both = mock.room.seats[:2]
    for batch in range(15):
        shows(world, mock, guest, [*both, *(Seat(f"N{batch}x{each}", mock.key, None) for each in range(4))])
    hands_out(world, mock, [*both, Seat("C", mock.key, None)], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_name_first_seen_in_a_charter_that_waits_keeps_its_key(three):
    world, mock, guest, third = three
    setup, seats = mock.node.status.setup, mock.room.seats
    hands_out(world, mock, [*seats, Seat("D", third.key, None)], replace(setup, time_limit=60), guest)
    hands_out(world, mock, [*seats, Seat("D", mock.key, None)], setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.replaced


def test_a_handicap_is_not_hidden_behind_a_second_seat_of_the_openers_name(three):
    world, mock, guest, _ = three
    seats = [*mock.room.seats, Seat("A", mock.key, None)]
    setup = mock.node.status.setup.with_extras([Extras()] * 3 + [Extras(cash=900)])
    hands_out(world, mock, seats, setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.handicaps


def test_a_charter_without_the_opener_is_put_to_the_guest(three):
    world, mock, guest, _ = three
    hands_out(world, mock, mock.room.seats[1:], mock.node.status.setup, guest)
    assert not seated(guest) and lobby(guest).question.changes.gone == ("A",)


# Rematches.


@pytest.mark.parametrize("why", list(RejectReason))
def test_no_outlasts_each_way_of_being_turned_away_by_a_keeper(again, finished, why):
    world = again
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    world.until(lambda: mock.room.has_seat(guest.key))
    guest.node.wait()
    sends(world, mock, guest, TurnAway(why))
    mock.crash()
    others = [opens_at(world, finished[0], "A", 3), opens_at(world, finished[2], "C", 4)]
    world.run(8)
    assert not guest.playing and lobby(guest).question
    guest.node.ready()
    world.until(lambda: in_one_game(guest, *others), 15)


def test_a_keeper_who_said_no_and_moves_to_a_lower_table_is_asked_there(world, finished):
    guest, third = asks_again(world, finished[1], "B", 2), asks_again(world, finished[2], "C", 3)
    world.run(4)
    guest.node.wait()
    opener = asks_again(world, finished[0], "A", 1)
    world.run(10)
    assert not opener.playing and lobby(guest).question
    guest.node.ready()
    world.until(lambda: in_one_game(opener, guest, third), 5)


def test_play_without_and_a_latecomer_who_follows_the_invitation(world, finished):
    opener, guest = asks_again(world, finished[0], "A", 1), asks_again(world, finished[1], "B", 2)
    world.run(4)
    guest.node.start()
    third = asks_again(world, finished[2], "C", 3)
    world.until(lambda: third.node.status.invitations and opener.node.status.invitations)
    for laptop in third, opener:
        laptop.node.accept_invitation(guest.node.table_id)
    world.run(3)
    assert not guest.playing and lobby(opener).question and lobby(third).question
    is_ready_if_asked(opener, third)
    world.until(lambda: in_one_game(opener, guest, third), 5)


def test_typing_ready_twice_at_a_keepers_hidden_change_approves_no_second_change(again, finished, tmp_path):
    world = again
    finished[0].setup = replace(finished[0].setup, time_limit=600)
    mock, guest = opens_at(world, finished[0], "A", 1), opens_at(world, finished[1], "B", 2)
    mock.node.wait()
    opens_at(world, finished[2], "C", 3)
    client = Client(guest, tmp_path)
    world.run(6)
    client.type("ready", "ready")
    hands_out(world, mock, mock.room.seats, finished[1].setup, guest)
    assert not seated(guest) and lobby(guest).question.changes


@pytest.mark.parametrize("seed", range(2))
def test_after_random_mishaps_the_screens_lead_to_a_game_on_approved_terms(finished, seed):
    """All are honest, and the referee checks S1. Then everyone follows A's table with changes, unless they play."""
    world, rng = RematchWorld(seed), random.Random(seed)
    table = [world.play_again(terms, name) for terms, name in zip(finished, "ABC", strict=True)]
    for laptop in table:
        laptop.set_options(autoplay=None)
    table[2].node.wait()
    for _ in range(25):
        laptop = rng.choice(table)
        node = laptop.node
        with suppress(TableError):
            match rng.randrange(7):
                case 0 if laptop is not table[2]:
                    node.ready()
                case 1:
                    node.wait()
                case 2 if lobby(laptop) and lobby(laptop).own_seats:
                    change_a_term(laptop, rng.choice(TERMS))
                case 3 if node.status.invitations:
                    node.accept_invitation(rng.choice(node.status.invitations).table.table)
                case 4:
                    world.block([laptop], [other for other in table if other is not laptop])
                case 5 | 6:
                    world.heal()
        world.run(rng.choice([0.01, 0.5, 3]))
    world.heal()
    world.run(8)
    assert not any(laptop.playing for laptop in table)
    if lobby(table[0]).is_waiting_rematch:
        table[0].node.change_time_limit(900)
    [host] = [each for each in table if each.node.table_id == table[0].node.table_id and lobby(each).is_opener]
    world.run(6)
    for laptop in table:
        if laptop.node.table_id != host.node.table_id:
            laptop.node.accept_invitation(host.node.table_id)
    world.run(3)
    for applicant in host.node.status.applicants:
        host.node.admit(applicant.key)
    world.run(1)
    is_ready_if_asked(*table)
    host.node.start()
    world.until(lambda: in_one_game(*table), 10)
