"""Every subcommand's arguments."""

import os
import sys
from argparse import SUPPRESS, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from p2pgame import __version__
from p2pgame.errors import UserError
from p2pgame.text.i18n import LANGUAGES, N_, _
from p2pgame.text.invocation import command_line
from p2pgame.text.reading.minutes import read_minutes

BOTS = N_("easy, medium or hard (also buyer, steady, expert and random)")

Group = Callable[[ArgumentParser], None]  # This adds some arguments to a parser.

# Options that may stand before or after the subcommand.
SHARED: dict[str, object] = {
    "name": [],
    "home": None,
    "interface": [],
    "port": None,
    "lang": None,
    "plain": False,
    "json": False,
    "auto_claim": None,
    "autoplay": None,
}


def whole(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        digits = text.strip().replace("_", "").replace(" ", "")
        if not (digits.isdecimal() and len(digits) < 25 and low <= int(digits) <= high):
            message = _("{text!r} is not a whole number from {low} to {high}")
            raise ArgumentTypeError(message.format(text=text, low=low, high=high))
        return int(digits)

    return read


def minutes(text: str) -> int:
    """Returns the seconds."""
    try:
        return read_minutes(text)
    except UserError as error:
        raise ArgumentTypeError(str(error)) from None


def parse_arguments(words: Sequence[str] | None) -> Namespace:
    """Reads a command line. Help and errors are in the language that is in use when this is called."""
    parser = ArgumentParser(
        prog=command_line(),
        description=_(
            "A property-trading board game for your LAN, with no server and no banker. With no command, a menu "
            "offers the tables nearby, your saved games and a game against bots."
        ),
        epilog=_("A rule file in place of a command opens a table with those rules."),
        argument_default=SUPPRESS,
    )
    parser.add_argument("--version", action="version", version=f"p2pgame {__version__}", help=_("show the version"))
    _playing(parser)
    _language(parser)
    parser.set_defaults(**SHARED)
    commands = parser.add_subparsers(dest="command", metavar=_("COMMAND"))
    parser.set_defaults(command=None)
    for name, (summary, *groups) in _commands().items():
        sub = commands.add_parser(name, help=summary, description=summary, argument_default=SUPPRESS)
        _add_arguments(sub, groups)
    return parser.parse_args(_with_dropped_file(list(sys.argv[1:] if words is None else words)))


def names_no_command(words: Sequence[str]) -> bool:
    """Whether a double click, a shortcut or a dropped file can have given these words."""
    word = _first_word(words)
    return not (word.startswith("-") or word in _commands())


def _with_dropped_file(words: list[str]) -> list[str]:
    """A file that is dropped on the program comes as its only argument. It stands for `host --rules FILE`."""
    word = _first_word(words)
    if word in _commands() or word.startswith("-") or not (word.lower().endswith(".toml") or os.path.isfile(word)):
        return words
    words.remove(word)
    return ["host", "--rules", word, *words]


def _first_word(words: Sequence[str]) -> str:
    """Returns what stands in the subcommand's place, after any of the shared options."""
    scout = ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    _playing(scout)
    _language(scout)
    with suppress(ArgumentError, IndexError):  # The real parser will say what is wrong.
        return scout.parse_known_args(words)[1][0]
    return ""


def _commands() -> dict[str, tuple[str, *tuple[Group, ...]]]:
    """Returns each subcommand's summary, and its groups of arguments."""
    return {
        "host": (_("open a table"), _rule_set, _playing, _host),
        "join": (_("join a table"), _playing, _join),
        "resume": (_("resume a saved game"), _game, _playing),
        "rematch": (_("play a finished game's people again, with the same rules"), _game, _change, _playing),
        "results": (_("list the finished games, and the standings over them"), _home, _json),
        "tables": (_("list the tables on the LAN"), _interfaces, _home, _json),
        "export": (_("write a game's record, without secrets"), _game, _home, _export),
        "verify": (_("check every signature, commitment and move of a record"), _record),
        "replay": (_("step through a record"), _plain, _record),
        "review": (_("show who was winning a finished game, and why"), _review, _plain, _json, _home),
        "rules": (_("teach a rule set, and list its squares, cards and switches"), _switches, _rules),
        "scenario": (_("run scenario files"), _scenario),
        "simulate": (_("play bots against bots, with no network"), _rule_set, _json, _simulate),
        "doctor": (_("say why tables cannot be found or reached"), _interfaces, _port, _home),
        "licences": (_("show the licences of the game and its libraries"), _licences),
    }


def _add_arguments(parser: ArgumentParser, groups: Iterable[Group]) -> None:
    for group in (*groups, _language):
        group(parser)
    for option, action in (("--home", "store"), ("--interface", "append")):
        with suppress(ArgumentError):  # These are taken everywhere, so that an alias can give them to every command.
            parser.add_argument(option, action=action, help=SUPPRESS)


def _host(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--bots",
        default="0",
        metavar="N",
        help=_("how many bots, or their levels with commas between: {levels}").format(levels=_(BOTS)),
    )
    parser.add_argument(
        "--minutes", type=minutes, dest="time_limit", default=0, metavar="N", help=_("a time limit; 0 is none")
    )
    parser.add_argument("--seats", type=whole(2, 8), default=None, metavar="N", help=_("start when N seats are filled"))
    parser.add_argument("--open", action="store_true", default=False, help=_("admit anyone without asking"))
    parser.add_argument(
        "--stand-in-after",
        type=whole(0, 86400),
        default=0,
        metavar=_("SECONDS"),
        help=_("let a stand-in play for someone who has been missing this long"),
    )


def _join(parser: ArgumentParser) -> None:
    parser.add_argument(
        "table", nargs="?", default=None, metavar=_("TABLE|HOST:PORT"), help=_("default: the only lobby")
    )
    parser.add_argument("--watch", action="store_true", default=False, help=_("join as a spectator"))
    parser.set_defaults(listing=None)


def _export(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar=_("FILE"))
    _force(parser)


def _record(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar=_("FILE"))


def _review(parser: ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", default=None, metavar=_("GAME|FILE"), help=_("default: the latest"))


def _rules(parser: ArgumentParser) -> None:
    parser.add_argument("rules", nargs="?", default="millionaer", metavar=_("NAME|FILE"))
    parser.add_argument("--toml", action="store_true", default=False, help=_("print it as a rule file to edit"))
    parser.add_argument("--out", default=None, metavar=_("FILE"), help=_("write the rule file here instead, as UTF-8"))
    _force(parser)


def _licences(parser: ArgumentParser) -> None:
    summary = _("write them to this folder instead, with the source code of zeroconf")
    parser.add_argument("--out", default=None, metavar=_("DIR"), help=summary)


def _force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", default=False, help=_("replace the file if it is there"))


def _scenario(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar=_("FILE"))


def _simulate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--players", default="steady,steady,steady,steady", metavar=_("BOT,BOT,..."), help=_bots_or_file()
    )
    parser.add_argument("--games", type=whole(1, 10**9), default=1000, metavar="N", help=_("default: 1000"))
    parser.add_argument("--seed", type=whole(0, 2**64), default=None, metavar="N", help=_("default: a new one"))
    parser.add_argument(
        "--versus",
        action="append",
        default=[],
        metavar=_("SWITCH=VALUE|NAME|FILE"),
        help=_("compare with a variant that has this switch, or this rule set; repeatable"),
    )
    parser.add_argument("--jobs", type=whole(1, 256), default=None, metavar="N", help=_("default: one for each core"))


def _playing(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--name", action="append", metavar=_("NAME"), help=_("your name; repeat it for players who share the keyboard")
    )
    for group in (_home, _interfaces, _port, _plain, _json):
        group(parser)
    parser.add_argument("--auto-claim", action="store_true", help=_("claim rent without being asked"))
    parser.add_argument(
        "--autoplay",
        metavar=_("BOT"),
        help=_("let a bot decide for you: {bots}").format(bots=_bots_or_file()),
    )


def _bots_or_file() -> str:
    return _("{levels}, or the path of a Python file with a bot of your own").format(levels=_(BOTS))


def _rule_set(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        default="millionaer",
        metavar=_("NAME|FILE"),
        help=_("millionaer (default), electrowind, classic or a file"),
    )
    _switches(parser)


def _switches(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar=_("SWITCH=VALUE"), help=_("change a rule; repeatable")
    )


def _game(parser: ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", default=None, metavar=_("GAME"), help=_("default: the latest"))
    parser.set_defaults(missed_start=None, then=None)


def _change(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--change", action="store_true", help=_("open a table where the rules and seats can be changed")
    )
    parser.set_defaults(change=False, invitation=None, asks_first=False, joined_at=None)


def _home(parser: ArgumentParser) -> None:
    parser.add_argument("--home", metavar=_("DIR"), help=_("the folder of keys and saved games"))


def _interfaces(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--interface", action="append", metavar=_("ADDRESS"), help=_("use only this address; repeatable")
    )


def _port(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=whole(0, 65535), metavar="N", help=_("the TCP port to listen on"))


def _language(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", type=str.lower, choices=LANGUAGES, help=_("default: from the locale"))


def _plain(parser: ArgumentParser) -> None:
    parser.add_argument("--plain", action="store_true", help=_("plain lines instead of the full screen"))


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print JSON, one object a line"))
