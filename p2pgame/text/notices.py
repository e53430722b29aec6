"""What the table has to say, as against the game: who comes and goes, trouble on the network, and cheats."""

from collections.abc import Sequence

from p2pgame.engine import Refused, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.invocation import update_commands
from p2pgame.node import notices as n
from p2pgame.node.notices import Applicant, Notice, RejectReason, WaitReason
from p2pgame.text.events import describe
from p2pgame.text.i18n import N_, _, all_of, ngettext, one_of
from p2pgame.text.refusals import explain
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.proofs import Offence
from p2pgame_protocol.seating import Change

TABLE_ERRORS = {
    TableCode.NOT_STARTED: N_("The game has not started yet."),
    TableCode.STARTED: N_("The game has already started."),
    TableCode.OVER: N_("The game is over."),
    TableCode.NOT_SEATED: N_("Only someone with a seat at the table can do that."),
    TableCode.NOT_OPENER: N_("Only the player who opened the table can do that."),
    TableCode.AWAY: N_("A stand-in has your seat for the moment. Try again when it is yours."),
    TableCode.SEAT_CLOSED: N_("Your seat is closed, and a stand-in plays it to the end. You can watch."),
    TableCode.BUSY: N_("Your last move is still on its way. Try again in a moment."),
    TableCode.CHANGED: N_("Things changed before your move arrived, so it did nothing."),
    TableCode.TOO_FEW: N_('There are too few players. Wait for more, or type "bot" to add one.'),
    TableCode.FULL: N_("The table is full."),
    TableCode.NO_BOT: N_("There is no such bot at the table."),
    TableCode.NO_APPLICANT: N_("Nobody like that is asking to come in."),
    TableCode.NOBODY_MISSING: N_("The table is not waiting for anyone else."),
    TableCode.NO_OTHER_FORK: N_("The table has not split, so there is nobody to rejoin."),
    TableCode.NO_SEAT_TO_TAKE: N_("There is no seat for you to take."),
    TableCode.NOTHING_TO_ANSWER: N_("There is no question to answer."),
    TableCode.NOTHING_TO_SAY: N_("There is nothing to say in that line."),
    TableCode.CHAT_TOO_LONG: N_("That is too long to say at once. Say it in parts."),
    TableCode.CHAT_TOO_FAST: N_("You are talking too fast. Wait a moment."),
}
WAIT_REASONS = {
    WaitReason.UNREACHABLE: N_("cannot be reached"),
    WaitReason.SILENT: N_("connected, but not answering"),
    WaitReason.OTHER_FORK: N_("playing on separately"),
    WaitReason.STALE: N_("has an old copy of the saved game"),
    WaitReason.OTHER_STATE: N_("sees a different game"),
    WaitReason.OTHER_BOTS: N_("gets other moves from the bots"),
    WaitReason.DISAGREES: N_("has not agreed to go on"),
}
REJECT_REASONS = {
    RejectReason.DENIED: N_("The table did not let you in."),
    RejectReason.FULL: N_("The table is full. You can watch: join again, with --watch."),
    RejectReason.STARTED: N_("The game has started, and no seat is free. You can watch: join again, with --watch."),
    RejectReason.BUSY: N_("Too many are asking to come in. Try again in a moment."),
    RejectReason.CLOSED: N_("The table has closed."),
}
SEAT_CHANGES = {
    Change.DROPPED: N_("The game goes on without {players}. A stand-in keeps the seat warm."),
    Change.CLOSED: N_("The seat of {players} is closed for good. A stand-in plays it to the end."),
    Change.REDRAWN: N_("The draw is redone without {players}."),
    Change.LEFT: N_("{players} left the table. A stand-in keeps the seat warm."),
    Change.RETURNED: N_("Welcome back, {players}."),
    Change.WELCOMED: N_("{players} agreed to let a newcomer in."),
    Change.SEATED: N_("{players} took over a bot's seat."),
}
OFFENCES = {
    Offence.SIGNED_TWICE: N_("{players} cheated in round {round}, by sending two different moves."),
    Offence.FALSE_REVEAL: N_("{players} cheated in round {round}, by trying to fix the dice."),
}


def tell(notice: Notice, names: Sequence[str], rules: Rules) -> str:
    """The words for a notice of a game under way, or "" for one that only changes what a view shows."""
    match notice:
        case n.Happened(event=n.SeatsChanged(kind, players)):
            return _(SEAT_CHANGES[kind]).format(players=all_of(names[seat] for seat in players))
        case n.Happened(event=event) if not isinstance(event, n.SeatsChanged):
            return describe(event, names, rules)
        case n.MoveRefused(seat=seat, why=Refused() as why):
            return explain(why, names, rules, seat)
        case n.Started(resumed):
            message = _("{rules} goes on, with {players}.") if resumed else _("{rules} begins, with {players}.")
            return message.format(rules=rules.title, players=all_of(names))
    return tell_table(notice)


def tell_table(notice: Notice) -> str:
    """The words for a notice that needs no game, or ""."""
    match notice:
        case n.MoveRefused(why=TableError(code=code)):
            return table_error(code)
        case n.JoinRequested(applicant):
            return knock(applicant)
        case n.TurnedAway(why):
            return _(REJECT_REASONS[why])
        case n.Said(name, text):
            return _("{name} says: {text}").format(name=name, text=text)
        case n.ClaimCountdown(names, seconds):
            return countdown(names, seconds)
        case n.Waiting():
            return missing(notice)
        case n.DropPlan():
            return f"{consequence(notice)} " + _('Type "continue" again if you still want that.')
        case n.Proposed(by, plan):
            asked = _("{players} would like to go on without {missing}.")
            agree = _('Type "continue" to agree.')
            return f"{asked.format(players=all_of(by), missing=all_of(plan.without))} {consequence(plan)} {agree}"
        case n.Split():
            return split(notice)
        case n.Rewound():
            return _("You have joined the others, and the game is as they have it.")
        case n.Resting():
            return _('The others went on while you were away. Type "back" to take your seat again.')
        case n.StaleFolder():
            return _(
                "Your saved game is older than moves you have already made, so it cannot make new ones yet. "
                'Ask the others to type "continue", and you will get your seat back.'
            )
        case n.Cheated(names, offence, number):
            proof = _("The proof is in the record, and the rest of you play on.")
            return f"{_(OFFENCES[offence]).format(players=all_of(names), round=number)} {proof}"
        case n.BadPeer(name, why):
            return _("{name} sent something invalid, and was disconnected ({why}).").format(name=name, why=why)
        case n.Mismatch(ours, theirs):
            return mismatch(ours, theirs)
    return ""


def table_error(code: TableCode) -> str:
    return _(TABLE_ERRORS[code])


def knock(applicant: Applicant) -> str:
    wish = _("{name} asks to play (code {code}).") if applicant.wants_seat else _("{name} asks to watch (code {code}).")
    return f"{wish.format(name=applicant.name, code=applicant.code)} " + _('Type "admit" or "deny".')


def at_the_door(codes: Sequence[str]) -> str:
    """At a game under way, each player's computer has a code of its own."""
    message = ngettext(
        "Waiting to be let in. They should see the code {codes} beside your name.",
        "Waiting to be let in. Each player should see one of these codes beside your name: {codes}.",
        len(codes),
    )
    return message.format(codes=one_of(codes))


def stand_in_rule(seconds: int) -> str:
    if not seconds:
        return _("If someone drops out, the table waits.")
    message = ngettext(
        "If someone drops out, a stand-in plays after {count} second.",
        "If someone drops out, a stand-in plays after {count} seconds.",
        seconds,
    )
    return message.format(count=seconds)


def going_on(names: Sequence[str]) -> str:
    return _("The game goes on without {players} as soon as the rest agree.").format(players=all_of(names))


def countdown(names: Sequence[str], seconds: int) -> str:
    message = ngettext(
        "{count} second left for {players} to claim rent.", "{count} seconds left for {players} to claim rent.", seconds
    )
    return message.format(count=seconds, players=all_of(names))


def missing(waiting: n.Waiting) -> str:
    if not waiting.missing:
        return _("The wait is over.")
    who = all_of(f"{name} ({_(WAIT_REASONS[why])})" for name, why in waiting.missing)
    if waiting.sees_nobody:
        return _(
            'Reconnecting: the table waits for {players}. Check your network, or type "continue" to go on alone.'
        ).format(players=who)
    return _('The table waits for {players}. Type "continue" to go on with a stand-in.').format(players=who)


def consequence(plan: n.DropPlan) -> str:
    """What `continue` would do, to read before agreeing."""
    sentences = []
    if may_return := [name for name in plan.without if name not in plan.closes]:
        message = _("A stand-in will play for {players}, who can come back at any time.")
        sentences.append(message.format(players=all_of(may_return)))
    if plan.closes:
        message = _("A throw or a card waits for {players}, so going on closes that seat for good.")
        sentences.append(message.format(players=all_of(plan.closes)))
    if plan.alone:
        sentences.append(_("You will be alone. If the others play on too, one side must later give up its moves."))
    return " ".join(sentences)


def split(news: n.Split) -> str:
    sentences = [_("The table has split: {players} went on separately.").format(players=all_of(news.others))]
    if news.events_lost:
        lost = ngettext(
            "Joining them undoes the last thing that happened here.",
            "Joining them undoes the last {count} things that happened here.",
            news.events_lost,
        )
        sentences.append(lost.format(count=news.events_lost))
    if news.draw_lost:
        sentences.append(_("The throw or card under way here would be lost."))
    if news.seat_closed:
        sentences.append(_("They have closed your seat, so there you could only watch."))
    if news.advised:
        return " ".join([*sentences, _('Type "rejoin" to join them.')])
    return " ".join([*sentences, _('It is best that they join you, but you can type "rejoin" to join them.')])


def mismatch(ours: Version, theirs: Version) -> str:
    releases = {"ours": ours.release, "theirs": theirs.release}
    if ours.level > theirs.level:
        return _("You have p2pgame {ours} and they have {theirs}, so they must update.").format(**releases)
    who = _("You have p2pgame {ours} and they have {theirs}, so you must update.").format(**releases)
    how = _("Get the latest release in the same way as you got this one.")
    if commands := update_commands():
        how = _("To update, run {commands}").format(commands=all_of(commands))
    return f"{who} {how}"
