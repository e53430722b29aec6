"""The errors that a player can cause. Each ends in a message, and never in a traceback."""

from enum import StrEnum


class UserError(Exception):
    """A wrong call or bad input. The message names the cause, and is shown as it is."""

    status = 2


class CheckFailed(UserError):
    """The input could be read, but it did not pass a check."""

    status = 1


class TableCode(StrEnum):
    """Why the table did not follow a command. The engine's `Code` says why a move is against the rules."""

    NOT_STARTED = "not-started"
    STARTED = "started"
    OVER = "over"
    NOT_SEATED = "not-seated"
    NOT_OPENER = "not-opener"
    AWAY = "away"  # A stand-in has the seat.
    SEAT_CLOSED = "seat-closed"  # A stand-in has the seat, and keeps it for good.
    BUSY = "busy"  # An earlier move is still on its way.
    CHANGED = "changed"  # What the move answered is no longer there.
    TOO_FEW = "too-few"
    FULL = "full"
    NO_BOT = "no-bot"
    BAD_HANDICAP = "bad-handicap"
    SEAT_MOVED = "seat-moved"  # This computer has handed all its seats over, so it has none in a rematch.
    NOT_OVER = "not-over"
    NOTHING_TO_UNDO = "nothing-to-undo"
    UNDO_REFUSED = "undo-refused"  # Someone has said no to this, and nothing has been played since.
    SOMEONE_AWAY = "someone-away"  # A player who must agree is away.
    VOTE_OPEN = "vote-open"  # Another question must be settled first.
    ASKED_TOO_OFTEN = "asked-too-often"
    NO_APPLICANT = "no-applicant"
    NOBODY_MISSING = "nobody-missing"
    NO_OTHER_FORK = "no-other-line"
    ANSWER_FIRST = "answer-first"  # The player has not yet said `rejoin` or `rewind`.
    NOT_AWAY = "not-away"
    ALREADY_ASKED = "already-asked"  # The idle player still has time to answer.
    NO_SEAT_TO_TAKE = "no-seat-to-take"
    OLD_GAME = "old-game"  # It was begun under rules that have no hand-overs.
    NAME_THE_SEAT = "name-the-seat"  # Only `give` gives up a seat that is played here.
    NOBODY_ASKS = "nobody-asks"  # Nobody has asked for that seat, or has taken it.
    NOTHING_TO_ANSWER = "nothing-to-answer"
    NOTHING_TO_SAY = "nothing-to-say"
    CHAT_TOO_LONG = "chat-too-long"
    CHAT_TOO_FAST = "chat-too-fast"


class TableError(Exception):
    """A command did nothing, because of how things stand at the table."""

    def __init__(self, code: TableCode) -> None:
        super().__init__(code)
        self.code = code
