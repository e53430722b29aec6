"""The log in lines. Events that make up one happening, such as a throw and its move, share a line.

Whether an event continues a line depends only on the few events before it. So the lines at any place in a long log can
be found without reading it from the start.
"""

from collections.abc import Iterator, Sequence
from typing import cast

from p2pgame.engine import Rules
from p2pgame.engine import events as e
from p2pgame.record.history import Happened
from p2pgame.text.i18n import N_, _, all_of
from p2pgame.text.wording.auctions import Bidding, Result, auction_line
from p2pgame.text.wording.events import is_described_elsewhere
from p2pgame.text.wording.notices import tell
from p2pgame.text.wording.phrases import buildings_on, fill

Raising = e.Sold | e.DeedSold | e.Mortgaged | e.Pledged

_WAYS_TO_RAISE = {
    e.Sold: N_("sells buildings, which leaves {deeds}"),
    e.DeedSold: N_("sells {deeds} to the bank"),
    e.Mortgaged: N_("mortgages {deeds}"),
    e.Pledged: N_("pledges the buildings on {deeds}"),
}


def happenings(entries: Sequence[object], start: int = 0) -> Iterator[range]:
    """Yields the places of each happening, from the one that holds `start`. Whatever is no event stands alone."""
    if start >= len(entries):
        return
    first = _first_place(entries, start)
    for place in range(start + 1, len(entries)):
        if not _continues(entries, place):
            yield range(first, place)
            first = place
    yield range(first, len(entries))


def happenings_before(entries: Sequence[object], end: int) -> Iterator[range]:
    """Yields the places of each happening that begins before `end`, the latest first."""
    while 0 < end < len(entries) and _continues(entries, end):
        end += 1
    while end > 0:
        first = _first_place(entries, end - 1)
        yield range(first, end)
        end = first


def tell_happening(entries: Sequence[object], places: range, names: Sequence[str], rules: Rules) -> str:
    """Returns the line for the events at these places, or "" if there is nothing to say."""
    told = [cast(Happened, entries[place]) for place in places if not _is_silent(entries[place])]
    if not told:
        return ""
    names = told[-1].names or names
    if any(isinstance(each.event, Bidding) for each in told):
        return _auction(told, names, rules)
    if len(told) > 1 and (line := _summary([each.event for each in told], names, rules)):
        return line
    return tell(told[-1], names, rules)


def _auction(told: Sequence[Happened], names: Sequence[str], rules: Rules) -> str:
    """The line ends with what each bidder has sold or mortgaged meanwhile."""
    raised: dict[int, list[Happened]] = {}
    for each in told:
        if isinstance(each.event, Raising):
            raised.setdefault(each.event.player, []).append(each)
    line = auction_line([each.event for each in told], names, rules)
    return " ".join([line, *(tell_happening(some, range(len(some)), names, rules) for some in raised.values())])


def _first_place(entries: Sequence[object], place: int) -> int:
    while _continues(entries, place):
        place -= 1
    return place


def _is_silent(entry: object) -> bool:
    return isinstance(entry, Happened) and is_described_elsewhere(entry.event)


def _continues(entries: Sequence[object], place: int) -> bool:
    """Says whether this entry belongs to the same happening as the one before it."""
    entry, before = entries[place], place - 1
    while before >= 0 and _is_silent(entries[before]):
        before -= 1
    if before < 0:
        return False
    previous = entries[before]
    if not (isinstance(entry, Happened) and isinstance(previous, Happened)):
        return False
    if _is_silent(entry):
        return not isinstance(previous.event, e.TurnStarted | e.Offered)  # Views give these two more than a line.
    if isinstance(entry.event, e.BidMade | e.Passed | Result | Raising) and _is_in_auction(entries, before):
        return True
    return _belong_together(previous.event, entry.event)


def _is_in_auction(entries: Sequence[object], place: int) -> bool:
    """Says whether the entry at this place is bidding, or follows it with only the raising of cash in between."""
    for entry in map(entries.__getitem__, range(place, -1, -1)):
        event = entry.event if isinstance(entry, Happened) else None
        if not (isinstance(event, Raising) or _is_silent(entry)):
            return isinstance(event, Bidding)
    return False


def _belong_together(first: object, second: object) -> bool:
    match first, second:
        case e.ClaimOpened(owner, payer, square, amount), e.Paid():
            return second == e.Paid(payer, owner, amount, "rent", square)
        case (e.Rolled(purpose="move"), e.Moved()) | (e.Paid(reason="bail"), e.Freed(cause="bail")):
            return True
        case (e.Declined(), e.AuctionOpened()) | (e.Accepted(), e.Traded()):
            return True
    for kind in (e.Built, e.Redeemed, e.Dealt, Raising):
        if isinstance(first, kind) and isinstance(second, kind):
            return cast(e.Built, first).player == cast(e.Built, second).player
    return False


def _summary(events: Sequence[object], names: Sequence[str], rules: Rules) -> str:
    """Words several events as one. Returns "" where the last of them says it all, as a rent does after its claim."""

    def say(message: str, **facts: object) -> str:
        return fill(message, facts, names, rules)

    match events:
        case [e.Rolled(player, (first, second)), e.Moved(square=square)]:
            message = _throw_and_move(is_double=first == second, is_visit=rules.squares[square].kind == "jail")
            return say(message, player=player, first=first, second=second, square=square)
        case [e.Paid(amount=amount), e.Freed(player)]:
            return say(_("{player} pays {amount} in bail, and is out of jail."), player=player, amount=amount)
        case [e.Dealt(player), *_rest]:
            return say(_("{player} is dealt {deeds}."), player=player, deeds=_deeds(events, rules))
        case [e.Built(player), *_rest]:
            message = _("{player} builds for {amount}, and now has {deeds}.")
            return say(message, player=player, amount=_total(events), deeds=_deeds(events, rules))
        case [e.Redeemed(player), *_rest]:
            message = _("{player} redeems {deeds} for {amount}.")
            return say(message, player=player, amount=_total(events), deeds=_deeds(events, rules))
        case [e.Sold(player) | e.DeedSold(player) | e.Mortgaged(player) | e.Pledged(player), *_rest]:
            ways = "; ".join(
                _(message).format(deeds=_deeds(some, rules))
                for kind, message in _WAYS_TO_RAISE.items()
                if (some := [event for event in events if isinstance(event, kind)])
            )
            return say(_("{player} raises {amount}: {ways}."), player=player, amount=_total(events), ways=ways)
    return ""


def _throw_and_move(*, is_double: bool, is_visit: bool) -> str:
    if is_double and is_visit:
        return _("{player} rolls {first} and {second}, a double, and lands on {square} as a visitor.")
    if is_double:
        return _("{player} rolls {first} and {second}, a double, and lands on {square}.")
    if is_visit:
        return _("{player} rolls {first} and {second}, and lands on {square} as a visitor.")
    return _("{player} rolls {first} and {second}, and lands on {square}.")


def _total(events: Sequence[object]) -> int:
    return sum(event.amount for event in events if isinstance(event, e.Built | e.Redeemed | Raising))


def _deeds(events: Sequence[object], rules: Rules) -> str:
    """Lists the deeds that the events are about. Where buildings came or went, it says what stands there now."""
    deeds = {}
    for event in events:
        if isinstance(event, e.Built | e.Sold):
            deeds[event.square] = buildings_on(event.square, event.level, rules)
        elif isinstance(event, e.Dealt | e.Redeemed | Raising):
            deeds[event.square] = rules.squares[event.square].name
    return all_of(deeds[square] for square in sorted(deeds))
