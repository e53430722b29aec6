"""A key or a word agrees only to what its player was shown, however others change the question or hide it."""

import pytest

from p2pgame.engine import Leg, Offer
from p2pgame.engine.events import FinishVoted, Traded
from p2pgame.record.table_moves import LimitSet, Undo, Undone
from p2pgame.text.i18n import use_language
from tests.client.harness import Screen, Table


@pytest.fixture
def table(tmp_path):
    use_language("en")
    return Table(tmp_path)


def words(screen):
    return " ".join(screen.text.replace("│", " ").split())


def test_a_second_enter_on_my_own_question_does_not_agree_to_a_later_time_limit(table):
    """V. Both Enters are pressed before the request exists."""
    cheat, victim = table.start()
    screen = Screen(victim)
    screen.type(f"offer 1000 to {cheat.name}")
    assert victim.session.question
    screen.press("left")
    cheat.session.take("roll")
    table.world.until(lambda: victim.game.chance)
    screen.tap("enter", "enter", pause=0)  # A cheat can hold its reveal, and so make this moment long.
    assert victim.session.status.playing.vote is None
    cheat.session.take("minutes 1")
    table.world.run(3)
    assert not victim.events(LimitSet)


def test_undo_typed_to_agree_does_not_take_back_another_move(table):
    """P5 and V. The victim agrees to take back a stray offer, and loses a finished trade."""
    cheat, victim = table.start()
    screen = Screen(victim)
    cheat.type(f"offer 500 to {victim.name}", "yes")
    screen.draw()
    screen.type("accept")
    assert victim.events(Traded)
    cheat.type(f"offer 1 to {victim.name}", "undo")
    assert "Take it back?" in screen.text
    screen.write("undo")
    cheat.type("no")
    screen.press("enter")
    cheat.type("yes")
    assert not victim.events(Undone), f"cash is back at {victim.player.cash}"


def test_yes_to_an_undo_does_not_become_a_vote_to_finish_at_a_shared_keyboard(table):
    """Ola is asked about an undo, and says yes. The game then ends with Ola's vote, when Per likes."""
    home = table.open("Kari")
    home.laptop.node.change_party(["Kari", "Ola"])
    cheat = table.join("Per")
    home.type("start")
    table.world.run(3)
    screen = Screen(home)
    screen.type("Kari: finish")
    cheat.type("offer 1 to Kari", "undo")
    table.world.run(5)
    assert "Take it back?" in screen.text
    screen.write("Ola: yes")
    cheat.type("no")
    screen.press("enter")
    assert [home.session.status.playing.names[each.player] for each in home.events(FinishVoted)] == ["Kari"]


def test_the_question_says_which_move_would_be_taken_back(table):
    """P5. Taking back a stray offer reads the same as taking back a finished trade."""
    cheat, victim = table.start()
    screen = Screen(victim)
    cheat.type(f"offer 500 to {victim.name}", "yes")
    screen.draw()
    screen.type("accept")
    cheat.type(f"offer 1 to {victim.name}")
    seat, asked = cheat.session.seat, []
    for move in cheat.laptop.playing.log.history.adapter.votes.moves_of(seat):
        cheat.type("no")
        cheat.laptop.node.play(seat, Undo(move.number))
        cheat.settle()
        asked.append(words(screen).partition("Take it back?")[2].partition('or "no"')[0])
    table.world.run(4)
    cash = victim.player.cash
    screen.type("yes")
    assert len(asked) == 2 and all(asked) and victim.player.cash == cash - 500
    assert asked[0] != asked[1]


def test_accept_does_not_take_an_offer_that_was_swapped_behind_a_page(table):
    """At a keyboard, `accept` answers only what was shown before the line was begun."""
    cheat, victim = table.start()
    screen = Screen(victim)
    cheat.type(f"offer 77 to {victim.name}")
    assert "$77" in screen.text
    screen.press("help")
    cheat.type(f"offer 133 from {victim.name}")
    assert victim.game.offers[cheat.session.seat].legs[0].value == 133 and "133" not in screen.text
    screen.type("accept")
    assert not victim.events(Traded)


def test_yes_does_not_take_a_time_limit_that_was_swapped_behind_a_page(table):
    """V."""
    cheat, victim = table.start()
    screen = Screen(victim)
    cheat.type("minutes 90")
    assert "90 minutes" in words(screen)
    screen.press("help")
    cheat.type("minutes 1")
    for _ in range(4):
        victim.settle()
        assert "1 minute" not in words(screen)
    screen.type("yes")
    assert LimitSet(60) not in victim.events(LimitSet)


def test_no_after_my_own_vote_to_finish_does_not_claim_to_take_it_back(table):
    other, voter = table.start()
    voter.type("finish")
    other.type("no")
    voter.type("no")
    assert (other.refusals, voter.refusals) == ([], ["nothing-to-answer"])


def test_accept_does_not_take_an_offer_that_others_have_pushed_off_the_screen(table):
    """The victim has opened nothing. Two long offers fill the 80x24 window, and the third is then swapped."""
    *padders, cheat, victim = table.start("dealt-deeds=4", names=("Kari", "Ola", "Per", "Ida"))
    screen, me = Screen(victim), victim.session.seat
    for each in padders:
        each.type(f"offer 1 to {victim.name}")
    cheat.type(f"offer 77 to {victim.name}")
    assert "gives $77" in words(screen)
    others = [each.session.seat for each in (*padders, cheat)]
    legs = [
        Leg("deed", giver, taker, deed)
        for giver, taker in zip(others, [*others[1:], others[0]], strict=True)
        for deed in victim.game.players[giver].deeds
    ]
    for each in padders:
        each.laptop.node.play(each.session.seat, Offer((*legs, Leg("cash", each.session.seat, me, 1))))
        each.settle()
    cheat.type(f"offer 133 from {victim.name}")
    assert "$133" not in screen.text
    screen.type(f"accept {cheat.name}")
    assert not victim.events(Traded)
    assert "$133" in victim.session.question.text
    screen.type("yes")
    assert victim.events(Traded)
