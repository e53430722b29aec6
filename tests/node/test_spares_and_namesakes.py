"""Hand-overs at second tries, in races and under names that nearly match (S2 to S4)."""

from contextlib import suppress
from functools import partial

import msgspec
import pytest

from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import circumstances
from p2pgame.data import load_rules
from p2pgame.engine import BadRules, Resign, Roll, read_rules
from p2pgame.errors import TableError
from p2pgame.node.notices import Split, TurnedAway
from p2pgame.record.setup import Setup
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of
from tests.cluster.recovery import describe
from tests.node.seats import all_agree, dies, goes_out, holder, others_resign, says_yes, signs_twice, spare_asks
from tests.node.test_names_over_time import agrees, gets, settle, story, to_spare


def verify(laptop):
    return "\n".join(_report(audited(record_of(laptop))))


def blamed(laptop):
    """Returns the names in the proof, on which the screen and `verify` must agree."""
    [proof] = audited(record_of(laptop)).cheats
    assert proof.names == laptop.status.cheats
    return proof.names


def watches(world, contact):
    watcher = spare_asks(world, contact, "W", wants_seat=False)
    world.until(lambda: watcher.status and watcher.chain.head == contact.chain.head)
    return watcher


def joins_again(laptop, *names):
    """`join` on a computer that has this game's save resumes it, and asks with `sit_when_caught_up`."""
    laptop.crash()
    laptop.restart()
    laptop.node.sit_when_caught_up(names)


def is_put_to(world, survivor, asker):
    """Someone who is asked about nothing cannot agree. This waits longer than any request lasts."""
    for _ in range(150):
        if survivor.status.seat_questions:
            return True
        world.run(1)
    pytest.fail(f"nobody was asked: {describe(survivor)}; {describe(asker)}, asking for {asker.status.asking_for}")


# S2: a spare that has the game's save, at a survivor who does not sign.


def split_and_both_sides_die(world):
    """The survivor was with A, and the spare watched B. Each side went on, and then lost its only signer."""
    a, b, survivor = world.seat("ABC", pace=30)
    watcher = watches(world, a)
    goes_out(world, survivor)
    world.block([a, survivor], [b, watcher])
    all_continue(world, [a])
    all_continue(world, [b])
    world.run(2)
    assert survivor.chain.head == a.chain.head != b.chain.head == watcher.chain.head
    a.crash()
    dies(world, b)
    world.heal()
    return survivor, watcher


def test_a_new_spare_is_seated_by_one_who_is_out_after_both_sides_died(world):
    survivor, _ = split_and_both_sides_die(world)
    assert to_spare(world, "A", 0, survivor).is_signer


def test_a_spare_that_watched_the_other_side_is_put_to_a_survivor_who_is_out(world):
    survivor, watcher = split_and_both_sides_die(world)
    joins_again(watcher, "A")
    assert is_put_to(world, survivor, watcher) and gets(world, watcher, 0, survivor)


def test_a_spare_that_watched_the_other_side_is_seated_once_the_survivor_goes_on_alone(world):
    survivor, watcher = split_and_both_sides_die(world)
    joins_again(watcher, "A")
    world.run(10)
    survivor.go_on()
    assert gets(world, watcher, 0, survivor)


def test_a_spare_that_watched_the_other_side_is_put_to_a_survivor_who_gave_their_seat_away(world):
    survivor, b = world.seat("AB", pace=30)
    watcher = watches(world, b)
    first = to_spare(world, "A", 0, survivor, b)
    world.block([survivor, first], [b, watcher])
    all_continue(world, [first])
    all_continue(world, [b])
    world.run(2)
    b.crash()
    dies(world, first)
    world.heal()
    joins_again(watcher, "B")
    assert is_put_to(world, survivor, watcher) and gets(world, watcher, 1, survivor)


def lone_drop_by_a_later_cheat(world):
    """B goes on alone while A's lid is closed. A comes back, and B is later convicted and closed."""
    a, cheat, out = world.seat("ABC", pace=30)
    watcher = watches(world, out)
    goes_out(world, out)
    watcher.crash()
    dies(world, a)
    all_continue(world, [cheat])
    a.restart()
    comes_back(world, a)
    world.run(2)
    signs_twice(world, cheat)
    assert cheat.key in out.chain.seating.closed
    cheat.crash()
    return a, out, watcher


def test_a_new_spare_passes_a_cheats_old_drop_at_a_survivor_who_is_out(world):
    a, out, _ = lone_drop_by_a_later_cheat(world)
    dies(world, a)
    assert to_spare(world, "A", 0, out).is_signer


def test_a_resumed_spare_passes_a_cheats_old_drop_at_a_survivor_who_is_out(world):
    a, out, watcher = lone_drop_by_a_later_cheat(world)
    dies(world, a)
    watcher.restart()
    watcher.node.sit_when_caught_up(["A"])
    assert is_put_to(world, out, watcher) and gets(world, watcher, 0, out)


def test_a_resumed_spare_passes_a_cheats_old_drop_once_the_survivor_goes_on_alone(world):
    a, out, watcher = lone_drop_by_a_later_cheat(world)
    dies(world, a)
    watcher.restart()
    watcher.node.sit_when_caught_up(["A"])
    world.run(10)
    out.go_on()
    assert gets(world, watcher, 0, out)


def test_a_spare_that_reaches_the_signer_only_through_another_is_seated_where_nobody_cheated(world):
    a, b, out = world.seat("ABC", pace=30)
    goes_out(world, out)
    dies(world, a)
    all_continue(world, [b])
    spare = world.add("S")
    world.block([spare], [b])
    world.visit(spare, out, names=["A"], wants_seat=False)
    world.run(20)
    spare.node.sit(0)
    assert gets(world, spare, 0, b, out)


def test_a_spare_that_reaches_the_signer_only_through_another_passes_a_cheats_old_drop(world):
    a, out, _ = lone_drop_by_a_later_cheat(world)
    spare = world.add("S")
    world.block([spare], [a])
    world.visit(spare, out, names=["A"], wants_seat=False)
    world.run(20)
    spare.node.sit(0)
    assert gets(world, spare, 0, a, out, seconds=70)


# S2: a party's second try.


def party_is_switched_off_before_its_first_seat_comes(world):
    dead, b, c = world.seat(["AE", "B", "C"], pace=30)
    dies(world, dead)
    all_continue(world, [b, c])
    spare = world.add("AE")
    world.visit(spare, b)
    world.run(1.5)
    says_yes(b)
    world.run(2)
    spare.crash(quietly=True)
    says_yes(c)
    world.run(10)
    assert [holder(b, seat) for seat in (0, 1)] == [spare.key, dead.key]
    return spare, b, c


def test_a_party_that_joins_again_finds_the_seat_that_came_while_it_was_off(world):
    spare, b, c = party_is_switched_off_before_its_first_seat_comes(world)
    spare.restart()
    assert comes_back(world, spare)
    spare.node.sit(1)
    assert gets(world, spare, 1, b, c) and spare.status.own_seats == (0, 1)


def test_a_party_that_joins_again_still_asks_for_its_second_seat(world):
    spare, b, c = party_is_switched_off_before_its_first_seat_comes(world)
    all_continue(world, [b, c])
    spare.restart()
    assert not spare.status.own_seats  # So the launcher passes both names.
    spare.node.sit_when_caught_up(["A", "E"])
    comes_back(world, spare)
    assert gets(world, spare, 1, b, c)


def test_a_player_who_joins_again_and_has_the_seat_is_not_told_that_no_seat_is_free(world):
    dead, b, c = world.seat("ABC", pace=30)
    dies(world, dead)
    all_continue(world, [b, c])
    spare = spare_asks(world, b, "A")
    all_agree(world, b)
    spare.crash(quietly=True)
    all_agree(world, c)
    spare.restart()
    spare.node.sit_when_caught_up(["A"])
    world.run(5)
    comes_back(world, spare)
    world.run(5)
    assert spare.status.own_seats == (0,) and not spare.told(TurnedAway)


# S2: crashes in hand-overs that take several steps.


def keeps_trying(world, receiver, seat, table):
    """Whoever has crashed starts again. All answer their screens, and the receiver asks until it has the seat."""
    for _ in range(120):
        for laptop in table:
            if not laptop.node:
                laptop.restart()
            with suppress(TableError):
                if laptop.status.is_asked and not laptop.split.seats_to_decide:
                    laptop.rejoin()
                elif laptop is receiver and not laptop.status.asking_for:
                    laptop.call(laptop.node.sit, seat)
                agrees(laptop)
        world.run(1)
        is_whole = all(each.node for each in table) and len({each.chain.head for each in table}) == 1
        if is_whole and holder(receiver, seat) == receiver.key:
            return True
    pytest.fail(str(list(map(describe, table))))


@pytest.mark.parametrize("fuse", [3, 9, 15, 24])
@pytest.mark.parametrize("who", [0, 1])
def test_a_crash_while_an_old_laptop_gets_its_seat_from_a_dead_spare_in_a_throw(world, who, fuse):
    old, b = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, b)
    cheats.never_reveal(spare)
    spare.play(Roll())
    world.run(1)
    dies(world, spare)
    old.restart()
    is_asked(world, old)
    (old, b)[who].fuse = fuse
    assert keeps_trying(world, old, 0, [old, b])
    old.fuse = b.fuse = None
    settle(world, [old, b], wants_seats=True)
    assert [each.giver for each in b.history.claims()] == [spare.key]
    assert plays_on(world, [old, b], rounds=4)


@pytest.mark.parametrize("fuse", [4, 12, 20])
def test_a_survivor_who_is_out_crashes_while_it_takes_a_seat_itself(world, fuse):
    a, b, out = world.seat("ABC", pace=30)
    watcher = watches(world, out)
    goes_out(world, out)
    a.crash()
    dies(world, b)
    out.fuse = fuse
    assert keeps_trying(world, out, 1, [out, watcher])


@pytest.mark.parametrize("delay", [0.02, 0.3])
def test_a_spare_and_a_keyboard_ask_for_two_seats_of_one_dead_laptop_over_slow_links(world, delay):
    dead, b, c = world.seat(["AE", "B", "C"], pace=30, is_open=False)
    dies(world, dead)
    world.delay = delay
    b.node.sit(1)
    spare = to_spare(world, "A", 0, c, b)
    assert gets(world, b, 1, c, spare) and story(spare) == story(b) == story(c)


def test_a_player_moves_three_times_and_each_computer_dies_as_it_is_seated(world):
    dead, b = world.seat("AB", pace=30)
    for _ in range(3):
        dies(world, dead)
        dead = spare_asks(world, b, "A")
        says_yes(b)
        world.until(lambda dead=dead: holder(b, 0) == dead.key)
    world.run(2)
    assert plays_on(world, [dead, b], rounds=4) and len(b.history.claims()) == 3


# S3: nobody loses a seat without accepting it.


def test_two_gives_do_not_cover_a_third_seat_that_is_taken_between_them(world):
    victim, cheat = world.seat(["AEF", "B"], pace=30)
    world.block([victim], [cheat])
    cheats.take_their_seat(cheat, world.rng, seat=0)
    cheats.take_their_seat(cheat, world.rng, seat=1)
    world.heal()
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0, 1]
    victim.node.give(0)
    cheats.take_their_seat(cheat, world.rng, seat=2)
    world.run(3)
    victim.node.give(1)
    world.run(15)
    assert victim.status.own_seats == (2,) and [each.seat for each in victim.split.seats_to_decide] == [2]
    assert [each.seat for each in cheat.history.claims()] == [2]


@pytest.mark.parametrize("command", ["rejoin", "come_back", "stop_asking", "player_is_here"])
def test_no_other_command_accepts_a_theft_after_sit(world, command):
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    with suppress(TableError):
        getattr(victim.node, command)(*[None] * (command == "rejoin"))
    world.run(130)
    assert holder(victim, 0) == victim.key and cheat.history.claims()


def test_a_seat_that_the_thief_passes_to_an_honest_spare_is_still_asked_about(world):
    victim, cheat = world.seat("AB", pace=30)
    dies(world, victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    spare = to_spare(world, "N", 0, cheat)
    dies(world, cheat)
    all_continue(world, [spare])
    victim.restart()
    assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
    assert keeps_trying(world, victim, 0, [victim, spare])


def test_a_fork_that_closes_a_spares_seat_is_not_offered_to_its_old_laptop(world):
    old, cheat = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, cheat)
    dies(world, spare)
    cheats.close_their_seats(cheat, world.rng)
    assert spare.key in cheat.chain.seating.closed
    old.restart()
    world.run(30)
    assert not old.told(Split)
    old.go_on()
    world.run(5)
    assert plays_on(world, [old], rounds=4)


def test_a_closing_that_comes_after_sit_does_not_cost_the_seat(world):
    old, cheat = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, cheat)
    old.restart()
    is_asked(world, old)
    old.node.sit(0)
    world.run(1)
    spare.crash()
    cheats.close_their_seats(cheat, world.rng)
    world.run(20)
    assert holder(old, 0) == old.key and not old.status.is_asked and not old.status.asking_for


def test_a_give_is_not_made_after_the_asker_restarts_much_later_and_asks_again(world):
    a, b, c = world.seat("ABC", pace=30)
    b.node.sit(0)
    world.run(1)
    a.node.give(0)
    b.crash()
    world.run(10)
    b.restart()
    world.run(3)
    b.node.sit(0)
    world.run(1)
    all_agree(world, c)
    assert holder(a, 0) == a.key and [each.is_yours for each in a.status.seat_questions] == [True]


def test_a_yes_to_a_stale_question_id_gives_no_seat_that_has_come_here_since(world):
    dead, b, c = world.seat("ABC", pace=30)
    dies(world, dead)
    all_continue(world, [b, c])
    watcher = watches(world, b)
    watcher.node.sit(0)
    world.run(1)
    [old_question] = b.status.seat_questions
    watcher.node.stop_asking()
    world.run(1)
    b.node.sit(0)
    gets(world, b, 0, c)
    watcher.node.sit(0)
    world.run(1)
    all_agree(world, c)
    for answer in partial(b.node.answer_seat_request, agrees=True), partial(b.node.give, 0):
        with pytest.raises(TableError):
            answer(old_question.id)
    world.run(5)
    assert holder(b, 0) == b.key


# S4: a result says who played.


@pytest.mark.parametrize(("made_up", "real"), [("Åse", "Åse"), ("åse", "Åse"), ("Ase", "Åse")])
def test_a_proof_quotes_a_shed_name_that_a_newcomer_has_taken_however_it_is_spelled(world, made_up, real):
    a, cheat = world.seat("AB", bots=["buyer", "buyer"], pace=30)
    cheat.node.sit(2, made_up)
    gets(world, cheat, 2, a)
    a.node.sit(2, "Q")
    gets(world, a, 2, cheat)
    to_spare(world, real, 3, a, cheat)
    signs_twice(world, cheat)
    assert blamed(a) == ("B", f'"{made_up}"'), verify(a)


def test_a_proof_quotes_a_made_up_name_that_went_out_before_a_newcomer_took_it(world):
    """The cheat resigns its seat "N". A result then calls the newcomer N too, and N wins."""
    a, cheat = world.seat("AB", bots=["buyer", "buyer"], pace=30)
    cheat.node.sit(2, "N")
    gets(world, cheat, 2, a)
    cheat.play(Resign(), 2)
    world.run(1)
    newcomer = to_spare(world, "N", 3, a, cheat)
    signs_twice(world, cheat)
    assert holder(a, 3) == newcomer.key and a.history.people[3] == "N"
    assert "N" not in blamed(a), verify(a)


def test_a_proof_quotes_the_name_of_one_who_is_out_when_it_was_taken_in_two_steps(world):
    """The seat is "A 2" throughout. Once A is out, a second hand-over makes it A's in the result."""
    a, honest, cheat = world.seat("ABC", bots=["buyer"], pace=30)
    cheat.node.sit(3, "A")
    gets(world, cheat, 3, a, honest)
    goes_out(world, a)
    twin = to_spare(world, "A", 3, cheat, honest)
    plays_on(world, [honest, cheat, twin], rounds=2)
    signs_twice(world, twin)
    assert honest.history.people[3] == "A"
    assert all(name.startswith('"') for name in blamed(honest)), verify(honest)


def test_a_result_is_unconfirmed_under_the_name_of_a_seat_that_went_bankrupt_without_its_player(world):
    """A's stand-in goes bankrupt on B's lone dice. A second key then plays a bot's seat as A."""
    victim, cheat = world.seat("AB", "start-cash=20", bots=["buyer"], pace=0.5)
    dies(world, victim)
    world.dice.throw((1, 1))
    world.dice.draw("hospital")
    all_continue(world, [cheat])
    world.until(lambda: cheat.game.players[0].out)
    to_spare(world, "A", 2, cheat)
    history = others_resign(world, [cheat], winner=2).history
    assert history.people[2] == "A" and victim.key in history.unconfirmed_keys()
    assert "A" in history.unconfirmed(), verify(cheat)


def test_a_stolen_name_is_a_claim_in_a_seat_that_was_numbered_first(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    dies(world, victim)
    all_continue(world, [cheat])
    first = to_spare(world, "A", 2, cheat)
    cheat.node.sit(0, "Q")
    gets(world, cheat, 0, first)
    to_spare(world, "a", 2, cheat, first)
    assert ["not confirmed" in line for line in story(cheat)] == [False, True, True]


def test_a_result_names_those_absent_at_each_of_a_partys_two_hand_overs(world):
    dead, b, c = world.seat(["AE", "B", "C"], pace=30)
    c.leave()
    world.run(2)
    c.crash()
    dies(world, dead)
    spare = world.add("AE")
    world.visit(spare, b)
    gets(world, spare, 0, b)
    gets(world, spare, 1, b)
    others_resign(world, [b, spare], winner=2)
    lines = story(b)
    assert len(lines) == 2 and lines == story(spare)
    assert all("has not confirmed" in line and line.endswith("C was absent then.") for line in lines)


def test_a_claim_is_cleared_at_a_spare_that_hears_of_the_give_only_through_a_spectator(world):
    old, b = world.seat("AB", pace=30)
    watcher = watches(world, b)
    dies(world, old)
    spare = to_spare(world, "A", 0, b)
    world.block([old], [b, spare])
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(5)
    assert story(spare) == story(watcher) == story(old) and not spare.history.claims()


def drafts_with_other_words(base):
    """Yields the rules with one word that is not only a label replaced by another that stands in such a place."""
    original = msgspec.json.encode(load_rules(base))
    places, words = [], {}

    def walk(value, path):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                walk(each, (*path, key))
        elif isinstance(value, str) and len(path) > 1:
            places.append((path, value))
            words.setdefault(path[-1], set()).add(value)

    walk(msgspec.json.decode(original), ())
    for path, value in places:
        for word in sorted(words[path[-1]] - {value})[:2]:
            draft = place = msgspec.json.decode(original)
            for key in path[:-1]:
                place = place[key]
            place[path[-1]] = word
            yield path, draft


@pytest.mark.parametrize("base", ["classic", "electrowind"])
def test_one_changed_word_is_named_in_a_result(base):
    checked = 0
    for path, draft in drafts_with_other_words(base):
        with suppress(BadRules):
            assert circumstances([], [], Setup(read_rules(draft)), ["A", "B"]), path
            checked += 1
    assert checked > 20
