"""Keeps a second process off a save. The system lets go of the lock when its process ends, however it ends."""

import os
import sys
from pathlib import Path

from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.files import writing

if sys.platform == "win32":
    import msvcrt

    _TAKEN = OSError  # Windows says that permission is denied, and Wine gives no reason.

    def _lock_or_raise(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    _TAKEN = BlockingIOError

    def _lock_or_raise(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def lock(save: Path) -> int:
    """Returns a file descriptor that holds the lock until it is closed."""
    with writing(save):
        descriptor = os.open(save.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock_or_raise(descriptor)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, _TAKEN):
            raise StoreError(Trouble.IN_USE, save) from None
        raise StoreError(Trouble.CANNOT_WRITE, save, error) from None
    return descriptor
