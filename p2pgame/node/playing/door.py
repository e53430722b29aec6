"""Those who come to a game under way. Any one player can let them in to watch. `hand_overs.py` decides on seats."""

from collections.abc import Iterable

from msgspec.structs import replace

from p2pgame.errors import TableCode, TableError
from p2pgame.names import MAX_NAME, clean
from p2pgame.node.applicants import Applicants
from p2pgame.node.context import Context
from p2pgame.node.frames import Applicant, Directory, JoinRequest, Nameplate, RejectReason, Welcome
from p2pgame.node.notices import CodesChanged, JoinRequested, RequestEnd
from p2pgame.node.playing.hand_overs import HandOvers
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.seat_wishes import Wish, wishes_in
from p2pgame.node.status import LinkCode
from p2pgame_protocol.wire import MAX_SEATS


class Door:
    def __init__(self, context: Context, log: Log, peers: Peers, hand_overs: HandOvers) -> None:
        self._context = context
        self._outbox = context.outbox
        self._log = log
        self._peers = peers
        self._hand_overs = hand_overs
        self._queue = Applicants(context)
        self._wishes: dict[bytes, list[Wish]] = {}  # What each one in the queue has knocked for.
        self._with_several_links: set[bytes] = set()  # These say that they wait at other players' computers too.
        self._referred: set[bytes] = set()  # These wait for a seat, and have been told where the signers are.

    def applicants(self) -> list[Applicant]:
        """Returns those who want to watch, and those who want a bot's seat. `admit` answers both."""
        watchers = [each for each in self._queue.waiting.values() if not each.wants_seat]
        sitters: dict[bytes, Applicant] = {}
        for question in self._hand_overs.questions():
            if question.is_only_for_a_bot:
                party = [each.name for each in (sitters.get(question.asker), question) if each]
                sitters[question.asker] = replace(question.applicant, name=" & ".join(party))
        return [*watchers, *sitters.values()]

    def codes(self) -> tuple[LinkCode, ...]:
        links, owners = self._context.links, self._log.seating.owners
        players = [key for key in links if key in owners]
        if self._context.me not in owners:
            return tuple(
                LinkCode(key, self._peers.names_of(key), links[key].code, len(players) == 1) for key in players
            )
        # Someone who asks for their own seat would otherwise be numbered, as "Ola 2".
        asking = {each.asker: (each.name,) for each in (*self._hand_overs.questions(), *self._hand_overs.agreed())}
        codes = []
        for key, link in links.items():
            if applicant := self._queue.waiting.get(key):
                codes.append(
                    LinkCode(key, asking.get(key, (applicant.name,)), link.code, key not in self._with_several_links)
                )
            elif key in self._peers.guests and key not in owners:  # A guest links to every player that it can.
                codes.append(LinkCode(key, asking.get(key, self._peers.names_of(key)), link.code, is_only=not players))
        return tuple(codes)

    def take_join_request(self, peer: bytes, request: JoinRequest) -> None:
        log = self._log
        if self._peers.is_member(peer):  # It has missed the start.
            self._outbox.send([peer], Welcome(log.genesis.raw))
            return
        if self._context.me not in log.seating.owners:
            self._refer_to_signers([peer])
            return
        if request.rematch_pass and not request.wants_seat:  # It asks only whether the charter has a seat for it.
            self._queue.turn_away(peer, RejectReason.STARTED)
            return
        self._note_links(peer, has_several=request.has_several_links)
        wishes = wishes_in(request, peer, log.history) if request.wants_seat else []
        self._take_second_knock(peer, wishes)
        bots_left = sum(1 for seat in log.history.game.in_game() if log.seating.seats[seat].bot)
        has_room = sum(wish.seat is None for wish in wishes) <= bots_left
        if wishes and not log.seating.has_hand_overs:
            self._queue.turn_away(peer, RejectReason.OLD_GAME)
        elif not has_room or any(wish.seat_in(log.history) is None for wish in wishes):
            if not self._peers.is_reading:  # The seat may well be there on the fork that this node is about to join.
                self._queue.turn_away(peer, RejectReason.STARTED)
        elif applicant := self._queue.add(peer, request, log.history.names):
            self._outbox.send([peer], Nameplate(self._peers.names_of(self._context.me)[:MAX_SEATS]))
            if wishes:
                self._hand_overs.take_knock(peer, wishes)
            elif log.genesis.setup.is_open:
                self._let_in(peer)
            else:
                self._outbox.notify(JoinRequested(applicant))

    def judge(self, key: bytes, *, admit: bool) -> None:
        if key not in [applicant.key for applicant in self.applicants()]:
            raise TableError(TableCode.NO_APPLICANT)
        questions = [each for each in self._hand_overs.questions() if each.asker == key and each.is_only_for_a_bot]
        for question in questions:
            if admit:
                self._hand_overs.agree(question.id)
            else:
                self._hand_overs.refuse(question.id)
        if questions:
            return
        if admit:
            self._let_in(key)
        else:
            self._queue.turn_away(key, RejectReason.DENIED)

    def step(self) -> None:
        """Someone who wants a seat comes in with the first yes, and is turned away when their request has ended."""
        for key, applicant in list(self._queue.waiting.items()):
            if self._peers.is_member(key):  # Another player has let them in, but that welcome may have been lost.
                del self._queue.waiting[key]
                self._outbox.send([key], Welcome(self._log.genesis.raw))
            elif key not in self._context.links:  # What was asked at the door goes with whoever asked it.
                del self._queue.waiting[key]
                self._hand_overs.take_knock(key, [])
            elif applicant.wants_seat and self._hand_overs.is_agreed(key):
                self._let_in(key)
            elif applicant.wants_seat and (why := self._hand_overs.why_ended(key)):
                self._queue.turn_away(key, RejectReason.DENIED if why is RequestEnd.REFUSED else RejectReason.STARTED)

    def update(self) -> None:
        self._queue.disconnect_strangers(self._peers.linked())
        sitters = {key for key, applicant in self._queue.waiting.items() if applicant.wants_seat}
        self._referred &= sitters
        if sitters - self._referred and not self._hand_overs.has_say(self._context.me):
            self._refer_to_signers(sitters - self._referred)
            self._referred = sitters

    def _take_second_knock(self, peer: bytes, wishes: list[Wish]) -> None:
        """A knock for something else takes the place of the earlier one, and so its sender queues anew."""
        if peer in self._queue.waiting and wishes != self._wishes[peer]:
            del self._queue.waiting[peer]
            self._hand_overs.take_knock(peer, [])
        self._wishes = {key: self._wishes[key] for key in self._queue.waiting} | {peer: wishes}

    def _refer_to_signers(self, visitors: Iterable[bytes]) -> None:
        """Nobody here can answer these visitors, and without multicast they know no other address."""
        links = self._context.links
        addresses = tuple((key, links[key].address) for key in self._log.seating.signers if key in links)
        self._outbox.send(visitors, Directory(addresses, ()))

    def _note_links(self, peer: bytes, *, has_several: bool) -> None:
        if peer in self._queue.waiting and has_several != (peer in self._with_several_links):
            self._outbox.notify(CodesChanged())
        others = self._with_several_links.intersection(self._queue.waiting) - {peer}
        self._with_several_links = others | {peer} if has_several else others

    def _let_in(self, key: bytes) -> None:
        self._peers.admit(key, clean(self._queue.waiting.pop(key).name, MAX_NAME))
        self._outbox.send([key], Welcome(self._log.genesis.raw))
        self._peers.send_directory()
