"""`--json`: one object a line out, one command a line in. docs/json.md describes the objects."""

import asyncio
import sys
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from p2pgame.bots.advice import obvious
from p2pgame.client import result
from p2pgame.client.answers import Ask, Kind
from p2pgame.client.guidance import FreshAsks, line_for, unfinished_business
from p2pgame.client.seat_asks import undecided_seats
from p2pgame.client.seats import needed_seats
from p2pgame.client.session import Session
from p2pgame.client.updates import Ended, Query, Refusal, Reply, Shortage, Update
from p2pgame.data import differences
from p2pgame.engine import Accept, Action, Bankrupt, Event, Finish, Reject, Resign, Rules
from p2pgame.engine.events import SEAT_FIELDS, SEATS_FIELDS, CardDrawn
from p2pgame.names import clean, short_id
from p2pgame.node import GameStatus, Invitation, LobbyStatus, Status
from p2pgame.node import notices as n
from p2pgame.record import table_moves as t
from p2pgame.record.setup import Setup
from p2pgame.record.table_moves import CameBack, GameStopped, SeatsChanged, TableEvent, WentAway
from p2pgame.text.reading.parser import MAX_LINE, spell, word_of
from p2pgame.text.wording.absence import summary_lines
from p2pgame.text.wording.looks import COLOURS, PIECES, looks
from p2pgame.text.wording.notices import tell_table
from p2pgame.text.wording.rulesheet import difference_lines
from p2pgame.ui.stdin import feed

NOTICE_CODES = {
    n.AreYouThere: "are-you-there",
    n.StillHere: "still-here",
    n.SaidNo: "said-no",
    n.TimeLeft: "time-left",
    n.SlowClocks: "slow-clocks",
    n.Confirmed: "confirmed",
    n.StaleFolder: "stale-folder",
    n.BadPeer: "bad-peer",
    n.Mismatch: "other-version",
    n.TurnedAway: "turned-away",
    n.SeatRequestEnded: "seat-request-ended",
    n.MissedStart: "missed-start",
    n.TableFull: "table-full",
}

# The node tells of these questions with notices, which have objects of their own. An offer has its event and a prompt.
ANNOUNCED = (Kind.SUMMARY, Kind.REWIND, Kind.PROPOSAL, Kind.DOOR, Kind.OFFER)
# These are followed by the prompts that are due.
PROMPTING = (n.Advanced, n.Unpaused, n.Started, n.Split, n.SaidNo, Refusal)

Json = dict[str, Any]


def emit(*objects: Json) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(objects))
    sys.stdout.buffer.flush()


class JsonView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._done = asyncio.Event()
        self._fresh = FreshAsks()
        self._summary_actions: list[str] = []
        emit({"type": "table", "port": session.network.port, "addresses": session.network.addresses()})

    async def run(self) -> None:
        reading = asyncio.create_task(feed(self._session, self._take))
        reading.add_done_callback(lambda _: self._done.set())
        try:
            await self._done.wait()
            if reading.done():
                reading.result()
        finally:
            reading.cancel()
            if not self._session.record:
                emit(*({"type": "text", "lines": [line]} for line in unfinished_business(self._session)))

    def show(self, updates: Sequence[Update]) -> None:
        status = self._session.status
        objects = [found for update in updates if (found := _as_json(update, status))]
        asks = [ask for ask in self._fresh.among(self._session.asks) if ask.wants_answer]
        objects += [_question(ask, status) for ask in asks if ask.kind not in ANNOUNCED]
        before, self._summary_actions = self._summary_actions, _summary_actions(self._session.asks, status)
        has_new_choice = bool(self._summary_actions) and self._summary_actions != before
        if status.playing and (has_new_choice or any(isinstance(update, PROMPTING) for update in updates)):
            objects += self._prompts(status, status.playing)
        if objects:
            emit(*objects)
        if self._session.is_done:
            self._done.set()

    def _take(self, line: str) -> None:
        if line.strip():
            self._session.take(line)
        else:
            self._session.note_key()

    def _prompts(self, status: Status, playing: GameStatus) -> list[Json]:
        if playing.is_asked and not status.options.autoplay:
            seats = [*(lost.seat for lost in undecided_seats(playing)), *playing.own_seats, 0]
            return [_prompt(playing, seats[0], self._summary_actions)] if self._summary_actions else []
        return [_prompt(playing, seat, self._actions(playing, seat)) for seat in needed_seats(status)]

    def _actions(self, playing: GameStatus, seat: int) -> list[str]:
        game = playing.game
        first = obvious(game, seat)
        actions = sorted(game.legal(seat), key=lambda action: (action != first, _rank(action)))
        # At a shared keyboard, a bare command is the prompted player's.
        name = "" if seat == self._session.seat else f"{playing.names[seat]}: "
        return [name + spell(action, playing.names, game) for action in actions]


def _summary_actions(asks: Sequence[Ask], status: Status) -> list[str]:
    """A program is not offered `continue`, with which it would play on alone."""
    answers = [answer for ask in asks if ask.kind is Kind.SUMMARY for answer in ask.answers]
    return [line_for(each, status, None, in_english=True) for each in answers if "continue" not in each.words]


def _prompt(playing: GameStatus, seat: int, actions: list[str]) -> Json:
    return {
        "type": "prompt",
        "player": playing.names[seat],
        "seat": seat,
        "round": playing.history.chain.height,
        "actions": actions,
        "state": playing.game.public() | {"names": playing.names},
    }


def _as_json(update: Update, status: Status) -> Json | None:
    """Returns the object for an update, or None for one that a program is not told of."""
    playing = status.playing
    match update:
        case n.Happened(event=t.UndoAsked() | t.LimitAsked()):
            return None  # Those who can answer get a vote.
        case n.Happened(number, event) if playing:
            fields = _named(_event_fields(event), playing.names) | _card_words(event, playing.game.rules)
            return {"type": "event", "round": number, **fields}
        case n.LobbyChanged() if status.lobby and status.setup:
            return _lobby(status.lobby, status.setup)
        case n.JoinRequested(applicant):
            return {"type": "request", "name": applicant.name, "code": applicant.code, "seat": applicant.wants_seat}
        case n.AwaitingAdmission(code):
            return {"type": "knocking", "code": code}
        case n.Started(resumed) if playing:
            return {
                "type": "started",
                "game": short_id(playing.history.chain.game),
                "players": playing.names,
                "you": [playing.names[seat] for seat in playing.own_seats],
                "resumed": resumed,
            }
        case Refusal(line, code, message):
            return {"type": "refused", "command": clean(line, MAX_LINE), "code": code, "message": message}
        case n.Waiting(missing) if missing:
            return {"type": "waiting", "for": [name for name, _ in missing], "why": [why for _, why in missing]}
        case n.Waiting():
            return {"type": "present"}
        case n.Said(name, text):
            return {"type": "chat", "player": name, "text": text}
        case n.ClaimCountdown(names, seconds):
            return {"type": "countdown", "for": names, "seconds": seconds}
        case n.Proposed(by, plan):
            return {"type": "proposal", "by": by, **_plan_fields(plan)}
        case n.DropPlan():
            return {"type": "proposal", "by": [], **_plan_fields(update)}
        case n.Split() if playing:
            return {"type": "split", **_split_fields(update, playing)}
        case n.RewindAsked(by, number, events_lost, draw_lost, is_where_they_left, revived):
            losses = {"events_lost": events_lost, "draw_lost": draw_lost, "seat_closed": False}
            asked = {"asked_by": by, "others": by, "round": number, "where_they_left": is_where_they_left}
            return {"type": "split", **asked, **losses, "revived": revived, "advised": False}
        case n.Rewound(number):
            return {"type": "rewound", "round": number}
        case n.Cheated(names, offence, number):
            return {"type": "cheat", "players": names, "offence": offence, "round": number}
        case Ended(record) if playing and status.setup:
            history = playing.history
            return {
                "type": "over",
                "winners": [playing.names[seat] for seat in playing.game.winners],
                "rounds": playing.history.chain.height,
                "head": playing.history.chain.head.hex(),
                "record": str(record),
                "unconfirmed": playing.history.unconfirmed(),
                "cheats": playing.cheats,
                "check": playing.moves_check,
                **result.facts(history.transfers, history.claims(), status.setup, history.people),
            }
        case Query(lines=lines):
            return {"type": "text", "lines": lines()}
        case Shortage():
            return {"type": "notice", "code": "no-houses", "message": update.text}
        case Reply(text):
            return {"type": "text", "lines": [text]}
        case n.OpenerMissing(name, is_missing=True):
            return {"type": "waiting", "for": [name], "why": [n.WaitReason.UNREACHABLE]}
        case n.OpenerMissing():
            return {"type": "present"}
        case _ if type(update) in NOTICE_CODES and not isinstance(update, Ended):
            return {"type": "notice", "code": NOTICE_CODES[type(update)], "message": tell_table(update)}
    return None


def _card_words(event: object, rules: Rules) -> Json:
    """A guest has no rule file in which to look up a card of the family's own."""
    if isinstance(event, CardDrawn) and (text := rules.card(event.deck, event.card).text):
        return {"text": text}
    return {}


def _lobby(lobby: LobbyStatus, setup: Setup) -> Json:
    present = [seat for seat in range(len(lobby.seats)) if seat not in lobby.reserved_seats]
    chosen = looks(setup.extras, len(lobby.seats))
    return {
        "type": "lobby",
        "players": [lobby.names[seat] for seat in present],
        "you": lobby.own_names,
        "watchers": lobby.spectators,
        "rules": setup.rules.name,
        "minutes": setup.time_limit / 60,
        "handicaps": {
            name: extras.cash for name, extras in zip(lobby.names, setup.extras, strict=False) if extras.cash
        },
        "pieces": [PIECES[chosen[seat].piece] for seat in present],
        "colours": [COLOURS[chosen[seat].colour] for seat in present],
        "bots": {seat.name: seat.bot for seat in lobby.seats if seat.bot},
        "awaited": lobby.awaited,
        "ready": [lobby.names[seat] for seat in present if lobby.seats[seat].key and seat not in lobby.unready_seats],
        "starting": lobby.is_starting,
        "differences": difference_lines(setup.rules, differences(setup.rules)),
    }


def _event_fields(event: Event | TableEvent) -> Json:
    match event:
        case SeatsChanged():
            return asdict(event)
        case t.HandedOver(player):
            return {"kind": "handed-over", "player": player}
        case WentAway(player):
            return {"kind": "away", "player": player}
        case CameBack(player):
            return {"kind": "back", "player": player}
        case GameStopped(winners, players):
            return {"kind": "game-ended", "winners": winners, "cause": "stopped", "players": players}
        case t.Agreed(player):
            return {"kind": "agreed", "player": player}
        case t.VoteFailed(player):
            return {"kind": "vote-failed", "player": player}
        case t.Undone(player):
            return {"kind": "undone", "player": player}
        case t.LimitSet(seconds):
            return {"kind": "time-limit", "seconds": seconds}
        case t.LastRound():
            return {"kind": "last-round"}
    fields: Json = msgspec.to_builtins(event)
    return fields


def _question(ask: Ask, status: Status) -> Json:
    playing = status.playing
    if playing and isinstance(ask.source, t.UndoAsked | t.LimitAsked):
        return _vote(ask.source, playing)
    if playing and ask.kind is Kind.HAND_OVER:
        return _hand_over(next(each for each in playing.seat_questions if each.id == ask.about))
    if isinstance(ask.source, Invitation):
        return {"type": "vote", "by": ask.source.by, "about": "rematch"}
    return {
        "type": "question",
        "about": ask.kind,
        "for": [playing.names[seat] for seat in ask.seats] if playing else [],
        "lines": [ask.title, *ask.lines],
        "answers": [line_for(answer, status, None, in_english=True) for answer in ask.answers],
    }


def _vote(request: t.UndoAsked | t.LimitAsked, playing: GameStatus) -> Json:
    vote: Json = {"type": "vote", "by": [playing.names[request.player]]}
    if isinstance(request, t.UndoAsked):
        later = [{"player": playing.names[seat], "move": word_of(action)} for seat, action in request.later]
        return vote | {"about": "undo", "move": word_of(request.move), "later": later}
    return vote | {"about": "minutes", "minutes": request.seconds / 60}


def _hand_over(question: n.SeatAsked) -> Json:
    return {
        "type": "handover",
        "player": question.player,
        "name": question.name,
        "keyboard": question.keyboard,
        "code": question.code,
        "missing": question.is_holder_gone and question.plan is not None,
        "yours": question.is_yours,
        **_plan_fields(question.plan or n.DropPlan((), frozenset())),
    }


def _plan_fields(plan: n.DropPlan) -> Json:
    return {"without": plan.without, "may_have_seen": plan.may_have_seen, "redraws": plan.earlier_redraws}


def _split_fields(split: n.Split, playing: GameStatus) -> Json:
    summary = split.summary
    return {
        "others": split.others,
        "id": split.id.hex(),
        "round": split.round,
        "events_lost": split.events_lost,
        "draw_lost": split.draw_lost,
        "seat_closed": summary.seat_closed,
        "revived": split.revived,
        "revived_there": split.revived_there,
        "advised": split.advised,
        "played_by": summary.played_by,
        "turns": summary.turns,
        "fortunes": [{"player": name, "before": before, "after": after} for name, before, after in summary.fortunes],
        "stand_in": [_named(_event_fields(event), playing.names) for event in summary.stand_in],
        "draws": summary.draws,
        "lone_draws": summary.lone_draws,
        "check": summary.check,
        "suspicions": split.suspicions,
        "out": summary.is_out,
        "players_out": summary.players_out,
        "ended": summary.is_over,
        "seats_lost": [lost.name for lost in summary.seats_lost],
        "joins_first": split.joins_first,
        "seconds_left": split.time_left,
        "lines": summary_lines(split, playing.game.rules),
    }


def _rank(action: Action) -> int:
    """Where Enter has no move, the first action is still a safe one."""
    return {Reject: 0, Bankrupt: 0, Accept: 1, Finish: 3, Resign: 4}.get(type(action), 2)


def _named(fields: Json, names: Sequence[str]) -> Json:
    """Puts names in the place of seats."""
    for field, value in fields.items():
        if field in SEAT_FIELDS and value is not None:
            fields[field] = names[value]
        elif field in SEATS_FIELDS:
            fields[field] = [names[seat] for seat in value]
        elif field == "legs":
            fields[field] = [_named(leg, names) for leg in value]
    return fields
