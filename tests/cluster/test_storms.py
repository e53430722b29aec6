"""Whole tables under random faults and cheats, and planted faults that show that the referee can see."""

from collections import Counter
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from p2pgame.node.frames import MessageFrame
from p2pgame.node.notices import Split
from p2pgame.node.outbox import Outbox
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.drop_vote import DropVote
from p2pgame.node.playing.forks import Forks
from p2pgame.node.playing.hand_overs import HandOvers
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame.node.playing.review import Review
from p2pgame.node.playing.signer import Signer
from p2pgame.record import absence
from p2pgame.record.automatic import Check
from p2pgame.record.history import History
from p2pgame.record.terms import Approval, Changes, Terms
from p2pgame.record.votes import Votes
from p2pgame_protocol import messages
from p2pgame_protocol.keys import SIGNATURE_SIZE, Signed
from p2pgame_protocol.messages import Reveal
from p2pgame_protocol.replica import NextRound, Replica
from p2pgame_protocol.seating import Seating
from tests.cluster.cheats import (
    behave,
    choose_the_dice,
    close_their_seats,
    forge,
    play_the_absent,
    reveal_falsely,
    rewrite_the_ending,
    take_their_seat,
)
from tests.cluster.lobby import lobby_storm
from tests.cluster.promises import Broken
from tests.cluster.rematch import rematch_storm
from tests.cluster.storm import weather
from tests.cluster.world import World


@pytest.mark.parametrize("first", [0, 30])
def test_the_promises_hold(first):
    seen = sum(map(weather, range(first, first + 30)), Counter())
    assert seen.keys() >= {"dropped", "returned", "left", "Split", "RewindAsked", "Rewound"}
    assert seen.keys() >= {"Undone", "LimitSet", "LastRound", "rematches_begun", "lobbies_begun"}


def test_they_hold_where_a_cheat_is_convicted_in_a_draw():
    """Few storms come to that by themselves. One in which the cheats do nothing else soon does."""
    assert any(weather(seed, [reveal_falsely]).keys() >= {"Cheated", "redrawn"} for seed in range(200))


def test_a_seed_tells_the_same_story_each_time():
    assert weather(7) == weather(7)


def send_before_store():
    flush = Outbox.flush

    def hasty(outbox, transport):
        journal, outbox.journal = outbox.journal, None
        notices = flush(outbox, transport)
        outbox.journal = journal
        return notices + flush(outbox, transport)

    return patch.object(Outbox, "flush", hasty)


def reveal_early():
    act = Signer._sign_action

    def eager(signer):
        if message := act(signer):
            body = message.body
            secret = signer._context.identity.secret(body.parent)
            early = Reveal(body.signer, body.game, body.number + 1, bytes(32), body.state, body.commitment, secret)
            signer._admission._peers.publish(MessageFrame(signer._context.identity.seal("message", early).raw))
        return message

    return patch.object(Signer, "_sign_action", eager)


def skip_a_signature_check():
    return patch.object(messages, "unseal", lambda raw, _tag, read: Signed(raw, read(raw[SIGNATURE_SIZE:])))


def forget_what_was_signed():
    open_round = Replica._open_round

    def forgetful(replica):
        with patch.object(replica.journal, "signed", lambda _: []):
            open_round(replica)
        replica._notice_own = lambda _: None

    return patch.object(Replica, "_open_round", forgetful)


def follow_unasked():
    return patch.object(Review, "_needs_no_answer", lambda *_: True)


def drop_the_idle_by_the_clock():
    def hasty(drop_vote):
        is_late = drop_vote._context.now > drop_vote._log.advanced_at + 13
        return drop_vote._plan(drop_vote.slow()) if is_late and drop_vote.slow() else None

    return patch.object(DropVote, "_overdue", hasty)


def take_a_closing_on_trust():
    return patch.object(Forks, "closed_without_proof", lambda *_: set())


def check_no_moves():
    return patch.object(absence, "check_round", lambda *_: Check.PASSED)


def call_every_result_confirmed():
    return patch.object(History, "unconfirmed", lambda _: ())


def undo_unasked():
    carry_out = Votes._carry_out
    return patch.object(Votes, "_carry_out", lambda votes, vote, _people: carry_out(votes, vote, []))


def take_the_terms_on_trust():
    return patch.object(Approval, "covers", lambda *_: True)


def stay_ready_whatever_changes():
    return patch.object(Terms, "changes_in", lambda *_: Changes())


def overlook_who_is_behind_a_name():
    changes_in = Terms.changes_in
    return patch.object(Terms, "changes_in", lambda *both: replace(changes_in(*both), replaced=(), gone=()))


def leave_out_a_move():
    act = NextRound.act

    def careless(next_round, content, version):
        return act(next_round, content._replace(moves=content.moves[: next_round._chain.height % 5]), version)

    return patch.object(NextRound, "act", careless)


def lose_the_queue_in_a_crash():
    start = MoveQueue.__init__

    def empty(moves, *arguments):
        start(moves, *arguments)
        moves.queued.clear()

    return patch.object(MoveQueue, "__init__", empty)


def let_nobody_back():
    return patch.object(Admission, "requests_to_carry", lambda _: [])


def seat_nobody_for_a_dead_laptop():
    may_hand_over = Seating.may_hand_over

    def only_from_a_signer(seating, seat, receiver):
        return may_hand_over(seating, seat, receiver) and seating.seats[seat].key not in seating.away

    return patch.object(Seating, "may_hand_over", only_from_a_signer)


def give_any_seat_unasked():
    return patch.object(HandOvers, "_needs_no_answer", lambda *_: True)


def accept_a_lost_seat_with_rejoin():
    return patch.object(Split, "seats_to_decide", [])


def call_no_name_a_claim():
    return patch.object(History, "is_claim", lambda *_: False)


@pytest.mark.parametrize(
    ("plant", "trick", "promise"),
    [
        (send_before_store, behave, "P5: a message was sent before"),
        (reveal_early, behave, "P3: a secret was revealed before"),
        (skip_a_signature_check, forge, "P2|P7"),
        (forget_what_was_signed, behave, "P7|P4"),
        (follow_unasked, choose_the_dice, "A1"),
        (take_a_closing_on_trust, close_their_seats, "S3: an honest"),
        (check_no_moves, play_the_absent, "A4"),
        (call_every_result_confirmed, rewrite_the_ending, "A5"),
        (undo_unasked, behave, "V"),
        (leave_out_a_move, behave, "P4"),
        (lose_the_queue_in_a_crash, behave, "P4"),
        (let_nobody_back, behave, "P8"),
        (seat_nobody_for_a_dead_laptop, behave, "S2"),
        (give_any_seat_unasked, behave, "S3: a node (signed|carried)"),
        (accept_a_lost_seat_with_rejoin, take_their_seat, "S3: a seat was lost"),
        (call_no_name_a_claim, take_their_seat, "S4"),
    ],
)
def test_a_planted_fault_is_caught(plant, trick, promise):
    """About one storm in six, or more, catches each of these. So the dice cannot make 200 miss it."""
    first = 33 if plant is seat_nobody_for_a_dead_laptop else 0  # No earlier seed catches that one.
    with plant(), pytest.raises(Broken, match=promise):
        for seed in range(first, first + 200):
            weather(seed, [trick])


def test_dropping_a_node_that_answers_is_caught():
    """Few storms have a player who is idle for long enough."""
    world = World()
    world.seat("AB")
    with drop_the_idle_by_the_clock(), pytest.raises(Broken, match="A2"):
        world.run(20)


@pytest.mark.parametrize(
    ("plant", "storm", "fault"),
    [
        (take_the_terms_on_trust, lobby_storm, "without being ready"),
        (stay_ready_whatever_changes, lobby_storm, "other rules|another handicap"),
        (overlook_who_is_behind_a_name, lobby_storm, "another key"),
        (stay_ready_whatever_changes, rematch_storm, "other terms|other rules|another handicap"),
    ],
)
def test_sitting_down_to_unseen_terms_is_caught(plant, storm, fault):
    with plant(), pytest.raises(Broken, match=f"S1.*({fault})"):
        for seed in range(300):
            storm(seed)
