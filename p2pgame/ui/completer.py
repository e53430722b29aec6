"""Completion at the prompt: only what works now, with prices."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from p2pgame.text.choices import completions
from p2pgame.text.commands import CommandError, split_speaker
from p2pgame.ui.looks import verbs_now
from p2pgame.ui.session import Session


class MoveCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        session, line = self._session, document.text_before_cursor
        game, names = (session.node.story.game, session.node.story.names) if session.node else (None, [])
        try:
            speaker, _command = split_speaker(line, names)
        except CommandError:
            return
        if speaker is not None:
            line = line.rpartition(":")[2].lstrip()
        seat = session.seat if speaker is None else speaker
        for found in completions(line, game, names, seat, verbs_now(session)):
            yield Completion(found.line, -len(line), display=found.label, display_meta=found.note)
