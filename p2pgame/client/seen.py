"""A line can agree only to what its player had been shown. Others can change a question while it is being answered."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field

from p2pgame.client.updates import Question
from p2pgame.node import GameStatus, Status
from p2pgame.node.notices import Applicant
from p2pgame.record.automatic import Check

READING_TIME = 3.0  # seconds for which a question that has replaced an unanswered one cannot be agreed to


class Seen(Struct, frozen=True):
    """What a player had been shown when they began to type."""

    offers: Mapping[int, int] = field(default_factory=dict)  # The serial of each maker's offer to this keyboard.
    questions: Mapping[str, object] = field(default_factory=dict)  # What each answering word would answer.
    applicants: tuple[Applicant, ...] = ()
    rewinds: int = 0
    loans: frozenset[int] = frozenset()  # The deeds that were mortgaged or pledged.
    hidden_offers: frozenset[int] = frozenset()  # The makers of those that have not had room to be shown whole.

    @classmethod
    def of(cls, status: Status, question: Question | None = None) -> "Seen":
        """`question` is this keyboard's own, if one is open. It is answered before any other."""
        questions: dict[str, object] = {}
        if playing := status.playing:
            questions |= _open_questions(playing)
            questions["continue"] = playing.missing_seats
        if status.applicants:
            questions["admit"] = status.applicants[0]
        if question:
            questions["yes"] = question
        if playing is None:
            return cls(questions=questions, applicants=status.applicants)
        game, own = playing.game, set(playing.own_seats)
        offers = {maker: offer.serial for maker, offer in game.offers.items() if own.intersection(offer.parties)}
        loans = frozenset(deed for deed in game.board.deeds if game.mortgaged[deed] or game.pledged[deed])
        return cls(offers, questions, status.applicants, playing.rewinds, loans)

    def from_others(self) -> tuple[object, ...]:
        """Returns what other keyboards have offered and asked."""
        return self.offers, {verb: asked for verb, asked in self.questions.items() if isinstance(asked, Asked)}

    def covers(self, verb: str, now: "Seen") -> bool:
        """Says whether a word still answers what it would have. It must not find another use if that is withdrawn.

        A word that had nothing to answer may have been typed ahead, for a question from this very keyboard.
        """
        then, asked = self.questions.get(verb), now.questions.get(verb)
        is_own = isinstance(asked, Question) or (isinstance(asked, Asked) and asked.is_own)
        return asked == then or (then is None and is_own)


class YesTo(Enum):
    """What `yes` answers at the table, when this keyboard has no question of its own."""

    VOTE = auto()
    REWIND = auto()
    PROPOSAL = auto()
    FINISH = auto()
    SEVERAL = auto()


def meaning_of_yes(playing: GameStatus) -> YesTo | None:
    """A vote asks for `yes`. Each other question has a word of its own, and takes `yes` only while it is alone."""
    if playing.seats_asked_to_vote:
        return YesTo.VOTE
    is_open = {
        YesTo.REWIND: playing.rewind_request,
        YesTo.PROPOSAL: playing.proposal,
        YesTo.FINISH: playing.seats_asked_to_finish,
    }
    meanings = [meaning for meaning, question in is_open.items() if question]
    if len(meanings) > 1:
        return YesTo.SEVERAL
    return next(iter(meanings), None)


class Asked(NamedTuple):
    """Names a question at the table."""

    about: object
    rewinds: int
    is_own: bool = False  # Someone at this keyboard has asked it, so it comes as no surprise.


def _open_questions(playing: GameStatus) -> dict[str, Asked]:
    """Returns what each answering word would answer."""
    questions, rewinds = {}, playing.rewinds
    if playing.split:
        questions["rejoin"] = questions["rewind"] = Asked((playing.split.id, playing.split.advised), rewinds)
    if request := playing.rewind_request:
        questions["rejoin"] = Asked((request.by, request.round, request.loss), rewinds)
    match meaning_of_yes(playing):
        case YesTo.VOTE if vote := playing.vote:
            questions["yes"] = Asked(vote.number, rewinds, is_own=vote.by in playing.own_seats)
            if playing.history.adapter.votes.holds_game:
                questions["undo"] = questions["yes"]
        case YesTo.REWIND:
            questions["yes"] = questions["rejoin"]
        case YesTo.PROPOSAL if playing.proposal:
            questions["yes"] = Asked((playing.proposal.plan.keys, playing.missing_seats), rewinds)
        case YesTo.FINISH:
            voters = {seat for seat, player in enumerate(playing.game.players) if player.votes_finish}
            questions["yes"] = Asked(YesTo.FINISH, rewinds, is_own=voters.issubset(playing.own_seats))
    return questions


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
        questions = {verb: asked for verb, asked in _open_questions(status.playing).items() if not asked.is_own}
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
