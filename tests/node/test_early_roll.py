"""The next player may roll in the round in which a turn ends. That must cost nobody anything."""

import msgspec
import pytest

from p2pgame.bots import decide
from p2pgame.engine import End, Finish, Leg, Mortgage, Offer, Pay, Phase, Roll
from p2pgame.engine.deeds import set_owner
from p2pgame.engine.events import ClaimLapsed, Rolled, TurnStarted
from p2pgame.node import notices
from p2pgame.record.table_moves import Away
from p2pgame_protocol.messages import Act, Move, Request, recall_round
from tests.cluster import world as cluster
from tests.cluster.cheats import always_roll_early
from tests.cluster.moments import events, in_turn_order, play_until, plays, roll

LAST_STREET = 39


def until_a_turn_may_end(world, table):
    """Returns the laptops, beginning with the one whose turn it is."""
    game = table[0].game
    play_until(world, table, lambda: game.phase is Phase.END and not any(each.jailed for each in game.players))
    return in_turn_order(table)


def end_turn(world, laptop):
    """Says whether the next player's dice were thrown."""
    throws = len(events(laptop, Rolled))
    laptop.play(End())
    world.run(1)
    return len(events(laptop, Rolled)) > throws


@pytest.mark.parametrize("base", ["classic", "millionaer", "electrowind"])
def test_an_autoplayer_rolls_early_only_where_it_would_have_rolled_next(world, base):
    table = world.seat("ABC", base=base, autoplay="steady")
    log, early = table[0].playing.log, 0
    world.until(lambda: table[0].game.turn > 60 or log.chain.is_over, seconds=600)
    for number, raws in enumerate(log.journal.rounds()):
        adapter = log.history_at(number).adapter
        moves = [move for _, body in recall_round(raws) if isinstance(body, Act) for move in body.moves]
        for early_roll in list(filter(adapter.is_for_next_turn, moves)):
            for move in moves:
                if move != early_roll:
                    adapter.play(move, stand_in=False)
            assert decide("steady", adapter.game, early_roll.seat) == Roll()
            early += 1
    assert early > 20
    assert not any(laptop.told(notices.MoveRefused) for laptop in table)


def test_the_turn_ends_and_the_next_roll_is_made_in_one_round(world):
    active, following, _other = until_a_turn_may_end(world, world.seat("ABC"))
    always_roll_early(following)
    assert end_turn(world, active)
    rounds = {type(each.event): each.round for each in active.playing.log.history.log}
    assert rounds[Rolled] == rounds[TurnStarted] + 1


def test_only_the_next_player_can_roll_early(world):
    active, _following, cheat = until_a_turn_may_end(world, world.seat("ABC"))
    always_roll_early(cheat)
    assert not end_turn(world, active)


def test_an_early_roll_does_nothing_in_a_game_of_an_earlier_revision(world, monkeypatch):
    rules = cluster.rules
    monkeypatch.setattr(cluster, "rules", lambda *named: msgspec.structs.replace(rules(*named), revision=2))
    active, following = until_a_turn_may_end(world, world.seat("AB"))
    always_roll_early(following)
    assert not end_turn(world, active)
    assert active.game.active == following.seat


def test_an_early_roll_does_not_void_a_claim(world):
    table = world.seat("ABC", "dealt-deeds=6", base="millionaer")
    game = table[0].game
    play_until(world, table, lambda: game.phase is Phase.END and game.claims)
    active, following, _other = in_turn_order(table)
    claims, lapsed = game.claims, events(active, ClaimLapsed)
    always_roll_early(following)
    assert not end_turn(world, active)
    assert (game.active, game.claims, events(active, ClaimLapsed)) == (following.seat, claims, lapsed)


@pytest.mark.parametrize("what", ["offer", "finish"])
def test_an_early_roll_does_not_come_before_the_answer_to_what_is_asked_in_its_round(world, what):
    active, following, other = until_a_turn_may_end(world, world.seat("ABC"))
    always_roll_early(following)
    other.play(Offer((Leg("cash", other.seat, following.seat, 10),)) if what == "offer" else Finish())
    assert not end_turn(world, active)
    assert active.game.active == following.seat


def test_an_early_roll_does_not_keep_a_player_from_leaving(world):
    active, following, leaver = until_a_turn_may_end(world, world.seat("ABC"))
    always_roll_early(following)
    leaver.leave()
    assert not end_turn(world, active)
    assert leaver.key in active.chain.seating.away
    assert active.game.active == following.seat


def test_an_early_roll_does_not_keep_a_player_from_coming_back(world):
    active, following, absent = until_a_turn_may_end(world, world.seat("ABC"))
    absent.leave()
    world.run(1)
    always_roll_early(following)
    ticket = active.chain.seating.away[absent.key]
    request = absent.identity.seal("request", Request(absent.key, active.chain.game, ticket, "C"))
    active.sign_action([active.playing.log.history.adapter.move(active.seat, End())], requests=[request.raw])
    world.run(1)
    assert absent.key in active.chain.seating.signers
    assert (active.game.active, active.game.phase) == (following.seat, Phase.ROLL)


@pytest.mark.parametrize("before_the_end", [None, Away(), Roll()], ids=["unreadable", "for the table", "illegal"])
def test_an_autoplayer_does_not_roll_early_after_moves_that_it_cannot_foresee(world, before_the_end):
    cheat, autoplayer = until_a_turn_may_end(world, world.seat("AB"))
    autoplayer.set_options(autoplay="buyer")
    adapter, height = cheat.playing.log.history.adapter, cheat.chain.height
    odd = adapter.move(cheat.seat, before_the_end) if before_the_end else Move(cheat.seat, b"\xc1")
    cheat.is_honest = False
    cheat.sign_action([odd, adapter.move(cheat.seat, End())])
    world.run(1)
    [answer] = recall_round(autoplayer.disk.signed(height))
    assert answer.body.moves == ()
    assert autoplayer.chain.height > height + 2


def a_prisoner_who_owes_bail(base, seed):
    """Returns a table whose first player has missed a third time. They must borrow to pay, and then owe rent."""
    world = cluster.World(seed)
    prisoner, _following, owner = table = in_turn_order(world.seat("ABC", base=base))
    for laptop in table:
        game = laptop.game
        for square in game.board.deeds:
            set_owner(game, square, prisoner.seat if square == LAST_STREET else owner.seat)
        player = game.players[prisoner.seat]
        player.position, player.jailed, player.misses = game.board.jail, True, 2
        player.cash = game.switches.bail - game.switches.smallest_note
        laptop.chain._state = None
    roll(world, prisoner)
    game = owner.game
    if game.phase is Phase.DEBT and game.board.jail + game.throw in game.board.deeds:
        return world, table
    return a_prisoner_who_owes_bail(base, seed + 1)


@pytest.mark.parametrize("base", ["millionaer", "electrowind"])
def test_an_early_roll_does_not_void_a_claim_that_opens_in_its_own_round(base):
    world, (prisoner, following, owner) = a_prisoner_who_owes_bail(base, seed=0)
    plays(world, prisoner, Mortgage(LAST_STREET))
    always_roll_early(following)
    adapter = prisoner.playing.log.history.adapter
    prisoner.is_honest = False
    prisoner.sign_action([adapter.move(prisoner.seat, Pay()), adapter.move(prisoner.seat, End())])
    world.run(1)
    assert owner.game.active == following.seat
    assert owner.game.has_claim(owner.seat) and not events(owner, ClaimLapsed)


def test_a_stored_early_roll_is_not_taken_for_a_typed_move_after_a_restart(world):
    active, autoplayer, silent = until_a_turn_may_end(world, world.seat("ABC"))
    autoplayer.set_options(autoplay="buyer")
    world.block([silent], [active, autoplayer])
    end_turn(world, active)
    autoplayer.crash()
    autoplayer.restart()
    assert autoplayer.playing.log.replica.pool.answers[autoplayer.key].body.moves
    assert not autoplayer.node.status.playing.queued_seats
