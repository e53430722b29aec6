"""What is said about a finished game. The end screen, `replay`, `results` and `verify` all say it in these words."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from p2pgame.client.editions.origin import based_on
from p2pgame.data import differences
from p2pgame.names import distinct
from p2pgame.node import GameStatus
from p2pgame.record.history import History, Transfer
from p2pgame.record.setup import Setup
from p2pgame.text.i18n import _
from p2pgame.text.invocation import command_line
from p2pgame.text.wording import absence, overview, seats
from p2pgame.text.wording.looks import handicap_lines
from p2pgame.text.wording.rulesheet import changes_in_brief, difference_lines

MOST_CHANGES = 3  # lines about changed rules, since a board of one's own can have hundreds


def final_standings(history: History) -> list[str]:
    places = overview.standings_lines(history.game, history.people)
    return [_("The final standings:"), *(f"  {line}" for line in places)]


def how_it_was_played(history: History, setup: Setup, *, in_full: bool = False) -> list[str]:
    return circumstances(history.transfers, history.claims(), setup, history.people, in_full=in_full)


def circumstances(
    transfers: Iterable[Transfer],
    claims: Sequence[Transfer],
    setup: Setup,
    people: Sequence[str],
    *,
    in_full: bool = False,
) -> list[str]:
    """Names every hand-over and every handicap, and the changed rules. A long list of those is cut unless `in_full`."""
    lines = [seats.hand_over(transfer, is_claim=transfer in claims) for transfer in transfers]
    lines += handicap_lines(setup, people)
    changes = changes_in_brief(setup.rules, differences(setup.rules))
    changes = [_("Changed rule. {change}").format(change=change) for change in changes]
    if len(changes) > MOST_CHANGES and not in_full:
        changes[MOST_CHANGES - 1 :] = [_("… and {count} more changes").format(count=len(changes) - MOST_CHANGES + 1)]
    return [*lines, *based_on(setup.rules), *changes]


def facts(
    transfers: Iterable[Transfer], claims: Sequence[Transfer], setup: Setup, people: Sequence[str]
) -> dict[str, object]:
    """Returns what `circumstances` says, for a program."""
    hand_overs = [
        {
            "round": each.round,
            "seat": each.seat,
            "player": each.person,
            "former": each.former_person,
            "bot": each.giver is None,
            "keyboard": each.keyboard,
            "absent": each.absent,
            "claim": each in claims,
        }
        for each in transfers
    ]
    extra_cash = {name: setup.extras_of(seat).cash for seat, name in enumerate(distinct(people))}
    return {
        "people": list(people),
        "handovers": hand_overs,
        "handicaps": {name: cash for name, cash in extra_cash.items() if cash},
        "differences": difference_lines(setup.rules, differences(setup.rules)),
    }


def doubts(playing: GameStatus) -> list[str]:
    return absence.doubts(playing.history, playing.cheats, playing.moves_check)


def details(history: History, record: Path) -> list[str]:
    """Says how the dice were made, and how to check the record."""
    checked = f"{absence.dice_verdict(history)} {_('Anyone can check the record again:')}"
    return [checked, f"  {command_line('verify', str(record))}"]
