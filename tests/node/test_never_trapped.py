"""Nobody can keep a table from going on without them (P8), whatever they sign and however their link behaves."""

from contextlib import suppress

from p2pgame.engine import End, Phase
from p2pgame.errors import TableError
from p2pgame.node import notices
from p2pgame.record.table_moves import Limit
from p2pgame_protocol.messages import Move
from tests.cluster import cheats
from tests.cluster.moments import all_continue, comes_back, in_turn_order, play_until, plays_on, roll


def gets_out(world, victim, seconds=180):
    """The player types `continue` ten times a second. Says whether the log ever moves."""
    height = victim.chain.height
    for _ in range(seconds * 10):
        with suppress(TableError):
            victim.go_on()
        world.run(0.1)
        if victim.chain.height > height:
            return True
    return False


def test_a_cheat_who_has_used_up_its_allowance_cannot_trap_a_player_at_a_bots_turn(world):
    """P8. The victim's own action holds only the bot's move, so it does not count as having opened the round."""
    victim, cheat = table = world.seat("AB", bots=["buyer"])
    play_until(world, table, lambda: cheat.game.active == cheat.seat and cheat.game.phase is Phase.END)
    cheats.sign_nothing(cheat)
    adapter, padding = cheat.history.adapter, [Move(cheat.seat, bytes(2000))] * 14
    for last in [[]] * 4 + [[adapter.move(cheat.seat, End())]]:
        cheat.sign_action([*padding, adapter.move(cheat.seat, Limit(1000 + cheat.chain.height)), *last])
        world.run(1)
    world.run(5)
    assert victim.game.active == 2 and victim.answer
    assert gets_out(world, victim), victim.status.waiting


def test_a_cheat_whose_link_blinks_cannot_trap_a_player_in_a_draw(world):
    """P8. Each gap is too short to be remarked, and yet gives the cheat its time to answer anew."""
    victim, cheat = in_turn_order(world.seat("AB"))
    cheats.never_reveal(cheat)
    roll(world, victim)
    assert victim.chain.is_drawing
    ticks = iter(range(10**6))

    def blink(_):  # It is down for 0.2 s in every 3 s.
        if next(ticks) % 6 == 0:
            world.later(0.4, world.hang_up, cheat, victim)
            world.later(0.6, world.connect, cheat, victim)

    def tick_as_a_real_node_does():
        victim.call(victim.node.tick)
        world.later(0.1, tick_as_a_real_node_does)

    tick_as_a_real_node_does()
    world.blocked.add(frozenset((cheat.key, victim.key)))  # Only the cheat dials.
    cheat.on_tick = blink
    assert gets_out(world, victim), victim.status.waiting


def test_a_cheat_who_dials_again_and_again_cannot_trap_a_player_who_wants_their_seat_back(world):
    """P8. With no status the victim never counts as kept out, and with a young link the cheat is never silent."""
    cheat, victim = world.seat("AB")
    victim.leave()
    world.until(lambda: victim.told(notices.Done))
    victim.crash()
    cheats.rewrite(cheat, lambda _: [])
    cheats.sign_nothing(cheat)
    victim.restart()

    def dial():
        world.connect(cheat, victim)
        world.later(3, dial)

    dial()
    assert gets_out(world, victim), victim.status.waiting


def test_two_who_give_way_to_each_other_at_once_come_together_again(world):
    def each_goes_on_alone():
        world.block([one], [other])
        for laptop in one, other:
            world.until(lambda laptop=laptop: laptop.status.waiting.missing or not laptop.is_signer)
            world.run(5)
            all_continue(world, [laptop])
            plays_on(world, [laptop])
        world.heal()

    one, other = world.seat("AB")
    each_goes_on_alone()
    world.until(lambda: one.status.is_asked or other.status.is_asked)
    (one if one.status.is_asked else other).go_on()
    world.until(lambda: one.split and other.split)
    one.rejoin()
    other.rejoin()
    each_goes_on_alone()

    world.until(lambda: one.status.is_asked or other.status.is_asked)
    assert comes_back(world, one if one.status.is_asked else other)
