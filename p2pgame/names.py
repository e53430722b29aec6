"""Makes other people's text safe to show, and makes names distinct."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

Names: TypeAlias = tuple[str, ...]

MAX_NAME = 24  # characters
MAX_PARTY = 256  # characters in the names of all who share a keyboard, with " & " between them
MAX_MARKS = 3  # accents on one letter

_JOINER = "\N{ZERO WIDTH JOINER}"  # This holds some emoji together.
_ESCAPE = re.compile(r"(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]")
_NUMBERS = re.compile(r"( \d+)+$")


def clean(text: str, limit: int) -> str:
    """Returns the text as one line of at most `limit` characters, with no control, escape or direction character.

    Cleaning the result again changes nothing, so all nodes agree on a name however often it has been passed on.
    """
    shown = "".join(filter(_is_shown, _ESCAPE.sub("", text[: 8 * limit])))
    words = map(_without_stray_marks, unicodedata.normalize("NFC", shown).split())
    return " ".join(filter(None, words))[:limit].rstrip()


def distinct(names: Iterable[str], taken: Iterable[str] = (), limit: int = MAX_NAME) -> list[str]:
    """Cleans the names, and numbers those that a player could not tell apart by typing: Ola, Ola 2."""
    seen = {_folded(name) for name in taken}
    result = []
    for raw in names:
        name = base = clean(raw, limit) or "?"
        number = 1
        while _folded(name) in seen:
            number += 1
            name = f"{base[: limit - 3].rstrip()} {number}"
        seen.add(_folded(name))
        result.append(name)
    return result


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Returns the same text for names that a player could not tell apart by typing."""
    return _folded(clean(name, MAX_NAME))


def is_same_name(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def is_same_party(one: Iterable[str], other: Iterable[str]) -> bool:
    """Says whether two lists have the same names, in any order, and whatever numbers `distinct` has given them."""
    ours, theirs = (sorted(party, key=lambda name: (_unnumbered(name), name_key(name))) for party in (one, other))
    return len(ours) == len(theirs) and all(map(_is_same_but_for_number, ours, theirs))


def _is_same_but_for_number(one: str, other: str) -> bool:
    """A long name is cut only to make room for a number."""
    if any(_NUMBERS.search(clean(name, MAX_NAME)) for name in (one, other)):
        return _unnumbered(one) == _unnumbered(other)
    return name_key(clean(one, MAX_NAME) or "?") == name_key(clean(other, MAX_NAME) or "?")


def _unnumbered(name: str) -> str:
    return name_key(_NUMBERS.sub("", clean(name, MAX_NAME)[: MAX_NAME - 3].rstrip()) or "?")


def short_id(game: bytes) -> str:
    """Returns the name by which players know a game."""
    return game.hex()[:12]


def _is_shown(char: str) -> bool:
    return char == _JOINER or char.isspace() or unicodedata.category(char) not in ("Cc", "Cf", "Cs")


def _without_stray_marks(word: str) -> str:
    """Leaves out the marks that have no letter before them, and those beyond a few on one letter."""
    kept = []
    marks = MAX_MARKS
    for char in word:
        marks = marks + 1 if _is_mark(char) else 0
        if marks <= MAX_MARKS:
            kept.append(char)
    return "".join(kept)


def _is_mark(char: str) -> bool:
    """Says whether the character only changes the one before it."""
    return char == _JOINER or unicodedata.category(char).startswith("M")


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(char for char in letters if not _is_mark(char))
