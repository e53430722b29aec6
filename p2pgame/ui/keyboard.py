"""The seats at this keyboard: whose line it is, and what Enter would do."""

from typing import NamedTuple

from p2pgame.bots.advice import may_claim, obvious
from p2pgame.engine import Action, Claim, Pass
from p2pgame.node.lobby import Lobby
from p2pgame.node.node import Node
from p2pgame.node.table import Table
from p2pgame.text.commands import Command, CommandError, Verb, offers_to_answer, parse
from p2pgame.text.errors import Ambiguous
from p2pgame.text.i18n import _, one_of


class Suggestion(NamedTuple):
    """Enter's move."""

    seat: int | None
    what: Action | Command


def needed_seats(node: Node) -> list[int]:
    """The seats here with a claim to make, a move that the game waits for, or an offer to answer, in that order."""
    game = node.story.game
    if game.chance or game.winners or not node.replica.is_signer:
        return []
    seats = [seat for seat in node.hand.seats if seat not in node.hand.queue]
    claiming = [seat for seat in seats if may_claim(game, seat)]
    awaited = [seat for seat in game.awaited() if seat in seats]
    answering = [seat for seat in seats if not game.auction and offers_to_answer(game, seat)]
    return list(dict.fromkeys([*claiming, *awaited, *answering]))


def current_seat(node: Node) -> int | None:
    """The seat that the prompt speaks to. None for a spectator."""
    game = node.story.game
    seats = sorted(node.hand.seats, key=lambda seat: (game.players[seat].out, seat != game.active))
    return next(iter(needed_seats(node) or seats), None)


def read_move(node: Node, line: str, speaker: int | None) -> tuple[int | None, Action | Command]:
    """Reads a line, and works out who means it where players share the keyboard and it does not say."""
    game, names = node.story.game, node.story.names
    usual = current_seat(node) if speaker is None else speaker
    able: dict[int, Action] = {}
    if speaker is None and len(node.hand.seats) > 1:
        for seat in node.hand.seats:
            try:
                what = parse(line, names, game, seat)
            except CommandError:
                continue
            if not isinstance(what, Command) and not game.refusal(seat, what):
                able[seat] = what
    likely = [seat for seat in able if seat in game.awaited()] or list(able)
    if not likely:
        return usual, parse(line, names, game, usual)
    if len(likely) > 1 and not isinstance(able[likely[0]], Claim | Pass):
        forms = [f'"{names[seat]}: {line}"' for seat in likely]
        raise Ambiguous(_("Say who: {forms}.").format(forms=one_of(forms)))
    return likely[0], able[likely[0]]


def suggest(table: Table) -> Suggestion | None:
    phase = table.phase
    if not isinstance(phase, Node):
        if applicants := phase.applicants():
            return Suggestion(None, Command(Verb.ADMIT, applicants[0].name))
        can_start = isinstance(phase, Lobby) and len(phase.room.seats) >= phase.setup.rules.min_players
        return Suggestion(None, Command(Verb.START)) if can_start else None
    seating = phase.story.seating
    if phase.split and phase.split.advised:
        return Suggestion(None, Command(Verb.REJOIN))
    if phase.going_on.proposal:
        return Suggestion(None, Command(Verb.CONTINUE))
    if table.post.me in seating.away and seating.ticket(table.post.me) and not phase.door.wants_seat:
        return Suggestion(None, Command(Verb.BACK))
    for seat in [] if table.habits.autoplay else needed_seats(phase):
        if action := obvious(phase.story.game, seat):
            return Suggestion(seat, action)
    return None
