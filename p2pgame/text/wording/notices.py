"""The words for a node's notices: who comes and goes, trouble on the network, and cheats."""

from collections.abc import Sequence

from p2pgame.engine import Event, Refused, Rules
from p2pgame.errors import TableCode, TableError
from p2pgame.node import LinkCode
from p2pgame.node import notices as n
from p2pgame.node.notices import Applicant, Notice, RejectReason, WaitReason
from p2pgame.record.table_moves import CameBack, GameStopped, HandedOver, SeatsChanged, TableEvent, VoteEvent, WentAway
from p2pgame.text.i18n import N_, _, all_of, ngettext
from p2pgame.text.invocation import command_line, update_commands
from p2pgame.text.wording import seats
from p2pgame.text.wording.absence import (
    consequence,
    rewind_request,
    split_in_brief,
    split_title,
    summary_lines,
)
from p2pgame.text.wording.events import describe, victory
from p2pgame.text.wording.refusals import explain
from p2pgame.text.wording.votes import describe_vote, slow_clocks, time_left
from p2pgame_protocol.handshake import Version
from p2pgame_protocol.notes import Meaning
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
    TableCode.BAD_HANDICAP: N_("The extra cash must be in whole notes, and must not win the game by itself."),
    TableCode.SEAT_MOVED: N_(
        'This computer had no seat at the end. Choose "play again, with changes" at one that had, '
        "and then join that table from here."
    ),
    TableCode.NOT_OVER: N_("That game is not over yet."),
    TableCode.NOTHING_TO_UNDO: N_("You have no move to take back. An undo cannot go back past a throw or a card."),
    TableCode.UNDO_REFUSED: N_("The answer to that was no, so the move stands. Play on."),
    TableCode.SOMEONE_AWAY: N_("Everyone must agree to that, and someone is away."),
    TableCode.VOTE_OPEN: N_('A question is still open. Answer it first, or type "no".'),
    TableCode.ASKED_TOO_OFTEN: N_("You have asked too many times. Play on first."),
    TableCode.NO_APPLICANT: N_("Nobody with that name is asking to come in."),
    TableCode.NOBODY_MISSING: N_("The table is not waiting for anyone else."),
    TableCode.NO_OTHER_FORK: N_("The table has not split, so there is nobody to rejoin."),
    TableCode.ANSWER_FIRST: N_('The others have played without you. First type "rejoin" or "rewind".'),
    TableCode.NOT_AWAY: N_("You are not away."),
    TableCode.ALREADY_ASKED: N_("They have been asked, and still have a few seconds to answer."),
    TableCode.NO_SEAT_TO_TAKE: N_("There is no seat for you to take."),
    TableCode.OLD_GAME: N_("This game was begun with an older p2pgame, so its seats cannot change hands."),
    TableCode.NAME_THE_SEAT: N_('That would give up a seat. If you mean to, type "give" and its name.'),
    TableCode.NOBODY_ASKS: N_("Nobody has asked to play that seat."),
    TableCode.NOTHING_TO_ANSWER: N_("There is no question to answer."),
    TableCode.NOTHING_TO_SAY: N_("There is nothing to say in that line."),
    TableCode.CHAT_TOO_LONG: N_("That is too long to say at once. Say it in parts."),
    TableCode.CHAT_TOO_FAST: N_("You are talking too fast. Wait a moment."),
}
WAIT_REASONS = {
    WaitReason.UNREACHABLE: N_("cannot be reached"),
    WaitReason.QUIT: N_("has put the game away"),
    WaitReason.READING: N_("is back, and is reading what happened"),
    WaitReason.CHOOSING: N_("is answering a question"),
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
    RejectReason.OLD_GAME: N_(
        "That game was begun with an older p2pgame, so it seats nobody new. You can watch: join again, with --watch."
    ),
    RejectReason.BUSY: N_("Too many are asking to come in. Try again in a moment."),
    RejectReason.CLOSED: N_("The table has closed."),
    RejectReason.REMOVED: N_("The others play without you. You can ask to join again."),
}
SEAT_CHANGES = {
    # A drop may only make way for a hand-over. If a stand-in does play, the offer of its seat says so.
    Change.DROPPED: N_("The game goes on without the computer of {players}."),
    Change.CLOSED: N_("The seat of {players} is closed for good. A stand-in plays it to the end."),
    Change.REDRAWN: N_("The draw is redone without {players}."),
    Change.LEFT: N_("{players} left the table. A stand-in plays that seat."),
    Change.RETURNED: N_("Welcome back, {players}."),
    Change.WELCOMED: N_("{players} agreed to let a newcomer in."),
    Change.SEATED: N_("{players} took over a bot's seat."),
}
REFUSALS = {
    Meaning.NO_DROP: N_("{players} would rather wait."),
    Meaning.NO_FINISH: N_("{players} would rather play on."),
    Meaning.NO_REWIND: N_("{players} said no to going back."),
}
OFFENCES = {
    Offence.SIGNED_TWICE: N_("{players} cheated by sending two different moves, at entry {entry} of the record."),
    Offence.FALSE_REVEAL: N_("{players} cheated by trying to fix the dice, at entry {entry} of the record."),
}


def tell(notice: Notice, names: Sequence[str], rules: Rules) -> str:
    """The words for a notice of a game under way, or "" for one that only changes what a view shows."""
    match notice:
        case n.Happened(event=event):
            return _describe(event, notice.names or names, rules)
        case n.Split(advised=True):
            return "\n".join([f"{split_title(notice)}:", *summary_lines(notice, rules)])
        case n.MoveRefused(seat=seat, why=Refused() as why):
            return explain(why, names, rules, seat)
        case n.Started(resumed):
            message = _("{rules} is resumed, with {players}.") if resumed else _("{rules} begins, with {players}.")
            return message.format(rules=rules.title, players=all_of(names))
    return tell_table(notice)


def _describe(event: Event | TableEvent, names: Sequence[str], rules: Rules) -> str:
    match event:
        case SeatsChanged(kind, players):
            return _(SEAT_CHANGES[kind]).format(players=all_of(names[seat] for seat in players))
        case HandedOver(player, former_name) if former_name != names[player]:
            return _("{player} takes over from {former}.").format(player=names[player], former=former_name)
        case HandedOver(player, keyboard=keyboard) if keyboard:
            company = all_of(names[seat] for seat in keyboard)
            return _("{name} now plays at the computer of {players}.").format(name=names[player], players=company)
        case HandedOver(player):
            return _("{player} now plays at another computer.").format(player=names[player])
        case WentAway(player):
            return _("{player} is away, and their own computer plays for them.").format(player=names[player])
        case CameBack(player):
            return _(SEAT_CHANGES[Change.RETURNED]).format(players=names[player])
        case GameStopped(winners, players):
            message = _("The game is stopped without {players}, so the largest fortune wins.")
            return f"{message.format(players=all_of(names[seat] for seat in players))} {victory(winners, names)}"
    if isinstance(event, VoteEvent):
        return describe_vote(event, names, rules)
    return describe(event, names, rules)


def tell_table(notice: Notice) -> str:
    """The words for a notice that needs no game, or ""."""
    match notice:
        case n.MoveRefused(why=TableError(code=code)):
            return table_error(code)
        case n.JoinRequested(applicant):
            return knock(applicant)
        case n.MissedStart():
            return _('The game has begun without you, so you are watching. Type "sit" to ask for a seat.')
        case n.TableFull():
            return table_error(TableCode.FULL)
        case n.TurnedAway(is_silent=True):
            return _("The table does not answer. To try again: {command}").format(command=command_line("join"))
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
            return f"{asked.format(players=all_of(by), missing=all_of(plan.without))} {consequence(plan)}"
        case n.SeatAsked():
            return seat_request(notice)
        case n.SeatRequestEnded():
            return seats.request_ended(notice)
        case n.Split():
            return split_in_brief(notice)
        case n.Rewound():
            return _("You have joined the others, and the game is as they have it.")
        case n.RewindAsked():
            return rewind_request(notice)
        case n.SaidNo(names, to):
            return _(REFUSALS[to]).format(players=all_of(names))
        case n.AreYouThere(names, seconds):
            return are_you_there(names, seconds)
        case n.StillHere(names):
            return _("{players} is here, and needs more time.").format(players=all_of(names))
        case n.TimeLeft(seconds):
            return time_left(seconds)
        case n.SlowClocks(names):
            return slow_clocks(names)
        case n.Confirmed(()):
            return _("One more computer has confirmed the result.")
        case n.Confirmed(names):
            return _("The result is now confirmed by {players}.").format(players=all_of(names))
        case n.OpenerMissing(name, is_missing):
            return opener_missing(name) if is_missing else _("You can play on.")
        case n.StaleFolder():
            return _(
                "Your saved game is older than moves you have already made, so it cannot make new ones yet. "
                'Ask the others to type "continue", and you will get your seat back.'
            )
        case n.Cheated(names, offence, number):
            proof = _("The proof is in the record, and the rest of you play on.")
            return f"{_(OFFENCES[offence]).format(players=all_of(names), entry=number)} {proof}"
        case n.BadPeer(name, why):
            return _("{name} sent something invalid, and was disconnected ({why}).").format(name=name, why=why)
        case n.Mismatch(ours, theirs, host) if host:
            which = _("The computer at {address} has another version.").format(address=host)
            return f"{which} {mismatch(ours, theirs)}"
        case n.Mismatch(ours, theirs):
            return mismatch(ours, theirs)
    return ""


def table_error(code: TableCode) -> str:
    return _(TABLE_ERRORS[code])


def knock(applicant: Applicant) -> str:
    wish = _("{name} asks to play.") if applicant.wants_seat else _("{name} asks to watch.")
    return wish.format(name=applicant.name)


def seat_request(question: n.SeatAsked) -> str:
    sentences = [seats.wish(question)]
    if question.plan:
        sentences.append(consequence(question.plan, moving=question.player))
    return " ".join(sentences)


def at_the_door(link: LinkCode) -> str:
    """At a game under way, each player's computer has a code of its own. Several are shown only on request."""
    if not link.is_only:
        return _("Waiting for the players to let you in.")
    return _("Waiting to be let in. They should see the code {code} beside your name.").format(code=link.code)


def stand_in_rule(seconds: int) -> str:
    if not seconds:
        return _("If someone drops out, the table waits.")
    message = ngettext(
        "If someone drops out or does not move, a stand-in plays after {count} second.",
        "If someone drops out or does not move, a stand-in plays after {count} seconds.",
        seconds,
    )
    return message.format(count=seconds)


def opener_missing(name: str) -> str:
    if not name:
        return _("The table cannot be reached. You keep your place, and come in as soon as it answers.")
    message = _(
        "The table of {name} cannot be reached. Perhaps their laptop is asleep. You keep your place while you wait."
    )
    return message.format(name=name)


def are_you_there(names: Sequence[str], seconds: int) -> str:
    message = ngettext(
        "Are you there, {players}? Press a key, or a stand-in plays for you in {count} second.",
        "Are you there, {players}? Press a key, or a stand-in plays for you in {count} seconds.",
        seconds,
    )
    return message.format(players=all_of(names), count=seconds)


def going_on(names: Sequence[str]) -> str:
    return _("The game goes on without {players} as soon as the rest agree.").format(players=all_of(names))


def countdown(names: Sequence[str], seconds: int) -> str:
    message = ngettext(
        "{count} second left for {players} to claim rent.", "{count} seconds left for {players} to claim rent.", seconds
    )
    return message.format(count=seconds, players=all_of(names))


def missing(waiting: n.Waiting) -> str:
    if waiting.is_reading:
        return _("You are in touch with the others again.")
    if not waiting.missing:
        return _("You can play on.")
    who = all_of(f"{name} ({_(WAIT_REASONS[why])})" for name, why in waiting.missing)
    if all(why in (WaitReason.READING, WaitReason.CHOOSING) for _name, why in waiting.missing):
        return _("The table waits for {players}.").format(players=who)
    if waiting.has_met_nobody:
        message = _(
            "The others have not started yet: the table waits for {players}. They must start p2pgame too, even if "
            'they have finished without you. Or type "continue" to go on alone.'
        )
        return message.format(players=all_of(name for name, _why in waiting.missing))
    if waiting.sees_nobody and any(why is not WaitReason.QUIT for _name, why in waiting.missing):
        return _(
            'Reconnecting: the table waits for {players}. Check your network, or type "continue" to go on alone.'
        ).format(players=who)
    return _('The table waits for {players}. Type "continue" to go on with a stand-in.').format(players=who)


def mismatch(ours: Version, theirs: Version) -> str:
    releases = {"ours": ours.release, "theirs": theirs.release}
    if ours.level > theirs.level:
        return _("You have p2pgame {ours} and they have {theirs}, so they must update.").format(**releases)
    who = _("You have p2pgame {ours} and they have {theirs}, so you must update.").format(**releases)
    how = _("Get the latest release in the same way as you got this one.")
    if commands := update_commands():
        how = _("To update, run {commands}").format(commands=all_of(commands))
    return f"{who} {how}"
