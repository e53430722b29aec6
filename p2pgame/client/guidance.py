"""What is wanted of the players at this keyboard, in words, and when to call them."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from p2pgame.client.answers import Answer, Ask, Kind
from p2pgame.client.session import Session
from p2pgame.client.updates import Update
from p2pgame.engine.events import TurnStarted
from p2pgame.names import clean
from p2pgame.node import Status
from p2pgame.node.notices import AreYouThere, Happened
from p2pgame.text.i18n import _, one_of
from p2pgame.text.reading.parser import MAX_LINE, Command, spell
from p2pgame.text.reading.vocabulary import word
from p2pgame.text.wording import prompts
from p2pgame.text.wording.choices import typed
from p2pgame.text.wording.phrases import who

SEAT_KINDS = (Kind.OWN_SEAT_REQUEST, Kind.SEAT_AGREED, Kind.OWN_SEAT_OFFER, Kind.CODES, Kind.INVITATION)


class FreshAsks:
    """Tells a view which questions have opened since it last looked."""

    def __init__(self) -> None:
        self._known: set[Hashable] = set()

    def among(self, asks: Sequence[Ask]) -> list[Ask]:
        known, self._known = self._known, {ask.id for ask in asks}
        return [ask for ask in asks if ask.id not in known]


class Bell:
    """Rings when the table turns to this keyboard, but not for what follows from the player's own move."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._fresh = FreshAsks()
        self._had_move = self._is_unready = False

    def rings(self, updates: Sequence[Update]) -> bool:
        """Call this once for each batch of updates."""
        playing, asks, had_move = self._session.status.playing, self._session.asks, self._had_move
        self._had_move = any(ask.kind is Kind.MOVE for ask in asks)
        was_unready, self._is_unready = self._is_unready, any(ask.kind is Kind.READY for ask in asks)
        # An opener who steps through the choices changes that question with each key.
        fresh = [ask for ask in self._fresh.among(asks) if not (was_unready and ask.kind is Kind.READY)]
        is_asked = any(ask.wants_answer and not ask.is_own for ask in fresh)
        if is_asked or any(isinstance(update, AreYouThere) for update in updates):
            return True
        if not (playing and self._had_move):
            return False
        if playing.game.active in playing.own_seats:
            return any(isinstance(each, Happened) and isinstance(each.event, TurnStarted) for each in updates)
        return not had_move


def addressed(text: str, seats: Sequence[int], status: Status) -> str:
    """Says whom a text is for, where several players share the keyboard."""
    playing = status.playing
    if playing is None or len(playing.own_seats) < 2 or not seats:
        return text
    return f"{who(seats, playing.names)}: {text}"


def line_for(answer: Answer, status: Status, prompted: int | None, *, in_english: bool = False) -> str:
    """Returns the line that gives an answer, when it is typed at the prompt of the seat `prompted`."""
    move, playing = answer.move, status.playing
    if isinstance(move, Command):
        line = f"{move.verb if in_english else word(move.verb)} {move.argument}".rstrip()
        if answer.needs_name:
            line += " " + _("NAME")
    else:
        assert playing  # Only a game has moves.
        game, names = playing.game, playing.names
        line = spell(move, names, game) if in_english else typed(move, game, names, answer.seat)
    if playing and len(playing.own_seats) > 1 and answer.seat is not None and answer.seat != prompted:
        return f"{playing.names[answer.seat]}: {line}"
    return line


def how_to_answer(session: Session, ask: Ask, *, has_enter: bool = True, explains: bool = False) -> str:
    """Says what to type. With `explains` it also says what each answer does, for a view that has no buttons."""
    status, seat = session.status, session.seat
    default = ask.default if has_enter else None
    if ask.kind is Kind.MOVE and status.playing:
        move = None if default is None or isinstance(default.move, Command) else default.move
        return prompts.can_do(status.playing.game, status.playing.names, ask.seats[0], move)
    choices = []
    is_alone = sum(other.kind is ask.kind for other in session.asks) == 1  # Then no name need follow the word.
    for answer in ask.answers:
        line = line_for(answer, status, seat)
        needs_argument = answer.is_about_a_seat or ask.kind in (Kind.READY, Kind.OWN_SEAT_OFFER)
        if is_alone and not needs_argument and answer.seat in (None, seat):
            line = line.partition(" ")[0]
        label = answer.label.removeprefix(f"{line}, ").removesuffix("…")
        choices.append(f'"{line}" ({label})' if explains and label != line else f'"{line}"')
    enter = _("Enter: {move}.").format(move=line_for(default, status, seat)) if default else ""
    if enter and len(choices) == 1 and not (explains and ask.is_pressing):
        return enter
    return f"{_('Type {answers}.').format(answers=one_of(choices))} {enter}".rstrip() if choices else ""


def seat_choices(session: Session, ask: Ask) -> list[str]:
    """Says what to type for the choices about a seat that nobody waits for, in a view that has no buttons."""
    answers = [answer for answer in ask.answers if answer.is_about_a_seat or ask.kind in SEAT_KINDS]
    if ask.wants_answer or not answers:
        return []
    return [how_to_answer(session, replace(ask, answers=answers), explains=True)]


def waiting_asks(asks: Sequence[Ask]) -> list[Ask]:
    """Returns the questions that somebody wants an answer to, but that are behind another or put off."""
    return [ask for ask in asks if ask.wants_answer and not (ask is asks[0] and ask.is_pressing)]


def unfinished_business(session: Session) -> list[str]:
    """Tells a player who quits what has become of the moves that they typed last."""
    playing = session.status.playing
    lines = [_('"{move}" was not made.').format(move=clean(text, MAX_LINE)) for text in session.unused_lines]
    if playing and playing.queued_seats:
        lines.insert(0, _("Your last move is saved, and is made when the game is resumed."))
    return lines
