"""An autoplayer that nobody watches sends several moves in one message."""

from collections import Counter
from functools import partial

import pytest

from p2pgame.bots import decide
from p2pgame.engine import Roll
from p2pgame.engine.events import Rolled
from p2pgame.node import notices
from p2pgame.record.automatic import bot_move
from p2pgame.record.table_moves import Limit, LimitAsked, SeatsChanged
from p2pgame_protocol.messages import Act, recall_round
from p2pgame_protocol.seating import Change
from tests.cluster.moments import events, in_turn_order, sits_down
from tests.cluster.world import TICK


def runs_of_moves(world, base, pace):
    """Plays among autoplayers, and yields each message's several moves with the game as it stood before them."""
    laptops = world.seat("ABC", base=base, autoplay="steady", pace=pace)
    log = laptops[0].playing.log
    world.until(lambda: laptops[0].game.turn > 90 or log.chain.is_over, seconds=600)
    assert not any(laptop.told(notices.MoveRefused) for laptop in laptops)
    for number, raws in enumerate(log.journal.rounds()):
        for _, body in recall_round(raws):
            if isinstance(body, Act) and len(body.moves) > 1:
                yield log.history_at(number).adapter, body.moves


@pytest.mark.parametrize("base", ["classic", "millionaer", "electrowind"])
def test_a_run_is_what_the_bot_would_play_one_by_one_with_nobody_else_to_move(world, base):
    runs = list(runs_of_moves(world, base, pace=0))
    assert runs
    for adapter, moves in runs:
        for move in moves:
            assert move == bot_move(adapter, move.seat, "steady", agrees_to_finish=False)
            assert not any(decide("steady", adapter.game, other) for other in adapter.game.seats_after(move.seat))
            adapter.play(move, stand_in=False)


def test_an_autoplayer_that_is_watched_moves_one_by_one(world):
    assert not list(runs_of_moves(world, "classic", pace=0.01))


def test_events_in_batches_are_all_shown_in_order_and_take_fewer_commits(world):
    prompt, batched, _other = table = world.seat("ABC", "turn-limit=15")
    commits = Counter()
    for laptop in table:
        laptop.set_options(autoplay="steady", batches_events=laptop is batched)
        laptop.disk.commit = partial(counted_commit, laptop.disk, laptop.disk.commit, commits)
    world.until(lambda: prompt.told(notices.Over) and batched.told(notices.Over))
    assert batched.told(notices.Happened) == prompt.told(notices.Happened)
    assert commits[batched.disk] < 0.9 * commits[prompt.disk]


def test_events_in_a_batch_wait_no_longer_than_a_tick(world):
    person, batched = in_turn_order(world.seat("AB"))
    batched.set_options(autoplay="steady", batches_events=True)
    person.play(Roll())
    world.until(lambda: events(person, Rolled) and batched.chain.height == person.chain.height)
    world.run(TICK)
    assert batched.told(notices.Happened) == person.told(notices.Happened) != []


def test_a_vote_is_shown_before_a_batching_autoplayer_has_agreed(world):
    person, batched = in_turn_order(world.seat("AB"))
    batched.set_options(autoplay="steady", batches_events=True)
    person.play(Limit(600))
    world.until(lambda: events(batched, LimitAsked))
    assert batched.node.status.playing.seats_asked_to_vote


def test_events_in_a_batch_are_shown_before_the_log_goes_back(world):
    person, batched = in_turn_order(world.seat("AB"))
    batched.set_options(autoplay="steady", batches_events=True)
    height, heights_when_shown = batched.chain.height, []
    batched.node.show = lambda _notices: heights_when_shown.append(batched.chain.height)
    person.play(Roll())
    world.until(lambda: batched.chain.height == height + 2)
    assert heights_when_shown == []
    batched.do(lambda playing: playing._switch(height, []))
    assert heights_when_shown[0] == height + 2


def test_a_bots_events_are_not_shown_under_the_name_of_the_newcomer_who_takes_its_seat(world):
    batched, _other = world.seat("AB", bots=["buyer"], autoplay="buyer", batches_events=True)
    history, shown = batched.playing.log.history, []
    batched.node.show = lambda fresh: shown.extend((notice, history.names[2]) for notice in fresh)
    sits_down(world, batched)
    world.run(1)
    [seated] = [each for each in history.log if each.event == SeatsChanged(Change.SEATED, (2,))]
    earlier = {name for each, name in shown if isinstance(each, notices.Happened) and each.round < seated.round}
    assert len(earlier) == 1 and history.names[2] not in earlier


def counted_commit(disk, commit, commits):
    commits[disk] += bool(disk._undo)
    commit()
