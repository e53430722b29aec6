"""Someone sees how a draw came out, and tries to have it made again without a warning."""

import pytest
from msgspec.structs import replace

from p2pgame.engine.events import Rolled
from p2pgame.node import notices
from p2pgame.node.frames import MessageFrame, Rounds, StatusFrame, read_frame
from p2pgame.text.absence import summary_lines
from p2pgame_protocol.chance import draw
from p2pgame_protocol.messages import slot
from p2pgame_protocol.wire import pack
from tests.cluster import cheats
from tests.cluster.moments import (
    events,
    in_turn_order,
    plays_on,
    roll,
)


def never_reveal(cheat):
    """Returns the function that makes it reveal again."""
    signer, sign = cheat.playing.signer, cheat.playing.signer.sign
    cheat.is_honest = False
    signer.sign = lambda: None if cheat.chain.is_drawing else sign()
    return lambda: delattr(signer, "sign")


def peek(cheat):
    """The throw under way, from the others' reveals and the cheat's own secret."""
    secrets = {key: body.secret for key, (_, body) in cheat.playing.log.replica.pool.answers.items()}
    [own] = [body for _, body in cheat.chain.last if body.signer == cheat.key]
    secrets[cheat.key] = cheat.identity.secret(slot(own))
    values = draw(cheat.chain.game, [secrets[key] for key in cheat.chain.seating.signers], (6, 6))
    return tuple(value + 1 for value in values)


@pytest.mark.parametrize("when", ["during the draw", "before the roll"])
def test_a_throw_that_was_seen_is_not_made_again_without_a_warning(world, when):
    """P3. The drop leaves out someone who has revealed, and keeps on its roster the one who has not."""
    victim, cheat, third = in_turn_order(world.seat("ABC"))
    reveal_again = never_reveal(cheat)
    if when == "during the draw":  # The third player is honest here.
        roll(world, victim)
        third.crash()
        world.until(lambda: victim.playing.presence.missing)
        plan = victim.go_on()
    else:  # The third is an accomplice, who pretends to be gone. Its reveal overtakes the round before it.
        third.is_honest, is_holding = False, False

        def tamper(peer, data):
            frame = read_frame(data)
            if peer is victim and isinstance(frame, StatusFrame):
                return [pack(replace(frame, links=(victim.key,)))]
            return [] if peer is victim and is_holding and isinstance(frame, MessageFrame | Rounds) else [data]

        cheat.tamper = tamper
        world.block([victim], [third])
        world.until(lambda: victim.playing.presence.missing)
        plan = victim.go_on()
        world.run(1)
        is_holding = True
        roll(world, victim)
        for message in (cheat.playing.log.replica.pool.answers[third.key], *cheat.chain.last):
            world.carry(cheat, victim, pack(MessageFrame(message.raw)))
        world.run(0.3)
        is_holding = False
    world.run(1)
    seen = peek(cheat)
    cheat.sign_drop(cheat.chain.seating.in_order([victim.key, cheat.key]))
    reveal_again()
    world.run(3)
    was_warned = plan.may_have_seen or victim.told(notices.DropPlan) or victim.told(notices.Split)
    thrown = [each.dice for each in events(victim, Rolled)]
    assert was_warned or thrown in ([], [seen]), (seen, thrown, victim.playing.log.history.redraws[cheat.key])


def test_a_throw_that_was_seen_and_withheld_is_warned_of_from_an_earlier_fork_too(world):
    """Row 6 of "Playing on without someone". The cheat forks from one idle round before its roll."""
    cheat, victim = in_turn_order(world.seat("AB"))
    cheat.sign_action()
    world.run(1)
    reveal_again = never_reveal(cheat)
    roll(world, cheat)
    assert peek(cheat)
    reveal_again()
    cheats.never_give_way(cheat)
    world.block([cheat], [victim])
    cheats.go_back(cheat, world.rng, 2)
    plays_on(world, [cheat], rounds=2)
    world.heal()
    world.until(lambda: victim.split)
    assert notices.Suspicion.SAW_DRAW in victim.split.suspicions, summary_lines(victim.split, victim.game.rules)
