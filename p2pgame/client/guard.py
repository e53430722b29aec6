"""An answer counts only for what was shown. Others can change a question while it is being answered.

The guard is told which questions a view has shown, and judges each kind of input by that: a typed line by what was
shown before it was begun, and Enter and a click by whether there has been time to see what they would do.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.client.answers import Ask, answers_to
from p2pgame.node import Status
from p2pgame.record.automatic import Check

# All of these are in seconds.
REACTION = 0.6  # Enter and clicks miss for this long, when what they would do has changed by surprise.
READING_TIME = 3.0  # A question that has replaced an unanswered one cannot be agreed to for this long.
LATE_ENTER = 1.2  # An Enter this soon after a turn has ended by itself was meant to end it.
STRAY_ENTER = 0.5  # An Enter this soon after a list or a dialog has closed was meant for it.
KEY_REPEAT = 0.5  # An Enter this soon after one that missed comes from a key that is held down.
DOUBLE_CLICK = 0.35  # A click this soon after another was aimed at what the first one hit.

# These words do not say all that they agree to, and what they agree to cannot be taken back.
AGREEING_WORDS = ("yes", "undo", "rejoin", "rewind", "give", "sit")


class Seen(Struct, frozen=True):
    """What a player had been shown when they began a line."""

    asks: Sequence[Ask] = ()
    unread: frozenset[Hashable] = frozenset()  # The ids of those that had not had room to be shown whole.
    rewinds: int = 0
    summary: bytes | None = None  # The id of the summary that the player was asked about.
    loans: frozenset[int] = frozenset()  # The deeds that were mortgaged or pledged.
    left_out: frozenset[str] = frozenset()  # At a waiting rematch, `start` would play without these.

    @classmethod
    def of(cls, asks: Sequence[Ask], status: Status) -> "Seen":
        if status.playing is None:
            return cls(asks, left_out=frozenset(status.lobby.left_out_by_start if status.lobby else ()))
        game = status.playing.game
        loans = frozenset(deed for deed in game.board.deeds if game.mortgaged[deed] or game.pledged[deed])
        split = status.playing.split
        summary = split.id if split and split.advised else None
        return cls(asks, rewinds=status.playing.rewinds, summary=summary, loans=loans)

    def has(self, ask: Ask) -> bool:
        return any(ask.id == shown.id for shown in self.asks)

    def covers(self, word: str, speaker: int | None, asks: Sequence[Ask]) -> bool:
        """Says whether a word still answers what it would have. It must not find another use if that is withdrawn.

        A word that had nothing to answer may have been typed ahead, for a question from this very keyboard.
        """
        then = [ask.id for ask, _answer in answers_to(word, self.asks, speaker)]
        now = [ask for ask, _answer in answers_to(word, asks, speaker)]
        return [ask.id for ask in now] == then or (not then and all(ask.is_own for ask in now))


class Guard:
    def __init__(self, clock: Callable[[], float], *, is_human: bool) -> None:
        self.drawn: Seen | None = None  # What is on the screen. A view that prints each change at once has none.
        self._clock = clock
        self._is_human = is_human
        self._read: set[Hashable] = set()  # The ids of the open questions that have been drawn whole.
        self._default: Hashable = None  # What Enter was last shown to do.
        self._others_ask: set[Hashable] = set()
        self._unanswered: dict[str, Hashable] = {}  # What each agreeing word has meant since the latest line.
        self._word_ready_at: dict[tuple[str, Hashable], float] = {}
        self._enter_ready_at = self._enter_misses_until = self._click_ready_at = self._clicked_at = -inf

    # What the player is shown.

    def changed(self, asks: Sequence[Ask], status: Status) -> None:
        """Call this whenever the view is told of a change."""
        self._note_swaps(asks, status)
        self._read &= {ask.id for ask in asks}
        if self.drawn is None:
            self._note_default(asks)

    def drew(self, asks: Sequence[Ask], whole: Iterable[Hashable], status: Status) -> None:
        """A view that draws late calls this when it has. `whole` has the ids of the questions that it did not cut."""
        self._read.update(whole)
        unread = frozenset(ask.id for ask in asks if ask.wants_answer and ask.id not in self._read)
        self.drawn = replace(Seen.of(asks, status), unread=unread)
        if self._note_default(asks) and asks[0].is_sudden:
            self._enter_ready_at = self._clock() + REACTION
        before, self._others_ask = self._others_ask, {ask.id for ask in asks if ask.wants_answer and not ask.is_own}
        if self._others_ask != before:
            self._click_ready_at = self._clock() + REACTION

    def line_was_typed(self) -> None:
        """What comes next follows from the player's own line, and is no surprise."""
        self._unanswered.clear()
        self._default = None

    def hold_enter(self, seconds: float) -> None:
        """Makes Enter miss for a while, and after that for as long as it is held down."""
        self._enter_misses_until = self._clock() + seconds

    # What the player does.

    def allows_word(self, word: str, ask: Ask) -> bool:
        return self._clock() >= self._word_ready_at.get((word, ask.id), -inf)

    def has_shown_default(self, ask: Ask) -> bool:
        return _default_of([ask]) == self._default

    def allows_enter(self, ask: Ask) -> bool:
        """Children hold Enter down, and others move while a finger is on its way."""
        now = self._clock()
        if now < self._enter_misses_until:
            self._enter_misses_until = max(self._enter_misses_until, now + KEY_REPEAT)
            return False
        return self.has_shown_default(ask) and now >= self._enter_ready_at

    def allows_button(self) -> bool:
        """A button reads the same when its question is swapped for another."""
        return self._clock() >= self._click_ready_at

    def is_double_click(self) -> bool:
        """Call this once for each click."""
        before, self._clicked_at = self._clicked_at, self._clock()
        return self._clicked_at < before + DOUBLE_CLICK

    def _note_default(self, asks: Sequence[Ask]) -> bool:
        """Notes what Enter does, and says whether that is something new."""
        before, self._default = self._default, _default_of(asks)
        if before is not None and self._default != before:
            self._enter_ready_at = self._clock() + REACTION
        return self._default not in (None, before)

    def _note_swaps(self, asks: Sequence[Ask], status: Status) -> None:
        """A line from a pipe does not say when it was begun, so a question that has been swapped must first be read.

        A program reads at once, and can name the summary that it means. It is held back only from one that fails the
        check.
        """
        split = status.playing.split if status.playing else None
        is_guarded = self._is_human or (split is not None and split.summary.check is not Check.PASSED)
        now = self._clock()
        self._word_ready_at = {key: time for key, time in self._word_ready_at.items() if time > now}
        for word in AGREEING_WORDS:
            for ask, _answer in answers_to(word, asks)[:1]:
                if is_guarded and self._unanswered.get(word, ask.id) != ask.id:
                    self._word_ready_at[word, ask.id] = now + READING_TIME
                self._unanswered[word] = ask.id


def _default_of(asks: Sequence[Ask]) -> Hashable:
    return (asks[0].id, asks[0].default.move) if asks and asks[0].default else None
