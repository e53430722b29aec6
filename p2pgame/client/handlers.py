"""What the commands that change something do. `commands.py` says which word leads to which function."""

from collections.abc import Hashable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from p2pgame.bots.advice import debt_plan
from p2pgame.client.conditions import still_playing
from p2pgame.client.confirmations import confirmation
from p2pgame.client.dialogue import Dialogue, Goodbye
from p2pgame.engine import Action, Finish, Pay
from p2pgame.errors import TableCode, TableError
from p2pgame.node import Node
from p2pgame.node.notices import Applicant
from p2pgame.record.table_moves import Agree, Disagree, Limit, Undo
from p2pgame.text.i18n import _, all_of
from p2pgame.text.reading.errors import NotOnOffer, Unreadable
from p2pgame.text.reading.lookup import find_player
from p2pgame.text.reading.parser import Command
from p2pgame.text.reading.vocabulary import word
from p2pgame.text.wording import absence
from p2pgame.text.wording.choices import typed
from p2pgame.text.wording.rematch import no_rematch
from p2pgame_protocol.notes import Meaning

USUAL_BOT = "expert"
SHORT_GAME = ("dealt-deeds=2", "turn-limit=20")
USUAL_PACE = 0.8  # seconds that each round of the bots stays on screen
FAST_PACE = 0.1


class Call(Struct, frozen=True):
    """One use of a command: what was typed, and by whom."""

    dialogue: Dialogue
    command: Command
    seat: int | None  # None is a spectator, or in the lobby a player who did not give a name.
    is_named: bool = False  # The line says whose it is, as in `Ola: undo`.

    @property
    def node(self) -> Node:
        return self.dialogue.node

    @property
    def own_seat(self) -> int:
        """Returns the seat, or raises TableError if the line is not a player's."""
        if self.seat is None:
            raise TableError(TableCode.NOT_SEATED)
        return self.seat

    @property
    def argument(self) -> str:
        return self.command.argument


def play(dialogue: Dialogue, seat: int | None, action: Action, *, is_answer: bool = False) -> None:
    """Makes a move in the game. It is confirmed first if it looks like a slip, or cannot be taken back."""
    playing = dialogue.playing
    if seat is None:
        raise TableError(TableCode.NOT_SEATED)
    subject = playing.history.adapter.subject(seat, action)

    def send() -> None:
        stays_away = isinstance(action, Finish) and seat in dialogue.playing.away_seats
        dialogue.node.play(seat, action, subject)
        if stays_away and not dialogue.playing.is_over:  # Somebody else at this keyboard has answered for them.
            dialogue.node.go_away(seat)
        if dialogue.playing.waiting.missing and seat in dialogue.playing.queued_seats:
            move = typed(action, playing.game, playing.names, seat)
            dialogue.reply(_('"{move}" is saved, and is made as soon as the table goes on.').format(move=move))

    def send_if_unchanged() -> None:
        if confirmation(dialogue.playing, seat, action) not in (question, ""):
            raise TableError(TableCode.CHANGED)
        send()

    can_move = seat in playing.own_seats and not playing.is_asked
    question = confirmation(playing, seat, action, is_answer=is_answer) if can_move else ""
    if question:
        dialogue.confirm(question, send_if_unchanged, seat=seat)
    else:
        send()


def settle(call: Call) -> None:
    """Takes every step of the plan for a debt, and pays it."""
    game, seat = call.dialogue.playing.game, call.own_seat
    plan = debt_plan(game, seat) if game.debt_of(seat) else []
    if not plan and (refusal := game.refusal(seat, Pay())):
        raise refusal
    call.dialogue.moves_to_make = [(seat, move) for move in (*plan, Pay())]


def nothing_to_answer(call: Call) -> None:
    """Is reached only when no open question takes the word."""
    raise TableError(TableCode.NOTHING_TO_ANSWER)


def no(call: Call) -> None:
    """Is reached only when no other question takes the word. It takes back any approval, or the opener's `start`."""
    lobby = call.dialogue.status.lobby
    is_own_table = lobby is not None and lobby.is_opener and not lobby.is_waiting_rematch
    if call.dialogue.status.playing or (lobby and is_own_table and not lobby.is_starting):
        raise TableError(TableCode.NOTHING_TO_ANSWER)
    call.node.wait()
    if not is_own_table:
        call.dialogue.reply(_("You will not be in the game until you say that you are ready."))


def put_off(ask_id: Hashable, call: Call) -> None:
    call.dialogue.put_off.add(ask_id)


def refuse(meaning: Meaning, call: Call) -> None:
    call.node.refuse(meaning)
    if meaning is Meaning.NO_FINISH:
        call.dialogue.refused_to_finish = call.dialogue.playing.finish_voters
    call.dialogue.reply(_("The others are told that you say no."))


def undo(call: Call) -> None:
    """Asks to take back the latest move that the player has chosen."""
    moves = call.dialogue.playing.history.adapter.votes.moves_of(call.own_seat)
    if not moves:
        raise TableError(TableCode.NOTHING_TO_UNDO)
    latest = max(moves, key=lambda move: (move.number not in call.dialogue.automatic_ends, move.number))
    call.node.play(latest.seat, Undo(latest.number))


def set_minutes(call: Call) -> None:
    playing, limit = call.dialogue.status.playing, Limit(int(call.argument))
    if playing is None:
        call.node.change_time_limit(limit.seconds)
    elif playing.vote and playing.vote.request == limit and playing.seats_asked_to_vote:
        agree(call)
    else:
        call.node.play(call.own_seat, limit)


def agree(call: Call) -> None:
    """One answer does for everyone at the keyboard who is asked, unless the line names a player."""
    playing = call.dialogue.playing
    assert playing.vote
    seats = [call.own_seat] if call.is_named else playing.seats_asked_to_vote
    for seat in seats:
        call.node.play(seat, Agree(playing.vote.number))


def disagree(call: Call) -> None:
    playing = call.dialogue.playing
    assert playing.vote
    asked = playing.seats_asked_to_vote
    seat = asked[0] if asked and not call.is_named and call.seat not in asked else call.own_seat
    call.node.play(seat, Disagree(playing.vote.number))


def play_again(call: Call) -> None:
    try:
        call.node.rematch()
    except TableError as error:
        raise NotOnOffer(
            no_rematch(error.code, call.dialogue.status.playing, call.node.identity.key), error.code
        ) from None
    call.dialogue.sequel = "rematch"
    stop(call)


def play_again_with_changes(call: Call) -> None:
    play_again(call)
    call.dialogue.wants_changes = True


def go_to_menu(call: Call) -> None:
    call.dialogue.sequel = "menu"
    stop(call)


def admit(call: Call) -> None:
    judge(find_applicant(call.dialogue.status.applicants, call.argument).key, True, call)


def deny(call: Call) -> None:
    judge(find_applicant(call.dialogue.status.applicants, call.argument).key, False, call)


def judge(applicant: bytes, is_welcome: bool, call: Call) -> None:
    if is_welcome:
        call.node.admit(applicant)
    else:
        call.node.deny(applicant)


def say(call: Call) -> None:
    status = call.dialogue.status
    table = status.playing or status.lobby
    speaker = 0
    if table and call.seat in table.own_seats:
        speaker = table.own_seats.index(call.seat)
    call.node.say(speaker, call.argument)


def go_on(call: Call) -> None:
    plan = call.node.plan_drop()
    players, proposal = all_of(plan.without), call.dialogue.playing.proposal
    goes_beyond_proposal = proposal is not None and plan.keys != proposal.plan.keys
    if plan.only_asks:
        call.node.go_on(plan)
        message = _("Asking whether {players} is there. If nobody answers, their own computer will play for them.")
        call.dialogue.reply(message.format(players=players))
    elif plan.may_have_seen or plan.alone or plan.idle or goes_beyond_proposal:
        call.dialogue.confirm(_("Go on?"), partial(call.node.go_on, plan), warning=absence.consequence(plan))
    else:
        call.node.go_on(plan)
        asked = _("You have asked to go on without {players}.").format(players=players)
        call.dialogue.reply(f"{asked} {absence.consequence(plan)}")


def rejoin(call: Call) -> None:
    """The side that need not give way has not been shown what it would accept, so it is shown that first."""
    playing = call.dialogue.playing
    split = playing.split
    if call.argument:
        call.node.rejoin(_read_id(call.argument))
    elif split is None:
        raise TableError(TableCode.NO_OTHER_FORK)
    elif not split.advised:
        question = " ".join([*absence.summary_lines(split, playing.game.rules), _("Join them?")])
        call.dialogue.confirm(question, partial(call.node.rejoin, split.id))
    else:
        call.node.rejoin(split.id)


def agree_to_go_back(call: Call) -> None:
    call.node.rejoin()
    call.dialogue.reply(_("You have agreed to go back."))


def _read_id(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise Unreadable(_("Type: {usage}").format(usage=word("rejoin"))) from None


def rewind(call: Call) -> None:
    split = call.dialogue.playing.split
    if call.dialogue.playing.rewind_waits_for:
        raise TableError(TableCode.ALREADY_ASKED)

    def ask() -> None:
        call.node.rewind(split.id if split else None)
        call.dialogue.reply(_("You have asked the others to go back to where you left."))

    if split and (warning := absence.cost_of_going_back(split)):
        call.dialogue.confirm(_("Go back?"), ask, warning=warning)
    else:
        ask()


def say_goodbye(call: Call) -> None:
    call.dialogue.question = Goodbye(call.seat)


def go_away(call: Call) -> None:
    call.node.go_away(call.own_seat)
    call.dialogue.reply(_('Your computer plays for you, until you type "back" or make a move.'))


def come_back(call: Call) -> None:
    call.node.come_back(call.seat)


def leave(call: Call) -> None:
    """The computer stays, and plays the seat as for `away`, for as long as anyone else at this keyboard plays."""
    playing, gone = call.dialogue.status.playing, call.dialogue.gone
    if playing is None:
        stop(call)
    elif staying := [seat for seat in still_playing(playing) if seat != call.seat and seat not in gone]:
        if call.seat not in playing.own_seats or not playing.game.players[call.own_seat].out:
            call.node.go_away(call.own_seat)
            gone.add(call.own_seat)
        message = _("Bye, {name}! The game stays open here for {players}.")
        names = playing.names
        call.dialogue.reply(message.format(name=names[call.own_seat], players=all_of(names[seat] for seat in staying)))
    elif stranded := call.node.would_strand():
        message = _(
            "{players} reach each other only through this computer, so their game stops if you leave. "
            'Type "away" instead, and leave this running.'
        )
        warning = message.format(players=all_of(stranded))
        call.dialogue.confirm(_("Leave anyway?"), call.node.leave, warning=warning)
    else:
        call.node.leave()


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


def find_applicant(applicants: Sequence[Applicant], name: str) -> Applicant:
    """Returns the applicant who is named, or else the first."""
    if not applicants:
        raise TableError(TableCode.NO_APPLICANT)
    if not name:
        return applicants[0]
    return applicants[find_player(name, [applicant.name for applicant in applicants])]
