"""Coming back after an absence or a split. Nothing that was played without this node counts until it is accepted.

The node stays on its own fork, and follows the other in a preview. If its side should give way, it first asks for
its seat there, which confirms nothing. The others then wait for it, so the summary that its player reads stands
still. It joins them unasked only if that changes nothing that a player could object to.

A node that has lost a seat there asks for nothing by itself, since someone may only have switched it on. Its player
says for each such seat whether to play it here again, or to leave it where it is.

An answer is for what was shown. When this node's own log changes under an open question, the question is put again.
"""

import logging
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import Names
from p2pgame.node.context import Context
from p2pgame.node.frames import AcceptanceFrame, Rounds
from p2pgame.node.notices import Split, Suspicion
from p2pgame.node.playing.admission import Admission
from p2pgame.node.playing.clock import GameClock
from p2pgame.node.playing.forks import Fork, Forks, Rival
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.loss import Loss
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.preview import Premises, Preview
from p2pgame.node.playing.seat import OwnSeat
from p2pgame.node.playing.seat_wishes import SeatWishes
from p2pgame.record.history import History
from p2pgame_protocol.messages import Reveal, Round, recall_round

SEAT_TIMEOUT = 10.0  # seconds to wait for the seat, before the player is asked anyway
TELL_AFTER = 2.0  # seconds before the side that plays on is told of a split, which the other side may be mending
STAYED_AFTER = 4.0  # seconds before a spectator believes that players who were dropped do not give way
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
        wishes: SeatWishes,
        clock: GameClock,
        switch: Callable[[int, Sequence[Round]], None],
    ) -> None:
        """`switch` makes the log go back to a height, and on from there with other rounds."""
        self.split: Split | None = None  # What the player has been shown. `accept` accepts exactly this.
        self.preview: Preview | None = None
        self._answered_sit: set[int] = set()  # The lost seats that the player has said `sit` for, to this split.
        self._context = context
        self._log = log
        self._peers = peers
        self._forks = forks
        self._seat = seat
        self._admission = admission
        self._wishes = wishes
        self._clock = clock
        self._switch = switch
        self._others: frozenset[bytes] = frozenset()
        self._gives_way = False
        self._declined: frozenset[bytes] = frozenset()  # The player has chosen to play on without these peers.
        self._ticket: bytes | None = None
        self._caught_up_at: float | None = None
        self._next_start_at = 0.0
        self._with_larger_side_at = context.awake  # When it was last seen that no larger side had stayed behind.
        self._measured_at = b""  # This node's head when the split's loss was worked out.
        self._told_id = b""  # The id of the split when the player was last told of it.
        self._review_own_log()

    @property
    def is_reading(self) -> bool:
        """Says whether this node means to give way, and has not yet."""
        return self.preview is not None and self._gives_way

    @property
    def is_asking_player(self) -> bool:
        return self.split is not None and self.split.advised

    def place_to_sit(self) -> tuple[History, bytes | None]:
        """Returns the fork on which seats are asked for, and a name for it unless it is this node's own.

        It is the other fork while the player is being asked about that.
        """
        if self.preview and self.is_asking_player:
            return self.preview.history, self.preview.fork.hash
        return self._log.history, None

    def seats_wanted(self) -> frozenset[int]:
        """Returns the lost seats that the player has asked for under this very summary, and is still asking for."""
        return frozenset(self._answered_sit & {wish.seat for wish in self._wishes.open})

    def take_rounds(self, peer: bytes, answer: Rounds) -> None:
        if self.preview and peer in self._others:
            self.preview.take(peer, answer)

    def update(self) -> None:
        self._return_to_larger_side()
        if self._log.stands_behind:
            self._follow_rival(self._forks.best())
        if self.preview and self.preview.is_caught_up:
            self._decide(self.preview)
        self._publish_reading()

    def refresh(self, *, may_ask: bool) -> None:
        """Keeps the question true of this node's own log. Call this at the end of each step."""
        preview = self.preview
        if preview and preview.premises != Premises.of(self._log, preview.fork, self._context.me):
            self.close()
        if not (preview and self.split):
            return
        if self._measured_at != self._log.chain.head:
            self.split = self._with_loss(self.split, preview)
        if may_ask and self.split.advised and self.split.id != self._told_id:
            self._tell(self.split)

    def accept(self) -> None:
        """Joins the other fork, as far as the player has been shown it."""
        if not (self.preview and self.split):
            raise TableError(TableCode.NO_OTHER_FORK)
        self._accept(self.preview, self.split, self.split.summary.height)

    def decide_on(self, seat: int, *, wants_it: bool) -> None:
        """Takes the player's word on a lost seat. With the last of them, the summary may be accepted.

        If they want a seat, it is accepted only once that seat is back, unless the summary has told them that this
        node must join first. The others can hand nothing over while they wait for it to sign.
        """
        assert self.split and self.preview
        given = tuple(other for other in self.split.given if other != seat)
        self.split = replace(self.split, given=given if wants_it else (*given, seat))
        if wants_it:
            self._answered_sit.add(seat)
        if self._is_decided(self.split) and (self.split.joins_first or not self.split.seats_to_decide):
            self.accept()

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

    def _return_to_larger_side(self) -> None:
        """Players who have only just come back get the time to say that they give way."""
        height = self._forks.height_of_larger_side()
        if height is None:
            self._with_larger_side_at = self._context.awake
        elif self._context.awake > self._with_larger_side_at + STAYED_AFTER:
            self._with_larger_side_at = self._context.awake
            self.close()
            self._switch(height, [])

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
        if self.preview and not self._is_still_offered(self.preview, rival):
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

    def _is_still_offered(self, preview: Preview, rival: Rival | None) -> bool:
        if rival is None:  # A question stays open when those who played on have only gone home.
            return self.is_asking_player and self._others.isdisjoint(self._peers.statuses)
        return rival.fork.hash == preview.fork.hash and 2 * len(rival.peers & preview.diverged) <= len(rival.peers)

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
        if self.split and self._has_seat_again(self.split, preview):
            return
        if self.split and not self.split.joins_first and self._must_join_first(preview):
            self._show(preview)
        if not self._gives_way:
            others_give_way = all(self._peers.statuses[peer].is_reading for peer in self._linked_others())
            if others_give_way:
                self.split = None
            elif self.split is None and now >= self._caught_up_at + TELL_AFTER:
                self._show(preview)
            return
        # After a second drop the ticket is another. The node then waits for its player's answer before it asks again.
        awaits_seat = self._context.me in seating.away and self._ticket == seating.ticket(self._context.me)
        awaits_seat = awaits_seat and self._ticket is not None and not preview.history.chain.is_over
        awaits_seat = awaits_seat and seating.changes[self._context.me] < UNASKED_RETURNS
        awaits_seat = awaits_seat and not preview.absence.seats_lost()
        if awaits_seat and self._ticket:
            self._admission.ask_with(self._ticket)
        if self.split:
            return
        if self._needs_no_answer(preview):
            self._join(preview, preview.history.chain.height)
        elif not awaits_seat or now >= self._caught_up_at + SEAT_TIMEOUT:
            self._show(preview)

    def _has_seat_again(self, split: Split, preview: Preview) -> bool:
        """Follows up a seat that the player asked for under this summary, and says whether one has come.

        If all that they wanted has come, and nothing else has happened there since, the player has accepted all of it.
        Otherwise there is a new summary.
        """
        theirs, height, me = preview.history, split.summary.height, self._context.me
        regained = [each for each in theirs.transfers if each.round >= height and each.receiver == me]
        if not (regained and split.advised and split.summary.seats_lost):
            return False
        wanted = {(wish.seat, wish.name) for wish in self._wishes.open if wish.seat in self._answered_sit}
        has_all_it_wants = {(each.seat, theirs.seating.seats[each.seat].name) for each in regained} == wanted
        has_no_other_round = theirs.chain.height == height + len(regained)
        is_as_shown = has_no_other_round and preview.absence.summary().check is split.summary.check
        if self._is_decided(split) and has_all_it_wants and is_as_shown:
            self._accept(preview, split, theirs.chain.height)
        else:
            for each in regained:
                self._wishes.withdraw(each.seat)
            self._show(preview)
        return True

    def _must_join_first(self, preview: Preview) -> bool:
        is_awaited = self._context.me in preview.history.seating.signers
        return self._gives_way and is_awaited and bool(preview.absence.seats_lost())

    def _is_decided(self, split: Split) -> bool:
        return all(lost.seat in self.seats_wanted() for lost in split.seats_to_decide)

    def _accept(self, preview: Preview, split: Split, height: int) -> None:
        self._wishes.carry_over(preview.fork.hash)
        self._join(preview, height)
        self._clock.set_left(split.time_left, is_new_limit=split.summary.new_time_limit is not None)
        self._log.note_check(split.summary.check)  # The rounds in a save of release 0.1.0 were never checked.

    def _needs_no_answer(self, preview: Preview) -> bool:
        """Says whether joining changes nothing that the player could object to, and revives no move of theirs."""
        log, theirs, me = self._log, preview.history.chain, self._context.me
        if log.moves_given_up(theirs.height, theirs.head):
            return False
        if self._only_watches(preview):
            return True
        has_seat = me in theirs.seating.signers and theirs.seating.changes[me] <= UNASKED_RETURNS
        return has_seat and preview.absence.is_harmless and not self._undoes_anything(preview)

    def _only_watches(self, preview: Preview) -> bool:
        """Says whether this node has no part in either fork, as a spectator, or a player who was out before them."""
        has_part_here = bool(preview.premises.seats)
        has_vouched = self._log.history.has_vouched_beyond(self._context.me, preview.fork.number)
        return not (has_part_here or has_vouched or preview.absence.concerns_key)

    def _undoes_anything(self, preview: Preview) -> bool:
        """Says whether joining would take back what the player was shown, or their giving up of that very fork."""
        fork = preview.fork
        if preview.premises.has_fork:
            return False
        loss = Loss.of(self._log, fork.number)
        abandoned = {message.content for message in recall_round(self._log.journal.abandoned(fork.number))}
        was_given_up = all(message.content in abandoned for message in fork.messages)
        return bool(loss.events) or loss.has_draw or was_given_up

    def _show(self, preview: Preview) -> None:
        """Tells the player of the other fork. The summary then stands still, even if that fork goes on."""
        summary, joins_first = preview.absence.summary(), self._must_join_first(preview)
        if joins_first:  # Asking now means more than it did, so the player must say it again.
            self._wishes.withdraw()
        split = Split(
            others=self._names_of_others(preview) or summary.played_by,
            round=preview.fork.number,
            events_lost=0,
            draw_lost=False,
            advised=self._gives_way,
            was_declined=bool(self._declined) and self._others <= self._declined,
            summary=summary,
            suspicions=self._suspicions(preview),
            time_left=self._clock.reported(preview.history),
            joins_first=joins_first,
        )
        self.split = self._with_loss(split, preview)
        self._tell(self.split)

    def _names_of_others(self, preview: Preview) -> Names:
        """A computer that has been seated only on the other fork goes by the names that it has there."""
        newcomers = set(preview.history.seating.owners) - set(self._log.seating.owners)
        names: list[str] = []
        for peer in sorted(self._others - preview.diverged):
            names += preview.history.names_of([peer]) if peer in newcomers else self._peers.names_of(peer)
        return tuple(dict.fromkeys(names))

    def _with_loss(self, split: Split, preview: Preview) -> Split:
        """Fills in what the answers would cost on this node's own fork, as it is now. A new cost needs new answers."""
        self._measured_at = self._log.chain.head
        loss = Loss.of(self._log, split.round)
        keeps_rounds = preview.premises.has_fork
        suspicions = split.suspicions
        may_be_news = loss.has_draw or not split.loss  # Once the split has been shown, only a new draw can add this.
        if may_be_news and not keeps_rounds and self._may_have_shown_draw(preview):
            suspicions = tuple(dict.fromkeys([*suspicions, Suspicion.SAW_DRAW]))
        measured = replace(
            split,
            suspicions=suspicions,
            events_lost=0 if keeps_rounds else loss.events,
            draw_lost=loss.has_draw and not keeps_rounds,
            revived=loss.revived,
            revived_there=self._log.moves_given_up(split.summary.height, split.summary.head),
            loss=loss.id,
        )
        return measured if measured.id == split.id else replace(measured, given=())

    def _tell(self, split: Split) -> None:
        self._told_id = split.id
        self._answered_sit.clear()
        self._context.outbox.notify(split)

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
        if preview.absence.holds_own_move:
            found.append(Suspicion.KEPT_MOVE)
        return tuple(found)

    def _may_have_shown_draw(self, preview: Preview) -> bool:
        """Says whether this node has revealed its part of a draw that the other fork may have walked away from.

        That is one that was under way where the forks part, or is so now, or that a signer of theirs had a part in.
        """
        log, since = self._log, preview.fork.number
        theirs = {body.signer for messages in preview.rounds for _, body in messages}
        first = max(since - 1, 0)
        for number, raws in enumerate(log.journal.rounds(first), first + 1):
            others = {body.signer for _, body in recall_round(raws)} - {self._context.me}
            if others & theirs or (others and number in (since, log.chain.height)):
                own = recall_round(log.journal.signed(number))
                if any(isinstance(body, Reveal) and log.chain.has(number, body.parent) for _, body in own):
                    return True
        return False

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
