"""Who gets a seat at a rematch. tests/cluster/rematch.py tries the same through faults."""

from unittest.mock import patch

import pytest
from msgspec.structs import replace

from p2pgame.data import load_rules
from p2pgame.engine import LATEST_REVISION, Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node import Sighting, notices
from p2pgame.record.setup import Extras
from p2pgame.text.wording.rematch import no_rematch
from tests.cluster.moments import (
    audited,
    play_until,
    plays,
    record_of,
    until_it_may_roll,
)
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, World
from tests.node.seats import signs_twice


@pytest.fixture
def finished():
    """The terms that each player's node has after a game of three people and a bot."""
    world = World()
    table = world.seat("ABC", "turn-limit=1", bots=["buyer"], autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    return [laptop.node.rematch() for laptop in table]


def goes_along(world, laptop):
    """The player says yes to a table with changes, and is ready there."""
    world.until(lambda: laptop.node.status.invitations)
    laptop.node.accept_invitation(laptop.node.status.invitations[0].table.table)
    world.until(lambda: laptop.node.status.lobby and laptop.node.status.lobby.question)
    laptop.node.ready()


def test_there_is_no_rematch_before_the_end():
    world = World()
    one, other = world.seat("AB")
    with pytest.raises(TableError, match=TableCode.NOT_OVER):
        one.node.rematch()
    other.play(Resign())
    world.run(1)
    assert one.node.rematch().own_names == ("A",)


def test_all_come_to_the_lowest_table_unasked_and_keep_their_seats_and_handicaps(finished):
    extras = [Extras(2, 3, 0), Extras(cash=500), Extras(), Extras(piece=1)]
    for terms in finished:
        terms.setup = replace(terms.setup.with_extras(extras), is_open=False)
    world = RematchWorld()
    table = [world.play_again(terms, name) for terms, name in zip(finished[1:], "BC", strict=True)]
    lowest = min(laptop.node.table_id for laptop in table)
    world.run(5)
    assert [(each.node.table_id, each.node.status.lobby.awaited) for each in table] == [(lowest, ("A",))] * 2
    table.append(world.play_again(finished[0], "A"))
    world.until(lambda: all(laptop.status for laptop in table))
    genesis = table[0].genesis
    assert [seat.name for seat in genesis.charter.seats] == ["A", "B", "C", "Robo"]
    assert [player.cash for player in genesis.new_chain().machine.game.players] == [1500, 2000, 1500, 1500]
    assert not any(laptop.told(notices.JoinRequested) for laptop in table)


@pytest.mark.parametrize("is_let_in", [True, False])
def test_a_proven_cheat_must_ask_and_may_be_left_out(finished, is_let_in):
    for terms in finished:
        terms.convicted = frozenset([finished[0].old_key])
    world = RematchWorld()
    cheat = world.add("A")
    cheat.is_honest, cheat.terms = False, finished[0]
    cheat.boot(bytes(16)).open_rematch(finished[0])  # No id is lower.
    table = [world.play_again(terms, name) for terms, name in zip(finished[1:], "BC", strict=True)]
    world.run(10)
    [applicant] = table[0].node.status.applicants
    assert applicant.key == cheat.key and not table[0].status
    if is_let_in:
        table[0].node.admit(cheat.key)
    else:
        table[0].node.start()
        goes_along(world, table[1])
    world.until(lambda: all(laptop.status for laptop in table))
    assert (cheat.key in table[0].chain.seating.owners) == is_let_in


def test_a_newcomer_who_copies_a_name_does_not_get_that_players_seat_in_the_rematch(world):
    """S1 and S3. The victim is out, and is not asked about the newcomer."""
    cheat, victim, other = table = world.seat("ABC", "turn-limit=3", bots=["buyer"])
    until_it_may_roll(world, cheat, table)
    plays(world, victim, Resign())
    twin = world.add(victim.name)
    twin.is_honest = False
    world.visit(twin, cheat)
    world.until(lambda: twin.status and twin.is_signer)
    play_until(world, [cheat, other, twin], lambda: cheat.chain.is_over)
    world.run(5)
    assert audited(record_of(victim)).is_confirmed
    rematch = other.node.rematch()
    assert [(seat.name, seat.key) for seat in rematch.seats[1::2]] == [("B", victim.key), ("B 2", twin.key)]


def test_one_who_went_out_and_took_a_bots_seat_has_their_first_and_the_bot_is_back(world):
    stays, out, other = table = world.seat("ABC", "turn-limit=3", bots=["buyer"])
    until_it_may_roll(world, stays, table)
    plays(world, out, Resign())
    out.node.sit()
    world.until(lambda: len(out.status.own_seats) == 2 or world._admit(stays) or world._admit(other))
    stays.play(Resign())
    other.play(Resign())
    for laptop in table:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    assert [laptop.node.rematch().seats for laptop in table] == [stays.genesis.charter.seats] * 3


def test_a_rematch_awaits_the_keys_that_held_seats_at_the_end(world):
    takes, gives, other = table = world.seat("ABC", "turn-limit=2")
    until_it_may_roll(world, takes, table)
    takes.node.sit(1)
    world.until(lambda: gives.status.seat_questions and other.status.seat_questions)
    gives.node.give(1, gives.status.seat_questions[0].id)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=True)
    world.until(lambda: takes.status.own_seats == (0, 1))
    for laptop in table:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: all(laptop.chain.is_over for laptop in table))
    with pytest.raises(TableError, match=TableCode.SEAT_MOVED):
        gives.node.rematch()
    assert no_rematch(TableCode.SEAT_MOVED, gives.status, gives.key).startswith("B now plays at the computer of A.")

    again = RematchWorld()
    laptops = [again.play_again(laptop.node.rematch(), laptop.name) for laptop in (takes, other)]
    again.until(lambda: all(laptop.status for laptop in laptops))
    assert [laptop.status.own_seats for laptop in laptops] == [(0, 1), (2,)]


def test_a_rematch_of_an_older_game_takes_the_latest_rules(world):
    with patch("tests.cluster.world.rules", lambda *given: replace(load_rules(*given), revision=2)):
        one, other = world.seat("AB")
    other.play(Resign())
    world.run(1)
    assert (one.genesis.setup.rules.revision, one.node.rematch().setup.rules.revision) == (2, LATEST_REVISION)


def test_a_pass_gives_its_seat_piece_and_colour_at_a_table_with_changes_unasked(finished):
    for terms in finished:
        terms.setup = replace(terms.setup, is_open=False)
    world = RematchWorld()
    opener, guest = world.play_again(finished[2], "C", is_revised=True), world.play_again(finished[1], "B")
    opener.node.change_time_limit(900)
    opener.node.start()
    goes_along(world, guest)
    world.run(2)
    assert not opener.status and opener.node.status.lobby.awaited == ("A",)
    opener.node.remove_guest(0)
    world.until(lambda: guest.status)
    assert guest.history.names == ["B", "C", "Robo"] and not opener.told(notices.JoinRequested)
    assert [extras.piece for extras in guest.genesis.setup.extras] == [2, 3, 4]


def test_someone_on_a_new_laptop_is_let_in_to_their_seat_and_the_others_are_told(finished):
    world = RematchWorld()
    opener, guest = world.play_again(finished[1], "B", is_revised=True), world.play_again(finished[2], "C")
    goes_along(world, guest)
    spare = world.add("a")
    spare.boot(opener.node.table_id).join(["a"], opener.key, NOWHERE, None, wants_seat=True)
    world.run(3)
    assert spare.node.status.lobby.own_seats == (0,)
    assert [player.name for player in guest.node.status.lobby.question.changes.replaced] == ["A"]


def test_two_who_each_leave_their_changed_table_for_the_others_meet_again(finished):
    world = RematchWorld(1)
    table = [world.play_again(terms, name, is_revised=True) for terms, name in zip(finished, "AB", strict=False)]
    world.until(lambda: all(laptop.node.status.invitations for laptop in table))
    for laptop in table:
        laptop.node.accept_invitation(laptop.node.status.invitations[0].table.table)
    world.run(15)
    assert [laptop.node.status.lobby.awaited for laptop in table] == [("C",)] * 2


def test_an_invitation_lapses_when_its_opener_is_convicted_after_the_end(world):
    one, other = world.seat("AB")
    other.play(Resign())
    world.run(1)
    opener = RematchWorld(1).play_again(other.node.rematch(), "B", is_revised=True)
    seen = Sighting(opener.node.table_id, opener.key, NOWHERE, opener.node.status.setup, None)
    one.node.see_table(seen)
    assert one.node.status.invitations
    signs_twice(world, other)
    for _ in range(4):
        one.node.see_table(seen)
        world.run(1)
    assert one.status.cheats and not one.node.status.invitations


def test_the_end_screen_is_invited_for_as_long_as_the_table_is_there(world):
    one, other = world.seat("AB")
    other.play(Resign())
    world.run(1)
    opener = RematchWorld(1).play_again(other.node.rematch(), "B", is_revised=True)
    seen = Sighting(opener.node.table_id, opener.key, NOWHERE, opener.node.status.setup, None)
    one.node.see_table(replace(seen, key=one.key))  # Someone else shows the same pass.
    assert not one.node.status.invitations
    one.node.see_table(seen)
    assert [invitation.by for invitation in one.node.status.invitations] == [("B",)]
    world.run(5)
    assert not one.node.status.invitations
