"""The commands that only show something, as lines of text. Every view shows the same ones."""

from p2pgame.data import differences
from p2pgame.engine import Code, Offer, Rules
from p2pgame.node.lobby import Lobby
from p2pgame.node.node import Node
from p2pgame.node.notices import Hindered, Hindrance
from p2pgame.node.story import Story
from p2pgame.text import moment, overview
from p2pgame.text.choices import trade_words
from p2pgame.text.commands import Command, CommandError, Verb, find_deed, find_maker
from p2pgame.text.errors import NotOnOffer
from p2pgame.text.hints import describe_hint
from p2pgame.text.i18n import _
from p2pgame.text.notices import hindrance, tell
from p2pgame.text.offers import offer_line, open_offers
from p2pgame.text.refusals import explain
from p2pgame.text.rulesheet import difference_lines, switch_lines
from p2pgame.ui.invocation import command_line
from p2pgame.ui.news import Ended, Look
from p2pgame.ui.session import Session

LOG_LINES = 50


def look(session: Session, wish: Look) -> list[str]:
    verb, node = wish.command.verb, session.node
    if verb is Verb.HELP:
        return moment.help_lines(
            node.story.game if node else None, wish.seat, verbs_now(session), wish.command.argument
        )
    if verb is Verb.RULES and session.setup:
        return [*rules_lines(session.setup.rules), *switch_lines(session.setup.rules)]
    try:
        return _look_at_game(session.table.node.story, wish.command, wish.seat)
    except Hindered as error:
        return [hindrance(error.code)]
    except CommandError as error:
        return [str(error)]


def verbs_now(session: Session) -> list[Verb]:
    """The commands, other than moves, that would do something now."""
    phase = session.table.phase
    useful = {
        **dict.fromkeys((Verb.YES, Verb.NO), session.question is not None),
        **dict.fromkeys((Verb.ADMIT, Verb.DENY), bool(phase.applicants())),
    }
    if isinstance(phase, Node):
        useful |= _verbs_in_game(phase, session.table.post.me, session.seat)
    else:
        useful[Verb.START] = not session.is_at_the_door
        useful |= dict.fromkeys((Verb.BOT, Verb.UNBOT, Verb.SHORT, Verb.SET, Verb.STANDIN), isinstance(phase, Lobby))
    useful |= {Verb.RULES: session.setup is not None, Verb.SAY: not session.is_at_the_door}
    return [*(verb for verb, works in useful.items() if works), Verb.HELP, Verb.QUIT]


def rules_lines(rules: Rules) -> list[str]:
    """The rule set's name and goal, and how it differs from the standard one."""
    changes = difference_lines(rules, differences(rules))
    title = _("Rules: {title}, with changes.") if changes else _("Rules: {title}.")
    return [f"{title.format(title=rules.title)} {overview.goal(rules)}", *(f"  {change}" for change in changes)]


def log_lines(story: Story, count: int) -> list[str]:
    """The latest sentences, oldest first."""
    lines: list[str] = []
    for happened in reversed(story.log):
        if len(lines) == count:
            break
        if line := tell(happened, story.names, story.game.rules):
            lines.append(line)
    return lines[::-1]


def counter_line(story: Story, text: str, seat: int | None) -> str:
    """The offer that `counter` is about, as a command to edit. Raises CommandError."""
    offer = story.game.offers.get(maker := find_maker(text, story.names, story.game, seat))
    if offer is None or seat is None:
        raise NotOnOffer(_("{player} has no open offer.").format(player=story.names[maker]), Code.NO_OFFER)
    if (refused := story.game.refusal(seat, Offer(offer.legs))) and not trade_words(story.game, seat):
        raise NotOnOffer(explain(refused, story.names, story.game.rules, seat), refused.code)
    return offer_line(offer.legs, story.game, story.names, seat)


def ending_lines(story: Story, ended: Ended) -> list[str]:
    return [
        _("The final standings:"),
        *(f"  {line}" for line in overview.standings_lines(story.game, story.names)),
        f"{dice_verdict(story)} " + _("Anyone can check the record again:"),
        f"  {command_line('verify', str(ended.record))}",
    ]


def dice_verdict(story: Story) -> str:
    """A node that is left alone makes its draws alone, and the others should know."""
    if len(story.seating.owners) == 1:
        return _("Every throw and card has been checked.")
    if story.lone_draws:
        message = _("Every throw and card has been checked, but one computer made {count} of them alone.")
        return message.format(count=story.lone_draws)
    return _("Every throw and card was drawn together, and has been checked.")


def _look_at_game(story: Story, command: Command, seat: int | None) -> list[str]:
    game, names = story.game, story.names
    match command.verb:
        case Verb.BOARD:
            return overview.board_lines(game, names)
        case Verb.STATUS:
            return [*overview.status_lines(game, names), moment.waiting_for(game, names, seat)]
        case Verb.DEED:
            return overview.deed_card(find_deed(command.argument, game.rules), game, names).lines()
        case Verb.OFFERS:
            return open_offers(game, names)
        case Verb.LOG:
            return log_lines(story, LOG_LINES)
        case Verb.COUNTER:
            return [_("To counter, change this and send it:"), counter_line(story, command.argument, seat)]
    if seat is None:
        raise Hindered(Hindrance.NOT_SEATED)
    return [describe_hint(game, seat, names)] if command.verb is Verb.HINT else moment.debt_plan(game, names, seat)


def _verbs_in_game(node: Node, me: bytes, seat: int | None) -> dict[Verb, bool]:
    game, seating = node.story.game, node.story.seating
    return {
        Verb.REJOIN: node.split is not None,
        Verb.BACK: me in seating.away,
        Verb.SIT: me not in seating.owners and node.poster().free > 0,
        Verb.PLAN: seat is not None and game.debt_of(seat) is not None,
        Verb.OFFERS: bool(game.offers),
        Verb.HINT: seat is not None,
        **dict.fromkeys((Verb.BOARD, Verb.STATUS, Verb.DEED, Verb.LOG), True),
        Verb.FAST: any(chair.bot for chair in seating.seats),
        Verb.AUTOCLAIM: seat is not None and game.switches.rent_claims,
        Verb.CONTINUE: bool(node.presence.missing) or (node.replica.is_signer and bool(node.going_on.awaited())),
        Verb.LEAVE: node.replica.is_signer,
    }
