"""What can be wrong with a bot's file."""

from enum import Enum, auto


class BotFault(Enum):
    """The comments say what the `detail` of the error holds."""

    UNREADABLE = auto()  # the system's reason
    TOO_LARGE = auto()  # the limit in bytes
    NO_CLASS = auto()
    SEVERAL_CLASSES = auto()  # their names
    RAISED = auto()  # the traceback
    TOO_SLOW = auto()  # the stack where it was stuck
    NOT_A_MOVE = auto()  # what it returned
    ILLEGAL_MOVE = auto()  # the move, and the code of the refusal
    NO_MOVE = auto()  # the phase
    ENDLESS_TURN = auto()  # its latest move


class BotFailed(Exception):
    """A bot's file cannot play on. The game is as it was before the bot was asked.

    This is no `UserError`, because a node takes one of those for a refused command, and goes on.
    """

    def __init__(self, file: str, fault: BotFault, detail: str = "") -> None:
        super().__init__(file, fault, detail)  # With these, the error can be sent from a worker process.
        self.file, self.fault, self.detail = file, fault, detail
