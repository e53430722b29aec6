"""What the commands that set a table up do. `commands.py` says which word leads to which function."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from p2pgame.client.editions.listing import find_file
from p2pgame.client.handlers import SHORT_GAME, USUAL_BOT, Call
from p2pgame.data import load_rules, standard, with_settings
from p2pgame.data.loading import load_file
from p2pgame.engine import Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.names import is_same_party
from p2pgame.node import LobbyStatus
from p2pgame.record.setup import Setup
from p2pgame.text.amounts import read_amount
from p2pgame.text.i18n import _, one_of
from p2pgame.text.reading.errors import Ambiguous, CommandError, Unreadable
from p2pgame.text.reading.lookup import find_player
from p2pgame.text.reading.matching import fold, matches
from p2pgame.text.reading.party import are_several_meant, read_level, read_name, several_names
from p2pgame.text.reading.settings import on_or_off
from p2pgame.text.reading.vocabulary import word
from p2pgame.text.wording import house_rules
from p2pgame.text.wording.house_rules import HOUSE_RULES
from p2pgame.text.wording.looks import COLOURS, PIECES, SIGNS, colour_names, looks, piece_names

_NUMBERED_RULE = re.compile(r"(?P<number>\d{1,9})(?:[ =:]+(?P<value>.*))?")


class Trait(NamedTuple):
    """A piece or a colour. `verb` is the command that chooses it, and also its field in `Look` and `Extras`."""

    verb: str
    english: Sequence[str]
    names: Callable[[], list[str]]


PIECE = Trait("piece", PIECES, piece_names)
COLOUR = Trait("colour", COLOURS, colour_names)


def already_ready(call: Call) -> None:
    """Is reached only when no question takes the word, and so approves nothing."""
    lobby, _setup = _seated_lobby(call)
    call.dialogue.reply(_('Type "start" when everyone is here.') if lobby.may_change else _("You are ready."))


def start(call: Call) -> None:
    lobby, _setup = _seated_lobby(call)
    call.node.start()
    if not lobby.question:
        call.dialogue.accept_claims_as_shown()


# The rules.


def change_rules(call: Call) -> None:
    _openers_lobby(call)  # This is checked first, so that no file is read in vain.
    file = find_file(call.argument, call.dialogue.editions(look_again=True))
    call.node.change_rules(load_file(file) if file else load_rules(call.argument))


def set_switch(call: Call) -> None:
    """Takes `SWITCH=VALUE`, or a house rule's number and a value. A number alone steps to the next alternative."""
    rules = _openers_lobby(call)[1].rules
    switch, equals, value = map(str.strip, call.argument.partition("="))
    if numbered := _NUMBERED_RULE.fullmatch(call.argument):
        if not 1 <= int(numbered["number"]) <= len(HOUSE_RULES):
            raise Unreadable(_("The house rules are numbered from 1 to {last}.").format(last=len(HOUSE_RULES)))
        switch, equals = HOUSE_RULES[int(numbered["number"]) - 1], "="
        value = numbered["value"] or _next_alternative(switch, rules)
    if switch in HOUSE_RULES:
        value = house_rules.read_setting(switch, value, rules)
    call.node.change_rules(with_settings(rules, [switch + equals + value]))


def list_house_rules(call: Call) -> list[str]:
    rules = _lobby(call)[1].rules
    lines = []
    for switch in HOUSE_RULES:
        line = house_rules.house_rule_line(switch, rules)
        if len(alternatives := house_rules.alternatives(switch)) > 2:
            line += " " + _("Choose {choices}.").format(choices=one_of(map(house_rules.in_words, alternatives)))
        lines.append(line)
    return [*lines, _('The opener changes one by its number, as in "set 1 yes" or "set 7 32".')]


def make_short(call: Call) -> None:
    call.node.change_rules(with_settings(_openers_lobby(call)[1].rules, SHORT_GAME))


def make_whole(call: Call) -> None:
    rules = _openers_lobby(call)[1].rules
    usual = house_rules.settings(standard(rules))
    switches = [setting.partition("=")[0] for setting in SHORT_GAME]
    call.node.change_rules(with_settings(rules, [f"{switch}={usual[switch]}" for switch in switches]))


def is_short(rules: Rules) -> bool:
    return bool(rules.switches.turn_limit)


def _next_alternative(switch: str, rules: Rules) -> str:
    alternatives = house_rules.alternatives(switch)
    if not alternatives:
        line = f"{word('set')} {HOUSE_RULES.index(switch) + 1}"
        raise Unreadable(_("For another number, type: {line} NUMBER").format(line=line))
    place = alternatives.index(house_rules.settings(rules)[switch])
    return str(alternatives[(place + 1) % len(alternatives)]).lower()


# The seats.


def add_player(call: Call) -> None:
    _seated_lobby(call)

    def add(names: Sequence[str]) -> None:
        call.node.change_party([*_seated_lobby(call)[0].party, *names])

    def on_answer(are_several: bool) -> None:
        add(several if are_several else [read_name(call.argument)])

    if call.dialogue.is_human and (several := several_names(call.argument)):
        call.dialogue.ask_which(are_several_meant(several), on_answer)
    else:
        add([read_name(call.argument)])


def remove_player(call: Call) -> None:
    """Removes a player at this keyboard. The opener can also remove a bot or a guest."""
    lobby, _setup = _seated_lobby(call)
    seat = find_player(call.argument, lobby.names)
    if lobby.seats[seat].bot:
        call.node.remove_bot(seat)
        return
    if lobby.may_change and seat not in lobby.own_seats:
        call.node.remove_guest(seat)
        return
    _check_is_own(seat, lobby)
    party, place = list(lobby.party), _place_in_party(seat, lobby)
    if len(party) == 1:
        raise Unreadable(_('Someone must play at this keyboard. Type "quit" to leave the table.'))
    del party[place]
    call.node.change_party(party)


def _place_in_party(seat: int, lobby: LobbyStatus) -> int:
    """Finds a seat's player among the names that were last asked for.

    The opener may have numbered the name, and the seats that are shown may lag behind an earlier change.
    """
    name = lobby.names[seat]
    shown = [own for own in lobby.own_seats if is_same_party([lobby.names[own]], [name])]
    asked_for = [place for place, each in enumerate(lobby.party) if is_same_party([each], [name])]
    if len(asked_for) < len(shown):
        raise TableError(TableCode.BUSY)
    return asked_for[shown.index(seat)]


def add_bot(call: Call) -> None:
    _openers_lobby(call)
    call.node.add_bot(read_level(call.argument or USUAL_BOT))


def remove_bot(call: Call) -> None:
    lobby, _setup = _openers_lobby(call)
    if call.argument:
        call.node.remove_bot(find_player(call.argument, lobby.names))
    else:
        call.node.remove_bot()


def change_level(call: Call) -> None:
    """Without a name it is the last bot's."""
    lobby, _setup = _openers_lobby(call)
    name, _space, level = call.argument.rpartition(" ")
    bots = [number for number, seat in enumerate(lobby.seats) if seat.bot]
    seat = find_player(name, lobby.names) if name else max(bots, default=0)
    call.node.change_bot(seat, read_level(level))


def set_handicap(call: Call) -> None:
    """Both a name and an amount may hold spaces and digits, so every way to split the line is tried."""
    lobby, setup = _openers_lobby(call)
    words = call.argument.split()
    readings: set[tuple[int, int]] = set()
    failure: CommandError | None = None
    for count in range(1, len(words)):
        seat = None
        try:
            seat = find_player(" ".join(words[:count]), lobby.names)
            readings.add((seat, _read_handicap(" ".join(words[count:]), setup.rules)))
        except CommandError as error:
            if failure is None or seat is not None:  # Once a name is found, it is the amount that is wrong.
                failure = error
    if not readings:
        raise failure or Unreadable(_('Give a name and an amount, as in "handicap Ida 500".'))
    if len(readings) > 1:
        forms = [f'"{word("handicap")} @{seat + 1} {cash}" ({lobby.names[seat]})' for seat, cash in sorted(readings)]
        raise Ambiguous(_("Say who: {forms}.").format(forms=one_of(forms)))
    call.node.change_handicap(*readings.pop())


def _read_handicap(text: str, rules: Rules) -> int:
    if on_or_off(text) == "off":
        return 0
    return read_amount(text.removeprefix("+"), rules.currency)


def choose_trait(trait: Trait, call: Call) -> None:
    """Chooses a piece or a colour, or with no argument lists the free ones. Without a name it is the first player's."""
    lobby, setup = _seated_lobby(call)
    name, _space, wish = call.argument.rpartition(" ")
    seat = lobby.own_seats[0] if call.seat is None else call.seat
    if name:
        seat = find_player(name, lobby.names)
    if not (lobby.may_change and lobby.seats[seat].bot):
        _check_is_own(seat, lobby)
    taken, names = holders(trait, seat, lobby, setup), trait.names()
    advice = _("Choose {choices}.").format(choices=one_of(name for at, name in enumerate(names) if at not in taken))
    if not wish:
        call.dialogue.reply(advice)
        return
    index = _find_trait(trait, wish)
    if index is None:
        raise Unreadable(_('There is no "{text}" to choose.').format(text=wish[:40]) + f" {advice}")
    if index in taken:
        raise Unreadable(_("{name} has that one.").format(name=taken[index]) + f" {advice}")
    if trait is PIECE:
        call.node.choose_look(seat, index + 1, 0)
    else:
        call.node.choose_look(seat, 0, index + 1)


def holders(trait: Trait, seat: int, lobby: LobbyStatus, setup: Setup) -> dict[int, str]:
    """Returns the pieces or colours that a seat cannot take, each with who has it. A bot gives way to a person."""
    is_bot = bool(lobby.seats[seat].bot)
    return {
        getattr(look, trait.verb): lobby.names[other]
        for other, look in enumerate(looks(setup.extras, len(lobby.seats)))
        if other != seat and (is_bot or not lobby.seats[other].bot)
    }


def _find_trait(trait: Trait, text: str) -> int | None:
    if trait is PIECE and fold(text) in (signs := [fold(sign) for sign in SIGNS]):
        return signs.index(fold(text))
    with suppress(ValueError):
        return trait.english.index(fold(text))
    found = matches(text, dict(enumerate(trait.names())), str.startswith)
    return found[0] if len(found) == 1 else None


def _check_is_own(seat: int, lobby: LobbyStatus) -> None:
    if seat not in lobby.own_seats:
        raise Unreadable(_("{name} does not play at this keyboard.").format(name=lobby.names[seat]))


def _lobby(call: Call) -> tuple[LobbyStatus, Setup]:
    status = call.dialogue.status
    if status.playing:
        raise TableError(TableCode.STARTED)
    if not (status.lobby and status.setup):
        raise TableError(TableCode.NOT_SEATED)
    return status.lobby, status.setup


def _seated_lobby(call: Call) -> tuple[LobbyStatus, Setup]:
    """Returns the lobby if this node may change its own seats in it."""
    lobby, setup = _lobby(call)
    if not lobby.own_seats:
        raise TableError(TableCode.NOT_SEATED)
    return lobby, setup


def _openers_lobby(call: Call) -> tuple[LobbyStatus, Setup]:
    """Returns the lobby if this node may change all of it."""
    status = call.dialogue.status
    if not (status.playing or (status.lobby and status.lobby.may_change)):
        raise TableError(TableCode.NOT_OPENER)
    return _seated_lobby(call)
