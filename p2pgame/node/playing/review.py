"""Coming back after an absence or a split. Nothing that was played without this node counts until it is accepted.

The node stays on its own fork, and follows the other in a preview. If its side should give way, it first asks for
its seat there, which confirms nothing. The others then wait for it, so the summary that its player reads stands
still. It joins them unasked only if nothing happened that a player could object to.
"""

import logging
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.node.context import Context
from p2pgame.node.frames import AcceptanceFrame, Rounds
from p2pgame.node.notices import Split, Suspicion
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.clock import GameClock
from p2pgame.node.playing.forks import Fork, Forks, Rival
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.preview import Preview
from p2pgame.node.playing.seat import OwnSeat
from p2pgame_protocol.messages import Act, Reveal, Round, recall_round

SEAT_TIMEOUT = 10.0  # seconds to wait for the seat, before the player is asked anyway
TELL_AFTER = 2.0  # seconds before the side that plays on is told of a split, which the other side may be mending
RESTART_GAP = 2.0  # seconds between previews, since each costs a replay
UNASKED_RETURNS = 100  # The protocol allows ten times as many, so nobody can use them up behind a player's back.

logger = logging.getLogger(__name__)


class Review:
    def __init__(
        self,
        context: Context,
        log: Log,
        *,
        peers: Peers,
        forks: Forks,
        seat: OwnSeat,
        admission: Admission,
        clock: GameClock,
        switch: Callable[[int, Sequence[Round]], None],
    ) -> None:
        """`switch` makes the log go back to a height, and on from there with other rounds."""
        self.split: Split | None = None  # What the player has been shown. `accept` accepts exactly this.
        self.preview: Preview | None = None
        self._context = context
        self._log = log
        self._peers = peers
        self._forks = forks
        self._seat = seat
        self._admission = admission
        self._clock = clock
        self._switch = switch
        self._others: frozenset[bytes] = frozenset()
        self._gives_way = False
        self._declined: frozenset[bytes] = frozenset()  # The player has chosen to play on without these peers.
        self._ticket: bytes | None = None
        self._caught_up_at: float | None = None
        self._next_start_at = 0.0
        self._review_own_log()

    @property
    def is_reading(self) -> bool:
        """Says whether this node means to give way, and has not yet."""
        return self.preview is not None and self._gives_way

    @property
    def is_asking_player(self) -> bool:
        return self.split is not None and self.split.advised

    def take_rounds(self, peer: bytes, answer: Rounds) -> None:
        if self.preview and peer in self._others:
            self.preview.take(peer, answer)

    def update(self) -> None:
        if self._log.stands_behind:
            self._follow_rival(self._forks.best())
        if self.preview and self.preview.is_caught_up:
            self._decide(self.preview)
        self._publish_reading()

    def accept(self) -> None:
        """Joins the other fork, as far as the player has been shown it."""
        if not (self.preview and self.split):
            raise TableError(TableCode.NO_OTHER_FORK)
        split = self.split
        self._join(self.preview, split.summary.height)
        self._clock.set_left(split.time_left)
        self._log.note_check(split.summary.check)  # The rounds in a save of release 0.1.0 were never checked.

    def decline(self) -> None:
        """Stays on this fork. The other is still offered, but the player is no longer asked."""
        if self.is_asking_player and self._log.stands_behind:
            self._declined = self._others
            self._set_gives_way(False)

    def close(self) -> None:
        self.preview = self.split = self._ticket = self._caught_up_at = None
        self._others = frozenset()
        self._gives_way = False
        self._publish_reading()

    def _review_own_log(self) -> None:
        """Release 0.1.0 followed others unasked, so its saves can hold rounds that their player never accepted."""
        log = self._log
        stretch = log.history.standing.unconfirmed.get(self._context.me)
        if stretch is None or log.stands_behind:
            return
        rounds = [recall_round(raws) for raws in log.journal.rounds(stretch.first)]
        self._open(Fork(stretch.first, log.chain.heads[stretch.first + 1], rounds[0]))
        assert self.preview
        for messages in rounds:
            self.preview.add(messages)
        self.preview.is_caught_up = self._gives_way = True

    def _open(self, fork: Fork) -> None:
        self.preview = Preview(self._context, self._log, self._peers, self._forks, fork)
        self._next_start_at = self._context.now + RESTART_GAP

    def _follow_rival(self, rival: Rival | None) -> None:
        """Keeps the preview on the fork that is most worth joining."""
        if self.preview and self._is_outdated(self.preview, rival):
            self.close()
        if rival is None or self._seat.state.is_leaving:
            if not self._forks.by_peer.keys() & self._declined:
                self._declined = frozenset()
            return
        if not self.preview and self._context.now >= self._next_start_at:
            self._open(rival.fork)
        if self.preview:
            self._others = rival.peers
            self._set_gives_way(rival.should_give_way and not rival.peers <= self._declined)
            self.preview.fetch(rival.peers)

    def _is_outdated(self, preview: Preview, rival: Rival | None) -> bool:
        chain, fork = self._log.chain, preview.fork
        if not chain.has(fork.number, fork.messages[0].body.parent) or chain.has(fork.number + 1, fork.hash):
            return True
        if not self._others:  # It was this node's own log that was in question, and that has been gone back on.
            return True
        if preview.absence.is_playing != self._log.is_playing(self._log.seating):
            return True
        if rival is None:  # A question stays open when those who played on have only gone home.
            is_anyone_here = not self._others.isdisjoint(self._peers.statuses)
            return is_anyone_here or not self.is_asking_player
        return rival.fork.hash != fork.hash or 2 * len(rival.peers & preview.diverged) > len(rival.peers)

    def _set_gives_way(self, gives_way: bool) -> None:
        if gives_way != self._gives_way:
            self._gives_way = gives_way
            self.split = self._ticket = self._caught_up_at = None

    def _decide(self, preview: Preview) -> None:
        """Takes the next step, now that the whole of the other fork is known."""
        now, seating = self._context.now, preview.history.seating
        if self._caught_up_at is None:
            self._caught_up_at = now
            self._ticket = seating.ticket(self._context.me)
        if not self._gives_way:
            others_give_way = all(self._peers.statuses[peer].is_reading for peer in self._linked_others())
            if others_give_way:
                self.split = None
            elif now >= self._caught_up_at + TELL_AFTER:
                self._show(preview)
            return
        # After a second drop the ticket is another. The node then waits for its player's answer before it asks again.
        awaits_seat = self._context.me in seating.away and self._ticket == seating.ticket(self._context.me)
        awaits_seat = awaits_seat and self._ticket is not None and not preview.history.chain.is_over
        awaits_seat = awaits_seat and seating.changes[self._context.me] < UNASKED_RETURNS
        if awaits_seat and self._ticket:
            self._admission.ask_with(self._ticket)
        if self.split is None and self._needs_no_answer(preview):
            self._join(preview, preview.history.chain.height)
        elif self.split or not awaits_seat or now >= self._caught_up_at + SEAT_TIMEOUT:
            self._show(preview)

    def _needs_no_answer(self, preview: Preview) -> bool:
        """Says whether the node may join the other fork by itself."""
        log, absence, number = self._log, preview.absence, preview.fork.number
        has_signed_there = any(body.signer == self._context.me for each in preview.rounds for _, body in each)
        if self._loses_rounds(preview) and has_signed_there and self._context.me in preview.history.yet_to_accept():
            return False  # The node would go on to accept an ending there by itself.
        theirs = preview.history.chain
        if self._holds_kept_move(preview) or log.moves_given_up(theirs.height, theirs.head):
            return False
        was_playing = log.history.has_vouched_beyond(self._context.me, number) or log.is_playing(log.seating)
        if not was_playing and not absence.has_missed_rounds:
            return True  # Spectators, and players who were out before the fork, are never asked.
        if self._was_given_up(preview.fork):
            return False
        if self._loses_rounds(preview) and (log.events_since(number) or log.chain.is_drawing):
            return False
        if not absence.has_missed_rounds:
            return True
        me, seating = self._context.me, preview.history.seating
        return absence.is_harmless and me in seating.signers and seating.changes[me] <= UNASKED_RETURNS

    def _holds_kept_move(self, preview: Preview) -> bool:
        """Says whether the other fork makes a move of this node's that this fork was made without."""
        own = (body for messages in preview.rounds for _, body in messages if body.signer == self._context.me)
        has_moves = any(isinstance(body, Act) and (body.moves or body.leaving) for body in own)
        return has_moves and self._loses_rounds(preview)

    def _was_given_up(self, fork: Fork) -> bool:
        abandoned = {message.content for message in recall_round(self._log.journal.abandoned(fork.number))}
        return all(message.content in abandoned for message in fork.messages)

    def _loses_rounds(self, preview: Preview) -> bool:
        chain = self._log.chain
        return preview.fork.number < chain.height and not chain.has(preview.fork.number + 1, preview.fork.hash)

    def _show(self, preview: Preview) -> None:
        """Tells the player of the other fork, once. After that only what this fork would lose is kept up to date."""
        log, number = self._log, preview.fork.number
        loses_rounds = self._loses_rounds(preview)
        events_lost = log.events_since(number) if loses_rounds else 0
        draw_lost = loses_rounds and log.chain.is_drawing
        revived = log.moves_given_up(number, log.chain.heads[number])
        if self.split:
            self.split = replace(self.split, events_lost=events_lost, draw_lost=draw_lost, revived=revived)
            return
        summary = preview.absence.summary()
        others = tuple(name for peer in sorted(self._others - preview.diverged) for name in self._peers.names_of(peer))
        self.split = Split(
            others=others or summary.played_by,
            round=number,
            events_lost=events_lost,
            draw_lost=draw_lost,
            advised=self._gives_way,
            was_declined=bool(self._declined) and self._others <= self._declined,
            summary=summary,
            suspicions=self._suspicions(preview),
            time_left=self._clock.reported(preview.history),
            revived=revived,
            revived_there=log.moves_given_up(summary.height, summary.head),
        )
        self._context.outbox.notify(self.split)

    def _suspicions(self, preview: Preview) -> tuple[Suspicion, ...]:
        log, fork = self._log, preview.fork
        droppers = [body.signer for _, body in fork.messages]
        if not log.stands_behind:
            return ()
        found = []
        if preview.history.chain.is_half_full:
            found.append(Suspicion.LOG_FILLED)
        links = [self._context.links[key] for key in droppers if key in self._context.links]
        was_dropped = self._context.me not in droppers and not preview.absence.summary().had_left
        if was_dropped and any(link.since <= log.advanced_at for link in links):
            found.append(Suspicion.LINK_HELD)
        # Only the first draw after the fork is one that they can have walked away from.
        own = (message for number in range(fork.number, fork.number + 2) for message in log.journal.signed(number))
        if any(isinstance(body, Reveal) and log.chain.has(body.number, body.parent) for _, body in recall_round(own)):
            found.append(Suspicion.SAW_DRAW)
        if self._holds_kept_move(preview):
            found.append(Suspicion.KEPT_MOVE)
        return tuple(found)

    def _join(self, preview: Preview, height: int) -> None:
        log, number = self._log, preview.fork.number
        logger.info("Joining another fork at round %d, from height %d to %d", number, log.chain.height, height)
        self.close()
        self._declined = frozenset()
        self._next_start_at = 0.0
        if not log.chain.has(number + 1, preview.fork.hash):
            self._switch(number, preview.rounds[: height - number])
        if not log.stands_behind:
            self._peers.publish(AcceptanceFrame(log.accept_head().raw))
        self._peers.send_status()

    def _linked_others(self) -> set[bytes]:
        return self._peers.statuses.keys() & self._others

    def _publish_reading(self) -> None:
        if self._peers.is_reading != self.is_reading:
            self._peers.is_reading = self.is_reading
            self._peers.send_status()
