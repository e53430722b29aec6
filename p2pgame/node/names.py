"""Other people's text, made safe to show, and names made distinct."""

import re
import unicodedata
from collections.abc import Iterable

MAX_NAME = 24  # characters
MAX_MARKS = 3  # accents on one letter

_JOINER = "\N{ZERO WIDTH JOINER}"  # holds some emoji together
_ESCAPE = re.compile(r"(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]")


def clean(text: str, limit: int) -> str:
    """One line with no control, escape or direction character."""
    kept: list[str] = []
    marks = 0
    for char in unicodedata.normalize("NFC", " ".join(_ESCAPE.sub("", text[: 8 * limit]).split())):
        category = unicodedata.category(char)
        if category in ("Cc", "Cf", "Cs") and char != _JOINER:
            continue
        marks = marks + 1 if category.startswith("M") or char == _JOINER else 0
        if marks <= MAX_MARKS and (not marks or kept):
            kept.append(char)
    return " ".join("".join(kept[:limit]).split())


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Cleans the names, and numbers those that a player could not tell apart by typing: Ola, Ola 2."""
    seen = {_folded(name) for name in taken}
    result = []
    for raw in names:
        name = base = clean(raw, MAX_NAME) or "?"
        number = 1
        while _folded(name) in seen:
            number += 1
            name = f"{base[: MAX_NAME - 3].rstrip()} {number}"
        seen.add(_folded(name))
        result.append(name)
    return result


def short_id(game: bytes) -> str:
    """What players call a game."""
    return game.hex()[:12]


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(char for char in letters if not unicodedata.category(char).startswith("M") and char != _JOINER)
