"""Every subcommand's arguments. Nothing slow is imported here, so that `--help` is quick."""

from argparse import SUPPRESS, ArgumentError, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress

from p2pgame import __version__
from p2pgame.text.i18n import LANGUAGES

BOTS = "random, buyer, steady or expert"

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
            raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(digits)

    return read


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="p2pgame",
        description="A property-trading board game for your LAN, with no server and no banker. "
        "With no command, a menu offers the tables nearby, your saved games and a game against bots.",
        argument_default=SUPPRESS,
    )
    parser.add_argument("--version", action="version", version=f"p2pgame {__version__}")
    _playing(parser)
    _language(parser)
    parser.set_defaults(**SHARED)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    parser.set_defaults(command=None)

    def command(name: str, summary: str, *groups: Callable[[ArgumentParser], None]) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, argument_default=SUPPRESS)
        for group in (*groups, _language):
            group(sub)
        for option, action in (("--home", "store"), ("--interface", "append")):
            with suppress(ArgumentError):  # taken everywhere, so that an alias can give them to every command
                sub.add_argument(option, action=action, help=SUPPRESS)
        return sub

    host = command("host", "open a table", _rule_set, _playing)
    host.add_argument("--bots", default="0", metavar="N", help=f"how many bots, or their levels: {BOTS}, with commas")
    host.add_argument("--seats", type=whole(2, 8), default=None, metavar="N", help="start when N seats are filled")
    host.add_argument("--open", action="store_true", default=False, help="admit anyone without asking")
    host.add_argument(
        "--stand-in-after",
        type=whole(0, 86400),
        default=0,
        metavar="SECONDS",
        help="let a stand-in play for someone who has been missing this long",
    )

    join = command("join", "join a table", _playing)
    join.add_argument("table", nargs="?", default=None, metavar="TABLE|HOST:PORT", help="default: the only lobby")
    join.add_argument("--watch", action="store_true", default=False, help="join as a spectator")

    command("resume", "go on with a saved game", _game, _playing)
    command("tables", "list the tables on the LAN", _interfaces, _home, _json)

    export = command("export", "write a game's record, without secrets", _game, _home)
    export.add_argument("--out", required=True, metavar="FILE")

    command("verify", "check every signature, commitment and move of a record").add_argument("file", metavar="FILE")
    command("replay", "step through a record", _plain).add_argument("file", metavar="FILE")

    rules = command("rules", "show a rule set", _switches)
    rules.add_argument("rules", nargs="?", default="millionaer", metavar="NAME|FILE")
    rules.add_argument("--toml", action="store_true", default=False, help="print it as a rule file to edit")
    rules.add_argument("--out", default=None, metavar="FILE", help="write the rule file here instead, as UTF-8")

    command("scenario", "run scenario files").add_argument("files", nargs="+", metavar="FILE")

    simulate = command("simulate", "play bots against bots, with no network", _rule_set, _json)
    simulate.add_argument("--players", default="steady,steady,steady,steady", metavar="BOT,BOT,...", help=BOTS)
    simulate.add_argument("--games", type=whole(1, 10**9), default=1000, metavar="N", help="default: 1000")
    simulate.add_argument("--seed", type=whole(0, 2**64), default=None, metavar="N", help="default: a new one")
    simulate.add_argument(
        "--versus",
        action="append",
        default=[],
        metavar="SWITCH=VALUE|NAME|FILE",
        help="compare with a variant that has this switch, or this rule set; repeatable",
    )
    simulate.add_argument("--jobs", type=whole(1, 256), default=None, metavar="N", help="default: one for each core")

    command("doctor", "say why tables cannot be found or reached", _interfaces, _port, _home)
    return parser


def _playing(parser: ArgumentParser) -> None:
    parser.add_argument("--name", action="append", help="your name; repeat it for players who share the keyboard")
    for group in (_home, _interfaces, _port, _plain, _json):
        group(parser)
    parser.add_argument("--auto-claim", action="store_true", help="claim rent without being asked")
    parser.add_argument("--autoplay", type=str.lower, metavar="BOT", help=f"let a bot decide for you: {BOTS}")


def _rule_set(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        default="millionaer",
        metavar="NAME|FILE",
        help="millionaer (default), electrowind, classic or a file",
    )
    _switches(parser)


def _switches(parser: ArgumentParser) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="SWITCH=VALUE", help="change a rule; repeatable")


def _game(parser: ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", default=None, metavar="GAME", help="default: the latest")


def _home(parser: ArgumentParser) -> None:
    parser.add_argument("--home", metavar="DIR", help="the folder of keys and saved games")


def _interfaces(parser: ArgumentParser) -> None:
    parser.add_argument("--interface", action="append", metavar="ADDRESS", help="use only this address; repeatable")


def _port(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=whole(0, 65535), metavar="N", help="the TCP port to listen on")


def _language(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", type=str.lower, choices=LANGUAGES, help="default: from the locale")


def _plain(parser: ArgumentParser) -> None:
    parser.add_argument("--plain", action="store_true", help="plain lines instead of the full screen")


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")
