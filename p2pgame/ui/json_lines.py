"""`--json`: one object a line out, one command a line in. docs/json.md describes the objects."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from p2pgame.bots.advice import obvious
from p2pgame.client.line import seat_of
from p2pgame.client.seats import needed_seats
from p2pgame.client.session import Session
from p2pgame.client.updates import Ended, Query, Question, Refusal, Reply, Update
from p2pgame.data import differences
from p2pgame.engine import Accept, Action, Bankrupt, Finish, Reject, Resign
from p2pgame.engine.events import SEAT_FIELDS, SEATS_FIELDS
from p2pgame.names import clean, short_id
from p2pgame.node import GameStatus, Status
from p2pgame.node import notices as n
from p2pgame.text.errors import CommandError
from p2pgame.text.notices import tell_table
from p2pgame.text.parser import MAX_LINE, spell
from p2pgame.text.rulesheet import difference_lines
from p2pgame.ui.stdin import feed

NOTICE_CODES = {
    n.Resting: "resting",
    n.StaleFolder: "stale-folder",
    n.BadPeer: "bad-peer",
    n.Mismatch: "other-version",
    n.TurnedAway: "turned-away",
}

Json = dict[str, Any]


def emit(*objects: Json) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(objects))
    sys.stdout.buffer.flush()


class JsonView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._done = asyncio.Event()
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

    def show(self, updates: Sequence[Update]) -> None:
        status = self._session.status
        objects = [found for update in updates if (found := _as_json(update, status))]
        if status.playing and any(isinstance(update, n.Advanced | n.Started | Refusal) for update in updates):
            objects += [self._prompt(status.playing, seat) for seat in needed_seats(status)]
        if objects:
            emit(*objects)
        if self._session.is_done:
            self._done.set()

    def _take(self, line: str) -> None:
        if line.strip():
            self._session.take(line)

    def _prompt(self, playing: GameStatus, seat: int) -> Json:
        game, names = playing.game, playing.names
        first = obvious(game, seat)
        actions = sorted(game.legal(seat), key=lambda action: (action != first, _rank(action)))
        return {
            "type": "prompt",
            "player": names[seat],
            "seat": seat,
            "round": playing.history.chain.height,
            "actions": [self._addressed(playing, seat, spell(action, names, game)) for action in actions],
            "state": game.public() | {"names": names},
        }

    def _addressed(self, playing: GameStatus, seat: int, line: str) -> str:
        """At a shared keyboard a command names its player, unless it could be nobody else's."""
        if len(playing.own_seats) == 1:
            return line
        with suppress(CommandError):
            if seat_of(self._session.read(line), self._session.status) == seat:
                return line
        return f"{playing.names[seat]}: {line}"


def _as_json(update: Update, status: Status) -> Json | None:
    """Returns the object for an update, or None for one that a program is not told of."""
    playing = status.playing
    match update:
        case n.Happened(number, event) if playing:
            fields = asdict(event) if isinstance(event, n.SeatsChanged) else msgspec.to_builtins(event)
            return {"type": "event", "round": number, **_named(fields, playing.names)}
        case n.LobbyChanged() if status.lobby and status.setup:
            return {
                "type": "lobby",
                "players": status.lobby.names,
                "you": status.lobby.own_names,
                "watchers": status.lobby.spectators,
                "rules": status.setup.rules.name,
                "differences": difference_lines(status.setup.rules, differences(status.setup.rules)),
            }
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
            return {"type": "proposal", "by": by, "without": plan.without, "closes": plan.closes}
        case n.DropPlan(without, closes):
            return {"type": "proposal", "by": [], "without": without, "closes": closes}
        case n.Split():
            return {"type": "split", **asdict(update)}
        case n.Rewound(number):
            return {"type": "rewound", "round": number}
        case n.Cheated(names, offence, number):
            return {"type": "cheat", "players": names, "offence": offence, "round": number}
        case Ended(record) if playing:
            return {
                "type": "over",
                "winners": [playing.names[seat] for seat in playing.game.winners],
                "rounds": playing.history.chain.height,
                "head": playing.history.chain.head.hex(),
                "record": str(record),
            }
        case Query(lines=lines):
            return {"type": "text", "lines": lines()}
        case Reply(text) | Question(_, text):
            return {"type": "text", "lines": [text]}
        case n.Resting() | n.StaleFolder() | n.BadPeer() | n.Mismatch() | n.TurnedAway():
            return {"type": "notice", "code": NOTICE_CODES[type(update)], "message": tell_table(update)}
    return None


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
