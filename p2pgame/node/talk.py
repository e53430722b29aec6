"""Chat and claim countdowns: signed notes that stay outside the log."""

from collections import defaultdict

from p2pgame.node import limits
from p2pgame.node.names import clean
from p2pgame.node.notices import Hindered, Hindrance, Names, Said
from p2pgame.node.post import Post
from p2pgame_protocol.notes import MAX_CHAT, Chat, Hold, Note

MAX_AGE = 64  # rounds; a relayed note from further back is a replay
MAX_HEARD = 1024  # signers whose latest note is remembered


class Talk:
    def __init__(self, post: Post, serial: int) -> None:
        """`serial` must be larger than any that an earlier run used, as the time of day in milliseconds is."""
        self._post = post
        self._serial = serial
        self._own_lines = limits.chat_lines(own=True)
        self._heard: dict[tuple[bytes, type], int] = {}
        self._lines: defaultdict[bytes | None, limits.Allowance] = defaultdict(lambda: limits.chat_lines(own=False))

    def chat(self, speaker: int, text: str, height: int) -> Note:
        line = clean(text, MAX_CHAT + 1)
        if not line:
            raise Hindered(Hindrance.NOTHING_TO_SAY)
        if len(line) > MAX_CHAT:
            raise Hindered(Hindrance.CHAT_TOO_LONG)
        if not self._own_lines.spend(self._post.now):
            raise Hindered(Hindrance.CHAT_TOO_FAST)
        return self._post.identity.seal("note", Chat(*self._heading(height), speaker, line))

    def hold(self, seconds: int, height: int) -> Note:
        return self._post.identity.seal("note", Hold(*self._heading(height), seconds))

    def hear(self, note: Note, source: bytes, names: Names, height: int, *, is_guest: bool = False) -> bool:
        """Takes a note by the member who has these names, and shows it if it is chat. Says whether it is news."""
        body = note.body
        kind = body.signer, type(body)
        is_replay = body.serial <= self._heard.get(kind, -1) or (
            source != body.signer and body.number < height - MAX_AGE
        )
        if is_replay or not names or body.table != self._post.table:
            return False
        self._heard.pop(kind, None)
        self._heard[kind] = body.serial
        if len(self._heard) > MAX_HEARD:
            oldest = next(iter(self._heard))
            del self._heard[oldest]
            self._lines.pop(oldest[0], None)
        if isinstance(body, Chat):
            if not self._lines[None if is_guest else body.signer].spend(self._post.now):  # guests share one allowance
                return False
            self._post.tell(Said(names[body.speaker % len(names)], clean(body.text, MAX_CHAT)))
        return True

    def _heading(self, height: int) -> tuple[bytes, bytes, int, int]:
        self._serial += 1
        return self._post.me, self._post.table, self._serial, height
