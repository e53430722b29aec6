"""Hand-overs (S2 to S4): crashes while a fork is joined, names that are hard to type, and false words about seats."""

import pytest
from msgspec.structs import replace

from p2pgame.cli.commands.results import game_line, standings_lines
from p2pgame.client.result import doubts
from p2pgame.engine import Resign
from p2pgame.errors import TableError
from p2pgame.node.frames import AcceptanceFrame, NoteFrame, Rounds, StatusFrame
from p2pgame.node.playing.seat_wishes import Wish
from p2pgame_protocol.acceptance import Acceptance
from p2pgame_protocol.notes import SeatWanted
from p2pgame_protocol.wire import pack
from tests.client.harness import Client, Screen, Table, words
from tests.cluster import cheats
from tests.cluster.moments import all_continue, audited, is_asked, plays_on, record_of
from tests.node.seats import all_agree, dies, goes_out, holder, others_resign, signs_twice, spare_asks
from tests.node.test_names_over_time import gets, sends_answers, settle, story, to_spare
from tests.node.test_thieves_and_results import holds_back_acceptances, verify
from tests.node.test_verdicts_on_taken_seats import alone, result_of, takes


def stops_at_write(laptop, count):
    """The laptop crashes after that many more writes."""
    burn, left = laptop.disk.before_write, [count]

    def before_write():
        left[0] -= 1
        if left[0] == -1:
            laptop.fuse = 0
        burn()

    laptop.disk.before_write = before_write


# S3: a crash while the other fork is being stored.


def crashes_as_its_seat_comes_back(world, writes):
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    stops_at_write(victim, writes)
    cheat.node.give(0)
    world.until(lambda: not victim.node)
    return victim, cheat


@pytest.mark.parametrize("writes", range(4))
def test_a_crash_as_a_stolen_seat_comes_back_does_not_let_rejoin_give_it_up(world, writes):
    victim, cheat = crashes_as_its_seat_comes_back(world, writes)
    cheat.crash()
    victim.restart()
    world.run(15)
    for _ in range(2):
        if victim.status.is_asked and not victim.split.seats_to_decide:
            victim.rejoin()
        world.run(3)
    assert holder(victim, 0) == victim.key, (story(victim), victim.history.unconfirmed())


@pytest.mark.parametrize("writes", range(4))
def test_a_crash_as_a_stolen_seat_comes_back_traps_nobody(world, writes):
    victim, cheat = crashes_as_its_seat_comes_back(world, writes)
    victim.restart()
    settle(world, [victim, cheat], wants_seats=True)
    assert holder(victim, 0) == victim.key and plays_on(world, [victim, cheat], rounds=3)


@pytest.mark.parametrize("writes", range(3))
def test_a_crash_in_a_late_give_still_ends_in_a_confirmed_result(world, writes):
    old, other = world.seat("AB", pace=30)
    dies(world, old)
    spare = to_spare(world, "A", 0, other)
    others_resign(world, [other, spare], winner=0)
    old.restart()
    is_asked(world, old)
    stops_at_write(old, writes)
    old.call(old.node.give, 0)
    assert not old.node
    old.restart()
    for _ in range(4):
        world.run(6)
        if old.status.is_asked and old.split.seats_to_decide:
            old.node.give(0)
        elif old.status.is_asked:
            old.rejoin()
    assert audited(record_of(other)).is_confirmed and story(old) == story(other)


# S2 and S3 at the keyboard: another seat has a name that is easily taken for this one.

LOOKALIKES = ["Kari.", "Ka ri", "Ka-ri", "Kari!", "'Kari'", "@1", "@2", "1", "Kari as Ola", "?", "Kari,"]


def with_a_renamed_seat(tmp_path, name):
    """Per's seat has gone to a mock at a spare, under the name."""
    table = Table(tmp_path, pace=30)
    by_name = {each.name: each for each in table.start(names=("Kari", "Ola", "Per"))}
    kari, ola, per = by_name["Kari"], by_name["Ola"], by_name["Per"]
    seat = per.laptop.seat
    mock = to_spare(table.world, name, seat, per.laptop, kari.laptop, ola.laptop)
    per.laptop.crash()
    return table, kari, ola, mock, seat


@pytest.mark.parametrize("name", LOOKALIKES)
def test_the_button_asks_for_the_dead_laptops_seat_and_not_its_lookalike(tmp_path, name):
    table, kari, ola, mock, _ = with_a_renamed_seat(tmp_path, name)
    seat, screen = kari.laptop.seat, Screen(ola, (120, 40))
    dies(table.world, kari.laptop)
    screen.click("Kari plays here")
    assert [each.seat for each in mock.status.seat_questions] == [seat], words(screen)


@pytest.mark.parametrize("name", [*LOOKALIKES, "as", "x as y", "-", "help", "Kari?", "@9", "a;b", "\U0001f600"])
def test_the_button_asks_for_a_dead_seat_with_an_odd_name(tmp_path, name):
    table, kari, ola, mock, seat = with_a_renamed_seat(tmp_path, name)
    screen = Screen(ola, (120, 40))
    dies(table.world, mock)
    screen.click("plays here")
    assert [each.seat for each in kari.laptop.status.seat_questions] == [seat], words(screen)


@pytest.mark.parametrize("names", [("Kari", "Kari."), ("Ka-ri", "Ka ri"), ("2", "1"), ("Jo", "Jon"), ("?", "!")])
def test_leave_it_there_gives_up_only_the_seat_that_it_names(tmp_path, names):
    table = Table(tmp_path, pace=30)
    home, other = table.share(names=names, others=("Per",))
    screen, world = Screen(home, (120, 40)), table.world
    cheats.take_their_seat(other.laptop, world.rng, seat=0)
    world.run(0.05)
    takes(world, other.laptop, 1, names[1])
    is_asked(world, home.laptop)
    assert len(home.laptop.split.seats_to_decide) == 2
    screen.draw()
    world.run(4)
    screen.click(f"{names[1]}: leave it there")
    assert home.laptop.split.given == (1,), words(screen)


# S3: false words.


def test_a_give_is_not_used_by_an_asker_who_swaps_the_seat_in_its_next_note(world):
    victim, cheat, c = world.seat(["AE", "B", "C"], pace=30)
    cheat.node.sit(0)
    world.run(1)
    victim.node.give(0)
    cheats.rewrite(cheat, lambda frame: [] if isinstance(frame, NoteFrame) else [frame])
    raw = cheats.signed_hand_over(cheat, cheat.chain, 1, "A")
    cheats.send_wishes(cheat, [SeatWanted(raw, False)], [victim, c])
    world.run(0.5)
    all_agree(world, c)
    cheats.carry_hand_over(cheat, raw)
    world.run(3)
    assert not victim.history.transfers


def test_a_yes_that_an_accomplice_sends_for_a_hidden_request_gives_nothing(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    raw = cheats.signed_hand_over(cheat, cheat.chain, 0, "A")
    for each in cheat, c:
        sends_answers(each, [victim], agreed=[Wish(cheat.key, 0, "A").id])
        cheats.carry_hand_over(each, raw)
    world.run(4)
    assert not victim.history.transfers and plays_on(world, [victim, cheat, c], rounds=3)


def test_a_thief_who_serves_only_the_drop_gets_no_acceptance_of_the_theft(world):
    victim, cheat = world.seat("AB", pace=30)
    height = cheat.chain.height + 1

    def cut(frame):
        if isinstance(frame, Rounds):
            return [replace(frame, rounds=frame.rounds[: max(height - frame.start, 0)], more=False)]
        return [frame] if isinstance(frame, StatusFrame) else []

    cheats.rewrite(cheat, cut)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    assert not is_asked(world, victim).summary.transfers
    victim.rejoin()
    cheat.tamper = None
    world.until(lambda: victim.split and victim.split.seats_to_decide)
    assert holder(victim, 0) == victim.key and "not confirmed" in story(cheat)[0]


def test_a_theft_whose_seat_is_then_resigned_needs_give(world):
    victim, cheat, c = world.seat("ABC", pace=30)
    alone(world, cheat, victim, c)
    takes(world, cheat, 0, "A")
    cheat.play(Resign(), 0)
    world.run(1)
    victim.restart()
    [lost] = is_asked(world, victim).seats_to_decide
    for answer in victim.node.rejoin, lambda: victim.node.sit(0):
        with pytest.raises(TableError):
            answer()
    victim.go_on()
    world.run(8)
    assert not lost.can_sit and holder(victim, 0) == victim.key and not victim.game.players[0].out


def test_a_typed_yes_at_the_old_laptop_accepts_no_theft(tmp_path):
    table = Table(tmp_path, pace=30)
    kari, ola = table.start()
    seat = kari.laptop.seat
    alone(table.world, ola.laptop, kari.laptop)
    takes(table.world, ola.laptop, seat, kari.name)
    kari.laptop.restart()
    again = Client(kari.laptop, tmp_path / "again")
    is_asked(table.world, kari.laptop)
    table.world.run(4)
    again.type("yes", "", "rejoin", "yes", "accept", f"give {ola.name}", "yes")
    assert holder(kari.laptop, seat) == kari.laptop.key and ola.laptop.history.claims()


# S2: mocks that get in the way.


def test_a_spectator_who_asks_for_the_dead_seat_under_ever_new_names_keeps_no_spare_out(world):
    dead, b = world.seat("AB", pace=30)
    pest = spare_asks(world, b, "P", wants_seat=False)
    world.run(2)
    dies(world, dead)

    def pester(_):
        raws = [cheats.signed_hand_over(pest, pest.chain, 0, f"P{world.now:.0f}{each}") for each in range(8)]
        cheats.send_wishes(pest, [SeatWanted(raw, False) for raw in raws], [b])

    pest.on_tick = pester
    spare = spare_asks(world, b, "A")
    [question] = [each for each in b.status.seat_questions if each.asker == spare.key]
    b.node.answer_seat_request(question.id, agrees=True)
    world.run(8)
    assert holder(b, 0) == spare.key and plays_on(world, [spare, b], rounds=3)


@pytest.mark.parametrize("lie", [{"is_reading": True}, {"signers": ()}, {"height": 2**19}, {"head": bytes(32)}])
def test_a_givers_false_status_does_not_keep_the_spares_player_from_the_other_keyboard(world, lie):
    mock, b = world.seat("AB", pace=30)
    spare = to_spare(world, "A", 0, mock, b)
    cheats.rewrite(mock, lambda frame: [replace(frame, **lie) if isinstance(frame, StatusFrame) else frame])
    dies(world, spare)
    b.node.sit(0)
    assert gets(world, b, 0) and plays_on(world, [b], rounds=3)


def test_a_giver_who_takes_the_dead_spares_seat_alone_does_not_trap_the_table(world):
    mock, b = world.seat("AB", pace=30)
    spare = to_spare(world, "A", 0, mock, b)
    dies(world, spare)
    mock.is_honest = False
    cheats.never_give_way(mock)
    mock.sign_drop((mock.key,))
    world.run(1)
    takes(world, mock, 0, "A")
    world.run(5)
    second = to_spare(world, "A", 0, b)
    assert plays_on(world, [second, b], rounds=3) and len(story(b)) == 2


def test_a_party_moves_to_the_keyboard_of_one_who_is_out_past_a_closed_cheat(world):
    dead, b, cheat = world.seat(["AE", "B", "C"], pace=30)
    goes_out(world, b)
    signs_twice(world, cheat)
    dies(world, dead)
    for seat in 0, 1:
        b.node.sit(seat)
        gets(world, b, seat)
    assert all("C" in line.partition(".")[2] for line in story(b)), story(b)


# S4: what the results say.


def test_an_acceptance_of_the_head_before_the_gift_leaves_it_a_claim(world):
    giver, other = world.seat("AB", pace=30)
    holds_back_acceptances(giver)
    to_spare(world, "A", 0, giver, other)
    number = other.history.transfers[0].round
    giver.tamper = lambda *_: []
    body = Acceptance(giver.key, other.chain.game, number, other.chain.heads[number])
    world.carry(giver, other, pack(AcceptanceFrame(giver.identity.seal("acceptance", body).raw)))
    world.run(1)
    assert "not confirmed" in story(other)[0]


def test_a_thief_who_swaps_seats_with_the_victim_wins_nothing_confirmed(world):
    victim, cheat = world.seat("AB", pace=30)
    alone(world, cheat, victim)
    twin = to_spare(world, "A", 1, cheat)
    cheat.node.sit(0, "B")
    gets(world, cheat, 0, twin)
    others_resign(world, [cheat, twin], winner=0)
    result = result_of(cheat)
    assert "cannot be relied on" in verify(cheat)[-1] and "not confirmed" in game_line(result)
    assert len(story(cheat)) == 2 and "not confirmed" in standings_lines([result])[1]


def test_a_seat_that_is_forced_back_on_its_player_confirms_nothing(world):
    victim, cheat = world.seat("AB", pace=30)
    cheats.take_their_seat(cheat, world.rng, seat=0)
    is_asked(world, victim)
    victim.node.sit(0)
    world.run(1)
    [request] = cheat.playing.hand_overs._requests.values()
    victim.crash()
    cheats.carry_hand_over(cheat, request.signed.raw)
    world.run(1)
    alone(world, cheat)
    cheat.play(Resign(), 1)
    world.run(2)
    assert cheat.chain.is_over and "not confirmed" in story(cheat)[0]
    assert "cannot be relied on" in verify(cheat)[-1] and "A" in " ".join(doubts(cheat.status))


def test_a_victim_whose_seat_was_resigned_for_them_is_not_confirmed_through_a_bots_seat(world):
    victim, cheat = world.seat("AB", bots=["buyer"], pace=30)
    alone(world, cheat, victim)
    takes(world, cheat, 0, "X")
    cheat.play(Resign(), 0)
    world.run(1)
    takes(world, cheat, 2, "A")
    others_resign(world, [cheat], winner=1)
    assert all("not confirmed" in line for line in story(cheat)) and "cannot be relied on" in verify(cheat)[-1]


def test_the_end_screen_names_the_absent_for_a_mocks_bot_seat(tmp_path):
    table = Table(tmp_path, pace=30)
    first, second = table.start(bots=["buyer"])
    screen, world, cheat = Screen(first, (120, 40)), table.world, second.laptop
    own, bot = cheat.seat, cheat.chain.seating.free_seat()
    cheats.take_their_seat(cheat, world.rng, seat=bot)
    is_asked(world, first.laptop)
    first.laptop.rejoin()
    world.run(3)
    for seat in own, bot:
        cheat.play(Resign(), seat)
        world.run(2)
    world.run(8)
    assert f"The computer of {first.name} was absent then." in " ".join(screen.state.exit_lines)
    assert "took over from the bot" in words(screen) and story(first.laptop)


def test_a_dropped_spare_and_the_dead_laptop_are_both_unconfirmed(world):
    dead, b, c = world.seat("ABC", pace=30)
    dies(world, dead)
    spare = to_spare(world, "Ida", 0, b, c)
    dies(world, spare)
    all_continue(world, [b, c])
    others_resign(world, [b, c], winner=0)
    assert set(result_of(b).unconfirmed) == {"A", "Ida"} and "cannot be relied on" in verify(b)[-1]


# The keyboard again: typed answers, and questions that a mock changes.


@pytest.mark.parametrize("name", ["Kari?", "?", "x as y", "Ola: roll", "a;b", "2", "@1"])
def test_the_line_that_the_screen_suggests_gives_a_seat_with_an_odd_name(tmp_path, name):
    table = Table(tmp_path, pace=30)
    home, other = table.share(names=("Emil", name), others=("Ola",))
    screen = Screen(home, (120, 40))
    other.laptop.node.sit(1)
    table.world.run(1)
    screen.draw()
    table.world.run(4)
    [give] = [each.move for each in home.session.front.answers if "give" in each.words]
    screen.type(f"give {give.argument}")
    table.world.run(3)
    assert [holder(home.laptop, seat) for seat in (0, 1)] == [home.laptop.key, other.laptop.key], screen.text


@pytest.mark.parametrize("change", ["name", "asker", "theft"])
def test_a_give_that_is_being_typed_is_not_used_for_another_question(tmp_path, change):
    table = Table(tmp_path, pace=30)
    kari, ola, per = table.start(names=("Kari", "Ola", "Per"))
    screen, world, seat = Screen(kari, (120, 40)), table.world, kari.laptop.seat
    ola.laptop.node.sit(seat)
    world.run(1)
    screen.draw()
    world.run(4)
    screen.write(f"give {kari.name}")
    ola.laptop.node.stop_asking()
    if change == "name":
        ola.laptop.node.sit(seat, "Ida")
    elif change == "asker":
        per.laptop.node.sit(seat)
    else:
        per.laptop.crash()
        cheats.take_their_seat(ola.laptop, world.rng, seat=seat)
        is_asked(world, kari.laptop)
    world.run(1)
    screen.draw()
    world.run(4)
    screen.press("enter")
    assert holder(kari.laptop, seat) == kari.laptop.key and not kari.laptop.status.seats_agreed


def test_a_summary_names_the_thief_and_who_was_absent(tmp_path):
    table = Table(tmp_path, pace=30)
    kari, ola = table.start()
    cheats.take_their_seat(ola.laptop, table.world.rng, seat=kari.laptop.seat)
    summary = is_asked(table.world, kari.laptop).summary
    assert ola.name in summary.played_by and summary.transfers[0].absent == (kari.name,)
