"""Reading what a player types, and writing a move as it would be typed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from p2pgame.engine import Action, Code, Game, Leg, Objection, Phase, TaxOption
from p2pgame.engine import actions as a
from p2pgame.node.names import clean
from p2pgame.text.amounts import looks_like_amount, money, read_amount
from p2pgame.text.errors import Ambiguous, CommandError, NotOnOffer, TooLong, Unreadable
from p2pgame.text.i18n import _, one_of, pgettext
from p2pgame.text.legs import read_legs
from p2pgame.text.lookup import did_you_mean, find_deed, find_player
from p2pgame.text.matching import fold, matches, nearest
from p2pgame.text.vocabulary import Verb, entries, spellings

__all__ = ["MAX_LINE", "Command", "CommandError", "Verb", "find_deed", "find_player", "parse", "spell", "split_speaker"]

MAX_LINE = 4000  # the largest offer between long names fits
LONGEST_WAIT = 3600  # seconds, for `standin`

_BARE: dict[str, Action] = {
    "roll": a.Roll(),
    "end": a.End(),
    "bail": a.Bail(),
    "card": a.UseCard(),
    "decline": a.Decline(),
    "pass": a.Pass(),
    "claim": a.Claim(),
    "withdraw": a.Withdraw(),
    "pay": a.Pay(),
    "bankrupt": a.Bankrupt(),
    "resign": a.Resign(),
    "finish": a.Finish(),
}
_ON_A_DEED: dict[str, type[a.Build | a.Sell | a.Mortgage | a.Pledge | a.Redeem | a.Buy]] = {
    "build": a.Build,
    "sell": a.Sell,
    "mortgage": a.Mortgage,
    "pledge": a.Pledge,
    "redeem": a.Redeem,
    "buy": a.Buy,
}
_TIME_SPAN = re.compile(r"(?P<count>\d{1,9}) ?(?:s|se[ck]\w*|(?P<minutes>m|min\w*))?", re.IGNORECASE)
_REASON = re.compile(rf"(?P<player>.*?) ?\bbecause (?P<reason>{'|'.join(Objection)})", re.IGNORECASE)


class Command(NamedTuple):
    """Something asked of the table or the view, and not of the game.

    The argument is the rest of the line, or "". For `autoclaim` it is "on" or "off", for `standin` the seconds,
    and for `help` an English word.
    """

    verb: Verb
    argument: str = ""


def parse(line: str, names: Sequence[str], game: Game | None, seat: int | None) -> Action | Command:
    """What `seat` means by this line, or a `CommandError`. `game` is None in the lobby."""
    line = _cleaned(line)
    if not line:
        raise Unreadable(_('Type "help" to see what you can do.'))
    if game and looks_like_amount(line.removesuffix("%"), game.rules.currency):
        line = f"{'tax' if game.tax_options else 'bid'} {line}"
    typed, argument = re.split(r" |(?=#)|$", line, maxsplit=1)
    english = _english(typed, may_be_talk=bool(argument))
    entry = entries()[english]
    if argument and not entry.argument:
        raise Unreadable(_('"{word}" stands alone, with nothing after it.').format(word=typed))
    if not argument and entry.needs_more:
        raise Unreadable(_what_is_missing(english, game, seat))
    if english in _BARE:
        return _BARE[english]
    if english in list(Verb):
        return _command(Verb(english), argument)
    if game is None:
        raise NotOnOffer(_("The game has not started yet."), "not-started")
    return _action(english, argument, names, game, seat)


def split_speaker(line: str, names: Sequence[str]) -> tuple[int | None, str]:
    """The seat and the command of `NAME: COMMAND`, or None and the whole line."""
    line = _cleaned(line)
    most = 1 + max((name.count(":") for name in names), default=0)
    colons = [found.start() for found in re.finditer(":", line)][:most]
    for colon in reversed(colons):
        if fold(line[:colon]) in map(fold, names):
            return find_player(line[:colon], names), line[colon + 1 :].strip()
    if not colons or fold(re.split("[ :]", line)[0]) in spellings():
        return None, line
    return find_player(line[: colons[0]], names), line[colons[0] + 1 :].strip()


def spell(action: Action, names: Sequence[str], game: Game) -> str:
    """The English command that parses back to this action. Seats go by number where names would be misread."""
    by_name = _spelt(action, names, game)
    if not isinstance(action, a.Offer | a.Accept | a.Reject):
        return by_name
    try:
        if parse(by_name, names, game, game.active) == action:
            return by_name
    except CommandError:
        pass
    return _spelt(action, [f"@{seat + 1}" for seat in range(len(names))], game)


def word_of(action: Action) -> str:
    """The English word that its command begins with."""
    return str(action.__struct_config__.tag)


def offers_to_answer(game: Game, seat: int | None) -> list[int]:
    """The makers of the offers that wait for this seat."""
    return [maker for maker, offer in sorted(game.offers.items()) if seat in offer.waiting]


def find_maker(text: str, names: Sequence[str], game: Game, seat: int | None) -> int:
    """Whose offer `accept`, `reject` or `counter` is about. With no name, the only one that there is to answer."""
    if text:
        return find_player(text, names)
    makers = offers_to_answer(game, seat)
    if not makers:
        raise NotOnOffer(_("There is no offer for you to answer."), Code.NO_OFFER)
    if len(makers) > 1:
        candidates = [names[maker] for maker in makers]
        raise Ambiguous(_("Say whose offer you mean: {names}.").format(names=one_of(candidates)))
    return makers[0]


def _spelt_tax(option: TaxOption) -> str:
    return f"{option.percent}%" if option.percent else str(option.amount)


def _cleaned(line: str) -> str:
    if len(line) > MAX_LINE:
        raise TooLong(_("That line is too long. The limit is {most} characters.").format(most=MAX_LINE))
    return clean(line, MAX_LINE)  # since a message may repeat what was typed


def _what_is_missing(english: str, game: Game | None, seat: int | None) -> str:
    entry = entries()[english]
    if game is None or seat is None or english not in _ON_A_DEED:
        return _("Something is missing. Type: {usage}").format(usage=entry.usage)
    move = _ON_A_DEED[english]
    deeds = [game.rules.squares[deed].name for deed in game.players[seat].deeds if not game.refusal(seat, move(deed))]
    if deeds:
        return _("Say which deed: {deeds}.").format(deeds=one_of(deeds))
    return _("None of your deeds allows that now.") + f" ({entry.usage}: {entry.summary})"


def _english(typed: str, *, may_be_talk: bool = False) -> str:
    if english := spellings().get(fold(typed)):
        return english
    words = [*(entry.word for entry in entries().values()), *entries()]
    begun = matches(typed, dict(zip(words, words, strict=True)), str.startswith)
    guess = begun[0] if len(begun) == 1 else nearest(typed, words)
    advice = did_you_mean(guess) or " " + (
        _('Put "say" first to talk, or type "help".') if may_be_talk else _('Type "help" to see what you can do.')
    )
    raise Unreadable(_('There is no command "{word}".').format(word=typed[:40]) + advice)


def _command(verb: Verb, argument: str) -> Command:
    if verb is Verb.HELP and argument:
        return Command(verb, _english(argument))
    if verb is Verb.AUTOCLAIM:
        if not (setting := _on_or_off(argument)):
            raise Unreadable(_("Type: {usage}").format(usage=entries()[verb].usage))
        return Command(verb, setting)
    if verb is Verb.STANDIN:
        return Command(verb, str(_seconds(argument)))
    return Command(verb, argument)


def _on_or_off(text: str) -> str | None:
    on, off = pgettext("a setting", "on"), pgettext("a setting", "off")
    return {fold(on): "on", fold(off): "off", "on": "on", "off": "off"}.get(fold(text))


def _seconds(text: str) -> int:
    if _on_or_off(text) == "off":
        return 0
    if span := _TIME_SPAN.fullmatch(text):
        seconds = int(span["count"]) * (60 if span["minutes"] else 1)
        if seconds <= LONGEST_WAIT:
            return seconds
    message = _('Give the seconds, {most} at most, as in "standin 60". With "standin off" the table waits.')
    raise Unreadable(message.format(most=LONGEST_WAIT))


def _action(english: str, argument: str, names: Sequence[str], game: Game, seat: int | None) -> Action:
    match english:
        case "buy" if not argument:
            return a.Buy(_deed_on_offer(game))
        case "bid":
            return a.Bid(read_amount(argument, game.rules.currency))
        case "tax":
            return a.Tax(_tax_option(argument, game))
        case "accept":
            return a.Accept(find_maker(argument, names, game, seat))
        case "reject" if why := _REASON.fullmatch(argument):
            return a.Reject(find_maker(why["player"], names, game, seat), Objection(fold(why["reason"])))
        case "reject":
            return a.Reject(find_maker(argument, names, game, seat))
        case "offer":
            if seat is None:
                raise NotOnOffer(_("Only a player can make an offer."), Code.NOT_PLAYING)
            return a.Offer(read_legs(argument, names, game.rules, seat))
    return _ON_A_DEED[english](find_deed(argument, game.rules))


def _deed_on_offer(game: Game) -> int | None:
    return game.players[game.active].position if game.choice is Phase.BUY else None


def _tax_option(text: str, game: Game) -> int:
    options, currency = game.tax_options, game.rules.currency
    percentage = re.fullmatch(r"(.*?) ?(?:[%％]|per ?cent|pro[cs]ent)", text, re.IGNORECASE)
    wanted = read_amount(percentage[1] if percentage else text, currency)
    if not options:
        raise NotOnOffer(_("There is no tax to choose now."), Code.NO_TAX)
    for index, option in enumerate(options):
        if wanted == (option.percent or None if percentage else option.amount):
            return index
    choices = one_of(f"{option.percent}%" if option.percent else money(option.amount, currency) for option in options)
    raise NotOnOffer(_("This tax is {choices}.").format(choices=choices), Code.NO_SUCH_TAX)


def _spelt(action: Action, names: Sequence[str], game: Game) -> str:
    match action:
        case a.Buy(square) if square in (None, _deed_on_offer(game)):
            argument = ""
        case a.Buy() | a.Build() | a.Sell() | a.Mortgage() | a.Pledge() | a.Redeem():
            argument = f"#{action.square}"
        case a.Bid(amount):
            argument = str(amount)
        case a.Tax(option) if option < len(game.tax_options):  # a refused move can outlive its choice
            argument = _spelt_tax(game.tax_options[option])
        case a.Accept(maker) | a.Reject(maker, Objection.UNSAID):
            argument = names[maker]
        case a.Reject(maker, reason):
            argument = f"{names[maker]} because {reason}"
        case a.Offer(legs):
            argument = ", ".join(f"{_item(leg)} from {names[leg.giver]} to {names[leg.taker]}" for leg in legs)
        case _:
            argument = ""
    return f"{word_of(action)} {argument}".rstrip()


def _item(leg: Leg) -> str:
    return {"deed": f"#{leg.value}", "cash": str(leg.value), "card": "card"}[leg.item]
