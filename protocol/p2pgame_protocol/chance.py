"""Commit-reveal: one honest secret makes a draw unpredictable and uniform."""

from collections.abc import Iterator, Sequence
from itertools import count

from p2pgame_protocol.wire import digest, u32

_WORDS = 2**64


def commitment(game: bytes, signer: bytes, number: int, secret: bytes) -> bytes:
    """Names its signer, so that a copy is of no use to anyone else."""
    return digest("commitment", game, signer, u32(number), secret)


def draw(game: bytes, secrets: Sequence[bytes], sizes: Sequence[int]) -> tuple[int, ...]:
    """One value in range(size) for each size."""
    seed = digest("draw", game, *secrets)
    words = (int.from_bytes(digest("word", seed, u32(index))[:8], "big") for index in count())
    return tuple([uniform(words, size) for size in sizes])


def uniform(words: Iterator[int], size: int) -> int:
    """Skips the few highest words, which would favour the lowest values."""
    limit = _WORDS - _WORDS % size
    word = next(words)
    while word >= limit:
        word = next(words)
    return word % size
