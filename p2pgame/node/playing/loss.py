"""What a node would lose by going back to an earlier head, whether to join another fork or to rewind.

A player's yes is a yes to the loss that they were shown. If the loss changes, the yes lapses and they are asked again.
"""

from msgspec import Struct

from p2pgame.node.playing.log import Log
from p2pgame.record.history import Happened
from p2pgame.record.table_moves import SeatsChanged
from p2pgame_protocol.seating import Change
from p2pgame_protocol.wire import digest, pack


class Loss(Struct, frozen=True):
    height: int  # The log would go back to this height.
    events: int
    has_draw: bool  # A throw or a card is under way, and would not be made.
    revived: tuple[str, ...]  # The words of stored moves that could be made after all.
    played_until: int  # The height after the last event that counts for `id`.
    id: bytes  # This changes when the player has to be asked again.
    measured_at: bytes  # The log's head at the time.

    @classmethod
    def of(cls, log: Log, height: int) -> "Loss":
        chain, events = log.chain, log.events_since(height)
        has_draw = height < chain.height and chain.is_drawing
        revived = log.moves_given_up(height, chain.heads[height])
        # The asker is given its seat back while the others read its request, so a return must not make a yes lapse.
        latest = next((each.round for each in reversed(log.history.log) if not _is_return(each)), -1)
        played_until = max(height, latest + 1)
        name = digest("loss", chain.heads[played_until], pack((height, has_draw, revived)))
        return cls(height, events, has_draw, revived, played_until, name, chain.head)

    def updated(self, log: Log) -> "Loss":
        """Returns the loss as it is now. The log must still reach its height."""
        return self if self.measured_at == log.chain.head else Loss.of(log, self.height)


def _is_return(happened: Happened) -> bool:
    return isinstance(happened.event, SeatsChanged) and happened.event.kind is Change.RETURNED
