"""What a question and its answers are made of, and which answer a word stands for. `asks.py` lists the questions."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, StrEnum, auto

from msgspec import Struct

from p2pgame.client.handlers import Call
from p2pgame.engine import Action
from p2pgame.text.reading.parser import Command


class Kind(StrEnum):
    CONFIRMATION = "confirmation"  # "Are you sure?"
    GOODBYE = "bye"
    HINT = "hint"
    AUTO_CLAIM = "autoclaim"
    SUMMARY = "summary"  # "While you were away"
    VOTE = "vote"
    REWIND = "rewind"
    HAND_OVER = "handover"
    PROPOSAL = "proposal"
    FINISH = "finish"
    DOOR = "door"
    OFFER = "offer"
    MOVE = "move"
    START = "start"
    READY = "ready"
    LOBBY_WAIT = "lobby-wait"
    INVITATION = "rematch"
    OWN_VOTE = "own-vote"
    OWN_REWIND = "own-rewind"
    OWN_SEAT_REQUEST = "own-seat-request"
    SEAT_AGREED = "seat-agreed"
    OWN_SEAT_OFFER = "own-seat-offer"
    OPEN_SEAT = "open-seat"  # A stand-in plays it, or its player has to go.
    CODES = "codes"
    SPLIT = "split"
    MISSING = "missing"
    AWAY = "away"
    SKIP = "skip"
    ENDING = "ending"


class Urgency(Enum):
    """How much of the players' attention a question gets."""

    BLOCKING = auto()  # Nothing else goes on here until it is answered.
    ASKED = auto()  # Somebody else waits for the answer.
    PUT_OFF = auto()  # Somebody else waits, but the player has chosen to answer later.
    TURN = auto()  # It is the next step of the game, which the board or the lobby shows.
    OPTIONAL = auto()  # Nobody waits for an answer. It stays in sight beside the question in front.


class Answer(Struct, frozen=True):
    """Giving an answer is the same as typing its move, unless it has something of its own to `run`."""

    label: str  # What it does, in the reader's language.
    move: Command | Action
    words: tuple[str, ...] = ()  # The English words that give this answer when they are typed alone.
    seat: int | None = None  # Whose move it is, if that matters.
    run: Callable[[Call], None] | None = None
    needs_name: bool = False  # Its line is not complete until the player has typed a name after it.

    @property
    def is_about_a_seat(self) -> bool:
        """Such an answer is always typed with the name of the seat."""
        return isinstance(self.move, Command) and self.move.verb in ("sit", "give")

    @property
    def decides_a_seat(self) -> bool:
        """Says whether it gives a seat up or answers a summary, and is not just an offer to ask for one."""
        return self.is_about_a_seat and bool(self.words)


class Ask(Struct, frozen=True, kw_only=True):
    """An open question."""

    kind: Kind
    about: Hashable = None  # This holds all that an answer would agree to. If it changes, the question is a new one.
    urgency: Urgency
    seats: Sequence[int] = ()  # The players here whom it is put to. With none, it is for whoever is at the keyboard.
    title: str = ""
    lines: Sequence[str] = ()
    answers: Sequence[Answer] = ()  # If one of them agrees to what somebody else has asked, it comes first.
    default: Answer | None = None  # Enter gives this answer.
    is_own: bool = False  # It follows from what was done at this keyboard, so it may be answered before it is shown.
    is_sudden: bool = False  # It can come up while a finger is on its way to Enter, which must then miss.
    source: object = None  # The notice, event or offer that it tells of.

    @property
    def id(self) -> Hashable:
        return self.kind, self.about

    @property
    def is_pressing(self) -> bool:
        return self.urgency in (Urgency.BLOCKING, Urgency.ASKED)

    @property
    def wants_answer(self) -> bool:
        return self.is_pressing or self.urgency is Urgency.PUT_OFF


def answers_to(word: str, asks: Sequence[Ask], speaker: int | None = None) -> list[tuple[Ask, Answer]]:
    """Returns each answer that a word alone could give, with its question. `speaker` is whom the line names.

    `yes` and `no` never reach a question that is waiting behind the one in front.
    """
    asks = [ask for ask in asks if speaker is None or not ask.seats or speaker in ask.seats]
    is_short = word in ("yes", "no")
    if is_short:
        asks[1:] = [ask for ask in asks[1:] if ask.urgency is Urgency.OPTIONAL]
    found = [(ask, answer) for ask in asks for answer in ask.answers if word in answer.words]
    return found[:1] if is_short else found
