"""The messages that a node holds for the round after its head."""

from collections.abc import Iterator
from typing import Any

from p2pgame_protocol.chain import Chain, Fault, agree
from p2pgame_protocol.messages import Drop, Message, Round, slot

MAX_DROPS = 8  # held for each signer; a newer one pushes out the oldest


class Pool:
    def __init__(self, chain: Chain[Any]) -> None:
        self.answers: dict[bytes, Message] = {}  # each signer's sound action or reveal
        self.faulty: dict[bytes, tuple[Message, Fault]] = {}  # kept, since a second message would be proof
        self.drops: dict[bytes, dict[bytes, Message]] = {}  # by signer, then by slot
        self.raws: set[bytes] = set()  # the bytes of all of those
        self._chain = chain

    def __iter__(self) -> Iterator[Message]:
        yield from self.answers.values()
        for message, _ in self.faulty.values():
            yield message
        for drops in self.drops.values():
            yield from drops.values()

    def has_answer_from(self, signer: bytes) -> bool:
        return signer in self.answers or signer in self.faulty

    def has_heard_from(self, signer: bytes) -> bool:
        return self.has_answer_from(signer) or signer in self.drops

    def add(self, message: Message) -> bool:
        """Takes a message for the head, and says whether it was new."""
        body = message.body
        fault = self._chain.fault(body)
        if fault and fault in (Fault.PLACE, Fault.SIGNER):
            return False
        if isinstance(body, Drop):
            if fault or slot(body) in self.drops.get(body.signer, ()):
                return False
            drops = self.drops.setdefault(body.signer, {})
            drops[slot(body)] = message
            if len(drops) > MAX_DROPS:
                self.raws.remove(drops.pop(next(iter(drops))).raw)
        elif self.has_answer_from(body.signer):
            return False
        elif fault:
            self.faulty[body.signer] = message, fault
        else:
            self.answers[body.signer] = message
        self.raws.add(message.raw)
        return True

    def proposals(self) -> list[Drop]:
        """Each signer's latest drop."""
        latest = (next(reversed(drops.values())).body for drops in self.drops.values())
        return [body for body in latest if isinstance(body, Drop)]

    def whole_round(self) -> Round | None:
        signers = self._chain.seating.signers
        if len(self.answers) < len(signers):
            return None
        messages = tuple([self.answers[signer] for signer in signers])
        return messages if agree([message.body for message in messages]) else None

    def whole_drop(self, signer: bytes, roster: tuple[bytes, ...] | None = None) -> Round | None:
        """Returns a complete drop that holds this signer's message, and has this roster if one is given."""
        for place, (_, body) in self.drops.get(signer, {}).items():
            if not isinstance(body, Drop) or roster not in (None, body.roster):
                continue
            if all(place in self.drops.get(key, ()) for key in body.roster):
                return tuple(self.drops[key][place] for key in body.roster)
        return None
