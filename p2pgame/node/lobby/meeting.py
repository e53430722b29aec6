"""Getting everyone to one table for a rematch. Each node opens a table, and gives it up for one with a lower id."""

from msgspec import Struct

from p2pgame.node.context import Context
from p2pgame.node.frames import Address
from p2pgame.record.rematch import Rematch
from p2pgame.record.setup import Setup


class Sighting(Struct, frozen=True):
    """A table that the network has found, with the node that answered for it."""

    table: bytes
    key: bytes
    address: Address
    setup: Setup | None  # Only a lobby has one.
    game: bytes | None


class Meeting:
    def __init__(self, context: Context, rematch: Rematch) -> None:
        self.rematch = rematch
        self.own_table = context.table_id
        self._context = context
        self._visited: set[bytes] = set()

    def should_move_to(self, seen: Sighting, *, is_stranded: bool) -> bool:
        """`is_stranded` says that the opener of this node's present table cannot be reached."""
        if seen.table == self._context.table_id:
            return False
        if seen.setup is None:  # A table that this node had given up may have started with a seat for it after all.
            return seen.table in self._visited
        openers = {key for raw in seen.setup.passes for key in self.rematch.old_keys(raw, seen.key, seen.table)}
        if not openers or openers & self.rematch.convicted:
            return False
        # Nobody comes to the table of a proven cheat, so it goes to theirs whatever its id.
        is_unwanted = self.rematch.is_convicted and self._context.table_id == self.own_table
        return seen.table < self._context.table_id or is_stranded or is_unwanted

    def move_to(self, table: bytes) -> None:
        """Hangs up on everyone, since a link belongs to one table."""
        for peer in self._context.links:
            self._context.outbox.disconnect(peer)
        self._context.table_id = table
        if table != self.own_table:
            self._visited.add(table)
