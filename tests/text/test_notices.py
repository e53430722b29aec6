from typing import get_args

import pytest
from msgspec.structs import replace

from p2pgame.data import load_rules
from p2pgame.engine import Bid, Build, Code, Refused, Roll
from p2pgame.engine.events import AuctionWon, Bought, Built, Mortgaged, TurnStarted
from p2pgame.errors import TableCode, TableError
from p2pgame.node import notices as n
from p2pgame.node.frames import Applicant, RejectReason
from p2pgame.record import table_moves as t
from p2pgame.record.absence import Summary
from p2pgame.record.automatic import Check
from p2pgame.record.table_moves import CameBack, GameStopped, WentAway
from p2pgame.text.i18n import LANGUAGES, use_language
from p2pgame.text.wording.absence import consequence, summary_lines
from p2pgame.text.wording.notices import mismatch, tell
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.notes import Meaning
from p2pgame_protocol.proofs import Offence
from p2pgame_protocol.seating import Change
from tests.text.games import NAMES

OLD, NEW = Version(1, 1, "1.0"), Version(1, 2, "1.1")
PLAN = n.DropPlan(("Kari", "Per"), frozenset(), alone=True, may_have_seen=("Per",), earlier_redraws=2)
STAND_IN = (Bought(0, 1, 60), AuctionWon(0, 3, 40), Built(0, 1, 1, 50), Mortgaged(0, 3, 30))
FORTUNES = (("Ola", 1500, 1100), ("Per", 1500, 1500))
SUMMARY = Summary(9, b"", ("Per",), 3, FORTUNES, STAND_IN, 4, 4, Check.PASSED, False, False, False, False)
SPLIT = n.Split(("Per",), 7, 3, True, True, False, SUMMARY, tuple(n.Suspicion))
UNSPOKEN = {
    n.LobbyChanged,
    n.InvitationsChanged,
    n.AwaitingAdmission,
    n.CodesChanged,
    n.Advanced,
    n.Unpaused,
    n.Over,
    n.Done,
    n.SeatRequestsChanged,
}
EXAMPLES = [
    n.Happened(1, TurnStarted(0, 1)),
    *(n.Happened(1, n.SeatsChanged(change, (1,))) for change in Change if change is not Change.HANDED_OVER),
    *(n.Happened(1, t.HandedOver(1, former, ())) for former in (NAMES[1], "Nils")),
    n.MoveRefused(0, Roll(), Refused(Code.DRAWING)),
    *(n.MoveRefused(0, Roll(), TableError(code)) for code in TableCode),
    *(n.Waiting((("Kari", why),), sees_nobody) for why in n.WaitReason for sees_nobody in (False, True)),
    n.Waiting((), False),
    n.Waiting((), False, is_reading=True),
    n.MissedStart(),
    n.TableFull(),
    *map(n.TurnedAway, RejectReason),
    *(n.Cheated(("Per",), offence, 7) for offence in Offence),
    *(n.JoinRequested(Applicant(bytes(32), "Nils", "1234", wants_seat)) for wants_seat in (False, True)),
    *(SPLIT, replace(SPLIT, advised=False), n.RewindAsked(("Per",), 7, 3, False), n.AreYouThere(("Per",), 15)),
    *(replace(SPLIT, summary=replace(SUMMARY, check=check, is_out=True, is_over=True)) for check in Check),
    *(n.SaidNo(("Per",), to) for to in (Meaning.NO_DROP, Meaning.NO_FINISH, Meaning.NO_REWIND)),
    *(n.StillHere(("Per",)), n.Confirmed(("Per",)), n.OpenerMissing("Per", True), n.OpenerMissing("", True)),
    *(n.Happened(1, event) for event in (WentAway(1), CameBack(1), GameStopped((0,), (1,)))),
    *(n.TimeLeft(300), n.SlowClocks(("Per",)), n.RewindAsked(("Per",), 7, 3, False, False)),
    *(n.Happened(1, t.UndoAsked(0, move)) for move in (Bid(10), Build(1), Roll())),
    *(n.Happened(1, event) for event in (t.LimitAsked(0, 0), t.LimitAsked(0, 90), t.Agreed(1), t.Undone(0, Roll()))),
    *(n.Happened(1, event) for event in (t.VoteFailed(0), t.VoteFailed(None), t.LimitSet(0), t.LimitSet(1))),
    n.Happened(1, t.LastRound()),
    n.SeatAsked(1, "Per", "Nils", b"", b"", ("Ola",), "1234", False, False, False, True, PLAN),
    *(n.SeatRequestEnded("Nils", why, ("Per",), False) for why in n.RequestEnd),
    *(n.Started(resumed) for resumed in (False, True)),
    *(n.Said("Per", "{hei}"), n.ClaimCountdown(("Per",), 5), PLAN, n.Proposed(("Ola",), PLAN)),
    *(n.Rewound(7), n.StaleFolder(), n.BadPeer("Per", "too long"), n.Mismatch(OLD, NEW)),
]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_notice_has_a_sentence(lang):
    use_language(lang)
    rules = load_rules("classic")
    assert {type(notice) for notice in EXAMPLES} == set(get_args(n.Notice)) - UNSPOKEN
    assert [notice for notice in EXAMPLES if not tell(notice, NAMES, rules)] == []


def test_the_older_version_is_told_to_update():
    assert "you must update" in mismatch(OLD, NEW)
    assert "they must update" in mismatch(NEW, OLD)


def test_going_on_warns_only_of_what_it_would_cost():
    assert "for Kari and Per, who can come back" in consequence(PLAN)
    assert "Per may have seen the throw" in consequence(PLAN)
    assert "happened 2 times before" in consequence(PLAN)
    assert "seen" not in consequence(replace(PLAN, may_have_seen=()))
    assert "alone" not in consequence(replace(PLAN, alone=False))


def test_the_summary_of_an_absence():
    assert summary_lines(replace(SPLIT, suspicions=(), events_lost=0, draw_lost=False), load_rules("classic")) == [
        "Per played on without you for 3 turns.",
        "The moves of bots and stand-ins check out.",
        "One computer made 4 throws and cards alone, and could have chosen them.",
        "Fortunes: Ola from $1,500 to $1,100.",
        "Your stand-in bought Mediterranean Avenue and Baltic Avenue, for $100 in all.",
        "Your stand-in built on Mediterranean Avenue.",
        "Your stand-in borrowed against Baltic Avenue.",
    ]
