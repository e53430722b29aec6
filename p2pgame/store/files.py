"""Writing a file whole or not at all."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from p2pgame.store.errors import StoreError, Trouble

RETRY_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # These are the seconds between tries to replace a file.


def typed_path(text: str) -> Path:
    """Not every shell expands `~`. Unlike Path.expanduser, this leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(text))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(Trouble.CANNOT_WRITE, path, error) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a file to write, which takes the place of `path` only if the block ends well."""
    with (
        writing(path),
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".p2pgame-", ignore_cleanup_errors=True) as folder,
    ):
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses to move a file while another program has it open, as a virus scanner briefly does."""
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
