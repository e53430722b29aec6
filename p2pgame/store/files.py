"""Writing a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from p2pgame.store.errors import StoreError, Trouble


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
    with writing(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".p2pgame-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
