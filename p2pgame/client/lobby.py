"""The lobby as lines of text: who is there, how others get in, and what to type."""

from p2pgame.client.queries import rules_lines
from p2pgame.client.session import Network, Session
from p2pgame.engine import Rules
from p2pgame.invocation import command_line
from p2pgame.node import LobbyStatus
from p2pgame.simulator.length import typical_turns
from p2pgame.text.i18n import _, all_of
from p2pgame.text.notices import at_the_door, stand_in_rule
from p2pgame_protocol.charter import Seat

# The seconds that a turn takes. These are guesses, and have not been measured.
PERSON_TURN = 20
BOT_TURN = 4


def lobby_rules(session: Session) -> list[str]:
    """A game under way shows a joiner nothing of its rules until they are let in."""
    setup = session.status.setup
    if setup is None:
        return []
    return rules_lines(setup.rules)


def lobby_facts(session: Session, *, with_tips: bool) -> list[str]:
    """Returns all but the rules. A view that lists the commands needs no tips."""
    status = session.status
    lobby, setup = status.lobby, status.setup
    lines = []
    if lobby and setup:
        lines = [stand_in_rule(setup.stand_in_after), *_people(lobby), *_length(lobby, setup.rules)]
    if not (lobby and setup and status.is_admitted):
        if status.check_codes:
            lines.append(at_the_door(status.check_codes))
        return lines
    if setup.passes:
        return [*lines, *_rematch(lobby)]
    if lobby.is_opener:
        lines += _how_to_join(session.network)
        if with_tips:
            lines.append(_('Type "bot" to add a bot, "short" for a short game, or "help" for more.'))
    if lobby.start_at:
        lines.append(_("The game starts by itself with {count} players.").format(count=lobby.start_at))
    elif len(lobby.seats) < setup.rules.min_players:
        lines.append(_("Waiting for more players."))
    elif lobby.own_seats:
        lines.append(_('Type "start" when everyone is here.'))
    return lines


def _rematch(lobby: LobbyStatus) -> list[str]:
    if not lobby.awaited:
        return []
    lines = [_("The rematch starts when {players} choose to play again.").format(players=all_of(lobby.awaited))]
    if lobby.may_start and lobby.own_seats:
        lines.append(_('They cheated in the last game, so you can type "start" to play without them.'))
    return lines


def _people(lobby: LobbyStatus) -> list[str]:
    lines = [_("At the table: {players}.").format(players=all_of(map(_describe, lobby.seats)))]
    if lobby.spectators:
        lines.append(_("Watching: {players}.").format(players=all_of(lobby.spectators)))
    return lines


def _describe(seat: Seat) -> str:
    if seat.bot:
        return _("{name} ({level} bot)").format(name=seat.name, level=seat.bot)
    return seat.name


def _length(lobby: LobbyStatus, rules: Rules) -> list[str]:
    """Says about how long the game takes. Seats that are still to be filled count as people."""
    if len(lobby.seats) == lobby.start_at:
        return []  # The game begins now, and the estimate would only hold it up.
    players = max(len(lobby.seats), lobby.start_at, rules.min_players)
    turns = typical_turns(rules, players)
    if turns is None:
        return [_("A game like this often goes on until the players agree to stop.")]
    bots = sum(bool(seat.bot) for seat in lobby.seats)
    seconds = turns * (bots * BOT_TURN + (players - bots) * PERSON_TURN) / players
    message = _("With {players} players it takes about {minutes} minutes.")
    return [message.format(players=players, minutes=5 * max(1, round(seconds / 300)))]


def _how_to_join(network: Network) -> list[str]:
    addresses = network.addresses()
    if not addresses:
        return []
    commands = [f"  {command_line('join', address)}" for address in addresses]
    if all(address.startswith(("127.", "[::1]")) for address in addresses):
        return [_("This table is on no network, so only others on this machine can join. They type:"), *commands]
    if failure := network.discovery_failure:
        return [_("This table cannot be announced ({why}), so others must type:").format(why=failure), *commands]
    return [_("Others just start p2pgame. If they do not see the table, they type:"), *commands]
