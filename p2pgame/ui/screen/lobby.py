"""The lobby, where everything that the opener can do is on a list."""

from typing import Any, get_args

import msgspec
from msgspec.structs import fields

from p2pgame.bots import LEVELS
from p2pgame.data import BUILT_IN, load_rules
from p2pgame.engine import Rules, Switches
from p2pgame.engine.switches import SWITCH_DOCS
from p2pgame.node.lobby import Lobby
from p2pgame.text.choices import Completion
from p2pgame.text.i18n import N_, _, pgettext
from p2pgame.text.matching import fold
from p2pgame.text.notices import stand_in_rule
from p2pgame.text.overview import goal
from p2pgame.text.vocabulary import Verb, entries, spellings, word
from p2pgame.ui.lobby_lines import lobby_lines
from p2pgame.ui.looks import rules_lines
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, block, paragraphs, wrap
from p2pgame.ui.screen.layout import rule
from p2pgame.ui.screen.log import Log
from p2pgame.ui.screen.menu import Menu
from p2pgame.ui.screen.panels import heading
from p2pgame.ui.session import Session

BOT_NOTES = {
    "expert": N_("plays to win"),
    "steady": N_("a sound club player"),
    "buyer": N_("easy: buys everything, and never trades"),
    "random": N_("makes any legal move"),
}
HOUSE_RULES = (  # the likeliest wishes come first
    "parking-pot", "double-salary", "auctions", "rent-claims", "unlimited-buildings", "sell-to-bank", "rent-in-jail",
    "start-cash", "target", "turn-limit", "dealt-deeds",
)  # fmt: skip
WAITS = (60, 30, 120, 300, 0)  # seconds before a stand-in plays
MENU_ROWS = 7
MIN_RULES = 3  # rows


def lobby(session: Session, log: Log, menu: Menu, width: int, height: int) -> list[Line]:
    choices = menu.lines(width, max(MENU_ROWS, height // 3))
    choices = [rule([], width), *choices] if choices else []
    news = log.tail(None, width, max(height // 6, 2))
    news = [rule([], width), *news] if news else []
    rows = height - len(choices) - len(news) - 1
    title = _("At the door") if session.is_at_the_door else _("The lobby")
    facts = [[("", " "), *line] for line in _facts(session, width - 1, rows)]
    return block([rule(heading(title), width), *block(facts, width, rows), *news, *choices], width, height)


def _facts(session: Session, width: int, rows: int) -> list[Line]:
    """A long list of changed rules gives way to who is here, and to the commands that let others in."""
    texts = lobby_lines(session, has_list=True)
    count = len(rules_lines(session.setup.rules)) if session.setup else 0
    rules = [*paragraphs(texts[:count][:1], width, style.STRONG), *paragraphs(texts[1:count], width)]
    rest = [row for text in texts[count:] for row in wrap(text, width, style.CHAT if text.startswith(" ") else "")]
    room = max(rows - len(rest), MIN_RULES)
    if len(rules) > room:
        rules[room - 1 :] = [[(style.ACCENT, "  " + _('… and more. Type "rules" to see them all.'))]]
    return [*rules, *rest]


def lobby_options(session: Session, line: str) -> list[Completion]:
    """For an empty line, and for what follows the lobby's own commands."""
    phase = session.table.phase
    if not line:
        return _first_options(session)
    typed, space, rest = line.lstrip().partition(" ")
    if not space or not isinstance(phase, Lobby):
        return []
    match spellings().get(fold(typed)):
        case Verb.RULES:
            options = [(name, load_rules(name).title, goal(load_rules(name))) for name in BUILT_IN]
        case Verb.BOT:
            options = [(level, level, _(BOT_NOTES[level]) if level in BOT_NOTES else "") for level in reversed(LEVELS)]
        case Verb.UNBOT:
            options = [(seat.name, seat.name, seat.bot) for seat in phase.room.seats if seat.bot]
        case Verb.SET:
            options = _switches(phase.setup.rules)
        case Verb.STANDIN:
            off = pgettext("a setting", "off")
            options = [(str(seconds or off), str(seconds or off), stand_in_rule(seconds)) for seconds in WAITS]
        case _:
            options = []
    return [Completion(f"{typed} {text}", label, note) for text, label, note in options if fold(rest) in fold(text)]


def _first_options(session: Session) -> list[Completion]:
    phase, room = session.table.phase, session.table.room
    lines = [
        (verb, f"{word(verb)} {applicant.name}") for applicant in phase.applicants() for verb in (Verb.ADMIT, Verb.DENY)
    ]
    if room and room.has_seat(session.table.post.me):
        lines.append((Verb.START, word(Verb.START)))
    if room and isinstance(phase, Lobby):
        lines += [(verb, f"{word(verb)} ") for verb in (Verb.BOT, Verb.RULES, Verb.SET)]
        lines.append((Verb.SHORT, word(Verb.SHORT)))
        lines += [(Verb.UNBOT, f"{word(Verb.UNBOT)} ")] if any(seat.bot for seat in room.seats) else []
        lines.append((Verb.STANDIN, f"{word(Verb.STANDIN)} "))
    if not session.is_at_the_door:
        lines.append((Verb.SAY, f"{word(Verb.SAY)} "))
    return [Completion(line, line.strip(), entries()[verb].summary) for verb, line in lines]


def _switches(rules: Rules) -> list[tuple[str, str, str]]:
    """Each switch with its value now. Picking one takes the next value, or leaves a number to be typed."""
    values: dict[str, Any] = msgspec.to_builtins(rules.switches)
    kinds = {field.encode_name: get_args(field.type)[0] for field in fields(Switches)}
    options = []
    for name in dict.fromkeys([*HOUSE_RULES, *values]):
        ring = [False, True] if kinds[name] is bool else list(get_args(kinds[name]))
        following = ring[(ring.index(values[name]) + 1) % len(ring)] if ring else ""
        options.append((f"{name}={following}".lower(), f"{name}={values[name]}".lower(), _(SWITCH_DOCS[name])))
    return options
