"""What has to move with a seat: its clock, its votes, the yes that was given for it, and its story (S2 to S4)."""

import random
from contextlib import suppress

import msgspec
import pytest

from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import circumstances, facts, how_it_was_played
from p2pgame.data import load_rules
from p2pgame.engine import BadRules, End, Finish, Refused, Resign, read_rules
from p2pgame.errors import TableCode, TableError
from p2pgame.node.frames import AcceptanceFrame, StatusFrame
from p2pgame.node.node import TICK
from p2pgame.node.notices import RequestEnd, SeatRequestEnded, TurnedAway
from p2pgame.record.setup import Setup
from p2pgame.record.table_moves import LastRound, Limit, Undo
from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    all_continue,
    audited,
    comes_back,
    events,
    is_asked,
    play_until,
    plays,
    plays_on,
    record_of,
    roll,
)
from tests.cluster.recovery import describe
from tests.cluster.world import World
from tests.node.seats import (
    all_agree,
    dies,
    goes_out,
    holder,
    moves_to,
    others_resign,
    says_yes,
    signs_twice,
    spare_asks,
)
from tests.node.test_names_over_time import gets


def real_ticks(seed=0):
    """Returns a world whose nodes tick as often as real ones."""
    world = World(seed)
    world.tick = TICK
    return world


def to_spare(world, name, seat, *table):
    spare = spare_asks(world, table[0], name, seat=seat)
    all_agree(world, *table)
    assert holder(table[0], seat) == spare.key and spare.is_signer, describe(spare)
    return spare


def verify(laptop):
    return "\n".join(_report(audited(record_of(laptop))))


# The time limit.


def time_is_up_only_at(world, first, late):
    """The late laptop has been restarted twice, and each time its clock has lost a few seconds."""
    for _ in range(2):
        world.run(4)
        late.crash()
        late.restart()
    world.until(lambda: first.history.adapter.votes.out_of_time)
    world.run(0.2)
    assert first.history.adapter.votes.out_of_time == set(first.status.own_seats)


def plays_to_the_end(world, laptop):
    """With no time left, the last round is called and the game ends within a few turns."""
    turn = laptop.game.turn
    play_until(world, [laptop], lambda: laptop.status.is_over or laptop.game.turn > turn + 10)
    assert laptop.status.time_left == 0
    assert events(laptop, LastRound) and laptop.status.is_over, f"it waits for {laptop.history.slow_clocks()}"


@pytest.mark.parametrize("survivor_seat", [0, 1], ids=["first-seat-survives", "control"])
def test_time_runs_out_when_the_late_laptop_dies_and_its_player_moves_to_the_other_keyboard(world, survivor_seat):
    table = world.seat("AB", time_limit=30)
    survivor, dead = table[survivor_seat], table[1 - survivor_seat]
    time_is_up_only_at(world, survivor, dead)
    dies(world, dead)
    moves_to(world, survivor, 1 - survivor_seat)
    plays_to_the_end(world, survivor)


@pytest.mark.parametrize("survivor_seat", [1, 0], ids=["second-seat-survives", "control"])
def test_time_runs_out_when_the_early_laptop_dies_and_its_player_moves_to_the_other_keyboard(world, survivor_seat):
    table = world.seat("AB", time_limit=30)
    survivor, dead = table[survivor_seat], table[1 - survivor_seat]
    time_is_up_only_at(world, dead, survivor)
    dead.crash()
    world.run(1.5)
    moves_to(world, survivor, 1 - survivor_seat)
    world.run(30)
    plays_to_the_end(world, survivor)


def test_time_runs_out_when_the_late_laptop_dies_and_its_player_moves_to_a_spare(world):
    survivor, dead = world.seat("AB", time_limit=30)
    time_is_up_only_at(world, survivor, dead)
    dies(world, dead)
    to_spare(world, "B", 1, survivor)
    assert events(survivor, LastRound)


@pytest.mark.parametrize("spare_is", ["watching", "at-the-door"])
@pytest.mark.parametrize("survivor_is", ["out", "absent", "signing"])
def test_a_spare_takes_the_time_that_the_survivor_says_is_left(survivor_is, spare_is):
    """THREATS.md: "whoever takes a seat over" accepts the time that the others say is left."""
    clocks = []
    for seed in range(10):  # The yes comes at ten moments in the second between two of the spare's notes.
        world = real_ticks(seed)
        dead, survivor = world.seat(["AE", "B"], time_limit=600, pace=60)
        world.run(20)
        if survivor_is == "out":
            goes_out(world, survivor)
        if survivor_is == "absent":
            survivor.leave()
            world.run(1)
        dies(world, dead)
        if survivor_is == "absent":
            survivor.crash()
            survivor.restart()
            world.run(4)
        spare = spare_asks(world, survivor, "A", wants_seat=spare_is == "at-the-door")
        if spare_is == "watching":
            spare.node.sit(0)
        world.run(1 + seed / 10)
        left = survivor.status.time_left
        all_agree(world, survivor)
        assert holder(spare, 0) == spare.key and left < 582
        clocks.append((round(spare.status.time_left), round(left)))
    assert [(new, old) for new, old in clocks if abs(new - old) > 5] == []


def test_a_spare_that_reaches_the_signer_only_through_another_takes_the_time_that_is_left(world):
    dead, keeper, out = world.seat("ABC", time_limit=600)
    goes_out(world, out)
    world.run(60)
    dies(world, dead)
    spare = world.add("A's spare")
    world.block([spare], [keeper])
    world.visit(spare, out, names=["A"], wants_seat=False)
    world.until(lambda: spare.status and spare.chain.head == keeper.chain.head)
    spare.node.sit(0)
    world.run(2)
    all_agree(world, keeper)
    assert holder(spare, 0) == spare.key
    assert abs(spare.status.time_left - keeper.status.time_left) <= 5


def test_a_keyboard_of_one_who_is_out_keeps_the_time_that_was_left(world):
    dead, survivor = world.seat(["AE", "B"], time_limit=600, pace=60)
    goes_out(world, survivor)
    world.run(60)
    left = dead.status.time_left
    dies(world, dead)
    moves_to(world, survivor, 0)
    assert abs(survivor.status.time_left - left) <= 10


def test_an_old_laptop_that_plays_here_again_takes_the_time_that_is_left(world):
    old, other = world.seat("AB", time_limit=600)
    dies(world, old)
    moves_to(world, other, 0)
    world.run(100)
    old.restart()
    is_asked(world, old)
    moves_to_old_laptop(world, old, 0, other)
    assert abs(old.status.time_left - other.status.time_left) <= 5


def moves_to_old_laptop(world, old, seat, *others):
    old.node.sit(seat)
    world.run(1)
    all_agree(world, *others)
    assert old.chain.head == others[0].chain.head and seat in old.status.own_seats, describe(old)


def test_a_spare_keeps_its_time_through_a_restart(world):
    dead, other = world.seat("AB", time_limit=600)
    world.run(100)
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    spare.crash()
    spare.restart()
    world.run(3)
    assert abs(spare.status.time_left - other.status.time_left) <= 7


def test_one_who_is_out_cannot_shorten_a_spares_time(world):
    dead, keeper, cheat = world.seat("ABC", time_limit=600)
    goes_out(world, cheat)
    cheats.say_that_no_time_is_left(cheat)
    dies(world, dead)
    assert to_spare(world, "A", 0, keeper).status.time_left > 550


def test_a_request_for_a_time_limit_is_not_agreed_to_by_handing_the_seat_over(world):
    asker, giver = world.seat("AB")
    plays(world, asker, Limit(1))
    moves_to(world, asker, 1, giver)
    assert asker.status.time_left is None and not asker.status.vote


# One yes is enough, and no stand-in moves after it.


def long_game(world, *, moved_early):
    """Plays 900 rounds, with B at a spare if `moved_early`. It is then A's turn, and A's laptop is dead."""
    dead, survivor = world.seat("AB", "start-cash=20000", "salary=5000")
    if moved_early:
        survivor, old = to_spare(world, "B", 1, survivor, dead), survivor
        old.crash()
    for laptop in dead, survivor:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: dead.chain.height > 900, seconds=600)
    dead.set_options(autoplay=None)
    world.run(3)
    survivor.set_options(autoplay=None)
    assert list(survivor.game.awaited()) == [0]
    dies(world, dead)
    return survivor


@pytest.mark.parametrize("moved_early", [True, False], ids=["survivor-at-a-spare", "control"])
def test_one_yes_seats_a_spare_that_needs_some_seconds_to_catch_up(world, moved_early):
    """Rule 22 lists what ends a request, and by rule 24 no stand-in moves "from a person's yes on"."""
    survivor = long_game(world, moved_early=moved_early)
    world.delay = 0.1
    draws = survivor.history.draws
    spare = spare_asks(world, survivor, "A")
    world.run(3)  # The survivor reads the question.
    says_yes(survivor)
    world.run(20)
    ended = [each.why for each in survivor.told(SeatRequestEnded)]
    assert (ended, survivor.history.draws - draws, holder(survivor, 0) == spare.key) == ([], 0, True)


def test_a_yes_outlasts_a_blink_of_the_spares_link_while_it_catches_up(world):
    survivor = long_game(world, moved_early=False)
    world.delay = 0.1
    draws = survivor.history.draws
    spare = spare_asks(world, survivor, "A")
    says_yes(survivor)
    world.until(lambda: spare.status and spare.chain.height > 100)
    world.sever(spare, survivor, 0)
    world.run(20)
    assert holder(survivor, 0) == spare.key and survivor.history.draws == draws


@pytest.mark.parametrize("dies_when", ["asking", "seated"])
def test_stand_in_after_covers_a_spare_that_stops_as_it_is_seated(world, dies_when):
    """Rule 12: the spare has been linked since the others started, does not answer, and is a third of the signers."""
    giver, second, third = world.seat("ABC", stand_in_after=10)
    spare = spare_asks(world, giver, "C")
    for laptop in giver, second:
        says_yes(laptop)
    world.run(2)
    if dies_when == "asking":
        spare.crash()
    world.run(0.5)
    says_yes(third)
    world.run(1)
    assert holder(giver, 2) == spare.key
    if dies_when == "seated":
        spare.crash()
    world.run(60)
    assert spare.key not in giver.chain.seating.signers, describe(giver)


def test_a_party_of_which_one_goes_out_as_they_come_in_seats_the_other(world):
    dead, resigning, keeper = world.seat("ABC")
    dies(world, dead)
    all_continue(world, [resigning, keeper])
    spare = world.add("BA")
    world.visit(spare, keeper)
    world.run(1.5)
    goes_out(world, resigning)
    all_agree(world, keeper)
    assert gets(world, spare, 0, keeper) and not spare.told(TurnedAway)


def test_a_spare_that_gave_a_seat_away_takes_another_from_a_dead_laptop(world):
    first, dead, keeper = world.seat("ABC")
    spare = to_spare(world, "A", 0, first, dead, keeper)
    moves_to(world, first, 0, spare, dead, keeper)
    dies(world, dead)
    moves_to(world, spare, 1, first, keeper)
    assert plays_on(world, [first, spare, keeper])


def test_a_seat_is_taken_over_in_the_last_round_and_the_game_ends(world):
    dead, other = world.seat("AB", time_limit=5)
    world.until(lambda: events(other, LastRound))
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    for laptop in spare, other:
        laptop.set_options(autoplay="buyer")
    world.until(lambda: spare.status.is_over and other.status.is_over)
    assert "The old computer of A was missing, and has not confirmed this." in verify(other)


def test_a_replayed_request_of_the_dead_laptop_costs_only_one_more_answer(world):
    dead, keeper, pest = world.seat("ABC")
    world.block([dead], [keeper, pest])
    all_continue(world, [keeper, pest])
    ticket = keeper.chain.seating.ticket(dead.key)
    kept = []
    dead.tamper = lambda _, data: kept.append(data) or []
    world.connect(dead, pest)
    dead.do(lambda playing: playing.admission.ask_with(ticket))
    request = next(data for data in kept if b"request" in data)
    dies(world, dead)
    pest.is_honest = False
    pest.on_tick = lambda _: world.carry(pest, keeper, request)
    world.until(lambda: dead.key in keeper.chain.seating.signers)
    world.run(5)
    assert plays_on(world, [to_spare(world, "A", 0, keeper, pest), keeper, pest])


def test_a_spare_is_seated_while_a_signer_says_that_it_is_stale(world):
    dead, keeper, pest = world.seat("ABC")
    cheats.rewrite(
        pest, lambda frame: [msgspec.structs.replace(frame, is_stale=True) if isinstance(frame, StatusFrame) else frame]
    )
    cheats.ask_for_no_seat(pest)
    dies(world, dead)
    assert plays_on(world, [to_spare(world, "A", 0, keeper), keeper])


def test_a_request_that_the_asker_takes_back_after_the_drop_lets_the_table_play_on(world):
    dead, keeper = world.seat("AB")
    dies(world, dead)
    spare = spare_asks(world, keeper, "A")
    says_yes(keeper)
    world.until(lambda: spare.status)
    spare.node.stop_asking()
    world.run(3)
    assert holder(keeper, 0) == dead.key and not keeper.status.seats_agreed
    assert RequestEnd.WITHDRAWN in [each.why for each in keeper.told(SeatRequestEnded)]
    assert plays_on(world, [keeper])


# S3: nobody loses a seat, or has it used against them, without accepting it.


def test_the_receiver_cannot_take_back_the_givers_last_move(world):
    giver, receiver = world.seat("AB")
    roll(world, giver)
    giver.play_as("buyer")
    world.run(1)
    move = giver.history.adapter.votes.latest_move(0)
    moves_to(world, receiver, 0, giver)
    with pytest.raises(TableError, match=TableCode.NOTHING_TO_UNDO):
        receiver.play(Undo(move.number), 0)


def test_a_keyboards_vote_to_finish_does_not_count_for_the_seat_that_it_takes(world):
    dead, other = world.seat("AB")
    plays(world, other, Finish())
    dies(world, dead)
    moves_to(world, other, 0)
    assert not other.status.is_over and other.status.seats_asked_to_finish == [0]


def test_a_stolen_seat_that_was_away_is_asked_about_by_name(world):
    victim, cheat = world.seat("AB")
    victim.node.go_away(0)
    world.run(2)
    cheats.take_their_seat(cheat, None, seat=0)
    assert [lost.seat for lost in is_asked(world, victim).seats_to_decide] == [0]
    world.run(130)
    assert victim.status.own_seats == (0,) and not victim.history.transfers and cheat.history.claims()


def test_a_seat_that_is_stolen_in_a_game_that_then_ends_is_not_accepted_by_rejoin(world):
    victim, cheat = world.seat("AB")
    cheats.take_their_seat(cheat, None, seat=0)
    world.run(0.1)
    cheat.play(Resign(), 0)
    world.until(lambda: victim.split and victim.split.summary.is_over)
    with pytest.raises(TableError, match=TableCode.NAME_THE_SEAT):
        victim.node.rejoin()
    with pytest.raises(TableError):
        victim.node.sit(0)
    assert not audited(record_of(cheat)).is_confirmed
    victim.go_on()
    world.until(lambda: victim.chain.seating.signers == (victim.key,))
    assert plays_on(world, [victim])


def test_a_spare_whose_seat_is_stolen_by_the_old_laptop_is_asked_by_name(world):
    old, other = world.seat("AB")
    spare = to_spare(world, "A", 0, old, other)
    plays_on(world, [spare, other], rounds=4)
    other.crash()
    cheats.take_their_seat(old, None, seat=0)
    world.run(20)
    assert holder(old, 0) == old.key and spare.status.own_seats == (0,)
    assert [lost.seat for lost in spare.split.seats_to_decide] == [0]
    assert old.history.is_claim(old.history.transfers[-1])


def test_give_for_a_summary_is_refused_after_the_table_has_gone_back(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    split = is_asked(world, old)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    other.rejoin()
    world.run(5)
    with pytest.raises(TableError):
        old.node.give(0, split.id)
    assert holder(other, 0) == old.key and plays_on(world, [old, other])


def test_a_seat_that_was_moved_off_a_cheats_keyboard_is_not_closed_with_it(world):
    pair, keeper = world.seat(["AE", "B"])
    spare = to_spare(world, "E", 1, pair, keeper)
    plays_on(world, [pair, spare, keeper], rounds=2)
    signs_twice(world, pair)
    assert keeper.chain.seating.closed == {pair.key} and spare.is_signer and plays_on(world, [spare, keeper])


# S4: a result says who played.


def test_an_acceptance_in_the_victims_name_by_the_thief_clears_no_claim(world):
    victim, honest, cheat = world.seat("ABC")
    dies(world, victim)
    moves_to(world, cheat, 0, honest)
    cheat.is_honest = False
    chain = cheat.chain
    forged = cheat.identity.seal("acceptance", Acceptance(victim.key, chain.game, chain.height, chain.head))
    world.carry(cheat, honest, pack(AcceptanceFrame(forged.raw)))
    world.run(3)
    assert honest.history.claims() and "has not confirmed this." in verify(honest)


def test_a_handicap_is_named_after_its_seat_has_changed_hands(world):
    host, guest = world.add("A"), world.add("B")
    host.boot().open(["A"], Setup(load_rules("classic"), True), (), 2)
    host.node.change_handicap(0, 500)
    world.visit(guest, host)
    world.get_ready([guest])
    world.until(lambda: all(each.playing and not each.game.chance for each in (host, guest)))
    world.run(2)
    spare = to_spare(world, "Q", 0, host, guest)
    audit = others_resign(world, [spare, guest], winner=0)
    told = facts(audit.history.transfers, [], audit.genesis.setup, audit.history.people)
    assert "Q took over from A" in verify(spare) and "500 extra" in verify(spare) and told["handicaps"] == {"Q": 500}


def test_a_hand_over_that_was_gone_back_past_is_in_no_result(world):
    old, other = world.seat("AB")
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    is_asked(world, old)
    old.rewind()
    world.until(lambda: other.status.rewind_request)
    other.rejoin()
    world.run(5)
    audit = others_resign(world, [other, old], winner=0)
    assert audit.is_confirmed and not how_it_was_played(audit.history, audit.genesis.setup)


def test_an_absent_player_is_named_for_each_of_two_gifts_and_not_for_a_third(world):
    first, second, absent = world.seat("ABC", pace=60)
    dies(world, absent)
    all_continue(world, [first, second])
    spare = to_spare(world, "A", 0, first, second)
    moves_to(world, first, 0, spare, second)
    absent.restart()
    comes_back(world, absent)
    world.run(2)
    moves_to(world, spare, 0, first, second, absent)
    assert [each.absent for each in audited(record_of(absent)).history.transfers] == [("C",), ("C",), ()]


@pytest.mark.parametrize("base", ["classic", "electrowind", "millionaer"])
def test_a_card_or_square_of_another_kind_is_named_as_a_changed_rule(base):
    original, named = msgspec.json.encode(load_rules(base)), 0
    for number in range(len(load_rules(base).decks[0].cards)):
        for change in "none", "jail-free", "gone", "moved":
            draft = msgspec.json.decode(original)
            cards = draft["decks"][0]["cards"]
            card = cards.pop(number)
            if change == "moved":
                draft["decks"][-1]["cards"].append(card | {"id": "moved"})
            elif change != "gone":
                cards.insert(number, {"effect": change, "id": card["id"], "text": "Sing"})
            with suppress(BadRules):
                lines = circumstances([], [], Setup(read_rules(draft)), ["A", "B"], in_full=True)
                assert change == card["effect"] or any(card["id"] in line for line in lines), (card, change, lines)
                named += 1
    assert named > 10


# Honest tables with bots and shared keyboards, on slow links, where laptops stop in the middle of a step.


def answers_its_screen(laptop):
    status = laptop.status
    with suppress(TableError):
        if status.rewind_request:
            laptop.rejoin()
        elif status.split and (status.split.advised or status.split.was_declined):
            lost = status.split.seats_to_decide
            laptop.call(laptop.node.give, lost[0].seat, status.split.id) if lost else laptop.rejoin()
        elif laptop.node.status.applicants:
            laptop.call(laptop.node.admit, laptop.node.status.applicants[0].key)
        else:
            says_yes(laptop)


def mishap(world, rng, table):
    laptop = rng.choice(table)
    if not laptop.node and laptop.disk:
        laptop.restart()
        if rng.random() < 0.3:
            laptop.call(laptop.node.sit_when_caught_up, [rng.choice("AEBC")])
        return
    if not laptop.status:
        return
    node, seat = laptop.node, rng.randrange(5)
    choices = [
        *3 * [lambda: laptop.call(node.sit, seat, rng.choice([None, None, "Q"]))],
        *2 * [lambda: laptop.play_as("buyer")],
        lambda: setattr(laptop, "fuse", rng.randrange(30)),
        lambda: laptop.crash(quietly=True),
        lambda: world.heal() if world.blocked else world.block([laptop], rng.sample(table, 2)),
        lambda: len(laptop.game.in_game()) > 3 and laptop.play(Resign(), seat),
        lambda: laptop.play(End(), seat),
        lambda: laptop.call(node.stop_asking),
        laptop.go_on,
        laptop.rewind,
    ]
    if len(table) < 6 and not laptop.status.is_over:
        choices.append(lambda: table.append(spare_asks(world, laptop, rng.choice("AEBCN"))))
    with suppress(TableError, Refused):
        rng.choice(choices)()


def has_mishaps(world, rng, table, *, count, pauses):
    """After each mishap and a pause, some of the players answer what their screens ask."""
    for _ in range(count):
        mishap(world, rng, table)
        world.run(rng.choice(pauses))
        for laptop in table:
            if laptop.status and rng.random() < 0.6:
                answers_its_screen(laptop)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_mishaps_some_survivors_seat_a_spare_and_agree_on_the_story(seed):
    world, rng = World(seed), random.Random(seed)
    table = world.seat(["AE", "B", "C"], "start-cash=20000", bots=["buyer"], pace=20, is_open=seed % 2 == 0)
    world.delay = rng.choice([0.01, 0.1])
    has_mishaps(world, rng, table, count=50, pauses=[0.05, 0.5, 1, 3])
    for laptop in table:
        laptop.crash()
    world.heal()
    owners = [each for each in table[:3] if rng.random() < 0.6] or table[:1]
    survivors = owners + [each for each in table[3:] if each.disk and rng.random() < 0.5]
    for laptop in survivors:
        laptop.restart()
        laptop.on_tick = answers_its_screen
    for _ in range(6):
        world.run(10)
        for laptop in survivors:
            if laptop.status.waiting.missing:
                with suppress(TableError):
                    laptop.go_on()
    contact = next(each for each in survivors if each.is_signer)
    seat = rng.choice(contact.game.in_game())
    spare = spare_asks(world, contact, "Z", seat=seat)
    world.run(20)
    everyone = [*owners, spare]
    assert spare.status and all(holder(each, seat) == spare.key for each in everyone), list(map(describe, survivors))
    stories = {tuple(how_it_was_played(each.history, each.genesis.setup)) for each in everyone}
    audit = audited(record_of(spare))
    assert stories == {tuple(how_it_was_played(audit.history, audit.genesis.setup))}
