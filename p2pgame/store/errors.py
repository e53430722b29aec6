"""Why a file cannot be used. These are data: the sentences are made where the reader's language is known."""

from enum import Enum, auto
from pathlib import Path


class Trouble(Enum):
    IN_USE = auto()
    DAMAGED = auto()
    NEWER = auto()
    OTHER_RULES = auto()  # The saved rounds no longer lead to the state that was signed.
    CANNOT_SAVE = auto()  # a game under way
    CANNOT_WRITE = auto()
    ON_A_SHARE = auto()
    NOT_A_RECORD = auto()  # and so it is not written over


class StoreError(Exception):
    def __init__(self, trouble: Trouble, path: Path, detail: object = "") -> None:
        self.trouble = trouble
        self.path = path
        self.detail = str(getattr(detail, "strerror", None) or detail)
        super().__init__(f"{path}: {trouble.name} {self.detail}")
