"""A request that is left open costs nobody a claim, and takes back no more than was agreed."""

import pytest

from p2pgame.engine import End, Mortgage, Phase, Resign, Roll
from p2pgame.engine.events import ClaimLapsed
from p2pgame.node import notices
from p2pgame.node.frames import MessageFrame
from p2pgame.node.playing.rewind import CommonRound
from p2pgame.record.automatic import Check, automatic_moves
from p2pgame.record.table_moves import Undo
from p2pgame.text.absence import summary_lines
from tests.cluster.moments import (
    all_continue,
    audited,
    events,
    in_turn_order,
    is_asked,
    play_until,
    plays_on,
    record_of,
)
from tests.cluster.world import World


@pytest.fixture
def world():
    return World()


def test_a_request_to_undo_does_not_cost_a_stand_in_its_rent(world):
    table = world.seat("ABC", "dealt-deeds=9", base="millionaer")
    game = table[0].game

    def owes_the_player_before():
        owners = [claim.owner for claim in game.claims if claim.payer == game.active]
        return game.phase is Phase.END and owners == [(game.active + 2) % 3]

    play_until(world, table, owes_the_player_before)
    payer, accomplice, victim = in_turn_order(table)
    pair = [payer, accomplice]
    world.block([victim], pair)
    for cheat in pair:
        cheat.is_honest, cheat.playing.moves.automatic = False, lambda: ([], ())
    all_continue(world, pair)
    adapter = payer.playing.log.history.adapter

    def sign_round(actions):
        """Both sign the very moves that the stand-in should make."""
        bots = automatic_moves(adapter)
        for cheat in pair:
            cheat.sign_action([adapter.move(cheat.seat, each) for each in actions.get(cheat, ())], bots)
        world.run(0.5)

    mortgages = map(Mortgage, adapter.game.players[accomplice.seat].deeds)
    mortgage = next(each for each in mortgages if not adapter.game.refusal(accomplice.seat, each))
    made = adapter._moves_made
    payer.notices.clear()
    sign_round({accomplice: [mortgage, Undo(made + 1)], payer: [End(), Undo(made + 2)]})
    sign_round({accomplice: [Roll()]})
    lapsed = events(payer, ClaimLapsed)
    for cheat in pair:
        del cheat.playing.moves.automatic
    world.heal()
    split = is_asked(world, victim)
    checks = split.summary.check, audited(record_of(payer)).moves_check
    assert not (lapsed and Check.PASSED in checks), (lapsed, checks, summary_lines(split, game.rules))


def test_an_old_yes_to_going_back_does_not_take_back_a_confirmed_win(world):
    victim, cheat = in_turn_order(world.seat("AB"))
    height = victim.chain.height
    world.block([victim], [cheat])
    all_continue(world, [victim])
    plays_on(world, [victim], rounds=4)
    world.heal()
    is_asked(world, cheat)

    cheat.is_honest = False  # It keeps asking to go back, but signs nothing there, and plays on here.
    cheat.on_tick = lambda _: cheat.do(lambda playing: playing.rewinding._send_request(height))
    world.until(lambda: victim.playing.rewinding.question())
    victim.rejoin()
    cheat.rejoin()
    world.run(2)
    cheat.play(Resign())
    world.until(lambda: victim.told(notices.Over))
    world.run(2)
    assert victim.game.winners and audited(record_of(victim)).is_confirmed

    def sign_the_common_round(playing):
        for message in CommonRound(playing._context, playing.log, cheat.key, height).own_messages(may_act=True):
            playing.peers.publish(MessageFrame(message.raw))

    cheat.do(sign_the_common_round)
    world.run(3)
    assert victim.game.winners, victim.told(notices.Rewound)
