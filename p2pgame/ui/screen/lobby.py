"""The lobby, where everything that the opener can do is on a list."""

from typing import Any, get_args

import msgspec
from msgspec.structs import fields

from p2pgame.bots import LEVELS
from p2pgame.client import conditions
from p2pgame.client.commands import VOCABULARY, available
from p2pgame.client.lobby import lobby_facts, lobby_rules
from p2pgame.client.session import Session
from p2pgame.data import BUILT_IN, load_rules
from p2pgame.engine import Rules, Switches
from p2pgame.engine.switches import SWITCH_DOCS
from p2pgame.text.choices import Completion
from p2pgame.text.i18n import N_, _, pgettext
from p2pgame.text.matching import fold
from p2pgame.text.notices import stand_in_rule
from p2pgame.text.overview import goal
from p2pgame.text.vocabulary import Verb
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import StyledLine, block, wrap
from p2pgame.ui.screen.layout import rule
from p2pgame.ui.screen.log import GameLog
from p2pgame.ui.screen.menu import CompletionMenu
from p2pgame.ui.screen.panels import heading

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
LISTED = ("start", "bot", "rules", "set", "short", "unbot", "standin", "say")  # The first list, in its order.
MENU_ROWS = 7
MIN_RULES = 3  # rows


def lobby(session: Session, log: GameLog, menu: CompletionMenu, width: int, height: int) -> list[StyledLine]:
    choices = _under_a_rule(menu.render(width, max(MENU_ROWS, height // 3)), width)
    news = _under_a_rule(log.tail(None, width, max(height // 6, 2)), width)
    rows = height - len(choices) - len(news) - 1
    title = _("The lobby") if session.status.is_admitted else _("At the door")
    facts = [[("", " "), *line] for line in _facts(session, width - 1, rows)]
    return block([rule(heading(title), width), *block(facts, width, rows), *news, *choices], width, height)


def _under_a_rule(lines: list[StyledLine], width: int) -> list[StyledLine]:
    if not lines:
        return []
    return [rule([], width), *lines]


def _facts(session: Session, width: int, rows: int) -> list[StyledLine]:
    """Draws the rules, who is here and how to join. If that is too long, the list of changed rules is cut."""
    rules: list[StyledLine] = []
    for text in lobby_rules(session):
        rules += wrap(text, width, "" if text.startswith(" ") else style.STRONG)  # The changes are indented.
    rest: list[StyledLine] = []
    for text in lobby_facts(session, with_tips=False):
        rest += wrap(text, width, style.CHAT if text.startswith(" ") else "")  # So are the commands to copy.
    room = max(rows - len(rest), MIN_RULES)
    if len(rules) > room:
        rules[room - 1 :] = [[(style.ACCENT, "  " + _('… and more. Type "rules" to see them all.'))]]
    return [*rules, *rest]


def lobby_options(session: Session, line: str) -> list[Completion]:
    """Returns the menu for an empty line, or the arguments that the lobby command on the line can take."""
    status = session.status
    if not line:
        return _first_options(session)
    typed, space, rest = line.lstrip().partition(" ")
    verb = VOCABULARY.find(typed)
    if not (space and verb and status.lobby and status.setup and conditions.is_opener(session.dialogue)):
        return []
    match verb.english:
        case "rules":
            options = [(name, load_rules(name).title, goal(load_rules(name))) for name in BUILT_IN]
        case "bot":
            options = [(level, level, _bot_note(level)) for level in reversed(LEVELS)]
        case "unbot":
            options = [(seat.name, seat.name, seat.bot) for seat in status.lobby.seats if seat.bot]
        case "set":
            options = _switches(status.setup.rules)
        case "standin":
            off = pgettext("a setting", "off")
            options = [(str(seconds or off), str(seconds or off), stand_in_rule(seconds)) for seconds in WAITS]
        case _:
            options = []
    return [Completion(f"{typed} {text}", label, note) for text, label, note in options if fold(rest) in fold(text)]


def _bot_note(level: str) -> str:
    return _(BOT_NOTES[level]) if level in BOT_NOTES else ""


def _first_options(session: Session) -> list[Completion]:
    def option(verb: Verb, argument: str = "") -> Completion:
        line = verb.opening + argument
        return Completion(line, line.strip(), verb.help)

    usable = {command.english for command in available(session.dialogue)}
    if not conditions.is_opener(session.dialogue):
        usable.discard("rules")  # In this list it leads to the rule sets, among which only the opener may choose.
    answers = [VOCABULARY["admit"], VOCABULARY["deny"]]
    options = [option(verb, applicant.name) for applicant in session.status.applicants for verb in answers]
    return options + [option(VOCABULARY[english]) for english in LISTED if english in usable]


def _switches(rules: Rules) -> list[tuple[str, str, str]]:
    """Lists each switch with its value. Picking one sets its next value, or waits for a number to be typed."""
    values: dict[str, Any] = msgspec.to_builtins(rules.switches)
    kinds = {field.encode_name: get_args(field.type)[0] for field in fields(Switches)}
    options = []
    for name in dict.fromkeys([*HOUSE_RULES, *values]):
        following: object = ""
        if kinds[name] is bool:
            following = not values[name]
        elif allowed := get_args(kinds[name]):
            following = allowed[(allowed.index(values[name]) + 1) % len(allowed)]
        options.append((f"{name}={following}".lower(), f"{name}={values[name]}".lower(), _(SWITCH_DOCS[name])))
    return options
