"""Hand-overs (S2 to S4): late confirmations, end screens, and nodes that do not follow the rules."""

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.verify import _report
from p2pgame.client.result import doubts
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.frames import AcceptanceFrame, JoinRequest, StatusFrame
from p2pgame.node.notices import BadPeer, Cheated, Confirmed, Over, RequestEnd
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame.text.wording.notices import tell
from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.messages import HandOver
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.client.harness import Screen, Table
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, comes_back, is_asked, plays_on, record_of, roll
from tests.node.seats import all_agree, dies, goes_out, holder, moves_to, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import gets, sends_answers, settle, story, to_spare


def verify(laptop):
    return list(_report(audited(record_of(laptop))))


def holds_back_acceptances(laptop):
    def change(frame):
        return [] if isinstance(frame, AcceptanceFrame) else [frame]

    cheats.rewrite(laptop, change)


def late_news(laptop):
    return [tell(each, laptop.history.names, laptop.game.rules) for each in laptop.told(Confirmed)]


# S4: what is said after the end.


def test_a_thiefs_late_acceptance_is_not_told_as_the_victims(world):
    victim, other = world.seat("AB", pace=30)
    dies(world, victim)
    twin = to_spare(world, "A", 0, other)
    holds_back_acceptances(twin)
    other.play(Resign())
    world.until(lambda: other.told(Over))
    twin.tamper = None
    world.run(5)
    assert other.history.unconfirmed_keys() == {victim.key} and other.history.claims()
    assert not [each for each in other.told(Confirmed) if "A" in each.names], late_news(other)


def test_one_of_two_old_laptops_does_not_confirm_for_both(world):
    first, other = world.seat("AB", pace=30)
    dies(world, first)
    second = to_spare(world, "A", 0, other)
    dies(world, second)
    third = to_spare(world, "A", 0, other)
    others_resign(world, [other, third], winner=0)
    world.until(lambda: other.told(Over))
    second.restart()
    is_asked(world, second)
    second.node.give(0)
    world.run(5)
    assert other.history.unconfirmed_keys() == {first.key}
    assert not [each for each in other.told(Confirmed) if "A" in each.names], late_news(other)


@pytest.mark.parametrize("name", ["A", "Ida"])
def test_only_a_player_who_plays_on_is_said_to_have_changed_computers(world, name):
    dead, other = world.seat("AB", pace=30)
    dies(world, dead)
    other.node.sit(0, name)
    world.until(lambda: other.history.transfers)
    assert other.history.lacks_only_old_computers() == (name == "A")


def test_a_late_give_is_told_and_clears_the_claim(world):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, other)
    others_resign(world, [other, spare], winner=0)
    old.restart()
    is_asked(world, old)
    old.node.give(0)
    world.run(5)
    assert other.told(Confirmed) and not doubts(other.status)
    assert story(old) == story(other) == story(spare)


def test_verify_does_not_plainly_name_a_victim_for_the_closing_of_a_stolen_seat(world):
    victim, b, c = world.seat("ABC", pace=30)
    dies(world, victim)
    twin = to_spare(world, "A", 0, b, c)
    plays_on(world, [twin, b, c], rounds=3)
    signs_twice(world, twin)
    assert twin.key in b.chain.seating.closed and b.status.cheats == ('"A"',)
    assert [each.names for each in b.told(Cheated)] == [('"A"',)]
    assert all('"A"' in line for line in verify(b) if "cheat" in line), verify(b)


@pytest.mark.parametrize("name", ["A\u200d", "Ａ", " a ", "A\x1b[0m"])
def test_a_stolen_name_in_another_spelling_is_a_claim_and_is_quoted(world, name):
    victim, cheat = world.seat("AB", pace=30)
    dies(world, victim)
    twin = spare_asks(world, cheat, name, seat=0)
    gets(world, twin, 0, cheat)
    plays_on(world, [twin, cheat], rounds=3)
    signs_twice(world, twin)
    assert "not confirmed" in story(cheat)[0]
    assert cheat.status.cheats and all(each.startswith('"') for each in cheat.status.cheats)


def test_a_giver_who_holds_back_its_acceptance_leaves_a_claim_everywhere(world):
    giver, other = world.seat("AB", pace=30)
    holds_back_acceptances(giver)
    spare = to_spare(world, "A", 0, giver, other)
    assert not others_resign(world, [other, spare], winner=0).is_confirmed
    assert "not confirmed" in story(other)[0] and story(other) == story(spare) and doubts(other.status)


@pytest.mark.parametrize("fault", ["height", "head", "game", "signer"])
def test_a_false_acceptance_clears_no_claim(world, fault):
    victim, cheat, c = world.seat("ABC", pace=30)
    dies(world, victim)
    cheat.node.sit(0)
    gets(world, cheat, 0, c)
    cheat.is_honest = False
    body = Acceptance(victim.key, c.chain.game, c.chain.height, c.chain.head)
    changes = {"height": {"height": 2**31}, "head": {"head": bytes(32)}, "game": {"game": bytes(32)}, "signer": {}}
    signer = cheat if fault == "signer" else victim
    world.carry(
        cheat, c, pack(AcceptanceFrame(signer.identity.seal("acceptance", replace(body, **changes[fault])).raw))
    )
    world.run(3)
    assert "not confirmed" in story(c)[0] and "A" in c.history.unconfirmed()


def test_a_status_that_lists_the_victims_acceptance_clears_no_claim(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    dies(world, victim)
    cheat.node.sit(0)
    gets(world, cheat, 0, c)
    lie = {"accepted": ((victim.key, c.chain.height),), "unconfirmed": ()}
    cheats.rewrite(cheat, lambda frame: [replace(frame, **lie) if isinstance(frame, StatusFrame) else frame])
    assert not others_resign(world, [c, cheat], winner=0).is_confirmed
    assert "not confirmed" in story(c)[0]


def test_a_theft_and_a_return_are_both_named(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    dies(world, c)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    gets(world, victim, 0, cheat)
    lines = story(victim)
    assert len(lines) == 2 and all("computer of C was absent" in line for line in lines)


def test_a_thief_who_passes_its_own_seat_on_cannot_hide_that_a_player_was_absent(world):
    victim, cheat = world.seat("AB", pace=30)
    cheats.seat_a_second_key(cheat, world.rng, seat=1)
    is_asked(world, victim)
    victim.rejoin()
    world.run(2)
    assert "computer of A was absent" in story(victim)[0]


def screens(tmp_path, moves):
    table = Table(tmp_path, pace=30)
    first, second = table.start()
    screen, world = Screen(first), table.world
    a, b = first.laptop, second.laptop
    seat = b.seat
    for number in range(moves):
        receiver, giver = (a, b) if number % 2 == 0 else (b, a)
        receiver.node.sit(seat, f"Guest{chr(65 + number)}")
        gets(world, receiver, seat, giver)
    return world, screen, a, b, seat


@pytest.mark.parametrize("moves", [2, 20])
def test_the_full_end_screen_names_every_hand_over(tmp_path, moves):
    world, screen, _a, b, seat = screens(tmp_path, moves)
    b.play(Resign(), seat)
    world.run(8)
    seen = screen.text
    for _ in range(40):
        screen.press("down")
        seen += screen.text
    assert all(f"Guest{chr(65 + number)} took over" in seen for number in range(moves)), screen.text


def test_the_full_end_screen_keeps_a_claim_when_the_thief_confirms_late(tmp_path):
    table = Table(tmp_path, pace=30)
    first, second = table.start()
    screen, world, seat = Screen(first), table.world, second.laptop.seat
    dies(world, second.laptop)
    twin = to_spare(world, second.name, seat, first.laptop)
    holds_back_acceptances(twin)
    first.laptop.play(Resign())
    world.run(8)
    twin.tamper = None
    world.run(5)
    assert "not confirmed" in screen.text and "not confirmed" in " ".join(screen.state.exit_lines)


# S3: nobody loses a seat without accepting it.


@pytest.mark.parametrize("field", ["game", "parent", "seat", "name"])
def test_a_give_is_not_carried_for_a_hand_over_that_differs_in_one_field(world, field):
    victim, cheat, c = world.seat(["AE", "B", "C"], pace=30)
    cheat.node.sit(0)
    world.run(1)
    victim.node.give(0)
    body = HandOver(cheat.key, cheat.chain.game, cheat.chain.head, 0, "A")
    body = replace(body, **{field: {"game": bytes(32), "parent": bytes(32), "seat": 1, "name": "E"}[field]})
    cheats.carry_hand_over(cheat, cheat.identity.seal("hand-over", body).raw)
    world.run(5)
    assert not victim.history.transfers and not c.history.transfers


def test_a_give_is_not_carried_for_the_askers_accomplice(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    cheat.node.sit(0)
    world.run(1)
    victim.node.give(0)
    for laptop in cheat, c:
        cheats.carry_hand_over(laptop, cheats.signed_hand_over(c, c.chain, 0, "A"))
    world.run(5)
    assert holder(victim, 0) == victim.key


def test_a_wish_that_wraps_anothers_hand_over_asks_nothing(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    cheats.send_wishes(cheat, [SeatWanted(cheats.signed_hand_over(c, c.chain, 0, "A"), False)], [victim, c])
    world.run(1)
    assert not victim.status.seat_questions and not c.status.seat_questions and not c.told(BadPeer)


def test_a_members_knock_for_a_seat_takes_nothing(world):
    victim, cheat = world.seat("AB", pace=30)
    cheat.is_honest = False
    world.carry(cheat, victim, pack(JoinRequest(("A",), wants_seat=True, seat=0)))
    world.run(3)
    assert holder(victim, 0) == victim.key and plays_on(world, [victim, cheat], rounds=3)


def test_a_seat_that_is_stolen_again_after_it_came_back_is_asked_about_again(world):
    victim, cheat = world.seat("AB", pace=30)
    for _ in range(3):
        cheats.take_their_seat(cheat, world.rng, seat=0)
        assert [each.seat for each in is_asked(world, victim).seats_to_decide] == [0]
        with pytest.raises(TableError):
            victim.rejoin()
        victim.node.sit(0)
        gets(world, victim, 0, cheat)
        world.run(3)
    assert len(story(victim)) == 6


def test_a_spare_is_asked_by_name_when_the_giver_steals_the_seat_back(world):
    cheat, other = world.seat("AB", pace=30)
    spare = to_spare(world, "A", 0, cheat, other)
    dies(world, other)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    world.until(lambda: spare.split)
    assert [each.seat for each in spare.split.seats_to_decide] == [0] and holder(spare, 0) == spare.key
    assert "not confirmed" in story(cheat)[1]


def test_a_restart_under_a_summary_accepts_no_theft(world):
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    [request] = cheat.playing.hand_overs._requests.values()
    victim.crash()
    cheats.carry_hand_over(cheat, request.signed.raw)
    victim.restart()
    assert len(is_asked(world, victim).summary.transfers) == 2 and not victim.history.transfers
    assert comes_back(world, victim) and holder(victim, 0) == victim.key


# S2: carrying on, and nobody is trapped.


@pytest.mark.parametrize("why", [RequestEnd.REFUSED, RequestEnd.TAKEN, RequestEnd.RETURNED, RequestEnd.LAPSED])
def test_one_who_is_out_cannot_end_a_spares_request(world, why):
    dead, b, cheat = world.seat("ABC", pace=30)
    goes_out(world, cheat)
    dies(world, dead)
    spare = world.add("S")
    wish = Wish(spare.key, 0, "A")
    cheat.on_tick = lambda _: sends_answers(cheat, [b, spare], ended=[(wish.id, why)])
    world.visit(spare, b, names=["A"])
    assert gets(world, spare, 0, b)


def test_a_signer_who_says_that_the_dead_laptop_is_in_reach_does_not_lock_its_seat(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    links = dead.key, b.key
    cheats.rewrite(cheat, lambda frame: [replace(frame, links=links) if isinstance(frame, StatusFrame) else frame])
    dies(world, dead)
    for _ in range(4):
        if dead.key in b.chain.seating.signers:
            b.go_on()
            world.run(30)
    assert dead.key not in b.chain.seating.signers
    cheat.crash()
    all_continue(world, [b])
    assert to_spare(world, "A", 0, b)


def test_a_receiver_that_never_signs_does_not_keep_the_seat_from_its_giver(world):
    giver, other = world.seat("AB", pace=30)
    spare = spare_asks(world, giver, "A")
    all_agree(world, giver)
    cheats.sign_nothing(spare)
    all_agree(world, other)
    assert holder(giver, 0) == spare.key
    giver.node.sit(0)
    world.run(1)
    all_agree(world, other)
    for _ in range(4):
        if spare.key in other.chain.seating.signers:
            other.go_on()
            world.run(30)
    assert spare.key not in other.chain.seating.signers
    if not giver.status.asking_for and holder(giver, 0) != giver.key:
        giver.node.sit(0)
    assert gets(world, giver, 0, other)


def test_a_spare_is_seated_after_a_cheat_is_closed_in_the_middle_of_its_request(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    dies(world, dead)
    spare = spare_asks(world, b, "A")
    all_agree(world, b)
    signs_twice(world, cheat)
    assert gets(world, spare, 0, b) and plays_on(world, [spare, b], rounds=4)


@pytest.mark.parametrize("place", ["spare", "keyboard"])
@pytest.mark.parametrize("cheat_is", ["linked", "gone"])
def test_a_yes_does_not_wait_for_the_answer_of_a_proven_cheat(world, place, cheat_is):
    dead, b, cheat = world.seat("ABC", pace=30)
    dies(world, dead)
    signs_twice(world, cheat)
    if cheat_is == "gone":
        dies(world, cheat)
    assert b.status.cheats == ("C",)
    receiver = b
    if place == "spare":
        receiver = spare_asks(world, b, "A")
        all_agree(world, b)
    else:
        b.node.sit(0)
    world.run(20)
    assert holder(b, 0) == receiver.key, b.status.hand_over_waits_for


def test_continue_gets_past_a_proven_cheat_and_a_dead_laptop(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    dies(world, dead)
    signs_twice(world, cheat)
    all_continue(world, [b])
    assert plays_on(world, [to_spare(world, "A", 0, b), b], rounds=4)


def test_a_spare_is_seated_when_the_second_survivor_withholds_its_reveal(world):
    dead, b, cheat = world.seat("ABC", pace=30)
    cheats.never_reveal(cheat)
    roll(world, dead)
    dies(world, dead)
    spare = spare_asks(world, b, "A")
    all_agree(world, b, cheat)
    assert gets(world, spare, 0, b)
    dies(world, cheat)
    settle(world, [spare, b], wants_seats=True)
    assert plays_on(world, [spare, b], rounds=4)


@pytest.mark.parametrize("fuse", [0, 2, 4, 7])
def test_a_giver_of_one_of_two_seats_crashes_and_all_confirm(world, fuse):
    giver, other = world.seat(["AE", "B"], pace=30)
    other.node.sit(1)
    world.run(1)
    giver.fuse = fuse
    giver.call(giver.node.give, 1)
    world.until(lambda: not giver.node)
    giver.restart()
    gets(world, other, 1, giver)
    settle(world, [giver, other], wants_seats=True)
    assert others_resign(world, [giver, other], winner=1).is_confirmed and story(giver) == story(other)


def test_the_last_keyboard_takes_every_seat_and_each_old_laptop_confirms_later(world):
    a, b, c = world.seat("ABC", pace=30)
    a.crash()
    dies(world, b)
    for seat in 0, 1:
        moves_to(world, c, seat)
    others_resign(world, [c], winner=0)
    for seat, old in enumerate((a, b)):
        assert len(c.history.claims()) == 2 - seat
        old.restart()
        is_asked(world, old)
        old.node.give(seat)
        world.run(5)
    assert audited(record_of(c)).is_confirmed and story(a) == story(b) == story(c)
