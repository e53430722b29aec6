"""What a node learns of other tables while it looks for a rematch."""

from msgspec import Struct

from p2pgame.names import Names
from p2pgame.node.address import Address
from p2pgame.record.setup import Setup


class Sighting(Struct, frozen=True):
    """A table that the network has found, with the node that answered for it."""

    table: bytes
    key: bytes
    address: Address
    setup: Setup | None  # Only a lobby has one.
    game: bytes | None
    first_keys: tuple[bytes, ...] = ()  # Those that had seats when its game started.

    @property
    def is_revised(self) -> bool:
        return self.setup is not None and self.setup.is_revised


class Invitation(Struct, frozen=True):
    """Players of the finished game have opened a table with changes."""

    by: Names
    table: Sighting
