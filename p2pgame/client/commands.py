"""The table of every command that is not a move in the game.

A row is all that a command needs: the parser, help, completion and all three views work from it.
"""

from collections.abc import Callable
from functools import partial

from p2pgame.client import codes, conditions, handlers, hinting, queries, seat_commands, skipping
from p2pgame.client.answers import answers_to
from p2pgame.client.asks import open_asks
from p2pgame.client.dialogue import Dialogue
from p2pgame.client.editions.command import can_keep, keep
from p2pgame.client.handlers import Call
from p2pgame.client.lobby import commands as lobby_commands
from p2pgame.client.lobby.asks import follow
from p2pgame.client.updates import Query
from p2pgame.errors import TableError
from p2pgame.text.i18n import N_, _
from p2pgame.text.reading.errors import CommandError, Unreadable
from p2pgame.text.reading.minutes import read_minutes
from p2pgame.text.reading.parser import find_verb
from p2pgame.text.reading.settings import on_or_off, read_wait
from p2pgame.text.reading.vocabulary import MOVES, Verb, Vocabulary, command_word
from p2pgame.text.wording import prompts
from p2pgame.text.wording.notices import table_error


class TableCommand(Verb, frozen=True, kw_only=True):
    run: Callable[[Call], None]
    when: Callable[[Dialogue], bool]  # When it is offered. At other times `run` says why it does nothing.


def available(dialogue: Dialogue) -> list[TableCommand]:
    return [command for command in COMMANDS if command.when(dialogue)]


def is_an_answer(word: str, dialogue: Dialogue) -> bool:
    return bool(answers_to(word, open_asks(dialogue)))


def show(query: Callable[[Call], list[str]]) -> Callable[[Call], None]:
    """Makes a handler that hands the view a query."""

    def lines(call: Call) -> list[str]:
        try:
            return query(call)
        except TableError as error:
            return [table_error(error.code)]
        except CommandError as error:
            return [str(error)]

    return lambda call: call.dialogue.updates.append(Query(call.command, call.seat, partial(lines, call)))


def _help(call: Call) -> list[str]:
    if call.argument:
        return prompts.help_on(VOCABULARY[call.argument])
    playing = call.dialogue.status.playing
    return prompts.help_lines(playing.game if playing else None, call.seat, available(call.dialogue))


def _read_help_topic(text: str) -> str:
    return find_verb(text, VOCABULARY).english


def _read_on_or_off(english: str, text: str) -> str:
    if setting := on_or_off(text):
        return setting
    raise Unreadable(_("Type: {usage}").format(usage=VOCABULARY[english].usage))


def _read_time_limit(text: str) -> str:
    return "0" if on_or_off(text) == "off" else str(read_minutes(text))


def _rules(call: Call) -> None:
    if call.argument:
        lobby_commands.change_rules(call)
    else:
        show(queries.rules)(call)


def _set(call: Call) -> None:
    if call.argument:
        lobby_commands.set_switch(call)
    else:
        show(lobby_commands.list_house_rules)(call)


# fmt: off
COMMANDS = (
    TableCommand(command_word("yes"), N_("answer a question with yes"), aliases=("y",),
                 run=handlers.nothing_to_answer, when=partial(is_an_answer, "yes")),
    TableCommand(command_word("no"), N_("answer a question with no"), aliases=("n",),
                 run=handlers.no, when=partial(is_an_answer, "no")),
    TableCommand(command_word("later"), N_("play first, and answer the question later"),
                 run=handlers.nothing_to_answer, when=partial(is_an_answer, "later")),
    TableCommand(command_word("admit"), N_("let someone in"), N_("[NAME]"),
                 run=handlers.admit, when=conditions.has_applicants),
    TableCommand(command_word("deny"), N_("turn someone away"), N_("[NAME]"),
                 run=handlers.deny, when=conditions.has_applicants),

    # In the lobby.
    TableCommand(command_word("ready"), N_("say that you are ready to play on these terms"),
                 run=lobby_commands.already_ready, when=conditions.must_get_ready),
    TableCommand(command_word("start"), N_("start the game, as soon as all are ready"),
                 run=lobby_commands.start, when=conditions.is_seated_in_lobby),
    TableCommand(command_word("player"), N_("add a player at this keyboard"), N_("NAME"),
                 run=lobby_commands.add_player, when=conditions.is_seated_in_lobby),
    TableCommand(command_word("remove"), N_("remove a player here, a bot or a guest"), N_("NAME"),
                 run=lobby_commands.remove_player, when=conditions.can_remove_player),
    TableCommand(command_word("piece"), N_("choose a piece, or list them"), N_("[NAME] [PIECE]"),
                 run=partial(lobby_commands.choose_trait, lobby_commands.PIECE), when=conditions.is_seated_in_lobby),
    TableCommand(command_word("colour"), N_("choose a colour, or list them"), N_("[NAME] [COLOUR]"), aliases=("color",),
                 run=partial(lobby_commands.choose_trait, lobby_commands.COLOUR), when=conditions.is_seated_in_lobby),
    TableCommand(command_word("handicap"), N_("let a player start with extra cash"), N_("NAME AMOUNT"),
                 example=N_('Give a name and an amount, as in "handicap Ida 500".'),
                 run=lobby_commands.set_handicap, when=conditions.is_opener),
    TableCommand(command_word("bot"), N_("add a bot: easy, medium or hard"), N_("[LEVEL]"),
                 run=lobby_commands.add_bot, when=conditions.is_opener),
    TableCommand(command_word("level"), N_("make a bot easy, medium or hard"), N_("NAME LEVEL"),
                 run=lobby_commands.change_level, when=conditions.can_remove_bot),
    TableCommand(command_word("unbot"), N_("remove a bot"), N_("[NAME]"),
                 run=lobby_commands.remove_bot, when=conditions.can_remove_bot),
    TableCommand(command_word("short"), N_("make it a short game"),
                 run=lobby_commands.make_short, when=conditions.is_opener),
    TableCommand(command_word("whole"), N_("make it a whole game again"),
                 run=lobby_commands.make_whole, when=conditions.is_opener),
    TableCommand(command_word("set"), N_("change a house rule, or list them"), N_("[NUMBER VALUE]"),
                 example=N_('The opener changes one by its number, as in "set 1 yes" or "set 7 32".'),
                 run=_set, when=conditions.is_opener),
    TableCommand(command_word("standin"), N_("choose when a stand-in plays for someone missing"), N_("SECONDS|off"),
                 example=N_('For example: "standin 60", "standin 2 min" or "standin off".'),
                 aliases=("stand-in",), read_argument=lambda text: str(read_wait(text)),
                 run=lambda call: call.node.change_stand_in_after(int(call.argument)), when=conditions.is_opener),

    # In the game.
    TableCommand(command_word("counter"), N_("change an offer and send it back"), N_("[PLAYER]"),
                 run=show(queries.counter), when=conditions.can_counter),
    TableCommand(command_word("undo"), N_("ask to take back your latest move, or agree to someone else's asking"),
                 run=handlers.undo, when=conditions.can_undo),
    TableCommand(command_word("rematch"), N_("play again, with the same people and rules"),
                 run=handlers.play_again, when=conditions.can_play_again),
    TableCommand(command_word("change"), N_("play again, with changes"),
                 run=handlers.play_again_with_changes, when=conditions.can_play_again),
    TableCommand(command_word("follow"), N_("go to a table with changes that someone has opened"), N_("[NAME]"),
                 run=follow, when=conditions.has_invitations),
    TableCommand(command_word("review"), N_("show who was winning the finished game, and why"), N_("[NUMBER]"),
                 run=show(queries.review), when=conditions.has_record),
    TableCommand(command_word("details"), N_("show how the finished game can be checked"),
                 run=show(queries.details), when=conditions.has_record),
    TableCommand(command_word("rejoin"), N_("accept what was played without you, or agree to go back"), N_("[ID]"),
                 run=handlers.rejoin, when=conditions.can_rejoin),
    TableCommand(command_word("rewind"), N_("ask the others to go back to where you left"),
                 run=handlers.rewind, when=conditions.can_rewind),
    TableCommand(command_word("away"), N_("let your own computer play for you for a while"),
                 run=handlers.go_away, when=conditions.can_go_away),
    TableCommand(command_word("back"), N_("take your seat again"),
                 run=handlers.come_back, when=conditions.can_come_back),
    TableCommand(command_word("sit"), N_("ask to play someone's seat at this computer, or else a bot's"),
                 N_("[NAME] [as OTHER]"),
                 example=N_('With "sit Ola", Ola plays here. With "sit Ola as Ida", Ida takes over from Ola.'),
                 run=seat_commands.sit, when=conditions.can_sit),
    TableCommand(command_word("give"), N_("give up a seat to whoever has asked for it, or has taken it"), N_("NAME"),
                 run=seat_commands.give, when=partial(is_an_answer, "give")),
    TableCommand(command_word("hand-over"), N_("tell the others that someone may take your seat"), N_("[off]"),
                 aliases=("handover",), read_argument=partial(_read_on_or_off, "hand-over"),
                 run=seat_commands.offer_seat, when=conditions.has_seats_that_move),
    TableCommand(command_word("plan"), N_("show how to raise the cash for a debt"),
                 run=show(queries.plan), when=conditions.has_debt),
    TableCommand(command_word("settle"), N_("follow the whole plan, and pay the debt"),
                 run=handlers.settle, when=conditions.can_settle),
    TableCommand(command_word("offers"), N_("show the open offers"),
                 run=show(queries.offers), when=conditions.has_offers),
    TableCommand(command_word("hint"), N_("ask what an expert would do"),
                 run=hinting.give_hint, when=conditions.has_seat),
    TableCommand(command_word("board"), N_("show every square"),
                 run=show(queries.board), when=conditions.is_playing),
    TableCommand(command_word("status"), N_("show every player's cash and deeds, or one player's"), N_("[NAME]"),
                 run=show(queries.status), when=conditions.is_playing),
    TableCommand(command_word("where"), N_("say where everyone stands"),
                 run=show(queries.where), when=conditions.is_playing),
    TableCommand(command_word("cash"), N_("say how much cash everyone has"),
                 run=show(queries.cash), when=conditions.is_playing),
    TableCommand(command_word("deed"), N_("show a deed's prices and rents, or who has a group"), N_("DEED|COLOUR"),
                 run=show(queries.deed), when=conditions.is_playing),
    TableCommand(command_word("log"), N_("show what has happened"), N_("[LINES]"),
                 read_argument=queries.read_line_count,
                 run=show(queries.log), when=conditions.is_playing),
    TableCommand(command_word("fast"), N_("speed the bots up, or slow them down again"),
                 run=handlers.toggle_pace, when=conditions.has_bots),
    TableCommand(command_word("skip"), N_("let the bots play to the end at once"),
                 run=skipping.skip, when=skipping.can_skip),
    TableCommand(command_word("autoroll"), N_("throw your dice without being asked"), N_("on|off"),
                 read_argument=partial(_read_on_or_off, "autoroll"),
                 run=lambda call: call.dialogue.set_auto_roll(call.argument == "on"), when=conditions.has_seat),
    TableCommand(command_word("brief"), N_("with --plain, tell other players' turns in few words"), N_("on|off"),
                 read_argument=partial(_read_on_or_off, "brief"),
                 run=lambda call: call.dialogue.set_brief(call.argument == "on"), when=conditions.is_playing),
    TableCommand(command_word("animation"), N_("let dice and pieces move on the full screen"), N_("on|off"),
                 read_argument=partial(_read_on_or_off, "animation"),
                 run=lambda call: call.dialogue.set_animation(call.argument == "on"), when=conditions.is_playing),
    TableCommand(command_word("autoclaim"), N_("claim rent without being asked"), N_("on|off"),
                 read_argument=partial(_read_on_or_off, "autoclaim"),
                 run=lambda call: call.dialogue.set_auto_claim(call.argument == "on"), when=conditions.has_claims),
    TableCommand(command_word("autoend"), N_("end your turn by itself when there is nothing to do"), N_("on|off"),
                 read_argument=partial(_read_on_or_off, "autoend"),
                 run=lambda call: call.dialogue.set_auto_end(call.argument == "on"), when=conditions.has_seat),
    TableCommand(command_word("continue"), N_("go on without those the table waits for"),
                 run=handlers.go_on, when=conditions.can_go_on),
    TableCommand(command_word("leave"), N_("leave your seat to a stand-in"),
                 run=handlers.leave, when=conditions.is_signer),

    # In both.
    TableCommand(command_word("rules"), N_("show the rules, or choose others"), N_("[NAME|FILE]"),
                 run=_rules, when=conditions.knows_rules),
    TableCommand(command_word("keep"), N_("keep these rules, to play them at your own table"),
                 run=keep, when=can_keep),
    TableCommand(command_word("minutes"), N_("set a time limit, after which the largest fortune wins"), N_("MINUTES"),
                 example=N_('For example: "minutes 45". With "minutes 0" there is no limit.'),
                 read_argument=_read_time_limit,
                 run=handlers.set_minutes, when=conditions.can_set_minutes),
    TableCommand(command_word("codes"), N_("show the check codes, to compare with another computer's"),
                 run=show(codes.list_codes), when=lambda dialogue: bool(dialogue.status.codes)),
    TableCommand(command_word("say"), N_("talk to the table"), N_("TEXT"), aliases=("chat",),
                 run=handlers.say, when=conditions.is_admitted),
    TableCommand(command_word("help"), N_("show what you can do"), N_("[COMMAND]"),
                 aliases=("?",), read_argument=_read_help_topic,
                 run=show(_help), when=conditions.always),
    TableCommand(command_word("bye"), N_("I have to go: take a break, stop for today, or give up"),
                 run=handlers.say_goodbye, when=conditions.has_menu),
    TableCommand(command_word("menu"), N_("go to the menu; a game under way is saved"),
                 run=handlers.go_to_menu, when=conditions.has_menu),
    TableCommand(command_word("quit"), N_("stop for now; a game under way is saved"), aliases=("exit",),
                 run=handlers.stop, when=conditions.always),
)
# fmt: on

VOCABULARY: Vocabulary = Vocabulary([*MOVES, *COMMANDS])
