"""What lies on this player's screen beside the game itself, and how news changes it."""

from functools import partial
from math import inf
from time import monotonic

from p2pgame.engine import Leg, Offer
from p2pgame.node import notices as n
from p2pgame.node.node import Node
from p2pgame.node.story import Story
from p2pgame.text.commands import CommandError, Verb, find_deed, find_maker, offers_to_answer, spell
from p2pgame.text.i18n import _
from p2pgame.text.notices import hindrance, tell, tell_table
from p2pgame.text.vocabulary import word
from p2pgame.ui.looks import counter_line, ending_lines, look
from p2pgame.ui.news import Ended, Look, News, Question, Rejected, Remark
from p2pgame.ui.screen import style
from p2pgame.ui.screen.board import legend
from p2pgame.ui.screen.dialogs import Dialog, Ending, History, Sheet
from p2pgame.ui.screen.log import Log, Note
from p2pgame.ui.screen.prompt import Prompt
from p2pgame.ui.screen.trade import Composer
from p2pgame.ui.session import Session

SHORT_ANSWER = 2  # lines that need no page of their own
READING_TIME = 8.0  # seconds after which an answer goes when the table moves on
WARNINGS = (n.Cheated, n.BadPeer, n.Mismatch, n.StaleFolder, n.Plan, n.Rewound)


class Desk:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.prompt = Prompt(session)
        self.log = Log()
        self.dialog: Dialog | None = None
        self.pointed: int | None = None  # the square whose card is being looked at
        self.message: Note | None = None  # until the next key, at the latest
        self.says_yes = False  # which button of a question is chosen
        self.last_words: list[str] = []  # once the game is over, or this player has left it
        self._story: Story | None = None
        self._logged = 0
        self._message_until = inf

    @property
    def is_covered(self) -> bool:
        return self.dialog is not None or self.pointed is not None

    def uncover(self) -> None:
        self.dialog = self.pointed = None

    def answer(self, text: str, look: str = style.TROUBLE) -> None:
        self.message, self._message_until = Note(text, look), monotonic() + READING_TIME

    def take(self, item: News) -> None:
        node = self.session.node
        if node:
            self._follow(node.story)
        match item:
            case n.Happened():
                pass  # the story has it
            case n.Holding() | n.Knocked() | n.Proposed():
                pass  # these are on screen for as long as they are true, and would go stale in the log
            case n.Waiting(missing) if missing:
                pass  # and so is this
            case Rejected(message=text):
                self.answer(text)
            case Remark(text):
                self.log.entries.append(Note(text, style.STRONG))
            case Question():
                self.says_yes = False
            case Look():
                self.open(item)
            case Ended() if node:
                self.last_words = ending_lines(node.story, item)
                self.dialog, self.pointed = Ending(self.last_words[1 + len(node.story.names) :]), None
            case n.Done() if node and node.is_leaving and not self.last_words:
                self.last_words = [_("You have left the table. A stand-in keeps your seat until you are back.")]
            case n.Said():
                self.log.chat(tell_table(item))
            case n.Advanced() | n.LobbyChanged():
                self.message = self.message if monotonic() < self._message_until else None
                self.prompt.drop_if_spent()
                if isinstance(self.dialog, Sheet):
                    self.dialog.refresh()
            case _ if not isinstance(item, Ended):
                self._note(item, node)

    def open(self, wish: Look) -> None:
        """Shows what a command asks to see."""
        node, (verb, argument) = self.session.node, wish.command
        self.uncover()
        try:
            if node and verb is Verb.DEED:
                self.pointed = find_deed(argument, node.story.game.rules)
            elif node and verb is Verb.COUNTER and wish.seat is not None:
                game = node.story.game
                seat = next((seat for seat in (wish.seat, *node.hand.seats) if offers_to_answer(game, seat)), wish.seat)
                counter_line(node.story, argument, seat)  # it raises if there is nothing to counter
                self.compose(node, seat, find_maker(argument, node.story.names, game, seat))
            elif verb is Verb.LOG:
                self.dialog = History(self.log)
            elif len(lines := self._read(wish)) <= SHORT_ANSWER or verb is Verb.HINT:
                self.answer(" ".join(lines), style.CHAT)
            else:
                self.dialog = Sheet(word(verb).capitalize(), partial(self._read, wish))
        except CommandError as error:
            self.answer(str(error))

    def compose(self, node: Node, seat: int, maker: int | None = None) -> None:
        """Opens the lists for a new offer, or for a counter to that maker's."""
        game, names = node.story.game, node.story.names
        if game.winners or game.players[seat].out:
            self.answer(hindrance(n.Hindrance.OVER if game.winners else n.Hindrance.NOT_SEATED))
            return
        legs: tuple[Leg, ...] = game.offers[maker].legs if maker is not None else ()
        partner = game.seats_after(seat)[0] if maker in (None, seat) else maker

        def send(offer: Offer) -> None:
            self.uncover()
            self.session.submit(f"{names[seat]}: {spell(offer, names, game)}")

        self.dialog, self.pointed = Composer(game, seat, partner, legs, send), None

    def _read(self, wish: Look) -> list[str]:
        lines = look(self.session, wish)
        is_general_help = wish.command.verb is Verb.HELP and not wish.command.argument
        return [*lines, *_key_lines(), *legend()] if is_general_help and self.session.node else lines

    def _follow(self, story: Story) -> None:
        if story is not self._story:  # the game has begun, or gone back to where the table split
            self.log.entries[:] = [entry for entry in self.log.entries if isinstance(entry, Note)]
            self._story, self._logged, self.last_words = story, 0, []
            self.message = self.message if self._message_until == inf else None
            self.prompt.menu.close()
            self.uncover()
        self.log.entries += story.log[self._logged :]
        self._logged = len(story.log)

    def _note(self, notice: n.Notice, node: Node | None) -> None:
        text = tell(notice, node.story.names, node.story.game.rules) if node else tell_table(notice)
        if text:
            is_warning = isinstance(notice, WARNINGS)
            self.log.entries.append(note := Note(text, style.TROUBLE if is_warning else style.QUIET))
            if is_warning:
                self.message, self._message_until = note, inf


def _key_lines() -> list[str]:
    keys = {
        "Tab": _("list the moves that you can make, and finish what you are typing"),
        "← →": _("look at each deed's card"),
        "↑ ↓ PgUp": _("read the log, back to the start"),
        "Ctrl-T, F2": _("put a trade together from lists"),
        "Ctrl-O, F3": _("show who owns what"),
        "Ctrl-F, F4": _("speed the bots up, or slow them down again"),
        "Ctrl-P": _("bring back the last line that you typed"),
        "Esc": _("close what is open, or clear the line"),
    }
    return [_("Keys:"), *(f"  {key}: {use}" for key, use in keys.items())]
