"""What the commands that change something do. `commands.py` says which word leads to which function."""

from dataclasses import dataclass, replace
from functools import partial

from p2pgame.bots import LEVELS
from p2pgame.client.dialogue import Dialogue
from p2pgame.data import load_rules, with_settings
from p2pgame.engine import Action, Bankrupt, Resign
from p2pgame.errors import TableCode, TableError
from p2pgame.node import LobbyStatus, Node
from p2pgame.text import notices as words
from p2pgame.text.errors import Unreadable
from p2pgame.text.i18n import N_, _, all_of, one_of
from p2pgame.text.lookup import find_player
from p2pgame.text.matching import fold
from p2pgame.text.parser import Command

USUAL_BOT = "expert"
SHORT_GAME = ("dealt-deeds=2", "turn-limit=20")
USUAL_PACE = 0.8  # seconds that each round of the bots stays on screen
FAST_PACE = 0.1

FINAL_MOVES: dict[type[Action], str] = {
    Bankrupt: N_("{name}, go bankrupt and leave the game?"),
    Resign: N_("{name}, give up and leave the game?"),
}


@dataclass(frozen=True)
class Call:
    """One use of a command: what was typed, and by whom."""

    dialogue: Dialogue
    command: Command
    seat: int | None  # None is a spectator, or in the lobby a player who did not give a name.

    @property
    def node(self) -> Node:
        return self.dialogue.node

    @property
    def argument(self) -> str:
        return self.command.argument


def read_level(text: str) -> str:
    if fold(text) not in LEVELS:
        message = _("There is no bot called {name!r}. Choose {levels}.")
        raise Unreadable(message.format(name=text, levels=one_of(LEVELS)))
    return fold(text)


def play(dialogue: Dialogue, seat: int | None, action: Action) -> None:
    """Makes a move in the game. One that takes the player out of it is confirmed first."""
    playing = dialogue.playing
    if seat is None:
        raise TableError(TableCode.NOT_SEATED)
    game = playing.game
    if type(action) in FINAL_MOVES and seat in playing.own_seats and not game.refusal(seat, action):
        question = _(FINAL_MOVES[type(action)]).format(name=playing.names[seat])
        dialogue.confirm(question, partial(dialogue.node.play, seat, action, game.subject(seat, action)))
    else:
        dialogue.node.play(seat, action)


def admit(call: Call) -> None:
    call.node.admit(_find_applicant(call))


def deny(call: Call) -> None:
    call.node.deny(_find_applicant(call))


def change_rules(call: Call) -> None:
    _own_lobby(call)
    call.node.change_rules(load_rules(call.argument))


def set_switch(call: Call) -> None:
    _change_switches(call, [call.argument])


def make_short(call: Call) -> None:
    _change_switches(call, list(SHORT_GAME))


def add_bot(call: Call) -> None:
    _own_lobby(call)
    call.node.add_bot(read_level(call.argument or USUAL_BOT))


def remove_bot(call: Call) -> None:
    lobby = _own_lobby(call)
    if call.argument:
        call.node.remove_bot(find_player(call.argument, lobby.names))
    else:
        call.node.remove_bot()


def say(call: Call) -> None:
    status = call.dialogue.status
    table = status.playing or status.lobby
    speaker = 0
    if table and call.seat in table.own_seats:
        speaker = table.own_seats.index(call.seat)
    call.node.say(speaker, call.argument)


def go_on(call: Call) -> None:
    plan = call.node.plan_drop()
    if plan.closes or plan.alone:
        call.dialogue.confirm(f"{words.consequence(plan)} {_('Go on?')}", partial(call.node.go_on, plan))
    else:
        call.node.go_on(plan)
        asked = _("You have asked to go on without {players}.").format(players=all_of(plan.without))
        call.dialogue.reply(f"{asked} {words.consequence(plan)}")


def rejoin(call: Call) -> None:
    split = call.dialogue.playing.split
    if not split:
        raise TableError(TableCode.NO_OTHER_FORK)
    call.dialogue.confirm(f"{words.split(split)} {_('Join them?')}", call.node.rejoin)


def sit(call: Call) -> None:
    call.node.ask_for_seat()
    call.dialogue.reply(_("You have asked for a seat. It is yours when the players agree."))


def leave(call: Call) -> None:
    if call.dialogue.status.playing:
        call.node.leave()
    else:
        stop(call)


def stop(call: Call) -> None:
    call.dialogue.wants_to_quit = True


def toggle_pace(call: Call) -> None:
    options = call.dialogue.status.options
    if options.pace == FAST_PACE:
        call.node.set_options(replace(options, pace=USUAL_PACE))
        call.dialogue.reply(_("The bots take their time."))
    else:
        call.node.set_options(replace(options, pace=FAST_PACE))
        call.dialogue.reply(_("The bots hurry."))


def _change_switches(call: Call, settings: list[str]) -> None:
    _own_lobby(call)
    if setup := call.dialogue.status.setup:
        call.node.change_rules(with_settings(setup.rules, settings))


def _own_lobby(call: Call) -> LobbyStatus:
    """Returns the lobby if this node may change it. That is checked first, so that no file is read in vain."""
    status = call.dialogue.status
    if status.playing:
        raise TableError(TableCode.STARTED)
    if not (status.lobby and status.lobby.is_opener):
        raise TableError(TableCode.NOT_OPENER)
    return status.lobby


def _find_applicant(call: Call) -> bytes:
    """Returns the key of the applicant who is named, or else of the first."""
    applicants = call.dialogue.status.applicants
    if not applicants:
        raise TableError(TableCode.NO_APPLICANT)
    if not call.argument:
        return applicants[0].key
    return applicants[find_player(call.argument, [applicant.name for applicant in applicants])].key
