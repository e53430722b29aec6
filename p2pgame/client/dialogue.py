"""What a command has to work with: the node, and a way to talk to the player who typed it."""

from collections.abc import Callable
from dataclasses import replace

from p2pgame.client.updates import Question, Reply, Topic, Update
from p2pgame.errors import TableCode, TableError
from p2pgame.node import GameStatus, Node, Status
from p2pgame.store.home import Home
from p2pgame.text.i18n import _


class Dialogue:
    def __init__(self, node: Node, home: Home, *, is_human: bool) -> None:
        self.node = node
        self.updates: list[Update] = []  # The session takes these to the view.
        self.question: Question | None = None
        self.wants_to_quit = False
        self._home = home
        self._is_human = is_human  # A program is asked no questions, and its choices are not remembered.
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

    def confirm(self, text: str, then: Callable[[], None], *, warning: str = "") -> None:
        """Asks a person whether they are sure, and does it if they are. A program is only given the warning."""

        def on_answer(is_yes: bool) -> None:
            if is_yes:
                then()

        if self._is_human:
            self.ask(Question(Topic.CONFIRMATION, f"{warning} {text}".lstrip()), on_answer)
            return
        then()
        if warning:
            self.reply(warning)

    def answer(self, is_yes: bool) -> None:
        on_answer = self._on_answer
        self.withdraw_question()
        if on_answer is None:
            raise TableError(TableCode.NOTHING_TO_ANSWER)
        on_answer(is_yes)

    def withdraw_question(self) -> None:
        self.question = self._on_answer = None

    def ask_about_claims(self) -> None:
        """Asks the one first question, if the rules call for it and this player has never answered it."""
        playing, options = self.playing, self.status.options
        is_relevant = playing.own_seats and playing.game.switches.rent_claims
        is_decided = options.auto_claim or options.autoplay or self._home.preferences().auto_claim is not None
        if self._is_human and is_relevant and not is_decided:
            text = _(
                "In these rules you get rent only if you claim it in time. Shall it be claimed for you, automatically?"
            )
            self.ask(Question(Topic.AUTO_CLAIM, text), self.set_auto_claim)

    def set_auto_claim(self, is_on: bool) -> None:
        self.node.set_options(replace(self.status.options, auto_claim=is_on))
        if self._is_human:
            self._home.prefer(auto_claim=is_on)
        if is_on:
            self.reply(_("Your rent is claimed for you."))
        else:
            self.reply(_("You claim your rent yourself."))
