"""How one rule set differs from another, as data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from p2pgame.engine.rules import Rules


class Difference(NamedTuple):
    """One value that differs from the standard one.

    `path` is its key in a rule file, such as ("salary",), ("squares", "1", "price") or ("decks", "chance", "speeding").
    A value is None where it is absent, and a dict where a whole card or deck was added or removed.
    """

    path: tuple[str, ...]
    standard: Any
    value: Any


def compare(standard: Rules, rules: Rules) -> list[Difference]:
    return list(_compare((), _outline(standard), _outline(rules)))


def _outline(rules: Rules) -> dict[str, Any]:
    return {
        **msgspec.to_builtins(rules.switches),
        "currency": rules.currency,
        "squares": {str(number): msgspec.to_builtins(square) for number, square in enumerate(rules.squares)},
        "groups": {group.name: group.colour for group in rules.groups},
        "decks": {deck.name: {card.id: msgspec.to_builtins(card) for card in deck.cards} for deck in rules.decks},
    }


def _compare(path: tuple[str, ...], standard: Any, value: Any) -> Iterator[Difference]:
    if isinstance(standard, dict) and isinstance(value, dict):
        for key in standard | value:
            yield from _compare((*path, key), standard.get(key), value.get(key))
    elif standard != value:
        yield Difference(path, standard, value)
