"""When a command would do something. Help, completion and the lobby's list offer a command only then."""

from p2pgame.bots.advice import debt_step
from p2pgame.client.dialogue import Dialogue
from p2pgame.client.seats import current_seat
from p2pgame.node import GameStatus
from p2pgame.text.wording.choices import trade_words


def still_playing(playing: GameStatus) -> list[int]:
    """Returns the seats here that are in the game, and that this node signs for."""
    if playing.is_over or not playing.seat_state.is_signer:
        return []
    return [seat for seat in playing.own_seats if not playing.game.players[seat].out]


def always(dialogue: Dialogue) -> bool:
    return True


def has_applicants(dialogue: Dialogue) -> bool:
    return bool(dialogue.status.applicants)


def is_admitted(dialogue: Dialogue) -> bool:
    return dialogue.status.is_admitted


def knows_rules(dialogue: Dialogue) -> bool:
    return dialogue.status.setup is not None


def is_seated_in_lobby(dialogue: Dialogue) -> bool:
    lobby = dialogue.status.lobby
    return lobby is not None and bool(lobby.own_seats) and not is_playing(dialogue)


def is_opener(dialogue: Dialogue) -> bool:
    """Says whether this node may change the seats and the rules."""
    lobby = dialogue.status.lobby
    return lobby is not None and lobby.may_change and not is_playing(dialogue)


def must_get_ready(dialogue: Dialogue) -> bool:
    lobby = dialogue.status.lobby
    return lobby is not None and lobby.question is not None and not is_playing(dialogue)


def can_remove_player(dialogue: Dialogue) -> bool:
    lobby = dialogue.status.lobby
    if lobby is None or not is_seated_in_lobby(dialogue):
        return False
    has_guest_to_remove = is_opener(dialogue) and bool(lobby.reserved_seats or lobby.unready_seats)
    return can_remove_bot(dialogue) or has_guest_to_remove or len(lobby.own_seats) > 1


def can_remove_bot(dialogue: Dialogue) -> bool:
    lobby = dialogue.status.lobby
    return lobby is not None and is_opener(dialogue) and any(seat.bot for seat in lobby.seats)


def is_playing(dialogue: Dialogue) -> bool:
    return dialogue.status.playing is not None


def has_seat(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and bool(dialogue.playing.own_seats)


def is_signer(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and dialogue.playing.seat_state.is_signer


def can_go_on(dialogue: Dialogue) -> bool:
    if not is_playing(dialogue):
        return False
    playing = dialogue.playing
    return bool(playing.waiting.missing or playing.is_asked) or (is_signer(dialogue) and playing.awaits_others)


def can_come_back(dialogue: Dialogue) -> bool:
    if not has_seat(dialogue):
        return False
    playing = dialogue.playing
    return playing.can_come_back or not playing.away_seats.isdisjoint(playing.own_seats)


def can_go_away(dialogue: Dialogue) -> bool:
    playing, seat = dialogue.status.playing, current_seat(dialogue.status)
    return playing is not None and not playing.is_asked and seat in set(still_playing(playing)) - playing.away_seats


def seats_to_ask_for(playing: GameStatus) -> list[int]:
    """Returns the seats of other people that a player here could ask for now."""
    seating, is_absent = playing.history.seating, playing.can_come_back
    if playing.is_over or playing.is_asked or is_absent or not seating.has_hand_overs:
        return []
    keys = {seat: seating.seats[seat].key for seat in playing.game.in_game() if seat not in playing.own_seats}
    return [seat for seat, key in keys.items() if key and key not in seating.closed]


def can_sit(dialogue: Dialogue) -> bool:
    if not is_playing(dialogue) or dialogue.playing.asking_for:
        return False
    playing = dialogue.playing
    if playing.split and playing.split.advised:
        return any(lost.can_sit for lost in playing.split.seats_to_decide)
    is_out = all(playing.game.players[seat].out for seat in playing.own_seats)
    has_free_seat = playing.history.seating.free_seat() is not None
    return bool(seats_to_ask_for(playing)) or (is_out and has_free_seat and not playing.is_over)


def has_seats_that_move(dialogue: Dialogue) -> bool:
    """Says whether a seat here could go to another computer."""
    playing = dialogue.status.playing
    if playing is None or playing.is_asked or not dialogue.is_on_network:
        return False
    return playing.history.seating.has_hand_overs and bool(still_playing(playing))


def can_rejoin(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and bool(dialogue.playing.rewind_request or _has_split_to_join(dialogue.playing))


def _has_split_to_join(playing: GameStatus) -> bool:
    return playing.split is not None and not playing.split.seats_to_decide


def can_rewind(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and dialogue.playing.is_asked


def has_offers(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and bool(dialogue.playing.game.offers)


def can_counter(dialogue: Dialogue) -> bool:
    seat = current_seat(dialogue.status)
    return seat is not None and "counter" in trade_words(dialogue.playing.game, seat)


def has_debt(dialogue: Dialogue) -> bool:
    seat = current_seat(dialogue.status)
    return seat is not None and dialogue.playing.game.debt_of(seat) is not None


def can_settle(dialogue: Dialogue) -> bool:
    seat = current_seat(dialogue.status)
    return seat is not None and has_debt(dialogue) and debt_step(dialogue.playing.game, seat) is not None


def has_bots(dialogue: Dialogue) -> bool:
    return is_playing(dialogue) and any(seat.bot for seat in dialogue.playing.history.seating.seats)


def has_claims(dialogue: Dialogue) -> bool:
    return dialogue.has_claims


def can_undo(dialogue: Dialogue) -> bool:
    if not is_signer(dialogue) or dialogue.playing.is_over:
        return False
    playing = dialogue.playing
    votes = playing.history.adapter.votes
    if votes.holds_game:
        return bool(playing.seats_asked_to_vote)
    return any(map(votes.latest_move, playing.own_seats))


def can_set_minutes(dialogue: Dialogue) -> bool:
    if not is_signer(dialogue):
        return is_opener(dialogue)
    playing = dialogue.playing
    return bool(still_playing(playing)) and not (playing.is_asked or playing.history.adapter.votes.holds_game)


def can_play_again(dialogue: Dialogue) -> bool:
    return has_seat(dialogue) and dialogue.playing.is_over


def has_invitations(dialogue: Dialogue) -> bool:
    return bool(dialogue.status.invitations)


def has_record(dialogue: Dialogue) -> bool:
    return dialogue.record is not None


def has_menu(dialogue: Dialogue) -> bool:
    return dialogue.is_human
