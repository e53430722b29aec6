"""Whole tables under random faults and cheats, and planted faults that show that the referee can see."""

from collections import Counter
from unittest.mock import patch

import pytest

from p2pgame.node.frames import MessageFrame
from p2pgame.node.outbox import Outbox
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.move_queue import MoveQueue
from p2pgame.node.playing.signer import Signer
from p2pgame_protocol import messages
from p2pgame_protocol.chain import Chain, Fault
from p2pgame_protocol.keys import SIGNATURE_SIZE, Signed
from p2pgame_protocol.messages import Drop, Reveal
from p2pgame_protocol.replica import Replica
from tests.cluster.cheats import ask_for_a_redo, behave, forge
from tests.cluster.referee import Broken
from tests.cluster.storm import weather


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_the_promises_hold(first):
    seen = sum(map(weather, range(first, first + 50)), Counter())
    assert seen.keys() >= {"dropped", "closed", "redrawn", "returned", "left", "Split", "Rewound", "Cheated"}


def test_one_who_is_away_is_told_when_the_only_signer_is_a_cheat_on_another_line():
    assert weather(14386)["Cheated"]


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


def allow_a_free_redo():
    fault = Chain.fault

    def lenient(chain, body):
        found = fault(chain, body)
        return None if found is Fault.ROSTER and isinstance(body, Drop) else found

    return patch.object(Chain, "fault", lenient)


def leave_out_a_move():
    act = Replica.act
    return patch.object(
        Replica, "act", lambda replica, moves, *rest: act(replica, moves[: replica.chain.height % 5], *rest)
    )


def lose_the_queue_in_a_crash():
    start = MoveQueue.__init__

    def empty(moves, *arguments):
        start(moves, *arguments)
        moves.queued.clear()

    return patch.object(MoveQueue, "__init__", empty)


def let_nobody_back():
    return patch.object(Admission, "requests_to_carry", lambda _: [])


@pytest.mark.parametrize(
    ("plant", "trick", "promise"),
    [
        (send_before_store, behave, "P5: a message was sent before"),
        (reveal_early, behave, "P3: a secret was revealed before"),
        (skip_a_signature_check, forge, "P2|P7"),
        (forget_what_was_signed, behave, "P7|P4"),
        (allow_a_free_redo, ask_for_a_redo, "P3: a draw was redone"),
        (leave_out_a_move, behave, "P4"),
        (lose_the_queue_in_a_crash, behave, "P4"),
        (let_nobody_back, behave, "P8"),
    ],
)
def test_a_planted_fault_is_caught(plant, trick, promise):
    with plant(), pytest.raises(Broken, match=promise):
        for seed in range(200):
            weather(seed, [trick])
