"""Does what one line says: reads it, asks first where that is due, and hands it to the table."""

from collections.abc import Callable
from functools import partial

from p2pgame.engine import Action, Bankrupt, Refused, Resign
from p2pgame.errors import UserError
from p2pgame.node.node import Node
from p2pgame.node.notices import Hindered, Hindrance
from p2pgame.node.table import Table
from p2pgame.store.home import Home
from p2pgame.text import notices as words
from p2pgame.text.commands import Command, Verb, parse, split_speaker
from p2pgame.text.i18n import _, all_of
from p2pgame.text.refusals import explain
from p2pgame.ui import keyboard, verbs
from p2pgame.ui.news import Look, News, Question, Rejected, Remark, Topic

USUAL_PACE = 0.8  # seconds that each round of the bots stays on screen
FAST_PACE = 0.1


class Orders:
    """Its methods run inside a step of the table."""

    def __init__(self, table: Table, home: Home, tell: Callable[[News], None], *, asks_first: bool) -> None:
        self.question: Question | None = None
        self.wants_to_quit = False
        self._table = table
        self._home = home
        self._tell = tell
        self._asks_first = asks_first
        self._answer: Callable[[bool], None] = lambda _: None

    def read(self, line: str) -> tuple[int | None, Action | Command]:
        """Who means what. Raises UserError."""
        phase = self._table.phase
        if isinstance(phase, Node):
            speaker, rest = split_speaker(line, phase.story.names)
            return keyboard.read_move(phase, rest, speaker)
        names = [seat.name for seat in phase.room.seats] if phase.room else []
        speaker, rest = split_speaker(line, names)
        return speaker, parse(rest, names, None, None)

    def obey(self, line: str, subject: int | None = None, meant: keyboard.Suggestion | None = None) -> None:
        """`subject` is the offer that an `accept` was typed at, and `meant` stands in for reading the line."""
        seat = None
        was_asked, self.question = self.question, None
        try:
            seat, what = meant or self.read(line)
            if not isinstance(what, Command):
                self._move(seat, what, subject)
            elif what.verb in (Verb.YES, Verb.NO):
                if not was_asked:
                    raise Hindered(Hindrance.NOTHING_TO_ANSWER)
                self._answer(what.verb is Verb.YES)
            else:
                self._command(seat, what)
        except (Refused, Hindered, UserError) as error:
            self._tell(self.rejection(line, error, seat))

    def rejection(self, line: str, error: Refused | Hindered | UserError, seat: int | None) -> Rejected:
        if isinstance(error, Refused):
            story = self._table.node.story
            return Rejected(line, error.code, explain(error, story.names, story.game.rules, seat), seat)
        if isinstance(error, Hindered):
            return Rejected(line, error.code, words.hindrance(error.code), seat)
        return Rejected(line, getattr(error, "code", "bad-input"), str(error), seat)

    def ask_about_claims(self) -> None:
        self.question = Question(
            Topic.AUTO_CLAIM,
            _("In these rules you get rent only if you claim it in time. Shall it be claimed for you, automatically?"),
        )
        self._answer = self._set_auto_claim
        self._tell(self.question)

    def _move(self, seat: int | None, action: Action, subject: int | None) -> None:
        node = self._table.node
        if seat is None:
            raise Hindered(Hindrance.NOT_SEATED)
        if not node.is_leaving and node.story.seating.ticket(self._table.post.me):
            node.door.ask_for_seat()  # whoever tries to move is back
        game, name = node.story.game, node.story.names[seat]
        if isinstance(action, Bankrupt | Resign) and seat in node.hand.seats and not game.refusal(seat, action):
            play = partial(node.hand.play, seat, action, game.subject(seat, action))
            if isinstance(action, Bankrupt):
                self._confirm(Topic.BANKRUPT, _("{name}, go bankrupt and leave the game?").format(name=name), play)
            else:
                self._confirm(Topic.RESIGN, _("{name}, give up and leave the game?").format(name=name), play)
        else:
            node.hand.play(seat, action, subject)

    def _command(self, seat: int | None, command: Command) -> None:
        table, phase = self._table, self._table.phase
        match command.verb:
            case Verb.LEAVE if isinstance(phase, Node):
                phase.leave()
            case Verb.QUIT | Verb.LEAVE:
                self.wants_to_quit = True
            case Verb.CONTINUE:
                self._continue(table.node)
            case Verb.REJOIN:
                if not (split := table.node.split):
                    raise Hindered(Hindrance.NO_OTHER_LINE)
                self._confirm(Topic.REJOIN, f"{words.split(split)} {_('Join them?')}", table.node.rejoin)
            case Verb.SIT:
                table.node.door.ask_for_seat()
                self._tell(Remark(_("You have asked for a seat. It is yours when the players agree.")))
            case Verb.FAST:
                table.habits.pace = FAST_PACE if table.habits.pace != FAST_PACE else USUAL_PACE
                is_fast = table.habits.pace == FAST_PACE
                self._tell(Remark(_("The bots hurry.") if is_fast else _("The bots take their time.")))
            case Verb.AUTOCLAIM:
                self._set_auto_claim(command.argument == "on")
            case _:
                if not verbs.carry_out(table, command, self._place_at_keyboard(seat)):
                    self._tell(Look(command, seat))

    def _continue(self, node: Node) -> None:
        plan = node.going_on.plan()
        decide = partial(node.going_on.decide, plan)
        if plan.closes or plan.alone:
            self._confirm(Topic.CONTINUE, f"{words.consequence(plan)} {_('Go on?')}", decide)
        else:
            decide()
            asked = _("You have asked to go on without {players}.").format(players=all_of(plan.without))
            self._tell(Remark(f"{asked} {words.consequence(plan)}"))

    def _confirm(self, topic: Topic, text: str, then: Callable[[], None]) -> None:
        if self._asks_first:
            self.question = Question(topic, text)
            self._answer = lambda yes: then() if yes else None
            self._tell(self.question)
        else:
            then()

    def _set_auto_claim(self, is_on: bool) -> None:
        self._table.habits.auto_claim = is_on
        if self._asks_first:
            self._home.prefer(auto_claim=is_on)
        self._tell(Remark(_("Your rent is claimed for you.") if is_on else _("You claim your rent yourself.")))

    def _place_at_keyboard(self, seat: int | None) -> int:
        phase, me = self._table.phase, self._table.post.me
        seats = phase.story.seating.seats if isinstance(phase, Node) else phase.room.seats if phase.room else ()
        own = [index for index, chair in enumerate(seats) if chair.key == me]
        return own.index(seat) if seat in own else 0
