"""S1 in the lobby and at rematches: changed minds, broken links and mock openers."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.client.answers import Kind
from p2pgame.errors import TableCode, TableError
from p2pgame.node import Sighting
from p2pgame.node.frames import JoinRequest, Ready, Start, Verdict
from p2pgame.record.genesis import Genesis
from p2pgame.record.setup import Extras, pack_setup
from p2pgame_protocol.charter import Charter, Seat
from p2pgame_protocol.wire import pack
from tests.client.harness import Client
from tests.cluster.lobby import TERMS, change_a_term
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE
from tests.node.lobby.tables import hands_out, listing_of, lobby, opens_at, seated, shows, without

STRANGER, ANOTHER = bytes([7]) * 32, bytes([8]) * 32


def answer(*laptops):
    for laptop in laptops:
        if not laptop.status and lobby(laptop) and lobby(laptop).question:
            laptop.node.ready(lobby(laptop).question.number)


def at_a_keeper(world, finished):
    """B waits at A's table with no changes. C has not come."""
    keeper = opens_at(world, finished[0], "A", 0)
    guest = world.play_again(finished[1], "B")
    world.until(lambda: keeper.room.has_seat(guest.key) and guest.key in keeper.room.ready)
    world.run(0.5)
    return keeper, guest


def at_a_changed_table(world, finished):
    """B is ready at A's table, which has a time limit and does not wait for C."""
    opener = world.play_again(finished[0], "A", is_revised=True)
    opener.node.change_time_limit(600)
    opener.node.remove_guest(2)
    guest = world.play_again(finished[1], "B")
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(opener.node.table_id)
    world.until(lambda: lobby(guest) and lobby(guest).question)
    guest.node.ready()
    world.run(1)
    return opener, guest


def drifts_off(world, opener, guest, other):
    world.block([opener], [guest])
    world.until(lambda: guest.node.table_id != opener.node.table_id)
    world.until(lambda: guest.node.table_id == other.node.table_id)


# An ordinary lobby.


@pytest.mark.parametrize("which", TERMS)
def test_a_change_made_and_undone_behind_a_closed_lid_needs_no_answer(three, which):
    world, opener, guest, other = three
    world.block([guest], [opener, other])
    world.run(6)
    for _ in range(2):
        change_a_term(opener, which)
        world.run(0.5)
    world.heal()
    world.until(lambda: len(opener.room.ready) == 3)
    opener.node.start()
    world.until(lambda: seated(guest) and seated(other))


@pytest.mark.parametrize("which", TERMS)
def test_a_fellows_charter_with_a_change_that_the_guest_slept_through_is_asked_about(three, which):
    world, opener, guest, other = three
    seats = opener.room.seats
    world.block([guest], [opener])
    world.run(7)
    change_a_term(opener, which)
    bots = [seat for seat in opener.room.seats if seat.bot]
    hands_out(world, other, [*seats, *bots], opener.node.status.setup, guest)
    assert not guest.status and lobby(guest).question.is_from_fellow_guest


def test_no_is_kept_when_the_approved_terms_come_back(three):
    world, opener, guest, _ = three
    change_a_term(opener, "a rule")
    world.run(1)
    guest.node.wait()
    change_a_term(opener, "a rule")
    world.run(1)
    hands_out(world, opener, opener.room.seats, opener.node.status.setup, guest)
    assert not guest.status and lobby(guest).question


def test_a_stand_in_delay_in_the_charter_alone_is_asked_about(three):
    world, opener, guest, _ = three
    hands_out(world, opener, opener.room.seats, replace(opener.node.status.setup, stand_in_after=1), guest)
    assert not guest.status and lobby(guest).question.changes.earlier_setup


def test_two_bots_that_change_places_are_asked_about(three):
    world, opener, guest, _ = three
    opener.node.add_bot("buyer")
    opener.node.add_bot("steady")
    world.run(1)
    guest.node.ready()
    world.run(1)
    *people, one, other = opener.room.seats
    hands_out(world, opener, [*people, other, one], opener.node.status.setup, guest)
    assert not guest.status and lobby(guest).question.changes.bots


@pytest.mark.parametrize("twin", ["\uff23", "C\u200d", " c ", "\x1b[0mC", "\u0106"])
def test_a_name_that_left_is_not_free_in_another_form(three, twin):
    world, opener, guest, other = three
    rest = without(other, opener.room.seats)
    shows(world, opener, guest, rest)
    opener.tamper = None
    hands_out(world, opener, [*rest, Seat(twin, opener.key, None)], opener.node.status.setup, guest)
    assert not guest.status and lobby(guest).question.changes.replaced


@pytest.mark.parametrize("name", ["\uff9e", "1 2 3", "x" * 20 + " 123", "\u00df" * 24, "Robo"])
def test_three_namesakes_and_a_bot_start_after_one_round_of_answers(three, name):
    world, *table = three
    table[0].node.add_bot("buyer")
    for laptop in table:
        laptop.node.change_party([name])
        world.run(0.5)
    answer(*table)
    world.run(1)
    table[0].node.start()
    world.until(lambda: all(map(seated, table)), 5)


def test_a_guests_frames_do_not_start_a_table_for_one_who_said_no(three):
    world, opener, guest, other = three
    guest.node.wait()
    world.run(1)
    for frame in Ready(opener.room.terms_id), Verdict(guest.key, True), Start(), JoinRequest(("C",), False), Start():
        world.carry(other, opener, pack(frame))
    world.run(2)
    assert not opener.status
    guest.node.ready()
    world.until(lambda: seated(guest), 5)


def test_an_answer_does_not_count_once_the_handicap_has_grown_in_the_charter(three):
    world, opener, guest, _ = three
    opener.node.change_handicap(0, 100)
    world.run(1)
    number = lobby(guest).question.number
    hands_out(world, opener, opener.room.seats, opener.node.status.setup.with_extras([Extras(cash=900)]), guest)
    with pytest.raises(TableError, match=TableCode.CHANGED):
        guest.node.ready(number)
    assert not guest.status


# Rematches.


def test_an_answer_to_another_order_of_seats_does_not_take_a_table_without_a_player(again, finished):
    keeper, guest = at_a_keeper(again, finished)
    a, b, c, bot = keeper.room.seats
    shows(again, keeper, guest, [b, a, c, bot])
    question = lobby(guest).question
    assert question.changes.is_reordered
    shows(again, keeper, guest, [b, a, bot])
    with pytest.raises(TableError, match=TableCode.CHANGED):
        guest.node.ready(question.number)


@pytest.mark.parametrize("is_drawn_back", [False, True], ids=["control", "drawn back"])
def test_no_to_an_invitation_holds_when_the_node_goes_back_there_while_it_is_typed(
    again, finished, tmp_path, is_drawn_back
):
    """B was ready at A's changed table and has drifted to C's. A's mock invites B again, and then starts."""
    mock, guest = at_a_changed_table(again, finished)
    client = Client(guest, tmp_path)
    seats, setup, table = mock.room.seats, mock.node.status.setup, mock.node.table_id
    drifts_off(again, mock, guest, opens_at(again, finished[2], "C", 0))
    for _ in range(4):
        guest.node.see_table(listing_of(mock).sighting)
        again.run(1)
    assert client.session.front.kind is Kind.INVITATION
    client.session.note_typing(True)
    mock.is_honest = False
    genesis = Genesis(pack(Charter(table, pack_setup(setup), seats)))
    mock.do(lambda stage: setattr(stage, "genesis", genesis))
    if is_drawn_back:
        guest.node.see_table(listing_of(mock).sighting)
        assert guest.node.table_id == table
    client.type("no")
    again.heal()
    again.run(10)
    assert not seated(guest), f"B's last word was no, which was answered with {client.refusals}"


def test_a_visitor_at_a_plain_table_keeps_their_key_through_no_and_ready(again, finished):
    keeper, guest = at_a_keeper(again, finished)
    seats = keeper.room.seats
    shows(again, keeper, guest, [*seats, Seat("X", STRANGER, None)])
    shows(again, keeper, guest, seats)
    guest.node.wait()
    guest.node.ready()
    shows(again, keeper, guest, [*seats, Seat("X", ANOTHER, None)])
    assert [player.name for player in lobby(guest).question.changes.replaced] == ["X"]


def test_yes_to_a_keepers_handicap_does_not_give_it_the_awaited_seat(again, finished):
    """The charter still has to keep the key behind the awaited name."""
    keeper, guest = at_a_keeper(again, finished)
    a, b, c, bot = keeper.room.seats
    setup = keeper.node.status.setup.with_extras([Extras(cash=100)])
    keeper.is_honest, keeper.tamper = False, lambda *_: []
    again.carry(keeper, guest, pack(replace(keeper.room, setup=pack_setup(setup))))
    again.run(0.5)
    answer(guest)
    hands_out(again, keeper, [a, b, replace(c, key=keeper.key), bot], setup, guest)
    assert not guest.status and lobby(guest).question.changes.replaced


def test_no_to_an_invitation_holds_when_its_table_is_then_listed_as_started(again, finished):
    opener, guest = at_a_changed_table(again, finished)
    other = opens_at(again, finished[2], "C", 0)
    seats, setup, table = opener.room.seats, opener.node.status.setup, opener.node.table_id
    drifts_off(again, opener, guest, other)
    guest.node.decline_invitation(table)
    guest.node.see_table(Sighting(table, opener.key, NOWHERE, None, STRANGER, (opener.key, guest.key)))
    again.heal()
    again.run(2)
    hands_out(again, opener, seats, setup, guest)
    assert not guest.status and guest.node.table_id != table and not guest.approvals[table]


def test_one_who_drifts_from_a_changed_table_is_not_ready_for_the_plain_rematch(again, finished):
    opener, guest = at_a_changed_table(again, finished)
    other = opens_at(again, finished[2], "C", 0)
    drifts_off(again, opener, guest, other)
    opener.crash()
    back = again.play_again(finished[0], "A")
    again.run(8)
    assert not any(laptop.status for laptop in (back, guest, other))
    answer(guest)
    again.until(lambda: all(map(seated, (back, guest, other))), 10)
    assert guest.genesis.setup.time_limit == 0


def test_a_second_visit_asks_again_though_nothing_has_changed(again, finished):
    opener, guest = at_a_changed_table(again, finished)
    drifts_off(again, opener, guest, opens_at(again, finished[2], "C", 0))
    again.heal()
    again.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(opener.node.table_id)
    again.until(lambda: lobby(guest) and lobby(guest).question)
    opener.node.start()
    again.run(2)
    assert not guest.status
    answer(guest, opener)
    again.until(lambda: seated(guest), 5)


def test_a_refused_handicap_leaves_a_guest_at_the_plain_table_and_ready(again, finished):
    keeper, guest = at_a_keeper(again, finished)
    with pytest.raises(TableError, match=TableCode.BAD_HANDICAP):
        guest.node.change_handicap(1, -5)
    last = again.play_again(finished[2], "C")
    again.until(lambda: all(map(seated, (keeper, guest, last))), 10)


def test_a_keeper_whose_player_said_no_starts_nothing_when_all_have_come(again, finished):
    keeper, guest = at_a_keeper(again, finished)
    keeper.node.wait()
    last = again.play_again(finished[2], "C")
    again.run(6)
    assert not keeper.status
    guest.node.wait()
    again.run(0.5)
    answer(keeper)
    again.run(2)
    assert not keeper.status
    answer(guest)
    again.until(lambda: all(map(seated, (keeper, guest, last))), 5)


@pytest.mark.parametrize("seed", range(3))
def test_after_second_thoughts_on_bad_links_the_screens_lead_everyone_to_a_seat(finished, seed):
    """The referee checks S1."""
    world = RematchWorld(seed)
    rng = world.rng
    table = [world.play_again(terms, name) for terms, name in zip(finished[:2], "AB", strict=True)]
    world.delay = rng.choice([0.01, 0.2])
    for _ in range(14):
        laptop = rng.choice(table)
        node, invitations = laptop.node, laptop.node.status.invitations
        with suppress(TableError):
            match rng.randrange(8):
                case 0:
                    node.wait()
                case 1:
                    answer(laptop)
                case 2:
                    node.change_time_limit(rng.choice([0, 600]))
                case 3 | 4 if invitations:
                    node.accept_invitation(invitations[0].table.table)
                case 5:
                    world.block(table[:1], table[1:])
                case 6:
                    node.change_party(rng.choice([[laptop.name], [laptop.name, "Y"], [laptop.name, "C"]]))
                case _:
                    world.heal()
        world.run(rng.choice([0, 0.1, 1, 6]))
    world.heal()
    world.run(12)
    table.append(world.play_again(finished[2], "C"))
    for _ in range(25):
        waiting = [laptop for laptop in table if not laptop.status and lobby(laptop)]
        hosts = [each for each in waiting if lobby(each).is_opener and not lobby(each).is_waiting_rematch]
        for laptop in waiting:
            invited = [each.table.table for each in laptop.node.status.invitations]
            if hosts and laptop is not hosts[0] and hosts[0].node.table_id in invited:
                laptop.node.accept_invitation(hosts[0].node.table_id)
        answer(*table)
        for host in hosts[:1]:
            world._admit(host)
            if not host.status and all(host.room.has_seat(each.key) for each in table):
                for seat in reversed(lobby(host).reserved_seats):
                    host.node.remove_guest(seat)
                host.node.start()
        world.run(1)
        if all(map(seated, table)):
            break
    assert all(map(seated, table)) and len({laptop.genesis.id for laptop in table}) == 1
