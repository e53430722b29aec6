"""Reading a file up to a limit, and writing one whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from p2pgame.store.errors import StoreError, Trouble

RETRY_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # These are the seconds between tries to replace a file.
MAX_JSON = 256 * 1024  # bytes; the last table's rules may take 128 KiB, and a third more in base64

Content = TypeVar("Content")


def typed_path(text: str) -> Path:
    """Not every shell expands `~`. Unlike Path.expanduser, this leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(text))


def read_at_most(file: BufferedIOBase, limit: int) -> bytes:
    """Reads a whole file. Raises ValueError if it has more than `limit` bytes."""
    content = file.read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"more than {limit} bytes")
    return content


def read_json(path: Path, kind: type[Content]) -> Content | None:
    """Returns None if the file is missing, damaged or too large."""
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(read_at_most(file, MAX_JSON).decode("utf-8-sig"), type=kind)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        return None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(Trouble.CANNOT_WRITE, path, error) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a file to write, which takes the place of `path` only if the block ends well.

    The draft lies beside `path`, so that it gets the usual rights of that folder. Those from `tempfile` are private.
    """
    draft = path.parent / f".p2pgame-{os.urandom(8).hex()}"
    try:
        with writing(path):
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            move(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def move(draft: Path, path: Path) -> None:
    """Windows refuses to move a file while another program has it open, as a virus scanner briefly does."""
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
