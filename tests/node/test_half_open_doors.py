"""Hand-overs at half-open doors, under closed lids, by buttons, and beside mocks (S2 to S4)."""

import pytest

from p2pgame.client.answers import Kind
from p2pgame.client.guard import READING_TIME
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.frames import AcceptanceFrame, Directory, Guest, TurnAway
from p2pgame.node.notices import RejectReason, RequestEnd, SeatAsked, SeatRequestEnded, TurnedAway
from p2pgame.node.playing.seat_wishes import LAPSE
from p2pgame.text.i18n import use_language
from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen, words
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays, plays_on, record_of, roll
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, says_yes, spare_asks
from tests.node.test_hand_over_mishaps import watches
from tests.node.test_leaving_and_survivors import named_table
from tests.node.test_names_over_time import gets, sends_answers, story, to_spare


@pytest.fixture
def keyboard(tmp_path):
    use_language("en")
    return lambda laptop: Client(laptop, tmp_path / str(next(laptop.world.serials)))


def presses(client, kind, word):
    """Reads the question of this kind, and presses the button that has this word."""
    client.world.run(READING_TIME + 1)
    [ask, *_] = [ask for ask in client.session.asks if ask.kind is kind]
    client.session.answer(ask, next(answer for answer in ask.answers if word in answer.words))
    client.settle()


def sleeps(world, laptop, seconds):
    """The lid is shut, so the node gets no ticks, and its links die."""
    world.block([laptop], [other for other in world.laptops if other is not laptop])
    laptop.node.tick = lambda: None
    world.run(seconds)
    del laptop.node.tick
    world.heal()


def knocks_at_both_sides(world, one, other, name, **options):
    """The two cannot reach each other, so neither hears whom the other lets in."""
    world.block([one], [other])
    visitor = spare_asks(world, one, name, **options)
    world.run(4)
    return visitor


# S2: a visitor who is inside at one computer, and still at the door of another.


def watcher_asks_from_the_door(world):
    """A lets W in to watch while its link to B is down, and then dies. B has not answered its own door."""
    dead, survivor = world.seat("AB", is_open=False)
    watcher = knocks_at_both_sides(world, dead, survivor, "W", wants_seat=False)
    dead.node.admit(watcher.key)
    world.until(lambda: watcher.status and watcher.chain.head == dead.chain.head)
    dies(world, dead)
    watcher.node.sit(0)
    world.run(10)
    return watcher, survivor


def test_a_watchers_knock_for_a_seat_is_put_to_a_survivor_at_whose_door_it_still_waits(world):
    watcher, survivor = watcher_asks_from_the_door(world)
    assert watcher.status.asking_for == ("A",)
    assert [each.seat for each in survivor.status.seat_questions] == [0], survivor.node.status.applicants


def test_a_watcher_who_still_waits_at_the_survivors_door_is_seated_once_it_is_let_in_to_watch(world):
    watcher, survivor = watcher_asks_from_the_door(world)
    assert gets(world, watcher, 0, survivor) and plays_on(world, [watcher, survivor], rounds=4)


def test_a_knock_that_was_taken_back_elsewhere_leaves_no_question(world):
    giver, other = world.seat("AB", is_open=False)
    spare = knocks_at_both_sides(world, giver, other, "A")
    giver.node.give(0)
    world.run(2)
    spare.node.stop_asking()
    world.heal()
    world.run(3)
    assert not other.status.seat_questions
    assert holder(other, 0) == giver.key and plays_on(world, [giver, other], rounds=4)


def spare_changes_its_mind_at_the_door(world):
    """It has asked for A's seat, and has been let in by a laptop that then dies. Now it wants B's instead."""
    dead, survivor = world.seat(["AB", "C"], is_open=False, pace=30)
    spare = knocks_at_both_sides(world, dead, survivor, "A")
    dead.node.give(0)
    world.run(1)
    dies(world, dead)
    spare.node.stop_asking()
    spare.node.sit(1)
    world.run(10)
    return spare, survivor


def test_a_survivor_is_asked_about_the_seat_that_a_spare_at_its_door_wants_now(world):
    spare, survivor = spare_changes_its_mind_at_the_door(world)
    assert spare.status.asking_for == ("B",)
    assert [each.player for each in survivor.status.seat_questions] == ["B"]


def test_a_spare_that_knocked_for_one_seat_and_then_wants_another_gets_only_that(world):
    spare, survivor = spare_changes_its_mind_at_the_door(world)
    assert gets(world, spare, 1, survivor) and spare.status.own_seats == (1,)


def test_a_yes_on_each_side_of_a_broken_link_seats_the_spare_once(world):
    dead, one, other = world.seat("ABC", is_open=False, pace=30)
    dies(world, dead)
    spare = knocks_at_both_sides(world, one, other, "A")
    says_yes(one)
    says_yes(other)
    world.run(5)
    world.heal()
    for _ in range(40):
        for laptop in one, other, spare:
            if laptop.status.is_asked and laptop.split.seats_to_decide:
                laptop.node.give(0)
            elif laptop.status.is_asked:
                laptop.rejoin()
            says_yes(laptop)
        if holder(spare, 0) != spare.key and not spare.status.asking_for:
            spare.node.sit(0)
        world.run(1)
    assert plays_on(world, [spare, one, other], rounds=4)
    assert len(story(one)) == 1 and story(one) == story(other) == story(spare)


def test_a_no_at_a_door_that_has_not_heard_of_the_spare_costs_nobody_a_seat(world):
    giver, other = world.seat("AB", is_open=False)
    spare = knocks_at_both_sides(world, giver, other, "A")
    giver.node.give(0)
    world.run(1)
    other.node.answer_seat_request(other.status.seat_questions[0].id, agrees=False)
    world.heal()
    world.run(LAPSE + 5)
    assert holder(giver, 0) == giver.key and not spare.status.asking_for
    assert plays_on(world, [giver, other], rounds=4)


# S2 and S3: closed lids.


@pytest.mark.parametrize("sleeper", ["giver", "third", "spare"])
def test_a_lid_that_is_shut_between_give_and_the_last_yes_needs_a_new_give(world, sleeper):
    giver, third = world.seat("AB")
    spare = spare_asks(world, giver, "A")
    all_agree(world, giver)
    sleeps(world, {"giver": giver, "third": third, "spare": spare}[sleeper], LAPSE + 10)
    world.run(4)
    says_yes(third)
    world.run(4)
    assert holder(third, 0) == giver.key
    if not spare.status.asking_for:
        spare.node.sit(0)
    assert gets(world, spare, 0, giver, third)


def test_a_holder_whose_lid_opens_between_the_drop_and_the_hand_over_keeps_the_seat(world):
    sleeper, other = world.seat("AB", pace=30)
    watcher = watches(world, other)
    world.block([sleeper], [other, watcher])
    world.run(5)
    watcher.node.sit(0)
    world.run(1)
    world.block([watcher], [other])
    says_yes(other)
    world.until(lambda: sleeper.key not in other.chain.seating.signers)
    world.blocked.discard(frozenset((sleeper.key, other.key)))
    assert comes_back(world, sleeper)
    world.heal()
    world.run(10)
    assert holder(other, 0) == sleeper.key and not watcher.status.asking_for
    assert plays_on(world, [sleeper, other], rounds=4)


def test_an_old_laptop_that_sleeps_after_sit_still_gets_its_seat(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    moves_to(world, other, 0)
    old.restart()
    old.node.sit(0, None, is_asked(world, old).id)
    sleeps(world, old, 150)
    world.run(3)
    assert other.history.claims()
    assert gets(world, other, 1) and gets(world, old, 0, other)
    assert plays_on(world, [old, other], rounds=4) and not other.history.claims()


# S2 and S3: the buttons, under names that a typed line could misread.

ODD = [("a as b", "a"), ("@2", "@1"), ("Bjorn", "Bjørn"), ("Ola", "Ola."), ("b: give", "b"), ("as", "{0}")]


@pytest.mark.parametrize("names", ODD, ids=str)
def test_the_summarys_buttons_mean_the_seat_that_they_name(world, keyboard, names):
    old, other = named_table(world, list(names), ["K"])
    other.set_options(pace=30)
    dies(world, old)
    for seat in 0, 1:
        moves_to(world, other, seat)
    old.restart()
    client = keyboard(old)
    is_asked(world, old)
    presses(client, Kind.SUMMARY, "give")
    assert old.split.given == (0,)
    presses(client, Kind.SUMMARY, "sit")
    all_agree(world, other)
    assert not client.refusals and old.status.own_seats == (1,) and holder(old, 0) == other.key
    assert list(old.history.names) == [*names, "K"]


def test_a_summary_whose_seat_has_gone_out_since_can_still_be_answered_by_its_buttons(world, keyboard):
    old, other, third = world.seat("ABC", pace=30)
    dies(world, old)
    moves_to(world, other, 0, third)
    old.restart()
    client = keyboard(old)
    is_asked(world, old)
    other.play(Resign(), 0)
    world.run(3)
    presses(client, Kind.SUMMARY, "sit")
    assert holder(old, 0) == old.key and third.history.claims()
    presses(client, Kind.SUMMARY, "give")
    world.run(5)
    assert old.chain.head == third.chain.head and not third.history.claims()


def test_the_warning_before_sit_does_not_cover_a_throw_that_begins_under_it(world, keyboard):
    dead, survivor = world.seat("AB")
    client = keyboard(survivor)
    cheats.never_reveal(dead)
    world.block([dead], [survivor])
    world.run(5)
    client.type("sit A")
    assert client.question
    world.heal()
    roll(world, dead)
    world.until(lambda: survivor.chain.is_drawing)
    dies(world, dead)
    presses(client, Kind.CONFIRMATION, "yes")
    [question] = survivor.status.seat_questions
    assert question.plan.may_have_seen == ("A",) and holder(survivor, 0) == dead.key
    presses(client, Kind.HAND_OVER, "yes")
    assert gets(world, survivor, 0)


def test_a_give_that_was_typed_for_a_spare_does_not_go_to_the_mock_that_replaces_it(world, keyboard):
    giver, mock = world.seat("AB")
    client = keyboard(giver)
    spare = watches(world, giver)
    spare.node.sit(0)
    world.run(READING_TIME + 1)
    client.session.note_typing(True)
    mock.node.sit(0)
    spare.node.stop_asking()
    world.run(READING_TIME + 1)
    client.type("give A")
    world.run(3)
    assert client.refusals and holder(giver, 0) == giver.key


def test_the_join_them_dialog_of_a_declined_theft_gives_nothing_after_a_second_theft(world, keyboard):
    victim, mock = world.seat(["AB", "C"], pace=30)
    client = keyboard(victim)
    cheats.take_their_seat(mock, world.rng, seat=0)
    cheats.never_give_way(mock)
    is_asked(world, victim)
    victim.go_on()
    world.until(lambda: victim.split and not victim.split.advised)
    world.run(READING_TIME + 1)
    client.type("give A")
    assert client.question
    cheats.take_their_seat(mock, world.rng, seat=1)
    presses(client, Kind.CONFIRMATION, "yes")
    world.run(5)
    assert holder(victim, 1) == victim.key
    assert 1 in [each.seat for each in audited(record_of(mock)).history.claims()]


# S2 and S3: mocks.


def test_a_mock_who_is_out_and_says_every_ending_for_the_spare_ends_nothing(world):
    dead, survivor, mock = world.seat("ABC")
    goes_out(world, mock)
    dies(world, dead)
    spare = watches(world, survivor)
    spare.node.sit(0)
    world.run(1)
    [question] = survivor.status.seat_questions
    for why in RequestEnd:
        sends_answers(mock, [spare, survivor], ended=[(question.request, why)])
        world.carry(mock, spare, pack(TurnAway(RejectReason.DENIED)))
        world.run(0.5)
    all_agree(world, survivor)
    assert holder(survivor, 0) == spare.key and not spare.told((TurnedAway, SeatRequestEnded))


def test_a_mock_that_renames_the_spare_in_its_directory_does_not_rename_the_seat(world):
    dead, survivor, mock = world.seat("ABC")
    goes_out(world, mock)
    dies(world, dead)
    spare = world.add("S")
    mock.is_honest = False

    def renames(_):
        for other in list(mock.cables):
            world.carry(mock, other, pack(Directory((), (Guest(spare.key, "B"),))))

    mock.on_tick = renames
    world.visit(spare, survivor, names=["A"])
    assert gets(world, spare, 0, survivor) and list(survivor.history.names) == ["A", "B", "C"]


def test_a_mock_who_says_yes_only_to_a_program_takes_no_seat_of_that_program(world):
    program, mock = world.seat("AB", pace=30)
    program.set_options(autoplay="buyer")
    mock.node.sit(0)
    for _ in range(10):
        world.run(0.5)
        cheats.carry_hand_over(mock, cheats.signed_hand_over(mock, mock.chain, 0, "A"))
    assert program.told(SeatAsked) and holder(program, 0) == program.key and not program.history.transfers


def test_a_mock_that_calls_the_given_seat_a_bots_gets_no_bot_by_that_give(world):
    giver, mock = world.seat("AB", bots=["buyer"], pace=30)
    cheats.send_wishes(mock, [SeatWanted(cheats.signed_hand_over(mock, mock.chain, 0, "Q"), False)], [giver])
    world.run(0.5)
    giver.node.give(0)
    raw = cheats.signed_hand_over(mock, mock.chain, 2, "Q")
    cheats.send_wishes(mock, [SeatWanted(raw, True)], [giver])
    cheats.carry_hand_over(mock, raw)
    world.run(3)
    assert not giver.history.transfers and plays_on(world, [giver, mock], rounds=4)


def test_a_mock_that_signs_only_for_old_heads_frees_the_table_after_a_minute(world):
    giver, other = world.seat("AB")
    mock = watches(world, giver)
    raw = cheats.signed_hand_over(mock, mock.chain, 0, "A")
    plays_on(world, [giver, other], rounds=3)
    mock.on_tick = lambda _: cheats.send_wishes(mock, [SeatWanted(raw, False)], [giver, other])
    world.run(1)
    all_agree(world, giver, other)
    world.run(LAPSE)
    assert plays_on(world, [giver, other], rounds=4) and holder(other, 0) == giver.key


def test_a_thief_who_plays_on_after_sit_gets_no_acceptance_with_the_seat(world):
    victim, mock = world.seat("AB", pace=30)
    cheats.take_their_seat(mock, world.rng, seat=0)
    victim.node.sit(0, None, is_asked(world, victim).id)
    world.run(1)
    height = victim.chain.height
    plays_on(world, [mock], rounds=4)
    all_agree(world, mock)
    assert holder(mock, 0) == victim.key and victim.chain.height == height and victim.status.is_asked
    assert mock.history.transfers[0] in audited(record_of(mock)).history.claims()


def test_a_theft_of_the_seat_that_a_spare_has_just_asked_for_is_not_undone_by_rejoin(world):
    victim, mock = world.seat("AB", pace=30)
    spare = watches(world, victim)
    spare.node.sit(0)
    world.run(1)
    victim.node.give(0)
    cheats.take_their_seat(mock, world.rng, seat=0)
    is_asked(world, victim)
    with pytest.raises(TableError):
        victim.node.rejoin()
    world.run(10)
    assert holder(victim, 0) == victim.key and audited(record_of(mock)).history.claims()


def test_a_victims_acceptance_of_its_own_fork_clears_no_claim_on_the_thiefs(world):
    victim, mock = world.seat("AB", pace=30)
    cheats.take_their_seat(mock, world.rng, seat=0)
    cheats.never_give_way(mock)
    is_asked(world, victim)
    victim.go_on()
    victim.set_options(pace=0)
    plays_on(world, [victim], rounds=8)
    chain = victim.chain
    accepted = victim.identity.seal("acceptance", Acceptance(victim.key, chain.game, chain.height, chain.head))
    world.carry(victim, mock, pack(AcceptanceFrame(accepted.raw)))
    plays_on(world, [mock], rounds=12)
    assert audited(record_of(mock)).history.claims() and "has not confirmed" in story(mock)[0]


# S2: other moments.


def test_a_spare_and_the_old_laptop_ask_a_keeper_for_one_seat_and_the_loser_can_go_on(world):
    old, keeper = world.seat("AB", pace=30)
    dies(world, old)
    moves_to(world, keeper, 0)
    old.restart()
    old.node.sit(0, None, is_asked(world, old).id)
    spare = spare_asks(world, keeper, "A")
    keeper.node.give(0, next(each.id for each in keeper.status.seat_questions if each.asker == spare.key))
    world.run(5)
    assert holder(keeper, 0) == spare.key and not old.status.asking_for and holder(old, 0) == old.key
    old.node.sit(0, None, old.split.id)
    world.run(2)
    all_agree(world, spare, keeper)
    assert comes_back(world, old) and plays_on(world, [old, keeper], rounds=4)


def test_a_spare_is_seated_while_two_old_laptops_are_left_on_at_their_summaries(world):
    first, second, keeper = world.seat("ABC", pace=30)
    first.crash()
    dies(world, second)
    for seat in 0, 1:
        moves_to(world, keeper, seat)
    first.restart()
    second.restart()
    is_asked(world, first)
    is_asked(world, second)
    spare = spare_asks(world, first, "B")
    assert gets(world, spare, 1, keeper) and len(keeper.history.claims()) == 3


def test_a_spare_takes_the_seat_of_a_debtor_and_is_the_one_who_must_pay(world):
    dead, survivor = world.seat("AB", "start-cash=50", pace=30)
    world.dice.throw((1, 3))
    roll(world, dead)
    awaited, cash = survivor.game.awaited(), survivor.game.players[0].cash
    dies(world, dead)
    spare = to_spare(world, "A", 0, survivor)
    assert awaited == spare.game.awaited() == (0,) and spare.game.players[0].cash == cash
    assert not spare.game.players[0].out


# S4.


def test_the_end_screen_keeps_every_hand_over_of_a_long_list(world, keyboard):
    one, other = world.seat(["AB", "CD"], pace=30)
    client = keyboard(one)
    screen = Screen(client)
    for number in range(12):
        receiver, giver = (other, one) if number % 2 == 0 else (one, other)
        receiver.node.sit(0, f"N{number}")
        world.run(1)
        all_agree(world, giver)
    assert others_resign(world, [one, other], 0).is_confirmed
    world.run(5)
    seen = words(screen)
    for _ in range(40):
        screen.scroll(1)
        seen += words(screen)
    assert len(story(one)) == 12 and all(line in screen.state.exit_lines for line in story(one))
    assert all(f"N{number} took over" in seen for number in range(12))


def test_a_result_names_a_player_who_was_absent_for_the_drop_and_not_for_the_hand_over(world):
    dead, survivor, third = world.seat("ABC", pace=30)
    third.crash()
    dies(world, dead)
    all_continue(world, [survivor])
    third.restart()
    comes_back(world, third)
    to_spare(world, "A", 0, survivor, third)
    assert survivor.history.transfers[0].absent == ("A",) and "absent then" not in story(third)[0]


def test_a_result_names_an_absent_player_who_has_gone_out_by_the_end(world):
    giver, other, absent = world.seat("ABC", pace=30)
    dies(world, absent)
    all_continue(world, [giver, other])
    spare = to_spare(world, "Ida", 0, giver, other)
    absent.restart()
    comes_back(world, absent)
    plays(world, absent, Resign())
    assert others_resign(world, [spare, other], 0).is_confirmed
    assert story(spare) == story(giver) and "The computer of C was absent then." in story(spare)[0]


def test_two_names_that_a_thief_swaps_are_both_claims_until_both_have_accepted(world):
    one, other, mock = world.seat("ABC", pace=30)
    one.crash()
    dies(world, other)
    all_continue(world, [mock])
    for seat, name in (0, "X"), (1, "A"):
        mock.node.sit(seat, name)
        world.run(2)
    other.restart()
    other.node.give(1, is_asked(world, other).id)
    world.run(3)
    assert [each.seat for each in audited(record_of(mock)).history.claims()] == [0, 1]
    one.restart()
    one.node.give(0, is_asked(world, one).id)
    world.run(3)
    assert not audited(record_of(mock)).history.claims() and story(one) == story(other) == story(mock)
