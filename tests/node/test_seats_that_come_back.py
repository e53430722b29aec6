"""Hand-overs (S2 to S4): what else the hand-over's round may hold, changed minds, and what a result says."""

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.results import standings_lines
from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import doubts, facts
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.frames import Rounds, StatusFrame
from p2pgame.node.notices import RequestEnd, Split
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame.record.automatic import Check, automatic_moves
from p2pgame.store.results import _result
from p2pgame.text.wording.absence import audit_doubts
from p2pgame_protocol.messages import Move
from p2pgame_protocol.notes import SeatWanted
from tests.client.harness import Screen, Table
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of, roll
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import gets, sends_answers, settle, story, to_spare


def wish_heard_by(laptop):
    [request] = laptop.playing.hand_overs._requests.values()
    return request.signed.raw


def robbed_and_asking(world, name=None):
    """The cheat has taken A's seat alone, and A has said `sit` to a summary that checks out."""
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    assert is_asked(world, victim).summary.check is Check.PASSED
    victim.node.sit(0, name)
    world.run(1.5)
    return victim, cheat


def resignation(laptop, seat):
    return laptop.history.adapter.move(seat, Resign())


def agree_on_doubts(laptop):
    return doubts(laptop.status) == audit_doubts(audited(record_of(laptop)))


# What else the hand-over's round holds.


def test_sit_does_not_accept_a_failed_check_that_no_summary_showed(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    assert is_asked(world, victim).summary.check is Check.PASSED
    victim.node.sit(0)
    world.run(1.5)
    cheat.sign_action(bots=[resignation(cheat, 2)], hand_over=wish_heard_by(cheat))
    world.run(5)
    assert holder(cheat, 0) == victim.key and audited(record_of(cheat)).moves_check is Check.FAILED
    was_shown = any(split.summary.check is Check.FAILED for split in victim.told(Split))
    has_accepted = victim.key in cheat.history.standing.acceptances
    assert was_shown or not has_accepted


def test_a_failed_check_in_the_round_that_seats_a_spare_is_on_its_end_screen(world):
    dead, cheat = world.seat("AB", bots=["buyer"], pace=30)
    dies(world, dead)
    all_continue(world, [cheat])
    spare = spare_asks(world, cheat, "A", wants_seat=False)
    world.run(2)
    spare.node.sit(0)
    world.run(1.5)
    cheat.is_honest = False
    cheat.sign_action(bots=[resignation(cheat, 2)], hand_over=wish_heard_by(cheat))
    world.run(5)
    spare.play(Resign())
    world.run(1)
    cheat.play(Resign())
    world.run(3)
    assert holder(spare, 0) == spare.key and spare.status.moves_check is Check.FAILED and agree_on_doubts(spare)


@pytest.mark.parametrize("extra", ["resign", "leave", "nonsense"])
def test_the_round_that_gives_a_seat_back_does_nothing_else(world, extra):
    victim, cheat = robbed_and_asking(world)
    content = {
        "resign": {"moves": [resignation(cheat, 0), resignation(cheat, 1)]},
        "leave": {"leaving": True},
        "nonsense": {"moves": [Move(0, b"\xc1")], "requests": [b"x" * 80]},
    }[extra]
    cheat.sign_action(hand_over=wish_heard_by(cheat), **content)
    world.run(5)
    assert holder(victim, 0) == victim.key and list(victim.game.in_game()) == [0, 1] and cheat.is_signer
    assert len(story(victim)) == 2 and agree_on_doubts(victim)


def test_a_receiver_cannot_move_for_the_seat_in_the_givers_round(world):
    giver, cheat = world.seat(["AE", "B"], pace=30)
    cheat.node.sit(0)
    world.run(1)
    cheat.is_honest = False
    cheat.sign_action(moves=[resignation(cheat, 2)], hand_over=wish_heard_by(giver))
    giver.node.give(0)
    world.run(3)
    assert holder(giver, 0) == cheat.key and list(giver.game.in_game()) == [0, 1, 2]


# Changed minds under a summary.


def test_a_kept_sit_accepts_nothing_after_never_mind_and_a_restart(world):
    victim, cheat = robbed_and_asking(world)
    kept = wish_heard_by(cheat)
    victim.node.stop_asking()
    victim.crash()
    victim.restart()
    is_asked(world, victim)
    cheats.carry_hand_over(cheat, kept)
    world.run(15)
    assert holder(cheat, 0) == victim.key and not victim.history.transfers and victim.status.is_asked


def test_a_sit_under_a_name_that_was_taken_back_does_not_seat_the_player_under_it(world):
    victim, cheat = robbed_and_asking(world, "Ida")
    kept = wish_heard_by(cheat)
    victim.node.stop_asking()
    world.run(1)
    victim.node.sit(0, "A")
    world.run(1)
    cheats.carry_hand_over(cheat, kept)
    world.run(5)
    assert cheat.history.names[0] == "Ida"
    assert victim.history.names[0] == "A"


def test_a_spare_is_not_seated_unasked_under_a_name_that_it_took_back(world):
    dead, cheat = world.seat("AB", pace=30)
    dies(world, dead)
    all_continue(world, [cheat])
    spare = spare_asks(world, cheat, "S", wants_seat=False)
    world.run(2)
    spare.node.sit(0, "Ida")
    world.run(1.5)
    kept = wish_heard_by(cheat)
    spare.node.sit(0, "A")
    world.run(1.5)
    cheats.carry_hand_over(cheat, kept)
    world.run(5)
    assert cheat.history.names[0] == "Ida" and spare.history.names[0] == "A"


def test_a_sit_that_has_lapsed_is_not_granted_later(world):
    victim, cheat = robbed_and_asking(world)
    kept = wish_heard_by(cheat)
    cheats.sign_nothing(cheat)
    world.until(lambda: not victim.status.asking_for, seconds=130)
    cheats.carry_hand_over(cheat, kept)
    world.run(15)
    assert holder(cheat, 0) == victim.key and not victim.history.transfers


def test_a_seat_that_comes_back_with_a_theft_of_the_other_is_asked_about(world):
    victim, cheat = world.seat(["AE", "B"], pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1.5)
    cheats.carry_hand_over(cheat, wish_heard_by(cheat))
    cheats.take_their_seat(cheat, world.rng, seat=1)
    world.run(15)
    assert holder(cheat, 1) == cheat.key and holder(victim, 1) == victim.key
    assert [each.seat for each in victim.split.seats_to_decide] == [1]


@pytest.mark.parametrize("command", ["rejoin", "other seat", "no seat"])
def test_no_other_answer_accepts_a_theft_while_the_thief_says_yes(world, command):
    victim, cheat = robbed_and_asking(world)
    sends_answers(cheat, [victim], agreed=[Wish(victim.key, 0, "A").id])
    world.run(1)
    answers = {"rejoin": victim.node.rejoin, "other seat": lambda: victim.node.give(1), "no seat": victim.node.sit}
    with pytest.raises(TableError):
        answers[command]()
    assert not victim.history.transfers and cheat.history.claims()


@pytest.mark.parametrize("why", list(RequestEnd))
def test_a_thief_who_ends_the_request_does_not_trap_the_player(world, why):
    victim, cheat = robbed_and_asking(world)
    sends_answers(cheat, [victim], ended=[(Wish(victim.key, 0, "A").id, why)])
    world.run(2)
    for _ in range(3):
        if cheat.key in victim.chain.seating.signers:
            victim.go_on()
            world.run(10)
    assert list(victim.chain.seating.signers) == [victim.key]
    moves_to(world, victim, 1)
    assert plays_on(world, [victim], rounds=3)


# Nodes that do not follow the rules, beside a spare.


def test_a_new_spare_does_not_take_a_closing_without_a_proof(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    dies(world, victim)
    world.block([cheat], [c])
    cheats.close_their_seats(cheat, world.rng)
    spare = spare_asks(world, cheat, "A", wants_seat=False)
    world.run(8)
    assert not spare.chain.seating.closed
    dies(world, cheat)
    spare.node.sit(0, "A")
    assert gets(world, spare, 0, c)


@pytest.mark.parametrize("lie", ["height", "signers", "reading", "stale", "choosing", "convicted"])
def test_false_statuses_from_one_who_is_out_do_not_keep_a_spare_from_its_seat(world, lie):
    dead, b, cheat = world.seat("ABC", pace=30)
    goes_out(world, cheat)
    dies(world, dead)
    fields = StatusFrame.__struct_fields__
    change = {
        "height": {"height": 999_999, "head": bytes(32)},
        "signers": {"signers": (cheat.key,)},
        "convicted": {"convicted": (b.key,)},
    }.get(lie) or {next(field for field in fields if lie in field): True}
    cheats.rewrite(cheat, lambda frame: [replace(frame, **change) if isinstance(frame, StatusFrame) else frame])
    spare = spare_asks(world, cheat, "A")
    assert gets(world, spare, 0, b) and plays_on(world, [spare, b], rounds=3)


@pytest.mark.parametrize("answer", ["none", "always more", "one round"])
def test_one_who_is_out_and_serves_the_log_badly_does_not_keep_a_spare_from_its_seat(world, answer):
    dead, b, cheat = world.seat("ABC", pace=30)
    plays_on(world, [dead, b, cheat], rounds=6)
    goes_out(world, cheat)
    dies(world, dead)

    def change(frame):
        if not isinstance(frame, Rounds):
            return [frame]
        more = next(field for field in Rounds.__struct_fields__ if "more" in field)
        rounds = frame.rounds[: int(answer == "one round")]
        return [] if answer == "none" else [replace(frame, rounds=rounds, **{more: True})]

    cheats.rewrite(cheat, change)
    spare = spare_asks(world, cheat, "A")
    assert gets(world, spare, 0, b, seconds=60)


def test_wishes_for_a_future_head_do_not_hold_the_table_for_good(world):
    giver, cheat = world.seat("AB", pace=30)
    body = cheats.HandOver(cheat.key, cheat.chain.game, bytes(32), 0, "A")
    wanted = [SeatWanted(cheat.identity.seal("hand-over", body).raw, False)]
    cheat.on_tick = lambda _: cheats.send_wishes(cheat, wanted, [giver])
    world.run(1)
    giver.node.give(0)
    world.run(65)
    assert holder(giver, 0) == giver.key and plays_on(world, [giver, cheat], rounds=3)


def test_a_thief_who_plays_stand_ins_at_will_is_reported_by_the_spare_that_comes_later(world):
    dead, cheat = world.seat("AB", bots=["buyer"], pace=30)
    dies(world, dead)
    all_continue(world, [cheat])
    cheat.is_honest = False
    assert automatic_moves(cheat.history.adapter) != (resignation(cheat, 2),)
    cheat.sign_action(bots=[resignation(cheat, 2)])
    spare = to_spare(world, "A", 0, cheat)
    spare.crash()
    spare.restart()
    world.run(5)
    others_resign(world, [spare, cheat], winner=1)
    assert spare.status.moves_check is Check.FAILED and agree_on_doubts(spare)


# What a result says.


def test_a_theft_at_a_table_of_four_names_everyone_who_was_absent(world):
    _victim, cheat, c, _d = world.seat("ABCD", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    [line] = story(cheat)
    assert "not confirmed" in line and "C and D was absent" in line
    [told] = facts(cheat.history.transfers, cheat.history.claims(), c.genesis.setup, cheat.history.people)["handovers"]
    assert told["claim"] and set(told["absent"]) == {"A", "C", "D"}


def test_a_stolen_win_is_not_confirmed_in_the_standings(world):
    victim, cheat = world.seat("AB", pace=30)
    dies(world, victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    audit = others_resign(world, [cheat], winner=1)
    lines = standings_lines([_result(audit.genesis, audit.history, 0, shows_cheating=audit.shows_cheating)])
    assert "not confirmed" in lines[1] and not audit.is_confirmed


def test_verify_does_not_play_down_a_theft_when_a_third_player_was_dropped_too(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    c.crash()
    dies(world, victim)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    assert "cannot be relied on" in list(_report(audited(record_of(cheat))))[-1]


def test_a_seat_that_the_thief_passes_back_and_forth_stays_a_claim_each_time(world):
    victim, cheat = world.seat("AB", pace=30)
    dies(world, victim)
    twin = to_spare(world, "A", 0, cheat)
    for receiver, giver, name in (cheat, twin, "Ida"), (twin, cheat, "a"):
        receiver.node.sit(0, name)
        gets(world, receiver, 0, giver)
    assert ["not confirmed" in line for line in story(cheat)] == [True, False, True]


def test_a_giver_who_signs_twice_after_giving_is_named_and_the_spare_is_not(world):
    giver, other = world.seat("AB", pace=30)
    spare = to_spare(world, "Ida", 0, giver, other)
    signs_twice(world, giver)
    assert other.status.cheats == ("A",) and not other.chain.seating.closed
    assert not others_resign(world, [spare, other], winner=0).is_confirmed and agree_on_doubts(spare)


def test_a_spares_own_end_screen_names_the_hand_over_and_the_absent(tmp_path):
    table = Table(tmp_path, pace=30)
    first, second, third = table.start(names=("Kari", "Ola", "Per"))
    world, seat = table.world, second.laptop.seat
    third.laptop.crash()
    dies(world, second.laptop)
    spare = table.spare(second.name, first)
    gets(world, spare.laptop, seat, first.laptop)
    screen = Screen(spare, size=(120, 40))
    spare.laptop.play(Resign())
    world.run(2)
    first.laptop.play(Resign())
    world.run(8)
    said = " ".join(screen.state.exit_lines)
    assert f"{second.name} played on" in said and f"{third.name} was absent" in said, said


# Honest mishaps.


@pytest.mark.parametrize("fuse", [1, 3, 6])
def test_a_spare_crashes_while_it_passes_its_seat_to_a_keyboard(world, fuse):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    spare = to_spare(world, "A", 0, other)
    other.node.sit(0)
    world.run(1)
    spare.fuse = fuse
    spare.call(spare.node.give, 0)
    world.until(lambda: not spare.node)
    world.run(5)
    gets(world, other, 0)
    spare.restart()
    settle(world, [other, spare], wants_seats=False)
    assert len(story(other)) == 2 and story(other) == story(spare)


def test_a_second_spare_is_seated_when_the_first_dies_in_its_first_throw(world):
    dead, other = world.seat("AB")
    dies(world, dead)
    first = to_spare(world, "A", 0, other)
    world.block([first], [other])
    roll(world, first)
    dies(world, first)
    second = to_spare(world, "A", 0, other)
    assert plays_on(world, [second, other], rounds=4) and len(story(second)) == 2


def test_a_player_who_has_left_comes_back_to_a_table_that_has_all_moved(world):
    a, b, c = world.seat("ABC", pace=30)
    c.leave()
    world.run(3)
    c.crash()
    x = to_spare(world, "A", 0, a, b)
    y = to_spare(world, "B", 1, b, x)
    a.crash()
    dies(world, b)
    c.restart()
    assert comes_back(world, c) and plays_on(world, [x, y, c], rounds=3)
    assert story(c) == story(x) and all("C was absent" in line for line in story(c))


def test_a_yes_that_is_taken_back_and_given_to_a_new_request_seats_the_spare(world):
    dead, b, c = world.seat("ABC", pace=30)
    dies(world, dead)
    spare = spare_asks(world, b, "A")
    all_agree(world, b)
    b.node.answer_seat_request(b.status.seats_agreed[0].id, agrees=False)
    world.run(5)
    assert not c.status.seat_questions and dead.key in c.chain.seating.signers
    spare.node.sit(0)
    assert gets(world, spare, 0, b, c)
