"""Checks that a rule set from a file or from another node is within the limits, in plain text, and playable."""

import itertools
import unicodedata
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

import msgspec

from p2pgame.engine.board import Board
from p2pgame.engine.rules import HOTEL, LATEST_REVISION, BadRules, Deck, JailFree, MoveToNext, MovingCard, Rules, Square

# What each kind of square has, beside its name and kind.
SQUARE_KEYS = {
    "street": ("group", "price", "house", "rents"),
    "station": ("price", "rents"),
    "utility": ("price", "rents"),
    "card": ("deck",),
    "tax": ("amounts", "percent"),
}
JOINERS = "\u200c\u200d"  # invisible, but emoji and some scripts need them


def read_rules(builtins: object) -> Rules:
    """Checks a rule set that is given as dicts and lists. Raises BadRules.

    Saved games pass through here too, so a check may never get stricter. Checks on what people type go in `data`.
    """
    _check_revision(builtins)
    try:
        rules = msgspec.convert(builtins, Rules)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadRules(f"the rule set is malformed: {str(error)[:200]!a}") from None
    _check_text(rules)
    _check_switches(rules)
    for number, square in enumerate(rules.squares):
        if fault := _square_fault(rules, square):
            raise BadRules(f"square {number} ({square.name}): {fault}")
    _check_board(rules)
    for deck in rules.decks:
        _check_deck(rules, deck)
    _check_card_loops(rules)
    rules.check_players(rules.min_players)
    return rules


def is_plain(character: str) -> bool:
    """Returns False for a character that could move a terminal's cursor, break a line or reorder it."""
    return character in JOINERS or unicodedata.category(character) not in ("Cc", "Cf", "Cs", "Zl", "Zp")


def _check_revision(builtins: object) -> None:
    """This check comes first, because a later revision may have keys that would only look malformed here."""
    match builtins:
        case {"revision": int(revision)} if revision > LATEST_REVISION:
            raise BadRules(
                f"they are of revision {revision}, and this release of p2pgame only knows the rules up to revision "
                f"{LATEST_REVISION}; install a newer release"
            )


def _check_text(rules: Rules) -> None:
    cards = [card for deck in rules.decks for card in deck.cards]
    names = [rules.name, rules.title, rules.base, *(card.id for card in cards)]
    names += [part.name for part in rules.squares + rules.groups + rules.decks]
    others = [rules.currency, *(card.text for card in cards), *(group.colour for group in rules.groups)]
    others += [square.group + square.deck for square in rules.squares]
    for text in names + others:
        if not all(map(is_plain, text)):
            raise BadRules(f"the text {text!r} holds a line break or another control character")
    if not all(name.strip() for name in names):
        raise BadRules("a name is blank")


def _check_switches(rules: Rules) -> None:
    switches = rules.switches
    if switches.min_players > switches.max_players:
        raise BadRules(f"min-players={switches.min_players} is above max-players={switches.max_players}")
    if 0 < switches.target <= switches.start_cash:
        raise BadRules(
            f"target={switches.target} must be above start-cash={switches.start_cash}, or everyone has won "
            "before the first roll; target=0 has no winning fortune"
        )


def _square_fault(rules: Rules, square: Square) -> str | None:
    keys = SQUARE_KEYS.get(square.kind, ())
    for key in Square.__struct_fields__:
        if key not in ("name", "kind", *keys) and getattr(square, key):
            return f"a {square.kind} square has no {key}"
    # Selling or mortgaging must lose something after rounding, or it could be repeated for nothing.
    least = 2 * rules.switches.smallest_note
    for key in ("price", "house"):
        if key in keys and getattr(square, key) < least:
            return f"{key} must be at least {least}, twice the smallest note"
    if square.kind == "street":
        if len(square.rents) != HOTEL + 1:
            return f"rents needs {HOTEL + 1} amounts (unbuilt, one to four houses, hotel), not {len(square.rents)}"
        return _unknown("group", square.group, [group.name for group in rules.groups])
    if "rents" in keys and len(square.rents) < (count := sum(other.kind == square.kind for other in rules.squares)):
        return f"rents needs {count} amounts, one for each {square.kind} that an owner can have"
    if square.kind == "tax" and not (square.amounts or square.percent):
        return "a tax needs amounts or a percent"
    if square.kind == "card":
        return _unknown("deck", square.deck, [deck.name for deck in rules.decks])
    return None


def _unknown(what: str, name: str, known: list[str]) -> str | None:
    if name in known:
        return None
    return f"there is no {what} {name!r}; the {what}s are {', '.join(known)}"


def _check_board(rules: Rules) -> None:
    kinds = [square.kind for square in rules.squares]
    if kinds[0] != "start" or kinds.count("start") > 1:
        raise BadRules("square 0, and no other, must be of the kind start")
    if kinds.count("jail") != 1:
        raise BadRules(f"the board needs one jail, not {kinds.count('jail')}")
    if not rules.groups:
        raise BadRules("the board has no street")
    _check_distinct("groups", (group.name for group in rules.groups))
    _check_distinct("decks", (deck.name for deck in rules.decks))
    for group in rules.groups:
        if not any(square.group == group.name for square in rules.squares):
            raise BadRules(f"the group {group.name} has no street")


def _check_deck(rules: Rules, deck: Deck) -> None:
    _check_distinct(f"cards in the deck {deck.name}", (card.id for card in deck.cards))
    if all(isinstance(card, JailFree) for card in deck.cards):
        raise BadRules(f"the deck {deck.name} could run empty: it needs a card that is not a jail card")
    for card in deck.cards:
        if isinstance(card, MoveToNext) and not any(square.kind == card.to for square in rules.squares):
            raise BadRules(f"the card {card.id} moves to the next {card.to}, and the board has none")


def _check_distinct(what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise BadRules(f"two {what} are called {name}")
        seen.add(name)


def _check_card_loops(rules: Rules) -> None:
    board = Board(rules)
    moves = {
        origin: {
            board.destination(card, origin): card.id for card in rules.decks[deck].cards if isinstance(card, MovingCard)
        }
        for origin, deck in board.deck.items()
    }
    try:
        TopologicalSorter(moves).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        steps = ", ".join(f"{moves[a][b]} leads from square {a} to {b}" for a, b in itertools.pairwise(loop))
        raise BadRules(f"the cards make a loop that could go on for ever: {steps}") from None
