"""Checks a record from its first byte to its last, trusting nothing in it."""

from collections.abc import Iterator
from typing import BinaryIO

from p2pgame.node.match import Founding
from p2pgame.node.notices import Cheated, Happened
from p2pgame.node.story import Story
from p2pgame_protocol.messages import read_message
from p2pgame_protocol.proofs import judge, read_proof
from p2pgame_protocol.record import Damaged, Kind, read_entries, read_round
from p2pgame_protocol.wire import Malformed


class BadRecord(Exception):
    """`where` and `why` are technical English."""

    def __init__(self, where: str, offset: int, why: str) -> None:
        super().__init__(f"{where}, at byte {offset}: {why}")


class Audit:
    """Iterate over it to check the record round by round; `story` follows along. Raises BadRecord."""

    def __init__(self, file: BinaryIO) -> None:
        self._entries = read_entries(file)
        self.cheats: list[Cheated] = []
        offset = 0
        try:
            _, offset, raw = next(self._entries)
            self.founding = Founding(raw)
        except Malformed as error:
            raise BadRecord("the first record", getattr(error, "offset", offset), str(error)) from None
        self.story = Story(self.founding.new_chain())

    def __iter__(self) -> Iterator[list[Happened]]:
        chain = self.story.chain
        try:
            for kind, offset, data in self._entries:
                try:
                    if kind is Kind.ROUND:
                        messages = tuple(map(read_message, read_round(data)))
                        chain.check(messages)
                        yield self.story.note(chain.apply(messages))
                    else:
                        self._judge(data)
                except Malformed as error:
                    where = f"round {chain.height}" if kind is Kind.ROUND else f"proof {len(self.cheats) + 1}"
                    raise BadRecord(where, offset, str(error)) from None
        except Damaged as error:
            raise BadRecord(f"after {chain.height} rounds", error.offset, str(error)) from None

    def _judge(self, data: bytes) -> None:
        key, number, proof = judge(self.story.chain.game, read_proof(data))
        names = self.story.names_of([key]) or (key.hex()[:8],)  # seated on a line that was given up
        if any(cheat.names == names for cheat in self.cheats):
            raise Malformed("a second proof against one key")
        self.cheats.append(Cheated(names, proof.offence, number))
