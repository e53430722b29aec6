"""The commands that change the table, as against moves in the game."""

from p2pgame.bots import LEVELS
from p2pgame.data import load_rules, with_settings
from p2pgame.node.lobby import Lobby
from p2pgame.node.node import Node
from p2pgame.node.notices import Hindered, Hindrance
from p2pgame.node.table import Table
from p2pgame.text.commands import Command, Verb, find_player
from p2pgame.text.errors import Unreadable
from p2pgame.text.i18n import _, one_of
from p2pgame.text.matching import fold

USUAL_BOT = "expert"
SHORT_GAME = ("dealt-deeds=2", "turn-limit=20")


def read_level(text: str) -> str:
    if fold(text) not in LEVELS:
        raise Unreadable(
            _("There is no bot called {name!r}. Choose {levels}.").format(name=text, levels=one_of(LEVELS))
        )
    return fold(text)


def carry_out(table: Table, command: Command, speaker: int) -> bool:
    """Does what a command asks of the table, inside a step. Says whether it was such a command."""
    phase, argument = table.phase, command.argument
    match command.verb:
        case Verb.SAY:
            phase.say(speaker, argument)
        case Verb.ADMIT | Verb.DENY:
            phase.judge(_applicant(table, argument), admit=command.verb is Verb.ADMIT)
        case Verb.START:
            if isinstance(phase, Node):
                raise Hindered(Hindrance.STARTED)
            phase.start()
        case Verb.BACK:
            table.node.door.ask_for_seat()
        case Verb.RULES if argument:
            _lobby(table).change_rules(load_rules(argument))
        case Verb.SET | Verb.SHORT:
            lobby = _lobby(table)
            lobby.change_rules(with_settings(lobby.setup.rules, [argument] if argument else SHORT_GAME))
        case Verb.STANDIN:
            _lobby(table).change_stand_in_after(int(argument))
        case Verb.BOT:
            _lobby(table).add_bot(read_level(argument or USUAL_BOT))
        case Verb.UNBOT:
            lobby = _lobby(table)
            lobby.remove_bot(find_player(argument, [seat.name for seat in lobby.room.seats]) if argument else None)
        case _:
            return False
    return True


def _lobby(table: Table) -> Lobby:
    if not isinstance(table.phase, Lobby):
        raise Hindered(Hindrance.STARTED if isinstance(table.phase, Node) else Hindrance.NOT_OPENER)
    return table.phase


def _applicant(table: Table, name: str) -> bytes:
    applicants = table.phase.applicants()
    if not applicants:
        raise Hindered(Hindrance.NO_APPLICANT)
    return applicants[find_player(name, [applicant.name for applicant in applicants]) if name else 0].key
