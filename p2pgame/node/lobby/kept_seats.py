"""What a guest has stored for each lobby that it has been in, so that it can come back if a game starts there."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from p2pgame.names import Names
from p2pgame.node.address import Address
from p2pgame.node.context import Context
from p2pgame.record.terms import Approval
from p2pgame_protocol.keys import Identity

# Stores a key that asks for seats in a lobby, with the table, the names, the opener's key and address, and the terms
# that its player has approved.
KeepSeat: TypeAlias = Callable[[Identity, bytes, Names, bytes, Address, Approval | None], None]


class KeptSeat(NamedTuple):
    names: Names
    opener: bytes
    address: Address
    approval: Approval | None


class KeptSeats:
    """There is more than one only in a rematch, which may go from table to table."""

    def __init__(self, context: Context, keep_seat: KeepSeat) -> None:
        self._context = context
        self._keep_seat = keep_seat
        self._by_table: dict[bytes, KeptSeat] = {}

    def has_been_at(self, table: bytes) -> bool:
        return table in self._by_table

    def approved_at(self, table: bytes) -> KeptSeat | None:
        """Returns the seat at a table, if its player's approval there still stands."""
        seat = self._by_table.get(table)
        return seat if seat and seat.approval and seat.approval.is_given else None

    def store(self, table: bytes, seat: KeptSeat) -> None:
        self._by_table[table] = seat
        self._keep_seat(self._context.identity, table, *seat)

    def remember(self, table: bytes, seat: KeptSeat) -> None:
        """Notes a seat that an earlier run has stored, so that its approval can be taken back."""
        self._by_table.setdefault(table, seat)

    def take_back(self, table: bytes) -> None:
        if seat := self.approved_at(table):
            self.store(table, seat._replace(approval=None))

    def take_back_all(self, *, but: bytes | None = None) -> None:
        for table in self._by_table:
            if table != but:
                self.take_back(table)
