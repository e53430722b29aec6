"""`--json`: one object a line out, one command a line in. docs/json.md describes the objects."""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from p2pgame.bots.advice import obvious
from p2pgame.data import differences
from p2pgame.engine import Accept, Action, Bankrupt, Finish, Reject, Resign
from p2pgame.engine.events import SEAT_FIELDS, SEATS_FIELDS
from p2pgame.node import notices as n
from p2pgame.node.lobby import names_in
from p2pgame.node.names import clean
from p2pgame.node.node import Node
from p2pgame.text.commands import MAX_LINE, CommandError, spell
from p2pgame.text.notices import tell_table
from p2pgame.text.rulesheet import difference_lines
from p2pgame.ui.keyboard import needed_seats, read_move
from p2pgame.ui.looks import look
from p2pgame.ui.news import Ended, Look, News, Question, Rejected, Remark
from p2pgame.ui.session import Session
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
        emit({"type": "table", "port": session.mesh.port, "addresses": session.addresses()})

    async def run(self) -> None:
        reading = asyncio.create_task(feed(self._session, self._take))
        reading.add_done_callback(lambda _: self._done.set())
        try:
            await self._done.wait()
            if reading.done():
                reading.result()
        finally:
            reading.cancel()

    def show(self, news: Sequence[News]) -> None:
        objects = [each for item in news for each in self._objects(item)]
        node = self._session.node
        if node and any(isinstance(item, n.Advanced | n.Started | Rejected) for item in news):
            objects += self._prompts(node)
        if objects:
            emit(*objects)
        if self._session.is_done:
            self._done.set()

    def _take(self, line: str) -> None:
        if line.strip():
            self._session.submit(line)

    def _prompts(self, node: Node) -> Iterator[Json]:
        game, names = node.story.game, node.story.names
        for seat in [] if self._session.table.habits.autoplay else needed_seats(node):
            first = obvious(game, seat)
            actions = sorted(game.legal(seat), key=lambda action: (action != first, _rank(action)))
            yield {
                "type": "prompt",
                "player": names[seat],
                "seat": seat,
                "round": node.ledger.chain.height,
                "actions": [self._addressed(node, seat, spell(action, names, game)) for action in actions],
                "state": game.public() | {"names": names},
            }

    def _addressed(self, node: Node, seat: int, line: str) -> str:
        """At a shared keyboard a command names its player, unless it could be nobody else's."""
        if len(node.hand.seats) > 1:
            with suppress(CommandError):
                if read_move(node, line, None)[0] == seat:
                    return line
            return f"{node.story.names[seat]}: {line}"
        return line

    def _objects(self, item: News) -> Iterator[Json]:
        session = self._session
        phase = session.table.phase
        match item:
            case n.Happened(number, event):
                fields = asdict(event) if isinstance(event, n.SeatsChanged) else msgspec.to_builtins(event)
                yield {"type": "event", "round": number, **_named(fields, session.table.node.story.names)}
            case n.LobbyChanged() if (room := session.table.room) and session.setup:
                yield {
                    "type": "lobby",
                    "players": [seat.name for seat in room.seats],
                    "you": names_in(room, session.table.post.me),
                    "watchers": [guest.name for guest in room.guests],
                    "rules": session.setup.rules.name,
                    "differences": difference_lines(session.setup.rules, differences(session.setup.rules)),
                }
            case n.Knocked(applicant):
                yield {"type": "request", "name": applicant.name, "code": applicant.code, "seat": applicant.wants_seat}
            case n.AtTheDoor(code):
                yield {"type": "knocking", "code": code}
            case n.Started(resumed) if isinstance(phase, Node):
                yield {
                    "type": "started",
                    "game": session.game,
                    "players": phase.story.names,
                    "you": phase.story.names_of([session.table.post.me]),
                    "resumed": resumed,
                }
            case Rejected(line, code, message):
                yield {"type": "refused", "command": clean(line, MAX_LINE), "code": code, "message": message}
            case n.Waiting(missing) if missing:
                yield {"type": "waiting", "for": [name for name, _ in missing], "why": [why for _, why in missing]}
            case n.Waiting():
                yield {"type": "present"}
            case n.Said(name, text):
                yield {"type": "chat", "player": name, "text": text}
            case n.Holding(names, seconds):
                yield {"type": "countdown", "for": names, "seconds": seconds}
            case n.Proposed(by, plan):
                yield {"type": "proposal", "by": by, "without": plan.without, "closes": plan.closes}
            case n.Plan(without, closes):
                yield {"type": "proposal", "by": [], "without": without, "closes": closes}
            case n.Split():
                yield {"type": "split", **asdict(item)}
            case n.Rewound(number):
                yield {"type": "rewound", "round": number}
            case n.Cheated(names, offence, number):
                yield {"type": "cheat", "players": names, "offence": offence, "round": number}
            case Ended(record) if isinstance(phase, Node):
                chain, story = phase.ledger.chain, phase.story
                winners = [story.names[seat] for seat in story.game.winners]
                yield {
                    "type": "over",
                    "winners": winners,
                    "rounds": chain.height,
                    "head": chain.head.hex(),
                    "record": str(record),
                }
            case Look():
                yield {"type": "text", "lines": look(session, item)}
            case Remark(text) | Question(_, text):
                yield {"type": "text", "lines": [text]}
            case n.Resting() | n.StaleFolder() | n.BadPeer() | n.Mismatch() | n.TurnedAway():
                yield {"type": "notice", "code": NOTICE_CODES[type(item)], "message": tell_table(item)}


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
