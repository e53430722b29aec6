"""The questions about a seat that changes hands. `asks.py` puts them in order among the others."""

from collections.abc import Container, Iterator
from functools import partial

from p2pgame.client import codes, seat_commands
from p2pgame.client.answers import Answer, Ask, Kind, Urgency
from p2pgame.client.conditions import seats_to_ask_for
from p2pgame.client.seat_commands import seat_line
from p2pgame.node import GameStatus, Status
from p2pgame.record.absence import LostSeat
from p2pgame.text.i18n import _, all_of
from p2pgame.text.reading.parser import Command
from p2pgame.text.wording import notices, seats

YES, NO = Command("yes"), Command("no")


def request_asks(playing: GameStatus, status: Status) -> Iterator[Ask]:
    """None of these has a default, and `yes` does not give up a seat that is played here."""
    for question in playing.seat_questions:
        answer = partial(seat_commands.answer_request, question.id)
        title = _("May {name} have the seat?").format(name=question.name)
        agree = Answer(_("yes, that is all right"), YES, ("yes",), run=partial(answer, True))
        if question.is_yours:
            title = _("Give up the seat of {player}?").format(player=question.player)
            label = _("give away the seat of {player}").format(player=question.player)
            give = partial(seat_commands.give_to, question.seat, question.id)
            agree = Answer(label, seat_line("give", question.seat, playing.names), ("give",), run=give)
        code, show_code = codes.about_visitor(question.asker, question.code or "", status, is_needed=question.is_yours)
        yield Ask(
            kind=Kind.HAND_OVER,
            about=question.id,
            urgency=Urgency.BLOCKING if question.plan else Urgency.ASKED,  # With a plan, the table stands still.
            title=title,
            lines=[notices.seat_request(question), *code],
            answers=[agree, Answer(_("no"), NO, ("no",), run=partial(answer, False)), *show_code],
        )


def plays_here(playing: GameStatus, wanted: Container[int]) -> list[Answer]:
    """Returns the answer "NAME plays here" for each of these seats that this keyboard could ask for."""
    label, names = _("{name} plays here"), playing.names
    offered = [seat for seat in seats_to_ask_for(playing) if seat in wanted]
    return [Answer(label.format(name=names[seat]), seat_line("sit", seat, names)) for seat in offered]


def undecided_seats(playing: GameStatus) -> list[LostSeat]:
    """Returns the seats that were taken in this player's absence, and that they have neither asked for nor left."""
    lost = playing.split.seats_to_decide if playing.split else []
    return [each for each in lost if each.seat not in playing.seats_wanted_back]


def lost_seat_answers(playing: GameStatus) -> Iterator[Answer]:
    for lost in undecided_seats(playing):
        sit, give = (seat_line(verb, lost.seat, playing.names) for verb in ("sit", "give"))
        if lost.can_sit and playing.split and playing.split.advised:
            yield Answer(_("{name}: play here again").format(name=lost.name), sit, ("sit",))
        yield Answer(_("{name}: leave it there").format(name=lost.name), give, ("give",))


def own_request_asks(playing: GameStatus) -> Iterator[Ask]:
    """Whoever has asked for a seat, or has agreed to a request, may still change their mind."""
    awaited = _("Waiting for an answer from {players}.").format(players=all_of(playing.hand_over_waits_for))
    awaited = f" {awaited}" if playing.hand_over_waits_for else ""
    if playing.asking_for and not any(question.is_own for question in playing.seat_questions):
        text = _("{players} can play here as soon as the others agree.").format(players=all_of(playing.asking_for))
        never_mind = Answer(_("never mind"), NO, ("no",), run=seat_commands.stop_asking)
        yield _optional(Kind.OWN_SEAT_REQUEST, len(playing.asking_for), text + awaited, [never_mind])
    for question in playing.seats_agreed:
        if not question.is_own:
            take_back = partial(seat_commands.answer_request, question.id, False)
            text = f"{seats.wish(question)} {_('You have said yes.')}{awaited}"
            never_mind = Answer(_("never mind"), NO, ("no",), run=take_back)
            yield _optional(Kind.SEAT_AGREED, question.request, text, [never_mind])


def open_seat_asks(playing: GameStatus) -> Iterator[Ask]:
    """Offers the seats whose players have to go, and those that a stand-in plays."""
    if playing.is_over or playing.seat_questions or playing.seats_agreed or playing.asking_for:
        return
    for seat in sorted(playing.offered_seats):
        name = playing.names[seat]
        if seat in playing.own_seats:
            text = _(
                "Someone can now ask for the seat of {name}, at their own computer or from the menu of a new one. "
                "Stay until they have, since you must agree."
            )
            keep = Answer(_("never mind"), Command("hand-over", "off"), seat=seat)
            yield _optional(Kind.OWN_SEAT_OFFER, seat, text.format(name=name), [keep])
        elif answers := plays_here(playing, [seat]):
            line = Command("sit", f"{seat_line('sit', seat, playing.names).argument} {seat_commands.as_word()}")
            answers.append(Answer(_("someone else takes over here…"), line, needs_name=True))
            text = _("{name} would like to hand the seat over.").format(name=name)
            yield _optional(Kind.OPEN_SEAT, seat, text, answers)
    offered_elsewhere = playing.offered_seats | (playing.missing_seats if playing.waiting.missing else frozenset())
    stand_ins = sorted(playing.stand_in_seats.intersection(seats_to_ask_for(playing)) - offered_elsewhere)
    if stand_ins:
        text = _("A stand-in plays for {players}.").format(players=all_of(playing.names[seat] for seat in stand_ins))
        yield _optional(Kind.OPEN_SEAT, tuple(stand_ins), text, plays_here(playing, stand_ins))


def _optional(kind: Kind, about: bytes | int | tuple[object, ...], text: str, answers: list[Answer]) -> Ask:
    return Ask(kind=kind, about=about, urgency=Urgency.OPTIONAL, lines=[text], answers=answers, is_own=True)
