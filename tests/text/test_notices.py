from dataclasses import replace
from typing import get_args

import pytest

from p2pgame.data import load_rules
from p2pgame.engine import Code, Refused, Roll
from p2pgame.engine.events import TurnStarted
from p2pgame.errors import TableCode, TableError
from p2pgame.node import notices as n
from p2pgame.node.frames import Applicant, RejectReason
from p2pgame.text.i18n import LANGUAGES, use_language
from p2pgame.text.notices import at_the_door, consequence, mismatch, tell
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.proofs import Offence
from p2pgame_protocol.seating import Change
from tests.text.games import NAMES

OLD, NEW = Version(1, 1, "1.0"), Version(1, 2, "1.1")
PLAN = n.DropPlan(("Kari", "Per"), ("Per",), alone=True, idle=False, keys=frozenset(), closing=frozenset())
UNSPOKEN = {n.LobbyChanged, n.AwaitingAdmission, n.Advanced, n.Over, n.Done}
EXAMPLES = [
    n.Happened(1, TurnStarted(0, 1)),
    *(n.Happened(1, n.SeatsChanged(change, (1,))) for change in Change),
    n.MoveRefused(0, Roll(), Refused(Code.DRAWING)),
    *(n.MoveRefused(0, Roll(), TableError(code)) for code in TableCode),
    *(n.Waiting((("Kari", why),), sees_nobody) for why in n.WaitReason for sees_nobody in (False, True)),
    n.Waiting((), False),
    *map(n.TurnedAway, RejectReason),
    *(n.Cheated(("Per",), offence, 7) for offence in Offence),
    *(n.JoinRequested(Applicant(bytes(32), "Nils", "1234", wants_seat)) for wants_seat in (False, True)),
    *(n.Split(("Per",), 7, 3, flag, flag, flag) for flag in (False, True)),
    *(n.Started(resumed) for resumed in (False, True)),
    *(n.Said("Per", "{hei}"), n.ClaimCountdown(("Per",), 5), PLAN, n.Proposed(("Ola",), PLAN)),
    *(n.Rewound(7), n.Resting(), n.StaleFolder(), n.BadPeer("Per", "too long"), n.Mismatch(OLD, NEW)),
]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_notice_has_a_sentence(lang):
    use_language(lang)
    rules = load_rules("classic")
    assert {type(notice) for notice in EXAMPLES} == set(get_args(n.Notice)) - UNSPOKEN
    assert [notice for notice in EXAMPLES if not tell(notice, NAMES, rules)] == []


def test_a_visitor_reads_every_players_code_in_one_sentence():
    assert "the code 1234 beside" in at_the_door(["1234"])
    assert at_the_door(["1234", "0007", "9999"]).endswith("one of these codes beside your name: 1234, 0007 or 9999.")


def test_the_older_version_is_told_to_update():
    assert "you must update" in mismatch(OLD, NEW)
    assert "they must update" in mismatch(NEW, OLD)


def test_going_on_warns_only_of_what_it_would_cost():
    assert "for Kari, who can come back" in consequence(PLAN)
    assert "for Per, so going on closes that seat" in consequence(PLAN)
    assert "closes" not in consequence(replace(PLAN, closes=()))
    assert "alone" not in consequence(replace(PLAN, alone=False))
