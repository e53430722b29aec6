"""A typed line, from when it is read until it is carried out. A key or a click is a line too."""

from collections.abc import Hashable, Sequence
from functools import partial

from msgspec import Struct

from p2pgame.client import bidding, handlers, seat_commands
from p2pgame.client.answers import Answer, Ask, Kind, answers_to
from p2pgame.client.asks import open_asks
from p2pgame.client.commands import VOCABULARY, TableCommand
from p2pgame.client.dialogue import Dialogue
from p2pgame.client.guard import Guard, Seen
from p2pgame.engine import Action, Claim, Offer, Roll
from p2pgame.errors import TableCode, TableError, UserError
from p2pgame.node import Status
from p2pgame.text.i18n import _
from p2pgame.text.reading.bids import read_limit
from p2pgame.text.reading.errors import NotOnOffer
from p2pgame.text.reading.parser import Command, read_command, split_speaker, to_action


class TypedLine(Struct, frozen=True):
    """Its words are read once, when it is typed. What a move refers to is looked up when its turn comes."""

    text: str
    meaning: Command | Action | UserError
    speaker: int | None = None  # The seat that the line names, as in `Ola: roll`.
    seen: Seen = Seen()
    prompted: int | None = None  # The seat whose prompt it was typed at. A line that is typed ahead has none.
    ask_id: Hashable = None  # The question that a button or Enter answers.
    is_confirmed: bool = False  # It is a step in a plan that the player has chosen, and so is no slip.

    @property
    def can_overtake(self) -> bool:
        """Says whether it need not wait for ever behind a move that is stuck. Other moves must keep their order."""
        is_claim = self.meaning in (Command("claim"), Claim())
        return _table_command(self.meaning) is not None or isinstance(self.meaning, UserError) or is_claim


def read_line(text: str, status: Status, seen: Seen, prompted: int | None) -> TypedLine:
    """Reads a line. One that cannot be read keeps its error, which is shown in its turn."""
    table = status.playing or status.lobby
    game = status.playing.game if status.playing else None
    try:
        speaker, rest = split_speaker(text, table.names if table else [], VOCABULARY)
        return TypedLine(text, read_command(rest, game, VOCABULARY), speaker, seen, prompted)
    except UserError as error:
        return TypedLine(text, error)


def carry_out(line: TypedLine, seat: int | None, dialogue: Dialogue, guard: Guard) -> None:
    """Does what the line says. Raises Refused, TableError or UserError."""
    now = Seen.of(open_asks(dialogue), dialogue.status)
    is_no_to_playing = not dialogue.status.playing and _is_no_to_playing(line, now)
    found = None if is_no_to_playing else _find_answer(line, now, guard)
    dialogue.question = None  # The line either answers this keyboard's own question, or withdraws it.
    move = found[1].move if found else line.meaning
    if isinstance(move, UserError):
        raise move
    if found and found[1].seat is not None:
        seat = found[1].seat
    command = _table_command(move)
    if (command is None or command.english in ("undo", "minutes")) and line.seen.rewinds != now.rewinds:
        raise _changed(_("The game went back while you were typing. Look at it first."))
    if command and command.english == "start" and not now.left_out <= line.seen.left_out:
        raise _question_has_changed()
    if command and command.english in ("sit", "give") and line.seen.summary != now.summary:
        raise _question_has_changed()
    if (limit := _bid_limit(move, dialogue)) is not None:
        bidding.set_limit(dialogue, seat, limit)
        return
    move = _in_full(move, seat, dialogue)
    call = partial(handlers.Call, dialogue, seat=seat, is_named=line.speaker is not None)
    if found := found or _named_answer(_as_answer(move, dialogue), seat, now.asks, line.seen, guard):
        ask, answer = found
        if ask.id in line.seen.unread and (answer is ask.answers[0] or answer.decides_a_seat):
            again = TypedLine(line.text, move, answer.seat, now, ask_id=ask.id if move == answer.move else None)
            text = " ".join([*ask.lines, _("Do you agree?")])
            dialogue.confirm(text, partial(carry_out, again, seat, dialogue, guard), seat=seat)
            return
    if line.is_confirmed and seat is not None and not isinstance(move, Command):
        dialogue.node.play(seat, move)
    elif found and found[0].kind is Kind.FINISH and not isinstance(move, Command):
        handlers.play(dialogue, seat, move, is_answer=True)
    elif not isinstance(move, Command):
        _play(dialogue, seat, move, line.seen, now)
    elif found and found[1].run:
        found[1].run(call(move))
    elif command:
        command.run(call(move))


def _find_answer(line: TypedLine, now: Seen, guard: Guard) -> tuple[Ask, Answer] | None:
    """Finds the answer that a button, Enter or a word alone gives. Raises NotOnOffer if its question has changed."""
    if declined := _declined_invitation(line):
        return declined
    if line.ask_id is not None:
        ask = next((ask for ask in now.asks if ask.id == line.ask_id), None)
        answer = _answer_with(line.meaning, line.speaker, ask) if ask else None
        if ask is None or answer is None:
            raise _question_has_changed()
        is_swapped = not all(guard.allows_word(word, ask) for word in answer.words[:1])
        if not ask.is_own and (is_swapped or not line.seen.has(ask)):
            raise _question_has_changed(ask)
        return ask, answer
    if not isinstance(line.meaning, Command) or line.meaning.argument:
        return None
    word = line.meaning.verb
    if word in ("sit", "give"):  # These answer only with the name of a seat.
        return None
    found = answers_to(word, now.asks, line.speaker)
    is_swapped = bool(found) and not guard.allows_word(word, found[0][0])
    if is_swapped or not line.seen.covers(word, line.speaker, now.asks):
        raise _question_has_changed(found[0][0] if found else None)
    if word == "yes" and not found and answers_to("give", now.asks[:1]):
        raise TableError(TableCode.NAME_THE_SEAT)
    is_pressed = bool(now.asks) and now.asks[0].is_pressing and now.asks[0].kind is not Kind.READY
    if word in ("yes", "no") and not found and is_pressed:
        raise NotOnOffer(_("That is not one of the answers to this question."), TableCode.NOTHING_TO_ANSWER)
    # The offer that `accept` means depends on who is prompted, so the parser finds that one.
    return found[0] if found and word != "accept" else None


def _is_no_to_playing(line: TypedLine, now: Seen) -> bool:
    """Says whether a line in a lobby is a `no` that was begun for no other question.

    It then takes any approval back, whatever has come in front since. If it were refused, the game might start.
    """
    if line.meaning != Command("no"):
        return False
    asks = [ask for ask, _answer in answers_to("no", line.seen.asks)]
    asks = asks or [ask for ask, _answer in answers_to("no", now.asks) if ask.is_own]  # It may be typed ahead.
    if line.ask_id is not None:
        return any(ask.id == line.ask_id and ask.kind is Kind.LOBBY_WAIT for ask in line.seen.asks)
    return all(ask.kind is Kind.LOBBY_WAIT for ask in asks)


def _declined_invitation(line: TypedLine) -> tuple[Ask, Answer] | None:
    """That takes back an approval at its table, so it too counts whatever has happened since."""
    if line.meaning == Command("no"):
        for ask, answer in answers_to("no", line.seen.asks):
            if ask.kind is Kind.INVITATION and line.ask_id in (None, ask.id):
                return ask, answer
    return None


def _bid_limit(move: Command | Action, dialogue: Dialogue) -> int | None:
    """Returns the amount in `bid up to AMOUNT`. That line is an order to this node, and no move in the game."""
    if isinstance(move, Command) and move.verb == "bid":
        return read_limit(move.argument, dialogue.playing.game.rules.currency)
    return None


def _in_full(move: Command | Action, seat: int | None, dialogue: Dialogue) -> Command | Action:
    """Looks up the deeds and the names that were typed."""
    if not isinstance(move, Command):
        return move
    if move.verb == "admit":
        return Command("admit", handlers.find_applicant(dialogue.status.applicants, move.argument).name)
    if move.verb in ("sit", "give"):
        return seat_commands.with_whole_name(move, dialogue.playing.names)
    if _table_command(move):
        return move
    return to_action(move, dialogue.playing.names, dialogue.playing.game, seat)


def _as_answer(move: Command | Action, dialogue: Dialogue) -> Command | Action:
    """`sit Ola as Ida` answers the same question as `sit Ola`."""
    if isinstance(move, Command) and move.verb == "sit":
        seat, _name = seat_commands.read_seat(move.argument, dialogue.playing.names)
        return move if seat is None else seat_commands.seat_line("sit", seat, dialogue.playing.names)
    return move


def _named_answer(
    move: Command | Action, seat: int | None, asks: Sequence[Ask], seen: Seen, guard: Guard
) -> tuple[Ask, Answer] | None:
    """Finds the answer that a line such as `accept Ola` gives. Ola may have changed the offer since it was shown."""
    for ask in asks:
        answer = _answer_with(move, seat, ask)
        if answer is None:
            continue
        if answer.decides_a_seat or (ask.kind in (Kind.OFFER, Kind.DOOR) and answer is ask.answers[0]):
            is_swapped = answer.decides_a_seat and not guard.allows_word(answer.words[0], ask)
            if not ask.is_own and (is_swapped or not seen.has(ask)):
                raise _question_has_changed(ask)
            return ask, answer
    return None


def _answer_with(move: object, seat: int | None, ask: Ask) -> Answer | None:
    return next((answer for answer in ask.answers if answer.move == move and answer.seat in (None, seat)), None)


def _play(dialogue: Dialogue, seat: int | None, action: Action, seen: Seen, now: Seen) -> None:
    if isinstance(action, Offer):
        own = dialogue.playing.own_seats
        wanted = {leg.value for leg in action.legs if leg.item == "deed" and leg.giver not in own}
        if wanted & (now.loans - seen.loans):
            raise _changed(_("A deed in that offer has just been borrowed against. Look at it first."))
    handlers.play(dialogue, seat, action)
    if isinstance(action, Roll):  # Whoever plays on without answering has put the question off.
        dialogue.put_off.update(ask.id for ask, _answer in answers_to("later", now.asks))


def _table_command(meaning: object) -> TableCommand | None:
    if isinstance(meaning, Command) and isinstance(verb := VOCABULARY.find(meaning.verb), TableCommand):
        return verb
    return None


def _question_has_changed(ask: Ask | None = None) -> NotOnOffer:
    if ask and ask.kind is Kind.OFFER:
        return _changed(_("That offer came while you were typing. Look at it first."))
    return _changed(_("The question has just changed. Read it first."))


def _changed(message: str) -> NotOnOffer:
    return NotOnOffer(message, TableCode.CHANGED)
