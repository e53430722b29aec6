"""Makes and takes the signed notes that stay outside the log: chat, and the countdown for a rent claim."""

from collections import defaultdict

from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names, clean
from p2pgame.node import limits
from p2pgame.node.context import Context
from p2pgame.node.notices import Said
from p2pgame_protocol.notes import MAX_CHAT, Chat, Hold, Note

MAX_AGE = 64  # rounds; a note that is passed on from further back counts as a replay
MAX_HEARD = 1024  # signers whose latest note is remembered


class Notes:
    def __init__(self, context: Context, serial: int) -> None:
        """`serial` must be larger than any that an earlier run has used, as the time of day in milliseconds is."""
        self._context = context
        self._serial = serial
        self._own_allowance = limits.own_chat()
        self._latest: dict[tuple[bytes, type], int] = {}  # The latest serial of each kind of note from each signer.
        self._allowances: defaultdict[bytes | None, limits.TokenBucket] = defaultdict(limits.others_chat)

    def chat(self, speaker: int, text: str, height: int) -> Note:
        """Signs a line of chat. `speaker` counts among the players at this keyboard. Raises TableError."""
        text = clean(text, MAX_CHAT + 1)
        if not text:
            raise TableError(TableCode.NOTHING_TO_SAY)
        if len(text) > MAX_CHAT:
            raise TableError(TableCode.CHAT_TOO_LONG)
        if not self._own_allowance.spend(self._context.now):
            raise TableError(TableCode.CHAT_TOO_FAST)
        return self._context.identity.seal("note", Chat(*self._heading(height), speaker, text))

    def hold(self, seconds: int, height: int) -> Note:
        return self._context.identity.seal("note", Hold(*self._heading(height), seconds))

    def receive(self, note: Note, source: bytes, names: Names, height: int, *, is_guest: bool = False) -> bool:
        """Takes a note by the member who has these names, and shows it if it is chat. Says whether it was new."""
        body = note.body
        if not names or body.table != self._context.table_id or self._is_replay(note, source, height):
            return False
        self._remember(note)
        if isinstance(body, Chat):
            account = None if is_guest else body.signer  # All guests share one allowance.
            if not self._allowances[account].spend(self._context.now):
                return False
            self._context.outbox.notify(Said(names[body.speaker % len(names)], clean(body.text, MAX_CHAT)))
        return True

    def _is_replay(self, note: Note, source: bytes, height: int) -> bool:
        body = note.body
        if source != body.signer and body.number < height - MAX_AGE:
            return True
        return body.serial <= self._latest.get((body.signer, type(body)), -1)

    def _remember(self, note: Note) -> None:
        kind = note.body.signer, type(note.body)
        self._latest.pop(kind, None)  # It moves to the end, so the first entry is always the oldest.
        self._latest[kind] = note.body.serial
        if len(self._latest) > MAX_HEARD:
            oldest = next(iter(self._latest))
            del self._latest[oldest]
            self._allowances.pop(oldest[0], None)

    def _heading(self, height: int) -> tuple[bytes, bytes, int, int]:
        self._serial += 1
        return self._context.me, self._context.table_id, self._serial, height
