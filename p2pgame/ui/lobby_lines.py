"""The lobby as lines of text: the rules, who is there, how others get in, and what to type."""

from p2pgame.engine import Rules
from p2pgame.node.frames import Room
from p2pgame.node.lobby import Lobby
from p2pgame.simulator.length import typical_turns
from p2pgame.text.i18n import _, all_of
from p2pgame.text.notices import at_the_door, stand_in_rule
from p2pgame.ui.invocation import command_line
from p2pgame.ui.looks import rules_lines
from p2pgame.ui.session import Session

# Guesses, not measurements: the seconds that a turn takes.
PERSON_TURN = 20
BOT_TURN = 4


def lobby_lines(session: Session, *, has_list: bool = False) -> list[str]:
    """A game under way shows a visitor nothing until they are let in. A view with a list needs no tips."""
    room, setup = session.table.room, session.setup
    door = [at_the_door(codes)] if session.is_at_the_door and (codes := session.codes()) else []
    if room is None or setup is None:
        return door
    lines = [*rules_lines(setup.rules), stand_in_rule(setup.stand_in_after)]
    lines += [*_people(room), *_length(room, setup.rules)]
    if session.is_at_the_door:
        return [*lines, *door]
    if isinstance(session.table.phase, Lobby):
        lines += _way_in(session)
        if not has_list:
            lines.append(_('Type "bot" to add a bot, "short" for a short game, or "help" for more.'))
    if room.start_at:
        lines.append(_("The game starts by itself with {count} players.").format(count=room.start_at))
    elif len(room.seats) < setup.rules.min_players:
        lines.append(_("Waiting for more players."))
    elif room.has_seat(session.table.post.me):
        lines.append(_('Type "start" when everyone is here.'))
    return lines


def _people(room: Room) -> list[str]:
    seats = [
        _("{name} ({level} bot)").format(name=seat.name, level=seat.bot) if seat.bot else seat.name
        for seat in room.seats
    ]
    lines = [_("At the table: {players}.").format(players=all_of(seats))]
    if room.guests:
        lines.append(_("Watching: {players}.").format(players=all_of(guest.name for guest in room.guests)))
    return lines


def _length(room: Room, rules: Rules) -> list[str]:
    """About how long the game takes. Seats that are still to be filled count as people."""
    if len(room.seats) == room.start_at:
        return []  # it begins now, and the estimate would only hold it up
    players = max(len(room.seats), room.start_at, rules.min_players)
    turns = typical_turns(rules, players)
    if turns is None:
        return [_("A game like this often goes on until the players agree to stop.")]
    bots = sum(bool(seat.bot) for seat in room.seats)
    seconds = turns * (bots * BOT_TURN + (players - bots) * PERSON_TURN) / players
    message = _("With {players} players it takes about {minutes} minutes.")
    return [message.format(players=players, minutes=5 * max(1, round(seconds / 300)))]


def _way_in(session: Session) -> list[str]:
    commands = [f"  {command_line('join', address)}" for address in session.addresses()]
    if not commands:
        return []
    if failure := session.mesh.discovery.failure:
        return [_("This table cannot be announced ({why}), so others must type:").format(why=failure), *commands]
    return [_("Others just start p2pgame. If they do not see the table, they type:"), *commands]
