"""A turn that ends by itself, and players who share a keyboard."""

import pytest

from p2pgame.client.auto_end import PAUSE
from p2pgame.engine import Phase
from p2pgame.record.setup import Setup
from p2pgame.store.home import Home
from tests.client.harness import Client, Table
from tests.cluster.world import rules

LONG_ENOUGH = 2 * PAUSE


def with_a_deed_for_sale(folder, start):
    """Finds dice that put the first player on a free deed, with no double. Returns the clients, in turn order."""
    for seed in range(20):
        clients = start(Table(folder / str(seed), seed))
        clients[0].type("roll")
        if clients[0].game.phase is Phase.BUY and clients[0].game.step is Phase.END:
            return clients
    raise AssertionError("no seed gives such a throw")


def share_a_keyboard(table, folder, *settings, names=("Kari", "Ola")):
    laptop = table.world.add("Kari", auto_claim=False)
    laptop.boot().open(list(names), Setup(rules("classic", settings), True, 0), ())
    client = Client(laptop, folder / "shared")
    client.type("start")
    table.world.until(lambda: laptop.playing and not client.game.chance)
    return [client]


@pytest.fixture
def pair(tmp_path):
    return with_a_deed_for_sale(tmp_path, Table.start)


@pytest.fixture
def shared(tmp_path):
    return with_a_deed_for_sale(tmp_path, lambda table: share_a_keyboard(table, tmp_path))[0]


def turn_after_a_wait(client):
    client.world.run(LONG_ENOUGH)
    return client.game.turn


def test_a_turn_with_nothing_to_do_ends_and_can_be_taken_back_with_its_purchase(pair):
    first, second = pair
    first.type("buy")
    assert turn_after_a_wait(first) == 2
    first.type("undo")
    second.type("yes")
    assert turn_after_a_wait(first) == 1
    assert first.player.deeds == []
    assert first.refusals == []


def test_it_waits_while_a_line_is_being_typed(pair):
    first, _ = pair
    first.type("buy")
    first.session.note_typing("mort")
    assert turn_after_a_wait(first) == 1
    first.session.note_typing("")
    assert turn_after_a_wait(first) == 2


def test_it_can_be_turned_off_for_good(pair, tmp_path):
    first, _ = pair
    first.type("autoend off", "buy")
    assert turn_after_a_wait(first) == 1
    assert [Home(str(file.parent)).preferences().auto_end for file in tmp_path.rglob("preferences.json")] == [False]
    first.type("autoend on")
    assert turn_after_a_wait(first) == 2


def test_a_program_ends_its_own_turns(tmp_path):
    [client] = with_a_deed_for_sale(tmp_path, lambda table: table.start(names=["Kari"], bots=["buyer"], is_human=False))
    client.type("autoend on", "buy")
    turn = client.game.turn
    assert turn_after_a_wait(client) == turn


def test_it_waits_after_a_bid(pair):
    first, second = pair
    first.type("decline", "bid 10")
    second.type("pass")
    assert turn_after_a_wait(first) == 1


@pytest.mark.parametrize("line", ["offer 10 to {other}", "minutes 30", "resign", "mortgage #{square}"])
def test_it_waits_for_an_offer_a_vote_a_question_or_a_loan(pair, line):
    first, second = pair
    first.type("buy", line.format(other=second.name, square=first.player.position))
    assert turn_after_a_wait(first) == 1
    assert first.refusals == []


def test_it_waits_after_a_trade(pair):
    first, second = pair
    first.type("buy", f"offer 10 to {second.name}")
    second.type("accept")
    assert turn_after_a_wait(first) == 1
    assert not first.game.offers


def test_a_view_holds_it_back(pair):
    first, _ = pair
    first.session.is_view_busy = lambda: True
    first.type("buy")
    assert turn_after_a_wait(first) == 1
    first.session.is_view_busy = lambda: False
    first.session.view_is_free()
    assert turn_after_a_wait(first) == 2


def test_a_late_or_held_enter_does_not_roll_for_the_next_player(shared):
    shared.type("buy")
    shared.world.until(lambda: shared.game.turn == 2)
    for _ in range(30):
        shared.world.run(0.1)
        shared.session.enter()
    shared.settle()
    assert shared.game.rolls == 0
    shared.type("")
    assert shared.game.rolls == 1


def test_an_amount_and_enter_are_both_for_the_prompted_player(shared):
    shared.type("decline")
    bidder, square = shared.session.seat, shared.game.auction.square
    shared.type("10")
    assert shared.session.seat != bidder
    shared.type("")
    assert shared.game.owner[square] == bidder
    assert shared.refusals == []


def test_a_claim_here_keeps_the_turn_open_and_its_countdown_names_only_the_owner(tmp_path):
    for seed in range(20):
        settings, names = ("rent-claims=true", "dealt-deeds=9"), ("Kari", "Ola", "Per")
        [client] = share_a_keyboard(Table(tmp_path, seed), tmp_path / str(seed), *settings, names=names)
        client.type("roll")
        game = client.game
        # The owner must not be the next to roll, or there is no countdown.
        if game.claims and game.phase is Phase.END and game.claims[0].owner == game.seats_after(game.active)[-1]:
            break
    [claim] = client.game.claims
    assert turn_after_a_wait(client) == 1
    client.type("end", "roll")
    owner = client.session.status.playing.names[claim.owner]
    assert list(client.session.status.playing.countdowns) == [(owner,)]
