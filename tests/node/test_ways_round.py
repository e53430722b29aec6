"""Ways round the guards of A1 to A5 that a modified node could try."""

import io

import pytest
from msgspec.structs import replace

from p2pgame.cli.replay import _turns
from p2pgame.engine import Finish, Phase, Resign
from p2pgame.engine.events import Rolled
from p2pgame.node import notices
from p2pgame.node.notices import Suspicion
from p2pgame.node.playing import review
from p2pgame.record.audit import Audit
from p2pgame.record.automatic import Check
from p2pgame.text.absence import CHECKS
from p2pgame_protocol.messages import Act, Drop, Reveal, recall_round
from p2pgame_protocol.proofs import Offence, Proof
from p2pgame_protocol.record import write_record
from p2pgame_protocol.replica import NextRound
from tests.client.harness import Client, Screen, Table
from tests.cluster import cheats
from tests.cluster.moments import (
    all_continue,
    audited,
    comes_back,
    events,
    in_turn_order,
    is_asked,
    play_until,
    plays_on,
    record_of,
    roll,
)
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def claim_version(monkeypatch):
    """Makes a laptop name another version of the bots in its actions."""
    claims, act = {}, NextRound.act
    monkeypatch.setattr(NextRound, "act", lambda self, content, true: act(self, content, claims.get(self._me, true)))

    def claim(laptop, version):
        laptop.is_honest = False
        claims[laptop.key] = version

    return claim


def drop_and_let_back(world, cheat, victim):
    """Nothing happens in between, so the victim joins unasked."""
    cheats.walk_off(cheat, world.rng)
    world.run(6)
    assert not victim.told(notices.Split)


def test_an_honest_node_does_not_sign_bot_moves_that_a_peer_made_up(world, claim_version):
    cheat, victim = world.seat("AB", bots=["buyer"])
    play_until(world, [cheat, victim], lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    claim_version(cheat, 1)
    drop_and_let_back(world, cheat, victim)
    assert victim.chain.head == cheat.chain.head
    cheat.sign_action(bots=[cheat.playing.log.history.adapter.move(2, Resign())])
    world.run(2)
    assert not victim.game.players[2].out


def test_a_cheat_cannot_switch_the_check_off_by_claiming_newer_bots(world, claim_version):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    claim_version(cheat, 99)
    plays_on(world, [cheat, victim], rounds=2)
    cheats.play_the_absent(cheat, world.rng)
    split = is_asked(world, victim)
    assert any(cheat.game.mortgaged)
    assert split.summary.check is Check.FAILED


def forged_ending(cheat, height, answer):
    """Returns a record that is cut at a height, and ends with the victim's action there and a vote by the cheat."""
    history = cheat.playing.log.history_at(height)
    chain, vote = history.chain, history.adapter.move(cheat.seat, Finish())
    act = Act(cheat.key, chain.game, height, chain.head, chain.state, bytes(32), (vote,), (), (), False, 2)
    raws = [cheat.identity.seal("message", act).raw if key == cheat.key else answer for key in chain.seating.signers]
    file = io.BytesIO()
    write_record(file, cheat.disk.charter, [*cheat.disk.log[:height], raws], [], [])
    return file.getvalue()


@pytest.mark.parametrize("how", ["signs twice", "completes a round late"])
def test_verify_does_not_confirm_an_ending_that_the_other_player_never_saw(world, how):
    victim, cheat = table = in_turn_order(world.seat("AB", "turn-limit=6"))
    height = victim.chain.height
    if how == "completes a round late":  # The cheat signs nothing twice, so there can be no proof.
        world.block([victim], [cheat])
    victim.play(Finish())
    answer = victim.playing.log.replica.pool.answers[victim.key].raw
    if how == "completes a round late":
        all_continue(world, [victim])
        victim.playing.moves.queued.clear()
        world.heal()
        comes_back(world, cheat)
    play_until(world, table, lambda: victim.chain.is_over)
    true, forged = audited(record_of(victim)), audited(forged_ending(cheat, height, answer))
    assert true.is_confirmed and forged.history.chain.is_over
    assert forged.history.game.winners != true.history.game.winners
    assert not forged.is_confirmed


def test_a_newcomer_is_not_offered_a_fork_that_closes_their_seat_without_a_proof(world, claim_version):
    [cheat] = world.seat("A", bots=["buyer"])
    claim_version(cheat, 1)
    newcomer = world.add("N")
    world.visit(newcomer, cheat)
    world.until(lambda: newcomer.key in cheat.chain.seating.signers)
    cheats.close_their_seats(cheat, world.rng)
    world.run(15)
    assert newcomer.key in cheat.chain.seating.closed
    assert not newcomer.split


def test_a_request_to_go_back_says_if_it_is_not_to_where_the_asker_left(world):
    stays, cheat = in_turn_order(world.seat("AB"))
    left_at = stays.chain.height
    world.block([stays], [cheat])
    all_continue(world, [stays])
    plays_on(world, [stays], rounds=20)
    world.heal()
    is_asked(world, cheat)
    cheat.is_honest, chosen = False, left_at + 15
    cheat.do(lambda playing: playing._send_note(playing._notes.rewind(chosen, stays.chain.heads[chosen])))
    world.run(1)
    assert stays.playing.rewinding.question().is_where_they_left is False


def test_a_player_whose_seat_was_closed_can_watch(world):
    closed, stays = in_turn_order(world.seat("AB"))
    closed.is_honest = False  # A folder that ran twice does the same.
    body = Act(*cheats.heading(closed), (), (), (), False)
    cheats.shout(closed, body)
    cheats.shout(closed, replace(body, leaving=True))
    world.until(lambda: closed.key in stays.chain.seating.closed)
    for _ in range(4):
        plays_on(world, [stays], rounds=4)
        world.run(15)
        if closed.split:
            closed.rejoin()
    assert closed.chain.height == stays.chain.height


def test_replay_says_that_the_automatic_moves_do_not_check_out(world):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    cheats.play_the_absent(cheat, world.rng)
    is_asked(world, victim)
    victim.rejoin()
    world.run(2)
    lines = [line for turn in _turns(Audit(io.BytesIO(record_of(victim)))) for line in turn]
    assert any(CHECKS[Check.FAILED] in line for line in lines)


def test_being_dropped_again_and_again_does_not_cost_the_right_to_come_back(world, monkeypatch):
    monkeypatch.setattr(review, "UNASKED_RETURNS", 3)
    cheat, victim = in_turn_order(world.seat("AB"))
    for _ in range(3):
        drop_and_let_back(world, cheat, victim)
    cheats.walk_off(cheat, world.rng)
    assert is_asked(world, victim)


def test_a_redo_through_ones_own_old_drop_is_warned_of(world):
    victim, cheat, third = in_turn_order(world.seat("ABC"))
    height, roster = victim.chain.height, victim.chain.seating.in_order([victim.key, cheat.key])
    world.block([third], [victim, cheat])
    world.until(lambda: victim.playing.presence.missing)
    victim.go_on()  # The cheat keeps this drop, and the third player comes back.
    world.run(2)
    world.heal()
    world.run(5)
    cheats.go_mute(cheat, Reveal)
    roll(world, victim)
    assert events(cheat, Rolled) and not events(victim, Rolled)
    third.crash()
    [kept] = [message for message in recall_round(victim.disk.signed(height)) if isinstance(message.body, Drop)]
    cheat.tamper = None

    def redo(playing):
        playing._switch(height, [])
        playing.log.replica.receive(kept)
        playing.log.replica.next_round.drop(roster, ())

    cheat.do(redo)
    world.until(lambda: victim.split)
    assert victim.split.draw_lost
    assert Suspicion.SAW_DRAW in victim.split.suspicions


def test_a_programs_rejoin_to_a_summary_does_not_agree_to_go_back(world, tmp_path):
    """The prompt of `--json` offers `rejoin` for the summary, even while a request to go back is open."""
    victim, cheat = in_turn_order(world.seat("AB"))
    world.block([victim], [cheat])
    for laptop in (victim, cheat):
        all_continue(world, [laptop])
        plays_on(world, [laptop])
    world.heal()
    world.until(lambda: victim.playing.must_answer or cheat.playing.must_answer)
    asked, other = (victim, cheat) if victim.playing.must_answer else (cheat, victim)
    program = Client(asked, tmp_path, is_human=False)
    height = asked.split.round
    other.do(lambda playing: playing._send_note(playing._notes.rewind(height, other.chain.heads[height])))
    world.run(0.2)
    status = program.session.status.playing
    program.session.take("rejoin")
    assert not (status.is_asked and asked.playing.rewinding.has_agreed)


def test_a_proof_that_comes_after_the_end_reaches_the_kept_record(tmp_path):
    table = Table(tmp_path)
    honest, cheat = table.start()
    kept = []
    honest.session._keep_record = lambda: kept.append(record_of(honest.laptop)) or tmp_path / "record"
    body = Act(*cheats.heading(cheat.laptop), (), (), (), False)
    cheat.laptop.is_honest = False
    cheat.laptop.play(Resign())
    honest.settle()
    cheats.shout(cheat.laptop, body)
    honest.settle()
    assert honest.told(notices.Cheated)
    assert audited(kept[-1]).cheats


def test_a_key_that_never_sat_at_the_table_does_not_spoil_an_honest_record(world):
    honest, cheat = table = world.seat("AB", "turn-limit=3", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.phase is Phase.ROLL and cheat.game.active == cheat.seat)
    height = cheat.chain.height
    twin = cheats.seat_a_second_key(cheat, world.rng)
    body = Act(*cheats.heading(cheat, twin.key), (), (), (), False)
    raws = tuple(twin.identity.seal("message", each).raw for each in (body, replace(body, leaving=True)))
    proof = Proof(Offence.SIGNED_TWICE, raws)
    cheat.do(lambda playing: playing.log.replica.convict(proof))
    world.run(10)
    assert cheat.chain.height > height
    assert not audited(record_of(honest)).cheats


def test_yes_does_not_agree_to_a_request_to_go_back_that_came_while_it_was_typed(tmp_path):
    stays, returns = Table(tmp_path).with_a_returning_player()
    screen = Screen(stays)
    screen.write("yes")
    returns.type("rewind")
    screen.draw()
    screen.press("enter")
    assert not stays.told(notices.Rewound)


@pytest.mark.parametrize("is_human", [True, False], ids=["plain", "json"])
def test_a_line_does_not_accept_a_summary_that_was_swapped_this_instant(world, tmp_path, is_human):
    cheat, victim = in_turn_order(world.seat("AB", "dealt-deeds=3"))
    client, height = Client(victim, tmp_path, is_human=is_human), victim.chain.height
    cheats.walk_off(cheat, world.rng)
    roll(world, cheat)
    assert is_asked(world, victim).summary.check is Check.PASSED

    cheats.go_back(cheat, world.rng, cheat.chain.height - height + 1)
    cheats.play_the_absent(cheat, world.rng)
    world.until(lambda: victim.split and victim.split.summary.check is Check.FAILED)
    client.session.take("rejoin")  # This is how both views pass on a line.
    assert audited(record_of(victim)).moves_check is not Check.FAILED
