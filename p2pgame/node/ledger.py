"""The replica and its story, kept in step, and announced to the view."""

from itertools import islice

from p2pgame.node.match import Founding, Played, Step
from p2pgame.node.notices import Advanced, Rewound
from p2pgame.node.post import Post
from p2pgame.node.story import Story
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.messages import Act, Round, recall_round, requests_in
from p2pgame_protocol.replica import Replica
from p2pgame_protocol.seating import SeatChange, Seating


class Ledger:
    story: Story

    def __init__(self, post: Post, founding: Founding, journal: Journal) -> None:
        self.founding = founding
        self.replica = Replica[Step](post.identity, journal)
        self.reached_at = post.now  # when the head last moved
        self._post = post
        self._was_void = False
        self._load()

    @property
    def chain(self) -> Chain[Step]:
        return self.story.chain

    @property
    def seating(self) -> Seating:
        return self.story.seating

    @property
    def other_signers(self) -> list[bytes]:
        return [key for key in self.seating.signers if key != self._post.me]

    def advance(self, messages: Round) -> list[Step | SeatChange]:
        steps = self.replica.advance(messages)
        self._was_void = all(isinstance(step, Played) and step.refusal for step in steps) and self.chain.height > 1
        self.reached_at = self._post.now
        for happened in self.story.note(steps):
            self._post.tell(happened)
        self._post.tell(Advanced())
        return steps

    def rewind(self, height: int) -> None:
        self.replica.journal.abandon(height)
        self._load()
        self._post.tell(Rewound(height))

    def chain_at(self, height: int) -> Chain[Step]:
        """The chain as it stood after some rounds."""
        if height == self.chain.height:
            return self.chain
        chain = self.founding.new_chain()
        for raws in islice(self.replica.journal.rounds(), height):
            chain.apply(recall_round(raws))
        return chain

    def round_is_open(self) -> bool:
        """Whether someone has begun a round that deserves an answer.

        An honest player begins a round only with something to do. After one round in which nothing happened, the next
        must show its purpose, or a cheat could fill every disk with empty rounds.
        """
        answers = self.replica.pool.answers.values()
        return any(not self._was_void or not isinstance(body, Act) or self._has_purpose(body) for _, body in answers)

    def _has_purpose(self, act: Act) -> bool:
        return (
            any(self.story.match.refusal(move) is None for move in act.moves)
            or (act.leaving and self.seating.may_leave(act.signer))
            or any(self.seating.would_act_on(request, act.signer) for request in requests_in(act))
        )

    def _load(self) -> None:
        chain = self.founding.new_chain()
        self.story = Story(chain)
        for steps in self.replica.load(chain):
            self.story.note(steps)
