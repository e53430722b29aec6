"""A laptop comes back after its seat has been handed over without it (S3)."""

import pytest

from p2pgame.engine import Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node.notices import Split
from p2pgame.text.wording.absence import summary_lines
from p2pgame_protocol.messages import Act
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, is_asked, plays_on, record_of
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign


def taken_over(world, people="AB", *, plays=True):
    """The last seat of the first laptop is played at the second's keyboard. Returns both, the first switched off."""
    old, other = world.seat(people)
    seat = old.status.own_seats[-1]
    dies(world, old)
    moves_to(world, other, seat)
    if plays:
        plays_on(world, [other])
    return old, other


def comes_back(world, old):
    old.restart()
    return is_asked(world, old)


def test_it_asks_for_nothing_and_only_an_answer_that_names_the_seat_accepts(world):
    old, other = taken_over(world, ["EA", "K"])
    split = comes_back(world, old)
    world.run(30)
    assert [(lost.name, lost.can_sit) for lost in split.seats_to_decide] == [("A", True)]
    assert [(each.name, each.keyboard) for each in split.summary.transfers] == [("A", ("K",))]
    assert other.chain.seating.signers == (other.key,) and not other.status.waiting.missing
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        old.rejoin()


def test_an_autoplayer_never_accepts_it(world):
    old, other = taken_over(world)
    old.restart()
    old.set_options(autoplay="buyer")
    world.run(30)
    assert holder(old, 0) == old.key and other.history.is_claim(other.history.transfers[0])


def test_play_here_again(world):
    old, other = taken_over(world)
    comes_back(world, old)
    old.node.sit(0)
    world.run(3)
    assert other.history.unconfirmed() and not old.history.transfers
    all_agree(world, other)
    assert holder(old, 0) == old.key and old.chain.head == other.chain.head and len(old.told(Split)) == 1
    assert others_resign(world, [old, other], winner=0).is_confirmed


def test_what_is_played_after_the_summary_gets_a_new_one(world):
    old, other = taken_over(world)
    first = comes_back(world, old)
    plays_on(world, [other])
    old.node.sit(0)
    world.run(2)
    all_agree(world, other)
    assert old.split.summary.height == other.chain.height > first.summary.height + 1
    assert not old.split.seats_to_decide and not old.history.transfers
    old.rejoin()
    assert plays_on(world, [old, other])


def test_a_refusal_leaves_the_summary_unaccepted(world):
    old, other = taken_over(world)
    comes_back(world, old)
    old.node.sit(0)
    world.run(2)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=False)
    world.run(2)
    assert old.status.is_asked and not old.status.asking_for and other.history.unconfirmed()


def test_leave_it_there(world):
    old, other = taken_over(world)
    comes_back(world, old)
    plays_on(world, [other])
    old.node.give(0)
    world.run(3)
    assert old.chain.head == other.chain.head and not old.is_signer and not old.split
    audit = others_resign(world, [other], winner=0)
    assert audit.is_confirmed and not audit.history.is_claim(audit.history.transfers[0])


def test_leaving_one_seat_there_takes_the_other_back_by_right(world):
    old, other = taken_over(world, ["EA", "K"], plays=False)
    comes_back(world, old)
    old.node.give(1)
    world.until(lambda: old.is_signer or old.status.is_asked)
    if old.status.is_asked:  # The stand-in has moved in the round that let it back.
        old.rejoin()
    assert old.status.own_seats == (0,) and plays_on(world, [old, other])


def test_leaving_a_seat_there_lapses_when_that_would_cost_more_here(world):
    old, friend, other = world.seat(["EA", "F", "K"])
    world.block([old, friend], [other])
    world.run(5)
    moves_to(world, other, 0)
    moves_to(world, other, 1)
    all_continue(world, [old, friend])
    world.heal()
    is_asked(world, other)
    other.go_on()
    world.until(lambda: old.split)
    old.node.give(0, old.split.id)
    assert old.split.given == (0,)
    plays_on(world, [old, friend])
    assert [lost.seat for lost in old.split.seats_to_decide] == [0, 1]


def test_rewind(world):
    old, other = taken_over(world)
    comes_back(world, old)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    other.rejoin()
    world.run(5)
    assert holder(other, 0) == old.key and not other.history.transfers and plays_on(world, [old, other])


def test_continue(world):
    old, other = taken_over(world)
    comes_back(world, old)
    old.go_on()
    world.run(5)
    assert old.chain.seating.signers == (old.key,) and holder(other, 0) == other.key and plays_on(world, [old])


def test_after_the_end(world):
    old, other = taken_over(world)
    other.play(Resign(), 1)
    world.run(1)
    [lost] = comes_back(world, old).seats_to_decide
    assert not lost.can_sit and other.history.unconfirmed() == ("A",)
    old.node.give(0)
    world.run(2)
    assert old.game.winners == (0,) and not other.history.unconfirmed()


def test_a_seat_that_comes_after_the_request_has_lapsed_gets_a_new_summary(world):
    old, other = taken_over(world)
    comes_back(world, old)
    old.node.sit(0)
    world.run(2)
    cheats.go_mute(other, Act)
    all_agree(world, other)
    world.until(lambda: not old.status.asking_for, seconds=200)
    cheats.behave(other, None)
    world.run(10)
    assert old.status.is_asked and not old.history.transfers


def robbed_of_one_seat(world):
    """The cheat has kept the request that the victim's node sends by itself, and can let it back at any time."""
    victim, cheat = world.seat(["EA", "K"])
    cheats.keep_the_door_shut(cheat)
    cheats.walk_off(cheat, world.rng)
    world.until(lambda: cheats.request_from(cheat, victim))
    kept = cheats.request_from(cheat, victim).raw
    cheats.take_their_seat(cheat, world.rng, seat=0)
    return victim, cheat, kept


def test_an_unanswered_sit_does_not_confirm_a_theft(world):
    victim, cheat, kept = robbed_of_one_seat(world)
    split = is_asked(world, victim)
    assert not split.joins_first
    victim.node.sit(0, None, split.id)
    cheat.sign_action(requests=[kept])
    world.run(3)
    assert victim.key in cheat.chain.seating.signers and audited(record_of(cheat)).history.claims()
    assert victim.split.joins_first and not victim.status.asking_for
    with pytest.raises(TableError):
        victim.node.sit(0, None, split.id)


def test_a_player_is_told_when_sit_would_accept_the_summary(world):
    victim, cheat, kept = robbed_of_one_seat(world)
    cheat.sign_action(requests=[kept])
    split = is_asked(world, victim)
    assert any("also accepts their game" in line for line in summary_lines(split, victim.game.rules))
    victim.node.sit(0, None, split.id)
    world.run(3)
    assert victim.chain.head == cheat.chain.head and cheat.status.seat_questions


def asks_for_the_second_seat(world, people):
    """All are honest. Both of a laptop's seats have moved. The first is back, and there is a new summary."""
    old, *others = world.seat(people)
    dies(world, old)
    for seat in 0, 1:
        moves_to(world, others[0], seat, *others[1:])
    plays_on(world, others)
    old.restart()
    is_asked(world, old)
    old.node.sit(0, None, old.split.id)
    world.run(2)
    all_agree(world, *others)
    world.run(3)
    assert [lost.seat for lost in is_asked(world, old).seats_to_decide] == [1]
    return old, others


@pytest.mark.parametrize("people", [["EA", "K"], ["EA", "K", "C"]], ids=["two laptops", "three laptops"])
def test_play_here_again_drops_nobody_who_is_there(world, people):
    """A2: a running node stays in the dice. Nobody has said `continue`, and every link is whole."""
    old, others = asks_for_the_second_seat(world, people)
    old.node.sit(1, None, old.split.id)
    world.run(5)
    assert set(old.chain.seating.signers) == {old.key, *(other.key for other in others)}
    assert holder(old, 1) == others[0].key and others[0].status.seat_questions


def test_rejoin_does_not_give_away_a_seat_that_is_out_here_and_stolen_there(world):
    """S3: a node gives a seat up only on a command that names it."""
    victim, cheat, third = world.seat("ABC")
    height = cheat.chain.height
    goes_out(world, victim)
    dies(world, third)
    cheat.is_honest = False
    world.block([cheat], [victim])
    world.run(5)
    cheats.never_give_way(cheat)
    cheat.do(lambda playing: playing._switch(height, []))
    cheat.sign_drop((cheat.key,))
    world.run(1)
    cheat.sign_action(hand_over=cheats.signed_hand_over(cheat, cheat.chain, 0, "A"))
    world.run(1)
    assert holder(cheat, 0) == cheat.key
    world.heal()
    world.until(lambda: victim.split)
    with pytest.raises(TableError):
        victim.rejoin()
    world.run(3)
    assert cheat.history.claims()


def test_rejoin_names_a_seat_that_went_out_here_while_it_was_handed_over_there(world):
    """S3, with nobody cheating: the seat is in the game on the other fork, so its player could ask for it."""
    pair, second, third = world.seat(["EA", "B", "C"])
    world.block([pair], [second, third])
    world.run(5)
    pair.go_on()
    world.run(1)
    pair.play(Resign(), 0)
    world.run(1)
    moves_to(world, second, 0, third)
    assert pair.game.players[0].out and second.history.claims()
    world.heal()
    is_asked(world, pair)
    with pytest.raises(TableError):
        pair.rejoin()
    pair.node.give(0)
    world.run(3)
    assert pair.chain.head == second.chain.head and not second.history.claims()
