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
        raise BadRules("the rule set is malformed: {why!a}", why=str(error)[:200]) from None
    _check_text(rules)
    _check_switches(rules)
    for number, square in enumerate(rules.squares):
        _check_square(rules, number, square)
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
                "they are of revision {revision}, and this release of p2pgame only knows the rules up to revision "
                "{latest}; install a newer release",
                revision=revision,
                latest=LATEST_REVISION,
            )


def _check_text(rules: Rules) -> None:
    cards = [card for deck in rules.decks for card in deck.cards]
    names = [rules.name, rules.title, rules.base, *(card.id for card in cards)]
    names += [part.name for part in rules.squares + rules.groups + rules.decks]
    others = [rules.currency, *(card.text for card in cards), *(group.colour for group in rules.groups)]
    others += [square.group + square.deck for square in rules.squares]
    for text in names + others:
        if not all(map(is_plain, text)):
            raise BadRules("the text {text!r} holds a line break or another control character", text=text)
    if not all(name.strip() for name in names):
        raise BadRules("a name is blank")


def _check_switches(rules: Rules) -> None:
    switches = rules.switches
    if switches.min_players > switches.max_players:
        raise BadRules(
            "min-players={fewest} is above max-players={most}", fewest=switches.min_players, most=switches.max_players
        )
    if 0 < switches.target <= switches.start_cash:
        raise BadRules(
            "target={target} must be above start-cash={cash}, or everyone has won before the first roll; target=0 "
            "has no winning fortune",
            target=switches.target,
            cash=switches.start_cash,
        )


def _check_square(rules: Rules, number: int, square: Square) -> None:
    keys = SQUARE_KEYS.get(square.kind, ())
    facts = {"square": f"{number} ({square.name})", "kind": square.kind}
    for key in Square.__struct_fields__:
        if key not in ("name", "kind", *keys) and getattr(square, key):
            raise BadRules("square {square}: a {kind} square has no {key}", key=key, **facts)
    # Selling or mortgaging must lose something after rounding, or it could be repeated for nothing.
    least = 2 * rules.switches.smallest_note
    for key in ("price", "house"):
        if key in keys and getattr(square, key) < least:
            raise BadRules(
                "square {square}: {key} must be at least {least}, twice the smallest note",
                key=key,
                least=least,
                **facts,
            )
    if square.kind == "street":
        if len(square.rents) != HOTEL + 1:
            raise BadRules(
                "square {square}: rents needs {needed} amounts (unbuilt, one to four houses, hotel), not {count}",
                needed=HOTEL + 1,
                count=len(square.rents),
                **facts,
            )
        if square.group not in (groups := [group.name for group in rules.groups]):
            raise BadRules(
                "square {square}: there is no group {name!r}; the groups are {known}",
                name=square.group,
                known=", ".join(groups),
                **facts,
            )
    elif "rents" in keys and len(square.rents) < (count := sum(other.kind == square.kind for other in rules.squares)):
        raise BadRules(
            "square {square}: rents needs {count} amounts, one for each {kind} that an owner can have",
            count=count,
            **facts,
        )
    if square.kind == "tax" and not (square.amounts or square.percent):
        raise BadRules("square {square}: a tax needs amounts or a percent", **facts)
    if square.kind == "card" and square.deck not in (decks := [deck.name for deck in rules.decks]):
        raise BadRules(
            "square {square}: there is no deck {name!r}; the decks are {known}",
            name=square.deck,
            known=", ".join(decks),
            **facts,
        )


def _check_board(rules: Rules) -> None:
    kinds = [square.kind for square in rules.squares]
    if kinds[0] != "start" or kinds.count("start") > 1:
        raise BadRules("square 0, and no other, must be of the kind start")
    if kinds.count("jail") != 1:
        raise BadRules("the board needs one jail, not {count}", count=kinds.count("jail"))
    if not rules.groups:
        raise BadRules("the board has no street")
    if name := _repeated(group.name for group in rules.groups):
        raise BadRules("two groups are called {name}", name=name)
    if name := _repeated(deck.name for deck in rules.decks):
        raise BadRules("two decks are called {name}", name=name)
    for group in rules.groups:
        if not any(square.group == group.name for square in rules.squares):
            raise BadRules("the group {name} has no street", name=group.name)


def _check_deck(rules: Rules, deck: Deck) -> None:
    if name := _repeated(card.id for card in deck.cards):
        raise BadRules("two cards in the deck {deck} are called {name}", deck=deck.name, name=name)
    if all(isinstance(card, JailFree) for card in deck.cards):
        raise BadRules("the deck {deck} could run empty: it needs a card that is not a jail card", deck=deck.name)
    for card in deck.cards:
        if isinstance(card, MoveToNext) and not any(square.kind == card.to for square in rules.squares):
            raise BadRules(
                "the card {card} moves to the next {kind}, and the board has none", card=card.id, kind=card.to
            )


def _repeated(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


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
        steps = ", ".join(f"{moves[a][b]} (#{a} → #{b})" for a, b in itertools.pairwise(loop))
        raise BadRules("the cards make a loop that could go on for ever: {steps}", steps=steps) from None
