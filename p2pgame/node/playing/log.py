"""The node's copy of the log: the protocol's replica and the game's history, kept in step."""

from itertools import islice

from p2pgame.node.context import Context
from p2pgame.node.notices import Advanced, Rewound
from p2pgame.record.adapter import Played, Step
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History
from p2pgame_protocol.chain import Chain
from p2pgame_protocol.journal import Journal
from p2pgame_protocol.messages import Act, Round, requests_in
from p2pgame_protocol.replay import replay
from p2pgame_protocol.replica import Replica
from p2pgame_protocol.seating import SeatChange, Seating


class Log:
    history: History

    def __init__(self, context: Context, genesis: Genesis, journal: Journal) -> None:
        self.genesis = genesis
        self.journal = journal
        self.replica = Replica[Step](context.identity, journal)
        self.advanced_at = context.now  # When the head last moved.
        self._context = context
        self._last_round_was_empty = False
        self._load()

    @property
    def chain(self) -> Chain[Step]:
        return self.history.chain

    @property
    def seating(self) -> Seating:
        return self.history.seating

    @property
    def other_signers(self) -> list[bytes]:
        return [key for key in self.seating.signers if key != self._context.me]

    def advance(self, messages: Round) -> list[Step | SeatChange]:
        """Appends a sound round, tells the view what happened in it, and returns its steps."""
        steps = self.replica.advance(messages)
        nothing_happened = all(isinstance(step, Played) and step.refusal for step in steps)
        self._last_round_was_empty = nothing_happened and self.chain.height > 1
        self.advanced_at = self._context.now
        for happened in self.history.add_round(steps):
            self._context.outbox.notify(happened)
        self._context.outbox.notify(Advanced())
        return steps

    def rewind(self, height: int) -> None:
        """Goes back to the head after this many rounds. The later rounds are set aside in the journal."""
        self.journal.abandon(height)
        self._load()
        self._context.outbox.notify(Rewound(height))

    def chain_at(self, height: int) -> Chain[Step]:
        """Returns the chain as it stood after this many rounds. For any but the head, that costs a replay."""
        if height == self.chain.height:
            return self.chain
        chain = self.genesis.new_chain()
        for _ in replay(chain, islice(self.journal.rounds(), height)):
            pass
        return chain

    def round_is_open(self) -> bool:
        """Says whether someone has begun a round that deserves an answer.

        An honest player begins a round only with something to do. So after one round in which nothing happened, the
        next must show its purpose. Otherwise a cheat could fill every disk with empty rounds.
        """
        answers = self.replica.pool.answers
        if not self._last_round_was_empty:
            return bool(answers)
        return any(not isinstance(body, Act) or self._has_purpose(body) for _, body in answers.values())

    def _has_purpose(self, act: Act) -> bool:
        return (
            any(self.history.adapter.refusal(move) is None for move in act.moves)
            or (act.leaving and self.seating.may_leave(act.signer))
            or any(self.seating.would_act_on(request, act.signer) for request in requests_in(act))
        )

    def _load(self) -> None:
        chain = self.genesis.new_chain()
        self.history = History(chain)
        for steps in self.replica.load(chain):
            self.history.add_round(steps)
