"""A game's record: the charter, the rounds, the proofs and the acceptances, in a file that anyone can check."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from hashlib import sha256
from typing import BinaryIO, NamedTuple

from p2pgame_protocol.messages import MAX_MESSAGE, RawRound
from p2pgame_protocol.proofs import Proof
from p2pgame_protocol.wire import MAX_SEATS, Malformed, pack, reader, u32

MAGIC = b"p2pgame record "
HEADER = MAGIC + b"2\n"
READABLE = (MAGIC + b"1\n", HEADER)  # Format 1 is format 2 without acceptances.
MAX_ENTRY = (MAX_SEATS + 2) * MAX_MESSAGE

read_round = reader(RawRound)


class Kind(bytes, Enum):
    CHARTER = b"C"
    ROUND = b"R"
    PROOF = b"P"
    ACCEPTANCE = b"A"
    END = b"E"


class Entry(NamedTuple):
    kind: Kind
    offset: int
    data: bytes


class Damaged(Malformed):
    def __init__(self, offset: int, why: str) -> None:
        super().__init__(why)
        self.offset = offset


def write_record(
    file: BinaryIO,
    charter: bytes,
    rounds: Iterable[Sequence[bytes]],
    proofs: Iterable[Proof],
    acceptances: Iterable[bytes],
) -> None:
    checksum = sha256(HEADER)
    file.write(HEADER)

    def write(kind: Kind, data: bytes) -> None:
        entry = kind.value + u32(len(data)) + data
        checksum.update(entry)
        file.write(entry)

    write(Kind.CHARTER, charter)
    for messages in rounds:
        write(Kind.ROUND, pack(messages))
    for proof in proofs:
        write(Kind.PROOF, pack(proof))
    for acceptance in acceptances:
        write(Kind.ACCEPTANCE, acceptance)
    write(Kind.END, checksum.digest())


def read_entries(file: BinaryIO) -> Iterator[Entry]:
    """Yields the entries one at a time, in the order of `Kind`. Raises Damaged where the file is not a record."""
    header = file.read(len(HEADER))
    if header not in READABLE:
        if header.startswith(MAGIC) and header[len(MAGIC) :].strip().isdigit():
            raise Damaged(0, "the record has a format that this release does not know")
        raise Damaged(0, "not a record")
    checksum, offset = sha256(header), len(header)
    expected = [Kind.CHARTER]
    while True:
        prefix = file.read(5)
        size = int.from_bytes(prefix[1:], "big")
        if prefix and (prefix[:1] not in expected or size > MAX_ENTRY):
            raise Damaged(offset, "an entry has a wrong kind or size")
        data = file.read(size)
        if len(prefix) < 5 or len(data) < size:
            raise Damaged(offset, "the file is cut short")
        kind = Kind(prefix[:1])
        if kind is Kind.END:
            if data != checksum.digest() or file.read(1):
                raise Damaged(offset, "the checksum at the end does not match the file")
            return
        yield Entry(kind, offset, data)
        checksum.update(prefix + data)
        offset += len(prefix) + size
        order = list(Kind)
        expected = order[max(1, order.index(kind)) :]
