"""S1, the lobby and rematches: changes in the charter alone, crossing answers, and ways out of a table."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from p2pgame.errors import TableError
from p2pgame.node.frames import RejectReason, TurnAway
from p2pgame.record.setup import Extras
from tests.cluster.rematch import RematchWorld
from tests.cluster.world import NOWHERE, rules
from tests.node.lobby.tables import comes_from_the_end_screen, hands_out, lobby, opens_at, seated, shows
from tests.node.lobby.test_ways_back import asks_again, changed_table, sends, table_of


def with_cash(setup, count, seat):
    return setup.with_extras([Extras(cash=300 * (number == seat)) for number in range(count)])


TRICKS = {
    "door": lambda seats, setup: (seats, replace(setup, is_open=not setup.is_open)),
    "time": lambda seats, setup: (seats, replace(setup, time_limit=900)),
    "third's cash": lambda seats, setup: (seats, with_cash(setup, len(seats), 2)),
    "third is a bot": lambda seats, setup: ([*seats[:2], replace(seats[2], key=None, bot="buyer"), *seats[3:]], setup),
    "third is mine": lambda seats, setup: ([*seats[:2], replace(seats[2], key=seats[0].key), *seats[3:]], setup),
    "third is yours": lambda seats, setup: ([*seats[:2], replace(seats[2], key=seats[1].key), *seats[3:]], setup),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_good_room_between_two_bad_charters_seats_nobody(three, trick):
    world, mock, guest, _ = three
    room, setup = mock.room, mock.node.status.setup
    bad = TRICKS[trick](room.seats, setup)
    hands_out(world, mock, *bad, guest)
    first = lobby(guest).question.number
    shows(world, mock, guest, room.seats)
    hands_out(world, mock, *bad, guest)
    with pytest.raises(TableError):
        guest.node.ready(first)
    assert not seated(guest)
    hands_out(world, mock, room.seats, setup, guest)
    assert seated(guest)


@pytest.mark.parametrize("trick", TRICKS)
def test_no_and_ready_at_a_plain_rematch_approve_no_later_trick(again, finished, trick):
    mock, guest, _ = [opens_at(again, finished[number], "ABC"[number], number + 1) for number in range(3)]
    mock.node.wait()
    again.run(6)
    guest.node.wait(), guest.node.ready()
    again.run(1)
    hands_out(again, mock, *TRICKS[trick](mock.room.seats, mock.node.status.setup), guest)
    assert not seated(guest) and lobby(guest).question.changes
    guest.node.start()
    assert lobby(guest).is_opener


@pytest.mark.parametrize("why", list(RejectReason))
def test_no_and_a_turn_away_leave_a_question_and_a_way_on(again, finished, why):
    mock, guest = opens_at(again, finished[0], "A", 1), opens_at(again, finished[1], "B", 2)
    again.until(lambda: guest.key in mock.room.ready)
    guest.node.wait()
    sends(again, mock, guest, TurnAway(why))
    mock.crash()
    again.run(8)
    assert lobby(guest).is_opener and lobby(guest).question
    guest.node.start()
    again.run(2)
    assert not seated(guest)
    guest.node.ready()
    with suppress(TableError):
        guest.node.start()
    again.until(lambda: seated(guest), 5)


@pytest.mark.parametrize("lag", [0, 0.1, 0.3, 0.6])
def test_a_change_that_crosses_ready_and_start_on_a_slow_link(lag):
    world, opener, guest = table_of("A", "B")
    world.delay = 0.2
    guest.node.ready()
    world.run(lag)
    opener.node.change_rules(rules("classic", ("salary=777",))), opener.node.start()
    guest.node.start()
    world.run(5)
    assert not seated(guest) and not seated(opener)
    guest.node.ready()
    world.run(2)
    with suppress(TableError):
        opener.node.start()
    world.until(lambda: seated(guest), 10)


def test_a_name_seen_at_a_changed_table_keeps_its_key_through_a_detour(again, finished):
    opener = changed_table(again, finished[0])
    guest = comes_from_the_end_screen(again, finished[1], "B", opener)

    def newcomer():
        laptop = again.add("Z")
        laptop.boot(opener.node.table_id).join("Z", opener.key, NOWHERE, None, wants_seat=True)
        again.until(lambda: opener.node.status.applicants)
        opener.node.admit(laptop.key)
        again.run(1)
        return laptop

    first = newcomer()
    guest.node.ready()
    first.crash()
    again.block([guest], [opener])
    again.run(8)
    newcomer()
    again.heal()
    again.run(5)
    assert [player.name for player in lobby(guest).question.changes.replaced] == ["Z"]


def test_an_opener_is_asked_at_a_plain_table_after_following_an_invitation(world, finished):
    guest, other = asks_again(world, finished[1], "B", 2), changed_table(world, finished[0])
    world.until(lambda: guest.node.status.invitations)
    guest.node.accept_invitation(other.node.table_id)
    other.crash(quietly=True)
    table = [asks_again(world, finished[0], "A", 5), asks_again(world, finished[2], "C", 3)]
    world.run(15)
    assert not any(map(seated, [guest, *table]))
    guest.node.ready()
    world.until(lambda: all(map(seated, [guest, *table])), 10)


def upset(world, table, rng):
    laptop = rng.choice(table)
    if laptop.playing:
        return
    node, shown = laptop.node, lobby(laptop)
    seat = rng.randrange(len(shown.seats)) if shown else 0
    invited = [each.table.table for each in node.status.invitations]
    steps = [
        node.wait,
        node.ready,
        node.ready,
        lambda: node.change_handicap(seat, rng.choice([0, 200])),
        lambda: node.change_party(rng.choice([[laptop.name], [laptop.name, "Robo"], ["A"], ["C", laptop.name]])),
        lambda: node.remove_guest(seat),
        lambda: node.add_bot("buyer"),
        lambda: world.block([laptop], [rng.choice([each for each in table if each is not laptop])]),
        world.heal,
    ]
    steps += [lambda each=each: node.accept_invitation(each) for each in invited] * 4
    with suppress(TableError):
        rng.choice(steps)()


@pytest.mark.parametrize("seed", range(3))
def test_after_mishaps_a_last_no_seats_nobody(finished, seed):
    world, rng = RematchWorld(seed + 3200), random.Random(seed)
    world.referee.terms.sits_down = lambda *_: None
    world.delay = rng.choice([0.01, 0.3])
    table = [opens_at(world, finished[number], "ABC"[number], number + 1) for number in range(3)]
    table[0].node.change_time_limit(600)
    for _ in range(40):
        upset(world, table, rng)
        world.run(rng.expovariate(1.5))
    world.heal()
    world.run(8)
    assert not any(map(seated, table)), "nobody has said start"
    guests = [each for each in table if not lobby(each) or not lobby(each).is_opener or lobby(each).is_waiting_rematch]
    for guest in guests:
        guest.node.wait()
    for _ in range(3):
        for laptop in table:
            if laptop not in guests:
                with suppress(TableError):
                    laptop.node.ready(), laptop.node.start()
        world.run(2)
    assert not any(map(seated, guests))
