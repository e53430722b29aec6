"""What the commands that only show something say, as lines of text. Every view shows the same lines."""

from p2pgame.client import result
from p2pgame.client.editions.origin import based_on
from p2pgame.client.handlers import Call
from p2pgame.data import differences
from p2pgame.engine import Code, Offer, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.record.history import History
from p2pgame.text.i18n import _
from p2pgame.text.invocation import command_line
from p2pgame.text.reading.errors import NotOnOffer, Unreadable
from p2pgame.text.reading.lookup import find_deed, find_group, find_player
from p2pgame.text.reading.parser import find_maker
from p2pgame.text.wording import overview, prompts, votes
from p2pgame.text.wording.choices import trade_words
from p2pgame.text.wording.happenings import happenings_before, tell_happening
from p2pgame.text.wording.how_to_play import how_to_play
from p2pgame.text.wording.offers import offer_line, open_offers
from p2pgame.text.wording.refusals import explain
from p2pgame.text.wording.rulesheet import difference_lines, switch_lines

LOG_LINES = 50
MOST_LOG_LINES = 1000


def board(call: Call) -> list[str]:
    playing = call.dialogue.playing
    return overview.board_lines(playing.game, playing.names)


def status(call: Call) -> list[str]:
    playing = call.dialogue.playing
    game, names = playing.game, playing.names
    if call.argument:
        seat = find_player(call.argument, names)
        return overview.player_lines(seat, game, names[seat])
    lines = overview.status_lines(game, names)
    if game.last_round and not playing.is_over:
        lines.append(votes.last_round())
    elif playing.time_left is not None and not playing.is_over:
        lines.append(votes.time_left(playing.time_left))
    return [*lines, prompts.waiting_for(game, names, call.seat)]


def where(call: Call) -> list[str]:
    playing = call.dialogue.playing
    return [overview.where_line(playing.game, playing.names)]


def cash(call: Call) -> list[str]:
    playing = call.dialogue.playing
    return [overview.cash_line(playing.game, playing.names)]


def deed(call: Call) -> list[str]:
    playing = call.dialogue.playing
    if streets := find_group(call.argument, playing.game.rules):
        return [overview.group_line(streets, playing.game, playing.names)]
    square = find_deed(call.argument, playing.game.rules)
    return overview.deed_card(square, playing.game, playing.names).lines()


def offers(call: Call) -> list[str]:
    playing = call.dialogue.playing
    return open_offers(playing.game, playing.names)


def counter(call: Call) -> list[str]:
    line = counter_line(call.dialogue.playing.history, call.argument, call.seat)
    return [_("To counter, change this and send it:"), line]


def plan(call: Call) -> list[str]:
    playing = call.dialogue.playing
    return prompts.debt_plan(playing.game, playing.names, call.own_seat)


def log(call: Call) -> list[str]:
    return log_lines(call.dialogue.playing.history, int(call.argument or LOG_LINES))


def read_line_count(text: str) -> str:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MOST_LOG_LINES):
        raise Unreadable(_('Give a number of lines from 1 to {most}, as in "log 5".').format(most=MOST_LOG_LINES))
    return text


def details(call: Call) -> list[str]:
    if call.dialogue.record is None:
        raise TableError(TableCode.NOT_OVER)
    return result.details(call.dialogue.playing.history, call.dialogue.record)


def review(call: Call) -> list[str]:
    """A view that a person types at shows the review itself. Any other is about to close, and gets these lines."""
    if call.dialogue.record is None:
        raise TableError(TableCode.NOT_OVER)
    return [_("To see who was winning, and why:"), f"  {command_line('review', str(call.dialogue.record))}"]


def rules(call: Call) -> list[str]:
    setup = call.dialogue.status.setup
    if setup is None:
        raise TableError(TableCode.NOT_STARTED)
    return [*how_to_play(setup.rules), "", *rules_lines(setup.rules), "", *switch_lines(setup.rules)]


def rules_lines(rules: Rules) -> list[str]:
    """Returns a line with the rule set's name and goal, and one for each way in which it is not the standard set."""
    changes = [*based_on(rules), *difference_lines(rules, differences(rules))]
    title = _("Rules: {title}.")
    if changes:
        title = _("Rules: {title}, with changes.")
    return [f"{title.format(title=rules.title)} {overview.goal(rules)}", *(f"  {change}" for change in changes)]


def log_lines(history: History, count: int) -> list[str]:
    """Returns the latest lines of the log, oldest first."""
    lines: list[str] = []
    for places in happenings_before(history.log, len(history.log)):
        if len(lines) == count:
            break
        if line := tell_happening(history.log, places, history.names, history.game.rules):
            lines.append(line)
    return lines[::-1]


def counter_line(history: History, text: str, seat: int | None) -> str:
    """Returns the offer that `counter` is about, as a command to edit. Raises CommandError."""
    game, names = history.game, history.names
    maker = find_maker(text, names, game, seat)
    offer = game.offers.get(maker)
    if offer is None or seat is None:
        raise NotOnOffer(_("{player} has no open offer.").format(player=names[maker]), Code.NO_OFFER)
    if (refused := game.refusal(seat, Offer(offer.legs))) and not trade_words(game, seat):
        raise NotOnOffer(explain(refused, names, game.rules, seat), refused.code)
    return offer_line(offer.legs, game, names, seat)
