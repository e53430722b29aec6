"""Reading a text file that a person wrote: a rule file or a scenario."""

import os
from pathlib import Path

from p2pgame.errors import UserError

MAX_LINE = 2000


def read_lines(path: Path, limit: int) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"cannot read {str(path)!r}: {error.strerror}{_added_extension(path)}") from None
    except ValueError:
        raise UserError(f"{str(path)!r} is not UTF-8 text: save it again with the encoding UTF-8") from None
    if text.startswith("{\\rtf"):
        raise UserError(
            f"{str(path)!r} was saved as rich text (RTF): save it again as plain text. "
            "In TextEdit, first choose Format > Make Plain Text"
        )
    if len(text) > limit:
        raise UserError(f"{str(path)!r} is too large: the limit is {limit:,} characters")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise UserError(f"{str(path)!r}, line {number}: the limit is {MAX_LINE:,} characters a line")
    return lines


def _added_extension(path: Path) -> str:
    """Notepad and TextEdit add an extension to a file's name, and the file manager then hides it."""
    for extension in (".txt", ".rtf", ".toml"):
        if os.path.isfile(saved := f"{path}{extension}"):
            return f". There is a file {saved!r}: give that name, or rename it to {path.name!r}"
    return ""
