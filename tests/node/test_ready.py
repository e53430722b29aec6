"""S1: nobody sits down to terms that they have not seen. tests/cluster/lobby.py tries the same at random."""

import pytest
from msgspec.structs import replace

from p2pgame.engine import Roll
from p2pgame.errors import TableCode, TableError
from p2pgame.node import notices
from p2pgame.node.frames import Ready, RejectReason, Welcome
from p2pgame.record.setup import Extras, Setup, pack_setup
from p2pgame.record.terms import MAX_PEOPLE, Terms
from p2pgame_protocol.charter import Charter, Seat, game_id
from p2pgame_protocol.wire import pack
from tests.cluster.lobby import TERMS, TRICKS, Lobby, LobbyWorld, change_a_term, send_a_charter
from tests.cluster.world import rules


@pytest.fixture
def world():
    return LobbyWorld(real_dice=True)


@pytest.fixture
def table(world):
    """An opener, and two guests who are ready."""
    lobby = Lobby(world, 3)
    world.get_ready(lobby.guests)
    world.run(1)
    return lobby.laptops


def lobby_of(laptop):
    return laptop.node.status.lobby


@pytest.mark.parametrize("which", TERMS)
def test_a_change_just_before_the_start_is_put_to_every_guest(world, table, which):
    opener, one, other = table
    change_a_term(opener, which)
    opener.node.start()
    world.run(3)
    assert lobby_of(opener).unready_seats == (1, 2) and lobby_of(one).question.changes
    one.node.ready()
    world.run(3)
    assert not any(laptop.status for laptop in table)
    other.node.ready()
    world.until(lambda: all(laptop.status and laptop.chain.height for laptop in table))


@pytest.mark.parametrize("which", TERMS)
def test_a_guest_is_ready_again_when_the_change_is_undone(world, table, which):
    for unready in (1, 2), ():
        change_a_term(table[0], which)
        world.run(1)
        assert lobby_of(table[0]).unready_seats == unready
    assert lobby_of(table[1]).question is None


def test_pieces_and_people_who_come_and_go_are_not_terms(world, table):
    opener, stays, goes = table
    opener.node.change_handicap(2, 100)
    world.run(1)
    stays.node.ready()
    opener.node.choose_look(0, 5, 5)
    opener.node.change_party(["A", "Z"])
    goes.crash()
    world.run(1)
    opener.node.start()
    world.until(lambda: stays.status)
    assert stays.history.names == ["A", "Z", "B"]


def test_whoever_makes_a_change_has_approved_it(world, table):
    opener, guest, _ = table
    guest.node.change_party(["B", "Y"])
    world.run(1)
    opener.node.change_handicap(2, 100)
    world.run(1)
    guest.node.ready()
    guest.node.change_party(["B"])
    world.run(1)
    assert lobby_of(guest).question is None and 1 not in lobby_of(opener).unready_seats


def test_a_name_that_comes_back_with_another_key_is_a_change(world, table):
    opener, stays, goes = table
    goes.crash()
    world.run(1)
    world.visit(world.add("c"), opener)
    world.run(1)
    assert [player.name for player in lobby_of(stays).question.changes.replaced] == ["c"]


def test_an_answer_counts_only_for_the_terms_that_were_shown(world, table):
    opener, guest, _ = table
    change_a_term(opener, "a rule")
    world.run(1)
    shown, terms_id = lobby_of(guest).question.number, guest.room.terms_id
    change_a_term(opener, "a handicap")
    world.run(1)
    with pytest.raises(TableError, match=TableCode.CHANGED):
        guest.node.ready(shown)
    world.carry(guest, opener, pack(Ready(terms_id)))
    world.run(1)
    assert 1 in lobby_of(opener).unready_seats


def test_a_start_that_waits_lapses_with_a_change_or_a_broken_link(world, table):
    opener, guest, _ = table
    guest.node.wait()
    world.run(1)
    for upset in lambda: change_a_term(opener, "a rule"), opener.node.wait, guest.crash:
        opener.node.start()
        assert lobby_of(opener).is_starting
        upset()
        world.run(1)
        assert not lobby_of(opener).is_starting and not opener.status


def test_the_opener_can_remove_a_guest_and_not_themselves(world, table):
    opener, slow, other = table
    slow.node.wait()
    world.run(1)
    opener.node.start()
    with pytest.raises(TableError, match=TableCode.CHANGED):
        opener.node.remove_guest(0)
    opener.node.remove_guest(1)
    world.until(lambda: other.status and slow.told(notices.TurnedAway))
    assert other.history.names == ["A", "C"]
    assert slow.told(notices.TurnedAway)[0].why is RejectReason.REMOVED


@pytest.mark.parametrize("trick", TRICKS[1:])
@pytest.mark.parametrize("is_opener", [True, False])
def test_a_charter_that_was_not_approved_is_not_signed_until_it_is(world, table, trick, is_opener):
    """The fellow guest sends it while the victim has lost the opener. With `another's name` it takes the opener's."""
    opener, victim, fellow = table
    if is_opener and trick == "another's name":
        victim = fellow
    if not is_opener:
        world.block([opener], [victim, fellow])
        world.until(lambda: victim.node.status.opener_is_missing)
    send_a_charter(opener if is_opener else fellow, trick)
    world.run(3)
    question = lobby_of(victim).question
    assert not victim.status and question.changes and question.is_from_fellow_guest != is_opener
    victim.node.ready(question.number)
    assert victim.status


def test_a_fellow_guest_cannot_leave_the_opener_out_or_set_a_programs_terms(world, table):
    opener, victim, cheat = table
    victim.set_options(is_always_ready=True)
    world.block([opener], [victim, cheat])
    world.until(lambda: victim.node.status.opener_is_missing and cheat in victim.cables)
    seats = lobby_of(victim).seats[1:]
    world.carry(cheat, victim, pack(Welcome(pack(Charter(world.table_id, victim.room.setup, seats)))))
    world.run(1)
    assert not victim.status and lobby_of(victim).question.changes.gone == ("A",)
    world.heal()
    world.run(3)
    assert "A" in lobby_of(victim).names
    assert lobby_of(victim).question is None


def test_a_guest_who_crashed_at_the_start_comes_in_on_the_stored_approval_alone(world, table):
    opener, remembers, forgets = table
    opener.node.start()
    for guest, approval in (remembers, remembers.approvals[world.table_id]), (forgets, None):
        guest.crash()
        guest.returns_to(opener.key, [guest.name], game=opener.chain.game, approval=approval)
    world.run(3)
    assert remembers.status and not forgets.status and lobby_of(forgets).question


@pytest.mark.parametrize("has_restarted", [False, True])
def test_a_guest_does_not_ask_for_a_seat_in_a_game_that_the_lobby_never_showed(world, table, has_restarted):
    opener, victim, _ = table
    seats = (Seat("A", opener.key, None), Seat("Robo", None, "buyer"))
    charter = Charter(world.table_id, pack_setup(Setup(rules("classic", ("target=3000",)))), seats)
    if has_restarted:
        victim.crash()
        world.run(1)
        victim.returns_to(opener.key, ["B"], game=game_id(pack(charter)))
        world.connect(victim, opener)
    world.carry(opener, victim, pack(Welcome(pack(charter))))
    world.run(1)
    if has_restarted:  # It came back for a seat, and the real game may still have one.
        assert not victim.status
    else:
        assert victim.told(notices.MissedStart) and not victim.status.asking_for


def test_a_handicap_is_not_lost_by_renaming_its_seat():
    setup, key = Setup(rules("classic")), bytes(32)
    approved = Terms.of([Seat("Ida", key, None)], replace(setup, extras=(Extras(cash=500),)))
    assert approved.changes_in(Terms.of([Seat("Ida 2", key, None)], setup)).handicaps


def test_a_flood_of_names_is_a_change_and_pushes_no_name_out():
    setup = Setup(rules("classic"))
    tables = [Terms.of([Seat(f"P{number}", bytes([number]) * 32, None)], setup) for number in range(MAX_PEOPLE + 1)]
    seen = tables[0]
    for each in tables:
        seen = seen.with_people_of(each)
    assert len(seen.players) == MAX_PEOPLE and not seen.changes_in(tables[0])
    assert seen.changes_in(tables[-1]).come == (f"P{MAX_PEOPLE}",)


def test_admitting_a_guest_who_missed_the_start_does_not_stop_the_table():
    """B's node knocked for a seat, but asks for nothing once it is in, so the table must not wait for it."""
    world = LobbyWorld()
    opener, late = world.add("A"), world.add("B")
    opener.boot().open(["A"], Setup(rules("classic"), is_open=False), ["buyer"])
    world.visit(late, opener)
    world.until(lambda: opener.node.status.applicants)
    opener.node.start()
    world.run(3)
    opener.node.admit(late.key)
    world.until(lambda: late.told(notices.MissedStart))
    world.run(2)
    assert not late.status.asking_for
    height, began = opener.chain.height, world.now
    opener.play(Roll())
    world.until(lambda: opener.chain.height > height, 120)
    assert world.now - began < 10
