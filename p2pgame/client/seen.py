"""A line can agree only to what its player had been shown. Others can change a question while it is being answered."""

from collections.abc import Callable, Mapping

from msgspec import Struct, field

from p2pgame.client.updates import Question
from p2pgame.node import GameStatus, Status
from p2pgame.record.automatic import Check

READING_TIME = 3.0  # seconds for which a question that has replaced an unanswered one cannot be agreed to


class Seen(Struct, frozen=True):
    """What a player had been shown when they began to type."""

    offers: Mapping[int, int] = field(default_factory=dict)  # The serial of each maker's offer.
    questions: Mapping[str, object] = field(default_factory=dict)  # What each answering word would answer.
    rewinds: int = 0
    hidden_offers: frozenset[int] = frozenset()  # The makers of those that have not had room to be shown whole.

    @classmethod
    def of(cls, status: Status, question: Question | None = None) -> "Seen":
        """`question` is this keyboard's own, if one is open. It is answered before any other."""
        playing = status.playing
        offers: dict[int, int] = {}
        questions: dict[str, object] = {}
        if playing:
            offers = {maker: offer.serial for maker, offer in playing.game.offers.items()}
            questions = _open_questions(playing)
        if status.applicants:
            questions["admit"] = status.applicants[0].key
        if question:
            questions["yes"] = question
        return cls(offers, questions, playing.rewinds if playing else 0)

    def from_others(self) -> tuple[object, ...]:
        """Returns what other keyboards have offered and asked."""
        return self.offers, {verb: asked for verb, asked in self.questions.items() if not isinstance(asked, Question)}

    def covers(self, verb: str, status: Status) -> bool:
        """Says whether a word still answers what it would have. It must not find another use if that is withdrawn."""
        return Seen.of(status).questions.get(verb) == self.questions.get(verb)


def _open_questions(playing: GameStatus) -> dict[str, object]:
    """A later entry replaces an earlier one, in the order in which the commands look for something to answer."""
    questions: dict[str, object] = {}
    if playing.seats_asked_to_finish:
        players = playing.game.players
        if any(player.votes_finish and seat not in playing.own_seats for seat, player in enumerate(players)):
            questions["yes"] = "finish"
    if playing.vote and playing.seats_asked_to_vote and playing.vote.by not in playing.own_seats:
        questions["yes"] = playing.vote.number
        if playing.history.adapter.votes.holds_game:
            questions["undo"] = playing.vote.number
    if playing.proposal:
        questions["yes"] = playing.proposal.plan.keys
    if playing.split:
        questions["rejoin"] = questions["rewind"] = playing.split.id
    if request := playing.rewind_request:
        questions["yes"] = questions["rejoin"] = request.by, request.round, request.loss
    return {verb: (playing.rewinds, asked) for verb, asked in questions.items()}


class SwapGuard:
    """Lines from a pipe or a line editor do not say when typing began. So a swapped question must first be read.

    A program reads at once, and can name the summary that it means. It is held back only from one that fails the check.
    """

    def __init__(self, clock: Callable[[], float], *, is_human: bool) -> None:
        self._clock = clock
        self._is_human = is_human
        self._unanswered: dict[str, object] = {}
        self._ready_at: dict[str, float] = {}

    def shown(self, status: Status, question: Question | None) -> None:
        """Call this whenever the view is told of a change."""
        if status.playing is None:
            return
        questions = _open_questions(status.playing)
        if question:  # This keyboard's own question is no surprise, but what replaces it may be.
            questions.pop("yes", None)
            self._unanswered["yes"] = question
        split = status.playing.split
        is_guarded = self._is_human or (split is not None and split.summary.check is not Check.PASSED)
        for verb, asked in questions.items():
            if is_guarded and self._unanswered.get(verb, asked) != asked:
                self._ready_at[verb] = self._clock() + READING_TIME
            self._unanswered[verb] = asked

    def allows(self, verb: str) -> bool:
        return self._clock() >= self._ready_at.get(verb, 0.0)

    def line_was_typed(self) -> None:
        """A player who has typed another line since is no longer in the middle of answering an earlier question."""
        self._unanswered.clear()
