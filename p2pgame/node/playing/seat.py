"""Where this node's seat stands. Players who share a keyboard share one key, and so one state.

This is the state on the node's own fork. A node that the others have dropped stays SEATED there, until its player
has accepted their fork in `review.py`.
"""

from enum import Enum, auto

from p2pgame.errors import TableCode, TableError
from p2pgame.node.playing.log import Log


class SeatState(Enum):
    SEATED = auto()  # The node signs every round.
    ASKING = auto()  # It asks for its own seat back.
    LEAVING = auto()  # Its player has typed `leave`, and it signs until a round has carried that.
    LEFT = auto()
    OUT = auto()  # Its players are bankrupt, its seat is closed, or it has handed its seats over.
    WATCHING = auto()  # It is a spectator.

    @property
    def is_signer(self) -> bool:
        return self in (SeatState.SEATED, SeatState.LEAVING)

    @property
    def is_leaving(self) -> bool:
        return self in (SeatState.LEAVING, SeatState.LEFT)


class Trigger(Enum):
    # After each round, the log says one of these three things about this node's key.
    SIGNS = auto()
    MAY_RETURN = auto()  # It does not sign, and it has a seat to come back to.
    NO_SEAT = auto()
    # These come from the player.
    ASK = auto()
    LEAVE = auto()


# A trigger that is not listed for a state leaves it as it is.
TRANSITIONS: dict[SeatState, dict[Trigger, SeatState]] = {
    SeatState.SEATED: {
        Trigger.MAY_RETURN: SeatState.ASKING,
        Trigger.NO_SEAT: SeatState.OUT,
        Trigger.LEAVE: SeatState.LEAVING,
    },
    SeatState.ASKING: {
        Trigger.SIGNS: SeatState.SEATED,
        Trigger.NO_SEAT: SeatState.OUT,
        Trigger.LEAVE: SeatState.LEFT,
    },
    SeatState.LEAVING: {
        Trigger.MAY_RETURN: SeatState.LEFT,
        Trigger.NO_SEAT: SeatState.LEFT,
    },
    SeatState.LEFT: {
        Trigger.SIGNS: SeatState.LEAVING,
        Trigger.ASK: SeatState.ASKING,
    },
    SeatState.OUT: {  # A hand-over or a change of fork may bring a seat.
        Trigger.SIGNS: SeatState.SEATED,
        Trigger.MAY_RETURN: SeatState.ASKING,
        Trigger.LEAVE: SeatState.LEFT,
    },
    SeatState.WATCHING: {
        Trigger.SIGNS: SeatState.SEATED,
        Trigger.MAY_RETURN: SeatState.ASKING,
        Trigger.LEAVE: SeatState.LEFT,
    },
}


class OwnSeat:
    def __init__(self, me: bytes, log: Log) -> None:
        self._me = me
        self._log = log
        self.state = SeatState.WATCHING
        if me in log.seating.owners:
            self.state = SeatState.ASKING
        self.follow_log()
        self._store()

    def ask(self) -> None:
        if self._log.seating.ticket(self._me) is None:
            raise TableError(TableCode.NO_SEAT_TO_TAKE)
        self.fire(Trigger.ASK)
        self._store()

    def leave(self) -> None:
        self.fire(Trigger.LEAVE)
        self._store()

    def follow_log(self) -> None:
        """Call this whenever the head has moved."""
        if self._log.replica.is_signer:
            self.fire(Trigger.SIGNS)
        elif self._log.seating.ticket(self._me):
            self.fire(Trigger.MAY_RETURN)
        else:
            self.fire(Trigger.NO_SEAT)

    def fire(self, trigger: Trigger) -> None:
        self.state = TRANSITIONS[self.state].get(trigger, self.state)

    def _store(self) -> None:
        """Opening a save asks for its seat again, so no command may open one by itself that its player has left."""
        journal = self._log.journal
        if self.state.is_leaving != bool(journal.get("has left")):
            journal.put("has left", b"yes" if self.state.is_leaving else b"")
