"""What a command has to work with: the node, and a way to talk to the player who typed it."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from p2pgame.client.updates import Question, Reply, Topic, Update
from p2pgame.errors import TableCode, TableError
from p2pgame.node import GameStatus, Node, Status
from p2pgame.store.errors import StoreError
from p2pgame.store.home import Home
from p2pgame.store.last_table import LastTable, write_last_table
from p2pgame.text.i18n import _


class Dialogue:
    def __init__(self, node: Node, home: Home, *, is_human: bool) -> None:
        self.node = node
        self.updates: list[Update] = []  # The session takes these to the view.
        self.question: Question | None = None
        self.automatic_ends: set[int] = set()  # The numbers of the moves that ended a turn by themselves.
        self.wants_to_quit = False
        self.sequel: str | None = None  # The subcommand that the player wants to go on to.
        self.is_animated = home.preferences().animation  # Only the full screen reads this.
        self._home = home
        self.is_human = is_human  # A program is asked no questions, and its choices are not remembered.
        self.ends_turns = is_human and home.preferences().auto_end
        self._on_answer: Callable[[bool], None] | None = None

    @property
    def status(self) -> Status:
        return self.node.status

    @property
    def playing(self) -> GameStatus:
        """Returns the status of the game, or raises TableError if it has not started."""
        if self.status.playing is None:
            raise TableError(TableCode.NOT_STARTED)
        return self.status.playing

    def reply(self, text: str) -> None:
        self.updates.append(Reply(text))

    def ask(self, question: Question, on_answer: Callable[[bool], None]) -> None:
        self.question = question
        self._on_answer = on_answer
        self.updates.append(question)

    def ask_which(self, text: str, on_answer: Callable[[bool], None]) -> None:
        """Asks whether a line meant what it most likely did. Any other line withdraws the question."""
        self.ask(Question(Topic.CONFIRMATION, text, default=True), on_answer)

    def confirm(self, text: str, then: Callable[[], None], *, warning: str = "") -> None:
        """Asks a person whether they are sure, and does it if they are. A program is only given the warning."""

        def on_answer(is_yes: bool) -> None:
            if is_yes:
                then()

        if self.is_human:
            self.ask(Question(Topic.CONFIRMATION, f"{warning} {text}".lstrip()), on_answer)
            return
        then()
        if warning:
            self.reply(warning)

    def answer(self, is_yes: bool) -> None:
        on_answer = self._on_answer
        if on_answer is None:
            raise TableError(TableCode.NOTHING_TO_ANSWER)
        self.question = self._on_answer = None
        on_answer(is_yes)
        self.ask_about_claims()

    def withdraw_question(self) -> None:
        """The first question stays, or comes back, until it has been answered. The game may be waiting for it."""
        if self.question and self.question.topic is Topic.CONFIRMATION:
            self.question = self._on_answer = None
            self.ask_about_claims()

    def assume_answer(self) -> None:
        """A player who types a move in answer to the first question gets its default, for this game."""
        if self.question and self.question.topic is Topic.AUTO_CLAIM:
            self.question = self._on_answer = None
            self.node.set_options(replace(self.status.options, auto_claim=True))

    def ask_about_claims(self) -> None:
        """Asks the one first question, if the rules call for it and this player has never answered it."""
        playing, options = self.status.playing, self.status.options
        is_relevant = playing and playing.own_seats and playing.game.switches.rent_claims
        if is_relevant and options.auto_claim is None and not self.question:
            text = _(
                "In these rules you get rent only if you claim it in time. Shall it be claimed for you, automatically?"
            )
            self.ask(Question(Topic.AUTO_CLAIM, text, default=True), self.set_auto_claim)

    def remember_table(self) -> None:
        """Keeps what a person chose at a table that they opened, for the next one. A rematch chooses nothing."""
        lobby, setup = self.status.lobby, self.status.setup
        if not (self.is_human and lobby and lobby.is_opener and setup and not setup.passes):
            return
        bots = {number: seat.bot for number, seat in enumerate(lobby.seats) if seat.bot}
        setup = setup.with_extras([setup.extras_of(seat) for seat in (*lobby.own_seats, *bots)])
        with suppress(StoreError):  # The game is worth more than the convenience.
            write_last_table(self._home.path, LastTable(setup, lobby.own_names, tuple(bots.values())))

    def set_auto_end(self, is_on: bool) -> None:
        if not self.is_human:
            self.reply(_("With --json a turn never ends by itself."))
            return
        self.ends_turns = is_on
        self._home.prefer(auto_end=is_on)
        if is_on:
            self.reply(_("Your turn ends by itself when you can neither build, redeem nor buy."))
        else:
            self.reply(_("You end your turns yourself."))

    def set_auto_claim(self, is_on: bool) -> None:
        if self.question and self.question.topic is Topic.AUTO_CLAIM:
            self.question = self._on_answer = None
        self.node.set_options(replace(self.status.options, auto_claim=is_on))
        if self.is_human:
            self._home.prefer(auto_claim=is_on)
        if is_on:
            self.reply(_("Your rent is claimed for you."))
        else:
            self.reply(_("You claim your rent yourself."))

    def set_animation(self, is_on: bool) -> None:
        self.is_animated = is_on
        if self.is_human:
            self._home.prefer(animation=is_on)
        if is_on:
            self.reply(_("The full screen shows the dice tumble and the pieces walk."))
        else:
            self.reply(_("The full screen shows each move at once."))
