"""The reader's language: one for the whole process.

Messages are `str.format` templates with named fields, so that a player's text is only ever a value.
"""

import gettext
import os
import re
import sys
from collections.abc import Iterable

LANGUAGES = ("en", "sv", "nb")
DOMAIN = "p2pgame"
FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")
_READS_AS = {"no": "nb", "nn": "nb", "c": "en", "posix": "en"}

_language = "en"
_catalog = gettext.NullTranslations()


def use_language(lang: str | None) -> None:
    """Switches every message to `lang`, or with None to the first of the user's own languages that we have."""
    global _language, _catalog
    codes = (re.split(r"[_.@-]", name.lower())[0] for name in ([lang] if lang else _preferred()))
    _language = next((known for code in codes if (known := _READS_AS.get(code, code)) in LANGUAGES), "en")
    _catalog = gettext.translation(DOMAIN, FOLDER, [_language], fallback=True)


def language() -> str:
    return _language


def _preferred() -> list[str]:
    """The locale as gettext reads it. Terminals on macOS set these variables too; those on Windows do not."""
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.split(":")
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en")]
    return []


def _(message: str) -> str:
    return _catalog.gettext(message)


def ngettext(one: str, many: str, count: int) -> str:
    return _catalog.ngettext(one, many, count)


def pgettext(context: str, message: str) -> str:
    """Translates a word whose translation depends on its context."""
    return _catalog.pgettext(context, message)


def N_(message: str) -> str:
    """Marks a message in a table, to be translated by `_` when it is shown."""
    return message


def all_of(items: Iterable[str]) -> str:
    return _listed(items, _("{first} and {last}"))


def one_of(items: Iterable[str]) -> str:
    return _listed(items, _("{first} or {last}"))


def _listed(items: Iterable[str], pair: str) -> str:
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return pair.format(first=", ".join(words[:-1]), last=words[-1])
