"""Every word that begins a command: what it is called in the reader's language, what follows it, and what it does."""

from enum import StrEnum
from functools import cache
from typing import NamedTuple

from p2pgame.text.i18n import _, language, pgettext
from p2pgame.text.matching import fold


class Verb(StrEnum):
    """The commands that are not moves in the game. Each value is the English word."""

    ADMIT = "admit"
    DENY = "deny"
    START = "start"
    SET = "set"
    BOT = "bot"
    UNBOT = "unbot"
    SHORT = "short"
    STANDIN = "standin"
    SAY = "say"
    CONTINUE = "continue"
    LEAVE = "leave"
    BACK = "back"
    REJOIN = "rejoin"
    SIT = "sit"
    QUIT = "quit"
    HELP = "help"
    BOARD = "board"
    STATUS = "status"
    DEED = "deed"
    OFFERS = "offers"
    COUNTER = "counter"
    PLAN = "plan"
    HINT = "hint"
    LOG = "log"
    RULES = "rules"
    FAST = "fast"
    AUTOCLAIM = "autoclaim"
    YES = "yes"
    NO = "no"


_ALSO = {"?": "help", "y": "yes", "n": "no", "exit": "quit", "trade": "offer", "chat": "say", "stand-in": "standin"}


class Entry(NamedTuple):
    words: str  # in the reader's language, with spaces between; the first is the one we show
    argument: str  # "" for none, and in brackets where it may be left out
    summary: str

    @property
    def word(self) -> str:
        return self.words.split()[0]

    @property
    def needs_more(self) -> bool:
        return bool(self.argument) and not self.argument.startswith("[")

    @property
    def usage(self) -> str:
        return f"{self.word} {self.argument}".rstrip()


def entries() -> dict[str, Entry]:
    """By English word."""
    return _entries(language())


def word(english: str) -> str:
    """What the reader types for an English command word."""
    return entries()[english].word


def spellings() -> dict[str, str]:
    """The English word for each folded word that is understood. English wins, so that it works in every language."""
    return _spellings(language())


@cache
def _spellings(_language: str) -> dict[str, str]:
    own = {fold(spelling): english for english, entry in entries().items() for spelling in entry.words.split()}
    return own | _ALSO | {english: english for english in entries()}


@cache
def _entries(_language: str) -> dict[str, Entry]:
    deed, amount, player, name = _("DEED"), _("AMOUNT"), _("PLAYER"), _("NAME")
    return {
        "roll": Entry(pgettext("command", "roll"), "", _("throw the dice")),
        "end": Entry(pgettext("command", "end"), "", _("end your turn")),
        "bail": Entry(pgettext("command", "bail"), "", _("pay to leave jail")),
        "card": Entry(pgettext("command", "card"), "", _("leave jail with a jail card")),
        "tax": Entry(pgettext("command", "tax"), amount, _("choose which tax to pay")),
        "buy": Entry(pgettext("command", "buy"), f"[{deed}]", _("buy a free deed at its list price")),
        "decline": Entry(pgettext("command", "decline"), "", _("do not buy the deed you stand on")),
        "bid": Entry(pgettext("command", "bid"), amount, _("bid in the auction")),
        "pass": Entry(pgettext("command", "pass"), "", _("leave the auction for good")),
        "claim": Entry(pgettext("command", "claim"), "", _("collect the rent that is due to you")),
        "build": Entry(pgettext("command", "build"), deed, _("build on a street of a whole group")),
        "sell": Entry(pgettext("command", "sell"), deed, _("sell buildings to the bank for half their cost")),
        "mortgage": Entry(pgettext("command", "mortgage"), deed, _("borrow half the price; the deed earns no rent")),
        "pledge": Entry(pgettext("command", "pledge"), deed, _("borrow against the buildings on a street")),
        "redeem": Entry(pgettext("command", "redeem"), deed, _("pay back a mortgage or a pledge, with interest")),
        "offer": Entry(pgettext("command", "offer"), _("ITEM to PLAYER, ITEM from PLAYER"), _("propose a trade")),
        "accept": Entry(pgettext("command", "accept"), f"[{player}]", _("agree to that player's offer")),
        "reject": Entry(pgettext("command", "reject"), f"[{player}]", _("turn that player's offer down")),
        "withdraw": Entry(pgettext("command", "withdraw"), "", _("take your offer back")),
        "pay": Entry(pgettext("command", "pay"), "", _("pay your debt")),
        "bankrupt": Entry(pgettext("command", "bankrupt"), "", _("go out, when you cannot pay")),
        "resign": Entry(pgettext("command", "resign"), "", _("give up, and go out of the game")),
        "finish": Entry(pgettext("command", "finish"), "", _("vote to stop now; the largest fortune wins")),
        Verb.ADMIT: Entry(pgettext("command", "admit"), f"[{name}]", _("let someone in")),
        Verb.DENY: Entry(pgettext("command", "deny"), f"[{name}]", _("turn someone away")),
        Verb.START: Entry(pgettext("command", "start"), "", _("start the game")),
        Verb.SET: Entry(pgettext("command", "set"), _("SWITCH=VALUE"), _("change a house rule")),
        Verb.BOT: Entry(pgettext("command", "bot"), _("[LEVEL]"), _("add a bot: buyer, steady or expert")),
        Verb.UNBOT: Entry(pgettext("command", "unbot"), f"[{name}]", _("remove a bot")),
        Verb.SHORT: Entry(pgettext("command", "short"), "", _("make it a short game")),
        Verb.STANDIN: Entry(
            pgettext("command", "standin"), _("SECONDS|off"), _("choose when a stand-in plays for someone missing")
        ),
        Verb.SAY: Entry(pgettext("command", "say"), _("TEXT"), _("talk to the table")),
        Verb.CONTINUE: Entry(pgettext("command", "continue"), "", _("go on without those the table waits for")),
        Verb.LEAVE: Entry(pgettext("command", "leave"), "", _("leave your seat to a stand-in")),
        Verb.BACK: Entry(pgettext("command", "back"), "", _("take your seat again")),
        Verb.REJOIN: Entry(pgettext("command", "rejoin"), "", _("join the others, after the table has split")),
        Verb.SIT: Entry(pgettext("command", "sit"), "", _("ask for a bot's seat, as a spectator")),
        Verb.QUIT: Entry(pgettext("command", "quit"), "", _("stop for now; a game under way is saved")),
        Verb.HELP: Entry(pgettext("command", "help"), _("[COMMAND]"), _("show what you can do")),
        Verb.BOARD: Entry(pgettext("command", "board"), "", _("show every square")),
        Verb.STATUS: Entry(pgettext("command", "status"), "", _("show every player's cash and deeds")),
        Verb.DEED: Entry(pgettext("command", "deed"), deed, _("show a deed's prices and rents")),
        Verb.OFFERS: Entry(pgettext("command", "offers"), "", _("show the open offers")),
        Verb.COUNTER: Entry(pgettext("command", "counter"), f"[{player}]", _("change an offer and send it back")),
        Verb.PLAN: Entry(pgettext("command", "plan"), "", _("show how to raise the cash for a debt")),
        Verb.HINT: Entry(pgettext("command", "hint"), "", _("ask what an expert would do")),
        Verb.LOG: Entry(pgettext("command", "log"), "", _("show what has happened")),
        Verb.RULES: Entry(pgettext("command", "rules"), _("[NAME|FILE]"), _("show the rules, or choose others")),
        Verb.FAST: Entry(pgettext("command", "fast"), "", _("speed the bots up, or slow them down again")),
        Verb.AUTOCLAIM: Entry(pgettext("command", "autoclaim"), _("on|off"), _("claim rent without being asked")),
        Verb.YES: Entry(pgettext("command", "yes"), "", _("answer a question with yes")),
        Verb.NO: Entry(pgettext("command", "no"), "", _("answer a question with no")),
    }
