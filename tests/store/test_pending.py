"""What is kept of a guest's seat before its game is saved."""

import pytest
from msgspec.structs import replace

from p2pgame.data import load_rules
from p2pgame.node.address import Address
from p2pgame.record.setup import Extras, Setup
from p2pgame.record.terms import Approval, Player, Terms
from p2pgame.store.pending import PendingFile, PendingSeat, take_back_approvals
from p2pgame_protocol.charter import Seat

KEY = bytes(range(32))
SEAT = PendingSeat(bytes(16), bytes(32), ("Ola",), KEY, Address("127.0.0.1", 1))


@pytest.mark.parametrize(("is_given", "has_left"), [(True, False), (False, False), (True, True)])
def test_an_approval_is_kept_unless_it_was_taken_back_or_the_guest_left(tmp_path, is_given, has_left):
    setup = Setup(load_rules("classic", ["salary=777"]), time_limit=60, extras=(Extras(cash=5),))
    terms = Terms.of([Seat("Kari", KEY, None), Seat("Robo", None, "buyer")], setup, KEY)
    approval = Approval(replace(terms, visitors=(Player("Ida", bytes(32), None, 0),)), is_given=True)
    pending = PendingFile.create(tmp_path, SEAT)
    assert pending.approval is None
    pending.update(SEAT, approval)
    pending.update(SEAT, Approval(approval.terms, is_given))
    pending.close(has_left=has_left)

    found = PendingFile.find(tmp_path, SEAT)
    assert found.approval == (approval if is_given and not has_left else None)
    found.close()


def test_a_new_run_takes_back_what_earlier_runs_approved(tmp_path):
    approval = Approval(Terms.of([Seat("Kari", KEY, None)], Setup(load_rules("classic")), KEY), is_given=True)
    seats = [replace(SEAT, table=bytes([number]) * 16, rematch_of=game) for number, game in enumerate("aab")]
    crashed, resumed, of_another_game = files = [PendingFile.create(tmp_path, seat) for seat in seats]
    for pending in files:
        pending.update(pending.seat, approval)
    crashed.close()
    of_another_game.close()

    take_back_approvals(tmp_path)

    resumed.close()
    found = [PendingFile.find(tmp_path, seat) for seat in seats]
    assert [pending.approval for pending in found] == [None, approval, None]
    for pending in found:
        pending.close()
