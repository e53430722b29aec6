"""The terms of a table in words: how its rules differ from the standard ones, and what has changed for a guest."""

from collections.abc import Sequence

from p2pgame.client.editions.origin import based_on
from p2pgame.data import differences, standard
from p2pgame.engine import LATEST_REVISION, Rules
from p2pgame.engine.differences import compare
from p2pgame.record.setup import Setup
from p2pgame.record.terms import Changes, Player
from p2pgame.text.amounts import money
from p2pgame.text.i18n import _, all_of
from p2pgame.text.reading.party import level_name
from p2pgame.text.wording.house_rules import FAMILIAR, HOUSE_RULES, settings
from p2pgame.text.wording.looks import handicap_lines
from p2pgame.text.wording.notices import stand_in_rule
from p2pgame.text.wording.rulesheet import changes_in_brief
from p2pgame.text.wording.votes import span
from p2pgame_protocol.charter import Seat


def unusual_rules(rules: Rules, *, with_familiar: bool) -> list[str]:
    """Lists how the rules differ from the standard ones. The form has rows of its own for the familiar house rules."""
    found = [each for each in differences(rules) if with_familiar or each.path[0] not in FAMILIAR]
    lines = [*based_on(rules), *changes_in_brief(rules, found)]
    if rules.revision != LATEST_REVISION:
        lines.append(_("These are the rules of an earlier release, without the later corrections."))
    return lines


def unusual_switches(rules: Rules) -> list[str]:
    """Returns the changed switches that are not among the familiar house rules."""
    own, usual = settings(rules), settings(standard(rules))
    return [switch for switch in HOUSE_RULES if own[switch] != usual[switch] and switch not in FAMILIAR]


def unusual_terms(setup: Setup, seats: Sequence[Seat]) -> list[str]:
    """Lists all that makes a table other than a standard game, behind a closed door and with no bots."""
    lines = unusual_rules(setup.rules, with_familiar=True)
    lines += _option_changes(Setup(setup.rules, is_open=False), setup)
    if bots := [_bot(seat.name, seat.bot) for seat in seats if seat.bot]:
        lines.append(_("You also play against {bots}.").format(bots=all_of(bots)))
    return [*lines, *handicap_lines(setup, [seat.name for seat in seats])]


def change_lines(changes: Changes, setup: Setup) -> list[str]:
    """Says what a table that now has this set-up has changed."""
    lines = []
    if before := changes.earlier_setup:
        lines += [*_rule_changes(before.rules, setup.rules), *_option_changes(before, setup)]
    if changes.bots is not None:
        bots = [_bot(bot.name, bot.bot or "") for bot in changes.bots]
        lines.append(_("The bots are now {bots}.").format(bots=all_of(bots)) if bots else _("There are no bots now."))
        lines += [_handicap(bot, setup) for bot in changes.bots if bot.cash]
    lines += [_handicap(player, setup) for player in changes.handicaps]
    for player in changes.replaced:
        message = _("{name} is now a bot.") if player.bot else _("{name} now plays at another computer.")
        lines.append(message.format(name=player.name))
    if changes.come:
        lines.append(_("New at the table: {players}.").format(players=all_of(changes.come)))
    if changes.gone:
        lines.append(_("The game is without {players}.").format(players=all_of(changes.gone)))
    if changes.is_reordered:
        lines.append(_("The players sit in another order."))
    return lines


def _option_changes(before: Setup, setup: Setup) -> list[str]:
    lines = []
    if before.time_limit != setup.time_limit:
        limit = f"{_('Time limit')}: {span(setup.time_limit)}."
        lines.append(limit if setup.time_limit else _("There is no time limit now."))
    if before.stand_in_after != setup.stand_in_after:
        lines.append(stand_in_rule(setup.stand_in_after))
    if before.is_open != setup.is_open:
        lines.append(_("Anyone may come in unasked.") if setup.is_open else _("Nobody comes in unasked."))
    return lines


def _rule_changes(before: Rules, rules: Rules) -> list[str]:
    if before == rules:
        return []
    found = compare(before, rules)
    if not found or (before.base, before.title, before.revision) != (rules.base, rules.title, rules.revision):
        return [_("Rules: {title}.").format(title=rules.title), *unusual_rules(rules, with_familiar=True)]
    return changes_in_brief(rules, found)


def _bot(name: str, level: str) -> str:
    return _("{name} ({level} bot)").format(name=name, level=level_name(level))


def _handicap(player: Player, setup: Setup) -> str:
    message = _("{name} starts with {amount} extra.") if player.cash else _("{name} starts with no extra cash.")
    return message.format(name=player.name, amount=money(player.cash, setup.rules.currency))
