"""Checks a record from its first byte to its last, trusting nothing in it."""

from collections.abc import Iterator
from typing import BinaryIO

from msgspec import Struct

from p2pgame.names import Names
from p2pgame.record.adapter import EngineAdapter
from p2pgame.record.automatic import Check, check_round
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import Happened, History
from p2pgame_protocol.acceptance import read_acceptance
from p2pgame_protocol.messages import read_message
from p2pgame_protocol.proofs import Offence, judge, read_proof
from p2pgame_protocol.record import Damaged, Entry, Kind, read_entries, read_round
from p2pgame_protocol.wire import Malformed


class Cheated(Struct, frozen=True):
    """There is a proof that these players' key cheated in this round."""

    names: Names
    offence: Offence
    round: int


class BadRecord(Exception):
    """The record is not sound. The message is technical English, and says where the fault is."""

    def __init__(self, where: str, offset: int, why: str) -> None:
        super().__init__(f"{where}, at byte {offset}: {why}")


def shows_cheating(history: History, moves_check: Check, *, has_cheats: bool) -> bool:
    has_closed_seat = not all(map(history.plays_first_release, history.seating.closed))  # That needs a proof.
    return has_cheats or has_closed_seat or moves_check is Check.FAILED


class Audit:
    """Iterate over an audit to check the record round by round. `history` follows along. Raises BadRecord."""

    def __init__(self, file: BinaryIO, adapter: type[EngineAdapter] = EngineAdapter) -> None:
        self._entries = read_entries(file)
        self.offset = 0  # Where in the file the latest entry begins.
        self.moves_check = Check.PASSED
        self.first_bad_move: int | None = None  # The round in which the check of the automatic moves first failed.
        self._convicted: dict[bytes, tuple[Offence, int]] = {}  # What each key did, and in which round.
        offset = 0
        try:
            _, offset, raw = next(self._entries)
            self.genesis = Genesis(raw)
        except Malformed as error:
            raise BadRecord("the first record", getattr(error, "offset", offset), str(error)) from None
        self.history = History(self.genesis.new_chain(adapter))

    @property
    def cheats(self) -> list[Cheated]:
        """The names depend on the acceptances, which come after the proofs. A key of another fork has no names."""
        blamed = [Cheated(self.history.names_to_blame([key]), *offence) for key, offence in self._convicted.items()]
        return [cheat for cheat in blamed if cheat.names]

    @property
    def shows_cheating(self) -> bool:
        return shows_cheating(self.history, self.moves_check, has_cheats=bool(self.cheats))

    @property
    def is_confirmed(self) -> bool:
        return not (self.history.unconfirmed() or self.shows_cheating)

    def __iter__(self) -> Iterator[list[Happened]]:
        try:
            for entry in self._entries:
                self.offset = entry.offset
                if entry.kind is Kind.ROUND:
                    yield self._check_round(entry)
                elif entry.kind is Kind.PROOF:
                    self._check_proof(entry)
                else:
                    self._check_acceptance(entry)
        except Damaged as error:
            raise BadRecord(f"after {self.history.chain.height} entries", error.offset, str(error)) from None

    def _check_round(self, entry: Entry) -> list[Happened]:
        chain = self.history.chain
        try:
            messages = tuple(map(read_message, read_round(entry.data)))
            chain.check(messages)
        except Malformed as error:
            raise BadRecord(f"entry {chain.height}", entry.offset, str(error)) from None
        if self.first_bad_move is None:
            self.moves_check = self.moves_check.worst(check_round(self.history, messages))
            if self.moves_check is Check.FAILED:
                self.first_bad_move = chain.height
        return self.history.add_round(chain.apply(messages))

    def _check_proof(self, entry: Entry) -> None:
        where = f"proof {len(self._convicted) + 1}"
        try:
            key, number, proof = judge(self.history.chain.game, read_proof(entry.data))
        except Malformed as error:
            raise BadRecord(where, entry.offset, str(error)) from None
        if key in self._convicted:
            raise BadRecord(where, entry.offset, "a second proof against one key")
        self._convicted[key] = proof.offence, number

    def _check_acceptance(self, entry: Entry) -> None:
        chain, standing = self.history.chain, self.history.standing
        try:
            acceptance = read_acceptance(entry.data)
            key, body = acceptance.body.signer, acceptance.body
            if body.game != chain.game or not chain.has(body.height, body.head) or key not in chain.seating.owners:
                raise Malformed("it is not a player's acceptance of a head in this record")
            if key in standing.acceptances:
                raise Malformed("a second acceptance by one key")
        except Malformed as error:
            raise BadRecord(f"acceptance {len(standing.acceptances) + 1}", entry.offset, str(error)) from None
        standing.add_acceptance(acceptance)
