"""A session as the screen sees it: the scene, what the table asks, and the lines that say what to do."""

from math import ceil
from time import monotonic

from p2pgame.node import notices as n
from p2pgame.node.node import Node
from p2pgame.text import moment
from p2pgame.text import notices as words
from p2pgame.text.commands import Command, Verb
from p2pgame.text.events import victory
from p2pgame.text.i18n import _, pgettext
from p2pgame.text.vocabulary import word
from p2pgame.ui.guidance import enter_line
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, fit, paragraphs, wrap
from p2pgame.ui.screen.panels import Panel, Row, heading
from p2pgame.ui.screen.scene import Scene
from p2pgame.ui.session import Session

KNOCKS_SHOWN = 3


def scene_of(session: Session, node: Node, pointed: int | None) -> Scene:
    story, seating = node.story, node.story.seating
    notes = {}
    for seat, chair in enumerate(seating.seats):
        if chair.key in node.presence.missing:
            notes[seat] = pgettext("note", "missing")
        elif chair.key and seating.is_automatic(seat):
            notes[seat] = pgettext("note", "stand-in")
    own, guests = node.hand.seats, watchers(session)
    return Scene(story.game, story.names, story.log, story.fortunes, session.seat, own, notes, guests, pointed)


def watchers(session: Session) -> list[str]:
    if (node := session.node) is None:
        return []
    here = {session.table.post.me, *node.peers.linked()} - set(node.story.seating.owners)
    return [name for key in node.peers.guests if key in here for name in node.peers.names_of(key)]


def seconds_to_claim(node: Node) -> dict[n.Names, float]:
    now, story = monotonic(), node.story
    return {
        story.names_of([key]): deadline - now
        for key, deadline in node.presence.holds.items()
        if deadline > now and any(map(story.game.has_claim, story.seating.seats_of(key)))
    }


def countdowns(node: Node) -> list[str]:
    return [words.countdown(names, ceil(seconds)) for names, seconds in seconds_to_claim(node).items()]


def requests(session: Session, node: Node) -> list[Panel]:
    """What the table, as against the game, wants an answer to."""
    asked = [(_("At the door"), words.knock(applicant)) for applicant in node.applicants()]
    if node.split:
        asked.append((_("The table has split"), words.split(node.split)))
    if node.going_on.proposal:
        asked.append((_("Go on?"), words.tell_table(node.going_on.proposal)))
    if session.suggestion and session.suggestion.what == Command(Verb.BACK):
        asked.append((_("A stand-in is playing"), words.tell_table(n.Resting())))
    return [Panel(heading(title), [Row(text)], is_urgent=True) for title, text in asked]


def state_line(session: Session, width: int) -> list[Line]:
    """Who the game waits for."""
    node = session.node
    if node is None:
        knocks = map(words.knock, session.table.phase.applicants()[:KNOCKS_SHOWN])
        return paragraphs(knocks, width, style.ACCENT) or [[]]
    if node.presence.waiting.missing and (decision := node.going_on.decision):
        return wrap(words.going_on(node.story.names_of(decision.without)), width, style.ACCENT)
    if node.presence.waiting.missing:
        return wrap(words.missing(node.presence.waiting), width, style.TROUBLE)
    game, names, seat = node.story.game, node.story.names, session.seat
    if node.story.chain.is_over:
        return wrap(victory(game.winners, names), width, style.STRONG)
    look = style.ACCENT if seat in game.awaited() else style.STRONG
    if game.auction and not game.chance:  # its panel has the rest
        bidders = ", ".join(names[seat] for seat in game.awaited())
        return [fit([(look, _("The auction waits for {players}.").format(players=bidders))], width)]
    return wrap(moment.waiting_for(game, names, seat), width, look)


def advice(session: Session, *, has_enter: bool) -> str:
    """What the reader can do. Without `has_enter`, that key has another use for now."""
    node, seat = session.node, session.seat
    what = session.suggestion.what if session.suggestion and has_enter else None
    if isinstance(what, Command):
        return _("Enter: {move}.").format(move=enter_line(session))
    if node and node.story.chain.is_over:
        return _("Enter: {move}.").format(move=word(Verb.QUIT)) if has_enter and session.is_done else ""
    if node is None or node.story.game.chance or seat in node.hand.queue:
        return ""
    if seat is not None and node.story.game.players[seat].out:
        return _('You are out. Watch the rest, or type "quit".')
    if node.door.wants_seat and node.story.seating.ticket(session.table.post.me):
        return _("You have asked for a seat, and watch until you get it.")
    if seat is None or not node.replica.is_signer:
        return _('You are watching. Type "say" to talk, or "help" for more.')
    return moment.can_do(node.story.game, node.story.names, seat, what)
