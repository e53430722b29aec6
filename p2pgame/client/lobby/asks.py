"""The questions before a game: whether a guest is ready, whether to start, and whether to go to a changed rematch."""

from collections.abc import Iterator
from functools import partial

from p2pgame.client.answers import Answer, Ask, Kind, Urgency
from p2pgame.client.dialogue import Dialogue
from p2pgame.client.handlers import Call, play_again
from p2pgame.client.lobby.changes import change_lines, unusual_terms
from p2pgame.errors import TableCode, TableError
from p2pgame.node import Invitation, LobbyStatus, TermsQuestion
from p2pgame.record.setup import Setup
from p2pgame.store.pending import take_back_approvals
from p2pgame.text.i18n import _, all_of
from p2pgame.text.reading.lookup import find_player
from p2pgame.text.reading.parser import Command


def invitation_asks(dialogue: Dialogue) -> Iterator[Ask]:
    """One that has had a no stays on offer, but no longer asks. Enter is often held down as a game ends."""
    for invitation in dialogue.status.invitations:
        table, players = invitation.table.table, all_of(invitation.by)
        is_declined = (Kind.INVITATION, table) in dialogue.put_off
        # Once it no longer asks, `yes` may answer another question. So it then has a command of its own.
        line = Command("follow", invitation.by[0]) if is_declined else Command("yes")
        go = Answer(_("yes, go there"), line, ("yes",), run=partial(_accept, invitation))
        stay = Answer(_("no"), Command("no"), ("no",), run=partial(_decline, table))
        yield Ask(
            kind=Kind.INVITATION,
            about=table,
            urgency=Urgency.OPTIONAL if is_declined else Urgency.ASKED,
            title=_("Play again, with changes?"),
            lines=[_("{name} has opened a table with changes.").format(name=players)],
            answers=[go] if is_declined else [go, stay],
            source=invitation,
        )


def follow(call: Call) -> None:
    """Takes the invitation of a player who is named, or else the first."""
    invited = [(name, each) for each in call.dialogue.status.invitations for name in each.by]
    if not invited:
        raise TableError(TableCode.NOTHING_TO_ANSWER)
    chosen = find_player(call.argument, [name for name, _each in invited]) if call.argument else 0
    _accept(invited[chosen][1], call)


def lobby_asks(dialogue: Dialogue) -> Iterator[Ask]:
    lobby, setup = dialogue.status.lobby, dialogue.status.setup
    if not (lobby and setup and lobby.own_seats):
        return
    if lobby.question:
        yield _ready(dialogue, lobby, setup, lobby.question)
    elif lobby.is_waiting_rematch:
        yield from _waiting_rematch(lobby)
    elif not lobby.is_opener:
        yield _guest_waits(lobby)
    elif lobby.is_starting or len(lobby.seats) == lobby.start_at:
        yield _opener_waits(lobby)
    elif dialogue.enter_starts and len(lobby.seats) >= setup.rules.min_players:
        answer = Answer(_("Start the game"), Command("start"))
        yield Ask(kind=Kind.START, urgency=Urgency.TURN, answers=[answer], default=answer, is_own=True)


def _ready(dialogue: Dialogue, lobby: LobbyStatus, setup: Setup, question: TermsQuestion) -> Ask:
    """Its lines have whatever the lobby's form may have no room for, so that no term goes unseen."""
    lines = change_lines(question.changes, setup)
    if question.is_first:
        lines = list(dict.fromkeys([*unusual_terms(setup, lobby.seats), *lines]))
    if question.is_from_fellow_guest:
        lines.insert(0, _("This game comes from another guest, and not from the one who opened the table."))
    answers = [Answer(_("I am ready"), Command("ready"), ("ready", "yes"), run=partial(_approve, question.number))]
    if dialogue.must_choose_claims:
        lines.append(_("In these rules you get rent only if you claim it in time. It will be claimed for you."))
        answers.append(Answer(_("I want to claim it myself"), Command("autoclaim", "off")))
    return Ask(
        kind=Kind.READY,
        about=question.number,
        urgency=Urgency.ASKED,
        title=_("Something has changed. Are you ready?") if question.changes else _("Are you ready?"),
        lines=lines,
        answers=answers,
        default=answers[0],
        is_sudden=True,
    )


def _waiting_rematch(lobby: LobbyStatus) -> Iterator[Ask]:
    if awaited := lobby.left_out_by_start:
        players = all_of(awaited)
        text = _("The rematch waits for {players} to choose to play again.").format(players=players)
        answers = []
        if len(lobby.seats) - len(awaited) > 1:
            answers.append(Answer(_("play without {players}").format(players=players), Command("start")))
        answers.append(_not_yet(_("wait, I am not ready")))
        yield _waiting([text], answers)


def _guest_waits(lobby: LobbyStatus) -> Ask:
    return _waiting([_("You are ready."), *_awaited_lines(lobby)], [_not_yet(_("wait, I am not ready"))])


def _opener_waits(lobby: LobbyStatus) -> Ask:
    answers = [
        Answer(_("play without {players}").format(players=lobby.names[seat]), Command("remove", f"@{seat + 1}"))
        for seat in (*lobby.reserved_seats, *lobby.unready_seats)
    ]
    if lobby.is_starting:
        answers.append(_not_yet(_("never mind")))
    return _waiting(_awaited_lines(lobby), answers)


def _awaited_lines(lobby: LobbyStatus) -> list[str]:
    awaited = [lobby.names[seat] for seat in sorted([*lobby.reserved_seats, *lobby.unready_seats])]
    if awaited and (lobby.is_starting or len(lobby.seats) == lobby.start_at):
        return [_("The game starts as soon as these are ready: {players}.").format(players=all_of(awaited))]
    return []


def _waiting(sentences: list[str], answers: list[Answer]) -> Ask:
    text = " ".join(sentences)
    lines = [text] if text else []
    return Ask(kind=Kind.LOBBY_WAIT, about=text, urgency=Urgency.OPTIONAL, lines=lines, answers=answers, is_own=True)


def _not_yet(label: str) -> Answer:
    """Returns the answer that takes back a guest's `ready` or an opener's `start`."""
    return Answer(label, Command("no"), ("no",))


def _approve(number: int, call: Call) -> None:
    call.dialogue.accept_claims_as_shown()
    call.node.ready(number)


def _accept(invitation: Invitation, call: Call) -> None:
    dialogue = call.dialogue
    if dialogue.status.playing:
        play_again(call)
        dialogue.invitation = invitation.table
        return
    tables = [call.node.table_id, *(other.table.table for other in dialogue.status.invitations)]
    dialogue.put_off.update((Kind.INVITATION, table) for table in tables)
    dialogue.put_off.discard((Kind.INVITATION, invitation.table.table))  # It asks again if the node loses that table.
    call.node.accept_invitation(invitation.table.table)


def _decline(table: bytes, call: Call) -> None:
    call.dialogue.put_off.add((Kind.INVITATION, table))
    call.node.decline_invitation(table)
    take_back_approvals(call.dialogue.home.lobbies, table)  # An earlier run may have been ready there.
    if call.dialogue.is_human:
        call.dialogue.reply(_('Type "follow" if you change your mind.'))
