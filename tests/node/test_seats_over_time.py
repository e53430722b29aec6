"""Seats that change hands again and again, and the names that they leave behind (S2 to S4)."""

import random
from contextlib import suppress

import pytest

from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import how_it_was_played
from p2pgame.engine import Buy, Decline, End, Finish, Refused, Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import NoteFrame
from p2pgame.node.notices import RequestEnd, SeatRequestEnded, TurnedAway
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame_protocol.messages import HandOver
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    all_continue,
    audited,
    comes_back,
    is_asked,
    plays,
    plays_on,
    record_of,
    roll,
)
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks


def gets(world, receiver, seat, *agreeing, seconds=30):
    """The players say yes to whatever they are asked about a seat, until the receiver has it."""
    table = receiver, *agreeing
    for _ in range(2 * seconds):
        if receiver.status and all(holder(each, seat) == receiver.key for each in table):
            world.run(1)
            return True
        for laptop in filter(lambda each: each.status, table):
            says_yes(laptop)
            for applicant in laptop.node.status.applicants[:1]:
                laptop.node.admit(applicant.key)
        world.run(0.5)
    pytest.fail(f"{receiver} did not get seat {seat}: {list(map(describe, table))}, {receiver.told(TurnedAway)}")


def to_spare(world, name, seat, *table):
    spare = spare_asks(world, table[0], name, seat=seat)
    gets(world, spare, seat, *table)
    return spare


def verify(laptop):
    return "\n".join(_report(audited(record_of(laptop))))


def signs_twice(world, cheat):
    cheat.is_honest = False
    body = next(body for _, body in cheat.chain.last if body.signer == cheat.key)
    cheats.shout(cheat, cheats.with_another_commitment(body))
    world.run(3)


def blamed(laptop):
    [proof] = audited(record_of(laptop)).cheats
    return proof.names


# S2: carrying on elsewhere.


def test_a_seat_moves_in_an_auction_when_its_laptop_has_died(world):
    dead, other = world.seat("AB")
    roll(world, dead)
    plays(world, dead, Decline())
    assert other.game.auction
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    assert spare.game.auction and plays_on(world, [spare, other])


def test_the_last_vote_to_finish_is_not_cast_for_the_player_at_the_spare(world):
    dead, other = world.seat("AB")
    plays(world, other, Finish())
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    assert not spare.status.is_over and spare.status.seats_asked_to_finish == [0]
    plays(world, spare, Finish())
    assert other.status.is_over


def test_the_third_player_is_at_supper_and_answers_nothing(world):
    dead, keeper, idle = world.seat("ABC")
    dies(world, dead)
    keeper.go_on()
    world.until(lambda: keeper.misses(idle))
    keeper.go_on()
    world.until(lambda: keeper.chain.seating.signers == (keeper.key,))
    world.run(3)
    if not idle.is_signer or keeper.misses(idle):
        comes_back(world, idle)
    assert plays_on(world, [to_spare(world, "A", 0, keeper, idle), keeper, idle])


def test_a_seat_goes_through_sixteen_computers_and_all_confirm(world):
    """Every list in a status and in a record must hold that many keys."""
    current, other = world.seat("AB")
    for _ in range(14):
        following = to_spare(world, "A", 0, other, current)
        current.crash()
        current = following
    other.crash()
    other.restart()
    assert plays_on(world, [current, other], rounds=4)
    audit = others_resign(world, [other, current], winner=0)
    assert audit.is_confirmed and len(audit.history.transfers) == 14 and not audit.history.claims()


def test_both_players_move_to_spares_at_once_and_switch_the_old_laptops_off(world):
    first, second = world.seat("AB")
    one, two = spare_asks(world, first, "A"), spare_asks(world, second, "B")
    gets(world, one, 0, first, second, two)
    gets(world, two, 1, first, second, one)
    first.crash()
    second.crash()
    assert plays_on(world, [one, two]) and others_resign(world, [one, two], winner=0).is_confirmed


def test_a_spare_comes_to_a_table_where_an_earlier_spare_was_closed(world):
    """The proof is against a key that the newcomer hears of only halfway through the log."""
    first, dead, keeper = world.seat("ABC")
    cheat = to_spare(world, "A", 0, first, dead, keeper)
    first.crash()
    plays_on(world, [cheat, dead, keeper], rounds=2)
    signs_twice(world, cheat)
    assert cheat.key in keeper.chain.seating.closed
    cheat.crash()
    dies(world, dead)
    spare = to_spare(world, "B", 1, keeper)
    assert spare.status.cheats and plays_on(world, [spare, keeper])


def test_an_absent_player_returns_after_a_spare_was_seated_and_closed(world):
    first, absent, keeper = world.seat("ABC")
    dies(world, absent)
    all_continue(world, [first, keeper])
    cheat = to_spare(world, "A", 0, first, keeper)
    first.crash()
    plays_on(world, [cheat, keeper], rounds=2)
    signs_twice(world, cheat)
    cheat.crash()
    absent.restart()
    assert comes_back(world, absent) and absent.status.cheats


def test_a_survivor_who_is_out_slept_through_a_move_and_seats_the_next_spare(world):
    first, second, out = world.seat("ABC")
    goes_out(world, out)
    out.crash()
    spare = to_spare(world, "A", 0, first, second)
    first.crash()
    second.crash()
    out.restart()
    world.until(lambda: out.chain.head == spare.chain.head)
    dies(world, spare)
    out.set_options(pace=5)
    assert to_spare(world, "A", 0, out).is_signer


def test_a_no_from_the_second_survivor_and_then_the_other_keyboard(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    second.node.sit(0)
    world.run(1)
    third.node.answer_seat_request(third.status.seat_questions[0].id, agrees=False)
    third.node.sit(0)
    assert gets(world, third, 0, second) and plays_on(world, [second, third])


def test_a_player_on_another_fork_who_always_says_no_is_left_behind(world):
    dead, keeper, rival = world.seat("ABC")
    dies(world, dead)
    cheats.never_give_way(rival)
    cheats.walk_off(rival, None)
    plays_on(world, [rival], rounds=4)

    def says_no(laptop):
        for question in laptop.status.seat_questions:
            laptop.node.answer_seat_request(question.id, agrees=False)

    rival.on_tick = says_no
    is_asked(world, keeper)
    keeper.go_on()
    world.until(lambda: keeper.chain.seating.signers == (keeper.key,))
    keeper.node.sit(0)
    assert gets(world, keeper, 0) and plays_on(world, [keeper])


def test_both_lids_close_between_the_yes_and_the_round(world):
    dead, second, third = world.seat("ABC")
    dies(world, dead)
    spare = spare_asks(world, second, "A")
    says_yes(second)
    world.run(2)
    for laptop in second, third:
        world.block([laptop], world.laptops)
    world.run(130)
    world.heal()
    world.run(3)
    if not spare.status.asking_for:
        spare.node.sit(0)
    assert gets(world, spare, 0, second, third)


def test_the_second_spare_for_one_seat_is_not_seated_by_the_first_ones_yes(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    one, two = spare_asks(world, other, "A"), spare_asks(world, other, "A")
    question = next(each for each in other.status.seat_questions if each.asker == two.key)
    other.node.answer_seat_request(question.id, agrees=True)
    world.until(lambda: one.told(TurnedAway))
    one.crash()  # The program stops when it is turned away.
    world.run(5)
    assert holder(other, 0) == two.key and not other.status.seat_questions


@pytest.mark.parametrize("third_dies", [True, False], ids=["drop", "control"])
def test_open_rent_is_claimed_when_a_drop_follows_the_hand_over(world, third_dies):
    """Rule 24: "The receiver claims the seat's open rent in its first action round that makes no hand-over"."""
    dead, payer, third = world.seat("ABC", base="electrowind")
    roll(world, dead)
    plays(world, dead, Buy())
    plays(world, dead, End())
    roll(world, payer)
    assert payer.game.has_claim(0)
    cash = payer.game.players[0].cash
    dies(world, dead)
    spare = spare_asks(world, payer, "A")
    says_yes(payer)
    world.run(2)
    says_yes(third)
    world.until(lambda: third.history.transfers or getattr(third.answer and third.answer.body, "hand_over", None))
    if third_dies:
        dies(world, third)
        assert holder(spare, 0) == spare.key and spare.game.has_claim(0) and spare.answer.body.moves
        all_continue(world, [payer, spare])
    world.run(1)
    plays(world, payer, End())
    world.run(10)
    assert spare.game.players[0].cash > cash, spare.game.claims


def test_picking_ones_own_seat_in_the_menu_after_an_absence_turns_nobody_away(world):
    """The menu's first page offers "A plays here" for an absent seat. On A's own laptop, that resumes the save."""
    old, other = world.seat("AB")
    dies(world, old)
    all_continue(world, [other])
    plays_on(world, [other])
    old.restart()
    old.node.sit_when_caught_up(["A"], 0)
    comes_back(world, old)
    world.run(3)
    assert plays_on(world, [old, other]) and not old.status.asking_for and not old.told(TurnedAway)


def test_an_absent_player_comes_back_and_asks_for_the_dead_laptops_seat(world):
    dead, absent, keeper = world.seat("ABC")
    dead.crash()
    dies(world, absent)
    all_continue(world, [keeper])
    plays_on(world, [keeper])
    absent.restart()
    absent.node.sit_when_caught_up(["A"], 0)
    comes_back(world, absent)
    assert gets(world, absent, 0, keeper) and absent.status.own_seats == (0, 1)


# S3: nobody loses a seat without accepting it.


def test_a_laptop_that_finished_alone_gets_its_seat_back_on_the_other_fork(world):
    old, second, third = world.seat("ABC")
    world.block([old], [second, third])
    all_continue(world, [old])
    plays(world, old, Finish())
    assert old.status.is_over
    moves_to(world, second, 0, third)
    plays_on(world, [second, third])
    world.heal()
    assert is_asked(world, old).seats_to_decide
    old.node.sit(0)
    assert gets(world, old, 0, second, third) and plays_on(world, [old, second, third])


def test_a_player_who_resigned_alone_sits_again_where_the_seat_was_taken(world):
    old, second, third = world.seat("ABC")
    old.set_options(pace=60)
    world.block([old], [second, third])
    all_continue(world, [old])
    goes_out(world, old)
    moves_to(world, second, 0, third)
    plays_on(world, [second, third])
    world.heal()
    assert is_asked(world, old).seats_to_decide
    old.node.sit(0)
    assert gets(world, old, 0, second, third) and plays_on(world, [old, second, third])
    assert not old.game.players[0].out


def test_sit_under_a_summary_whose_seat_has_since_gone_out(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    second.play(Resign(), 0)
    world.run(3)
    with pytest.raises(TableError, match=TableCode.NO_SEAT_TO_TAKE):
        old.node.sit(0)
    assert second.history.claims()
    old.node.give(0)
    world.run(3)
    assert old.chain.head == second.chain.head and not second.history.claims()


def test_the_seat_moves_on_while_the_old_laptop_asks_for_it(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    third.node.sit(0)
    world.run(1)
    second.node.give(0, next(each.id for each in second.status.seat_questions if each.asker == third.key))
    world.run(5)
    assert holder(second, 0) == third.key and not old.status.asking_for and len(second.history.claims()) == 2
    old.node.sit(0)
    world.run(2)
    all_agree(world, second, third)
    assert not old.history.transfers and comes_back(world, old) and old.status.own_seats == (0,)


def test_a_player_who_declined_can_still_get_the_seat_back_there(world):
    old, second, third = world.seat("ABC")
    dies(world, old)
    moves_to(world, second, 0, third)
    old.restart()
    is_asked(world, old)
    old.go_on()
    world.until(lambda: old.split and old.chain.seating.signers == (old.key,))
    old.node.give(0, old.split.id)
    world.run(3)
    old.node.sit(0)
    assert gets(world, old, 0, second, third) and plays_on(world, [old, second, third])


def test_a_hundredth_hand_over_that_steals_a_seat_traps_nobody(world, monkeypatch):
    monkeypatch.setattr("p2pgame_protocol.seating.MAX_HAND_OVERS", 1)
    victim, cheat = world.seat("AB")
    cheats.take_their_seat(cheat, None, seat=0)
    [lost] = is_asked(world, victim).seats_to_decide
    assert not lost.can_sit
    victim.go_on()
    world.until(lambda: victim.chain.seating.signers == (victim.key,))
    assert plays_on(world, [victim]) and holder(victim, 0) == victim.key


def test_a_spare_that_has_never_signed_is_not_offered_its_own_closing(world):
    dead, cheat = world.seat("AB")
    dies(world, dead)
    spare = to_spare(world, "A", 0, cheat)
    cheats.close_their_seats(cheat, None)
    world.run(15)
    assert not spare.split and not spare.chain.seating.closed
    all_continue(world, [spare])
    assert plays_on(world, [spare])


def test_a_giver_does_not_follow_the_closing_of_its_spare(world):
    giver, cheat = world.seat("AB")
    spare = to_spare(world, "A", 0, cheat, giver)
    dies(world, spare)
    cheats.close_their_seats(cheat, None)
    world.run(15)
    assert not giver.chain.seating.closed and not giver.split
    giver.node.sit(0)
    assert gets(world, giver, 0)


def test_give_is_not_carried_for_another_seat_at_that_keyboard(world):
    pair, cheat = world.seat(["AE", "B"])
    cheat.node.sit(0)
    world.run(1)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 1, "A"))
    world.run(1)
    pair.node.give(0)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 1, "A"))
    world.run(5)
    assert holder(pair, 1) == pair.key


def test_a_request_that_is_signed_for_another_game_costs_no_seat_and_ends(world):
    giver, cheat = world.seat("AB")
    raw = cheat.identity.seal("hand-over", HandOver(cheat.key, bytes(32), cheat.chain.head, 0, "A")).raw
    cheat.on_tick = lambda _: cheats.send_wishes(cheat, [SeatWanted(raw, is_any_bots=False)], [giver])
    world.run(2)
    with suppress(TableError):
        giver.node.give(0)
    world.run(65)
    assert holder(giver, 0) == giver.key and not giver.status.seats_agreed and plays_on(world, [giver, cheat])


def test_a_signer_who_says_withdrawn_for_the_asker_can_be_gone_past(world):
    dead, keeper, pest = world.seat("ABC")
    dies(world, dead)
    wish = Wish(keeper.key, 0, "A")
    pest.is_honest = False
    keeper.node.sit(0)
    note = pest.playing._notes.seat_answers([], [(wish.id, RequestEnd.WITHDRAWN)], pest.chain.height)
    world.carry(pest, keeper, pack(NoteFrame(note.raw)))
    world.run(2)
    assert keeper.told(SeatRequestEnded) or keeper.status.asking_for
    dies(world, pest)
    keeper.node.sit(0)
    assert gets(world, keeper, 0)


@pytest.mark.parametrize("name", [" ", "\x1b[2J", "{name}", "x" * 64, "B", "\u202eB"])
def test_a_thief_under_an_odd_name_is_named_and_the_seat_comes_back(world, name):
    victim, cheat = world.seat("AB")
    with cheats._without_bots(cheat):
        cheats.walk_off(cheat, None)
    cheats.carry_hand_over(cheat, cheats.signed_hand_over(cheat, cheat.chain, 0, name))
    is_asked(world, victim)
    text = verify(cheat)
    assert "took over from A" in text and "has not confirmed this." in text and not {"\x1b", "\u202e"} & set(text)
    victim.node.sit(0)
    assert gets(world, victim, 0, cheat) and victim.history.names == ["A", "B"]


# S4: a result says who played.


def test_a_proof_quotes_the_numbered_name_of_a_player_who_has_gone_home(world):
    """A went out, and played on in the bot's seat as "A 2". She gave it to Q. A key of Q's then calls itself "A 2"."""
    first, honest, third = world.seat("ABC", bots=["buyer"], pace=60)
    goes_out(world, first)
    first.node.sit()
    gets(world, first, 3, honest, third)
    assert honest.history.names[3] == "A 2"
    successor = to_spare(world, "Q", 3, first, honest, third)
    twin = to_spare(world, "A 2", 3, successor, honest, third)
    plays_on(world, [twin, honest, third], rounds=2)
    signs_twice(world, twin)
    assert blamed(honest) == ('"A 2"',), verify(honest)


def test_a_proof_quotes_the_plain_name_of_a_player_who_has_gone_home(world):
    first, honest, third = world.seat("ABC")
    successor = to_spare(world, "Q", 0, first, honest, third)
    twin = to_spare(world, "A", 0, successor, honest, third)
    plays_on(world, [twin, honest, third], rounds=2)
    signs_twice(world, twin)
    assert blamed(honest) == ('"A"',), verify(honest)


def test_a_proof_quotes_a_claim_by_a_key_that_once_had_the_name_on_loan(world):
    """A plays at a borrowed laptop, and moves back. That laptop takes the seat in her absence, and signs twice."""
    victim, honest = world.seat("AB")
    cheat = to_spare(world, "A", 0, victim, honest)
    victim.node.sit(0)
    gets(world, victim, 0, cheat, honest)
    dies(world, victim)
    cheat.node.sit(0)
    gets(world, cheat, 0, honest)
    plays_on(world, [cheat, honest], rounds=2)
    signs_twice(world, cheat)
    assert honest.history.is_claim(honest.history.transfers[-1])
    assert blamed(honest) == ('"A"',), verify(honest)


def test_a_proof_quotes_a_numbered_name_that_is_asked_for_plainly(world):
    """Two children are both called A. The second gives her seat to Q, whose next key asks for the name A."""
    first, second, honest = world.seat("AAB")
    assert honest.history.names == ["A", "A 2", "B"]
    successor = to_spare(world, "Q", 1, second, first, honest)
    twin = to_spare(world, "A", 1, successor, first, honest)
    plays_on(world, [first, twin, honest], rounds=2)
    signs_twice(world, twin)
    assert blamed(honest) == ('"A 2"',), verify(honest)


def test_a_proof_does_not_name_a_player_who_is_out_for_a_numbered_seat(world):
    out, honest, cheat = world.seat("ABC", bots=["buyer"], pace=60)
    goes_out(world, out)
    twin = to_spare(world, "a", 3, cheat, honest)
    plays_on(world, [honest, cheat, twin], rounds=2)
    signs_twice(world, twin)
    assert all(name.startswith('"') for name in blamed(honest)), verify(honest)


def test_a_seat_that_is_out_before_a_hand_over_is_not_called_absent(world):
    dead, out, keeper = world.seat("ABC")
    goes_out(world, out)
    out.crash()
    dies(world, dead)
    to_spare(world, "A", 0, keeper)
    assert keeper.history.transfers[0].absent == ("A",)


def test_a_result_names_a_closed_player_as_absent_for_a_gift(world):
    giver, keeper, cheat = world.seat("ABC")
    plays_on(world, [giver, keeper, cheat], rounds=2)
    signs_twice(world, cheat)
    moves_to(world, keeper, 0, giver)
    assert "The computer of C was absent then." in verify(keeper)


def test_a_late_give_reaches_a_player_who_was_off_through_the_spare(world):
    old, other = world.seat("AB")
    dies(world, old)
    spare = to_spare(world, "A", 0, other)
    plays_on(world, [spare, other])
    other.crash()
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(3)
    old.crash()
    other.restart()
    world.run(5)
    assert others_resign(world, [other, spare], winner=0).is_confirmed and not other.history.claims()


def test_a_swap_under_the_players_own_names_is_told_alike_everywhere(world):
    first, second = world.seat("AB")
    first.node.sit(1, "A")
    gets(world, first, 1, second)
    second.node.sit(0, "B")
    gets(world, second, 0, first)
    audit = others_resign(world, [second, first], winner=1)
    lines = how_it_was_played(audit.history, audit.genesis.setup)
    assert audit.is_confirmed and len(lines) == 2
    assert all(how_it_was_played(each.history, each.genesis.setup) == lines for each in (first, second))


# Honest players do nothing but move seats about, while laptops stop and the network splits.


def does_something(world, rng, table):
    laptop = rng.choice(table)
    if not laptop.node:
        if laptop.disk:
            laptop.restart()
        return
    if not laptop.status:
        return
    status, node = laptop.status, laptop.node
    choices = [
        lambda: node.sit(rng.randrange(3), rng.choice([None, None, "Q"])),
        lambda: node.sit(rng.randrange(3)),
        lambda: laptop.play_as("buyer"),
        lambda: laptop.crash(quietly=rng.random() < 0.5),
        lambda: world.heal() if world.blocked else world.block([laptop], rng.sample(table, 2)),
        laptop.go_on,
    ]
    if len(table) < 5:
        choices.append(lambda: table.append(spare_asks(world, laptop, rng.choice("ABC"))))
    if status.split:
        choices += [laptop.rewind, laptop.rejoin, laptop.rejoin]
        for lost in status.split.seats_to_decide:
            choices += 2 * [lambda seat=lost.seat: node.sit(seat), lambda seat=lost.seat: node.give(seat)]
    if status.rewind_request:
        choices += 4 * [laptop.rejoin]
    with suppress(TableError, Refused):
        rng.choice(choices)()


def answers_and_waits(laptop):
    """Accepts any summary, agrees to any request for a seat, and makes no move."""
    status = laptop.status
    with suppress(TableError):
        if status.rewind_request:
            laptop.rejoin()
        elif status.split and (status.split.advised or status.split.was_declined):
            lost = status.split.seats_to_decide
            laptop.node.give(lost[0].seat, status.split.id) if lost else laptop.rejoin()
        else:
            says_yes(laptop)


def shuffled(world, rng):
    table = world.seat("ABC", pace=30)
    for _ in range(45):
        does_something(world, rng, table)
        for _ in range(rng.choice([1, 1, 3])):
            world.run(rng.choice([0.02, 0.3, 1, 2]))
            for laptop in table:
                if laptop.status and rng.random() < 0.7:
                    with suppress(TableError):
                        says_yes(laptop)
    world.heal()
    for laptop in table:
        if laptop.disk and not laptop.node:
            laptop.restart()
        if laptop.status:
            world.referee.check_result(laptop, laptop.history)
    return table


SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_shuffle_all_come_together_and_seat_a_spare(seed):
    world, rng = World(seed), random.Random(seed)
    table = shuffled(world, rng)
    for laptop in table:
        if laptop.node and not laptop.status:
            laptop.crash()
    table = [each for each in table if each.node]
    for laptop in table:
        laptop.on_tick = answers_and_waits
    world.run(30)
    assert len({each.chain.head for each in table}) == 1, list(map(describe, table))
    contact = next(each for each in table if each.is_signer)
    spare = spare_asks(world, contact, "N", seat=0)
    world.run(10)
    assert all(holder(each, 0) == spare.key for each in table), list(map(describe, table))


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_shuffle_one_survivor_can_take_every_seat(seed):
    world, rng = World(seed), random.Random(seed)
    table = shuffled(world, rng)
    owners = [each for each in table if each.status and each.status.has_had_seat]
    survivor = rng.choice(owners)
    for laptop in table:
        if laptop.node and laptop is not survivor:
            laptop.crash()
    survivor.on_tick = answers_and_waits
    world.run(5)
    for seat in range(3):
        for _ in range(15):
            if holder(survivor, seat) != survivor.key or not survivor.is_signer:
                with suppress(TableError):
                    survivor.go_on() if survivor.status.can_come_back else survivor.node.sit(seat)
                world.run(2)
    if survivor.status.has_had_seat:
        assert survivor.status.own_seats == (0, 1, 2) and plays_on(world, [survivor], rounds=4), describe(survivor)
