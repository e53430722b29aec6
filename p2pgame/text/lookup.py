"""The player or deed that a piece of a command names."""

import re
from collections.abc import Mapping, Sequence

from p2pgame.engine.rules import DEED_KINDS, Rules
from p2pgame.text.errors import Ambiguous, Unreadable
from p2pgame.text.i18n import _, all_of, one_of
from p2pgame.text.matching import matches, nearest


def find_player(text: str, names: Sequence[str]) -> int:
    """By name, by the start of one or of a word in it, or as `@N` for the Nth seat, which no name can shadow."""
    numbered = re.fullmatch(r"@(\d)", text.strip())
    if numbered and 1 <= int(numbered[1]) <= len(names):
        return int(numbered[1]) - 1
    players = dict(enumerate(names))
    found = matches(text, players, str.startswith) or matches(text, players, lambda name, part: f" {part}" in name)
    if not found:
        if not names:
            raise Unreadable(_('Nobody is called "{text}".').format(text=text))
        raise Unreadable(_('Nobody is called "{text}". There is {names}.').format(text=text, names=all_of(names)))
    return _only(text, {seat: names[seat] for seat in found})


def find_deed(text: str, rules: Rules) -> int:
    """By name, by any part of one, or as `#N`. A number may be any square's: the engine says if it is no deed."""
    deeds = deed_names(rules)
    numbered = re.fullmatch(r"(#?) ?(\d{1,9})", text.strip())
    found = [] if numbered and numbered[1] else matches(text, deeds, str.__contains__)
    if found:
        return _only(text, {square: f"{deeds[square]} (#{square})" for square in found})
    if numbered:
        if int(numbered[2]) < len(rules.squares):
            return int(numbered[2])
        raise Unreadable(_("The squares are numbered from #0 to #{last}.").format(last=len(rules.squares) - 1))
    raise Unreadable(_('No deed is called "{text}".').format(text=text) + did_you_mean(nearest(text, deeds.values())))


def deed_names(rules: Rules) -> dict[int, str]:
    return {number: square.name for number, square in enumerate(rules.squares) if square.kind in DEED_KINDS}


def did_you_mean(guess: str | None) -> str:
    """A sentence to put after another, or nothing."""
    return " " + _('Did you mean "{guess}"?').format(guess=guess) if guess else ""


def _only(text: str, found: Mapping[int, str]) -> int:
    if len(found) > 1:
        message = _('"{text}" could be {candidates}.').format(text=text, candidates=one_of(found.values()))
        raise Ambiguous(message)
    return next(iter(found))
