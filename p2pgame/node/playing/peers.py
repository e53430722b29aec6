"""The members of a game under way: who they are, where they are, and what each last said of itself."""

from collections.abc import Iterable
from itertools import combinations

from p2pgame.names import Names, distinct
from p2pgame.node import frames
from p2pgame.node.context import Context
from p2pgame.node.frames import MAX_MEMBERS, Address, Directory, Frame, Guest, StatusFrame
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.playing.log import Log
from p2pgame_protocol.wire import digest, pack

UNNAMED = "?"  # A guest who was let in on another fork has this name, until a player who knows them tells theirs.


class Peers:
    """A member is an owner, who has a seat, or a guest, who has been let in to watch."""

    def __init__(self, context: Context, log: Log) -> None:
        self.statuses: dict[bytes, StatusFrame] = {}
        self.guests: dict[bytes, str] = {}
        self.addresses: dict[bytes, list[Address]] = {}  # The last two places where each member was reached.
        self.is_reading = False  # This and the next two go into the node's own status.
        self.clock = (0, 0)
        self.offered: set[int] = set()  # The seats here that their players would like someone to take over.
        self._listed: set[bytes] = set()  # The members in the last directory that this node sent.
        self._early_directories: dict[bytes, Directory] = {}  # Their senders are not owners in this log, or not yet.
        self._context = context
        self._outbox = context.outbox
        self._log = log
        if saved := log.journal.get("directory"):
            self._take_directory(frames.read_directory(saved))
        if not self.is_member(context.me):  # It may have stopped before it had stored its name.
            self.admit(context.me, UNNAMED)

    def is_member(self, key: bytes) -> bool:
        return key in self._log.seating.owners or key in self.guests

    def linked(self) -> list[bytes]:
        return list(filter(self.is_member, self._context.links))

    def is_reachable(self, key: bytes) -> bool:
        """Says whether the key is linked to this node, or to a member that is.

        A node that does not sign cannot test that by beginning a round, so it takes only a signer's word.
        """
        if key in self._context.links:
            return True
        replica, signers = self._log.replica, self._log.seating.signers
        witnesses = [peer for peer, status in self.statuses.items() if key in status.links]
        return any(replica.is_signer or (peer in signers and peer not in replica.convictions) for peer in witnesses)

    def is_on_my_fork(self, key: bytes) -> bool:
        """Says whether the head that the peer last reported is in this node's log."""
        status = self.statuses.get(key)
        return status is not None and self._log.chain.has(status.height, status.head)

    def names_of(self, key: bytes) -> Names:
        history = self._log.history
        if key in history.seating.owners or key not in self.guests:
            return history.names_of([key])
        return tuple(distinct([self.guests[key]], history.names))

    def spectators(self, askers: Iterable[bytes]) -> Names:
        """Returns the guests who are here now and are not asking for a seat, this node included if it is one."""
        if not self.guests:
            return ()
        here = {self._context.me, *self._context.links}.difference(self._log.seating.owners, askers)
        named = [key for key, name in self.guests.items() if key in here and name != UNNAMED]
        return tuple(name for key in named for name in self.names_of(key))

    def offered_seats(self) -> frozenset[int]:
        """Returns the seats in the game that their holders have offered to anyone who will take over."""
        offers = {self._context.me: self.offered} | {key: set(each.offered) for key, each in self.statuses.items()}
        seats = [seat for key, offered in offers.items() for seat in self._log.seating.seats_of(key) if seat in offered]
        return frozenset(filter(self._log.history.adapter.in_game, seats))

    def would_strand(self) -> Names:
        """Returns the other signers who reach one another only through this node."""
        me, others = self._context.me, self._log.other_signers
        links = {key: set(status.links) - {me} for key, status in self.statuses.items()}
        stranded = set()
        for one, other in combinations([key for key in others if key in links], 2):
            if other not in links[one] and links[one].isdisjoint(links[other]):
                stranded |= {one, other}
        return self._log.history.names_of(stranded)

    def publish(self, frame: Frame) -> None:
        self._outbox.send(self.linked(), frame)

    def relay(self, frame: Frame, author: bytes, source: bytes) -> None:
        """Passes a frame on to the members who have no link to its author. This node's own goes to all."""
        lacking = []
        for key in self._context.links:
            status = self.statuses.get(key)
            has_it = key in (author, source) or (status and author in status.links and author != self._context.me)
            if not has_it and self.is_member(key):
                lacking.append(key)
        if lacking:
            self._outbox.send(lacking, frame)

    def send_status(self) -> None:
        chain, replica, standing = self._log.chain, self._log.replica, self._log.history.standing
        status = StatusFrame(
            height=chain.height,
            head=chain.head,
            signers=chain.seating.signers,
            links=tuple(self.linked()[:MAX_MEMBERS]),
            holds=tuple(_fingerprint(message.raw) for message in replica.pool),
            convicted=tuple(replica.convictions),
            is_stale=replica.is_stale,
            is_reading=self.is_reading,
            unconfirmed=tuple(standing.unconfirmed),
            accepted=tuple((key, acceptance.body.height) for key, acceptance in standing.acceptances.items()),
            is_choosing=self._log.awaits_first_answer,
            clock=self.clock,
            offered=tuple(sorted(self.offered)),
        )
        self.publish(status)

    def take_status(self, peer: bytes, status: StatusFrame) -> None:
        """Notes what a member has, and sends it the proofs, acceptances and messages that it lacks."""
        self.statuses[peer] = status
        for key, conviction in self._log.replica.convictions.items():
            if key not in status.convicted:
                self._outbox.send([peer], frames.ProofFrame(conviction.proof))
        accepted = dict(status.accepted)
        for key, acceptance in self._log.history.standing.acceptances.items():
            if accepted.get(key, -1) < acceptance.body.height <= status.height and self.is_on_my_fork(peer):
                self._outbox.send([peer], frames.AcceptanceFrame(acceptance.raw))
        if status.head == self._log.chain.head:
            self.send_pool(peer, but=status.holds)

    def send_pool(self, peer: bytes, but: Iterable[bytes] = ()) -> None:
        """Sends the messages that this node holds for the next round, except those with these fingerprints."""
        held = set(but)
        for message in self._log.replica.pool:
            if _fingerprint(message.raw) not in held:
                self._outbox.send([peer], frames.MessageFrame(message.raw))

    def admit(self, key: bytes, name: str) -> None:
        """Remembers a guest. When there are too many, the oldest who is not here is forgotten, or else this one."""
        self.guests[key] = name
        if len(self.guests) > MAX_GUESTS:
            gone = (guest for guest in self.guests if guest not in self._context.links and guest != self._context.me)
            del self.guests[next(gone, key)]

    def send_directory(self) -> None:
        """Tells everyone whom this node has reached, so that no multicast is needed to complete the mesh."""
        linked = self.linked()[:MAX_MEMBERS]
        self._listed = set(linked)
        addresses = tuple((key, self._context.links[key].address) for key in linked)
        for key, address in addresses:
            self._note_address(key, address)
        guests = tuple(Guest(key, self.guests[key]) for key in linked if key in self.guests)
        self.publish(Directory(addresses, guests))
        self._save()

    def update_directory(self) -> None:
        """Sends the directory again if it lacks someone, who was a stranger when their link was made.

        Two sides of a split count each other by their links, and can agree only if all members hear of one another.
        """
        for peer, directory in list(self._early_directories.items()):
            del self._early_directories[peer]
            if peer in self._context.links:
                self.offer_directory(peer, directory)
        if not self._listed.issuperset(self.linked()[:MAX_MEMBERS]):
            self.send_directory()

    def offer_directory(self, peer: bytes, directory: Directory) -> None:
        """Only an owner's is heeded. Another is kept, since the round that seats its sender may be on its way."""
        if peer in self._log.seating.owners:
            self._early_directories.pop(peer, None)
            self._take_directory(directory)
        else:
            self._early_directories[peer] = directory

    def _take_directory(self, directory: Directory) -> None:
        for guest in directory.guests:
            if guest.name != UNNAMED or guest.key not in self.guests:
                self.admit(guest.key, guest.name)
        for key, address in directory.addresses:
            self.learn_address(key, address)
        self._save()

    def learn_address(self, key: bytes, address: Address) -> None:
        """Notes where someone else has reached a member. A link of this node's own is better evidence."""
        if self.is_member(key) and key != self._context.me and key not in self._context.links:
            self._note_address(key, address)

    def _note_address(self, key: bytes, address: Address) -> None:
        known = self.addresses.get(key, [])
        if address not in known:
            self.addresses[key] = [*known[-1:], address]

    def _save(self) -> None:
        self.addresses = {key: known for key, known in self.addresses.items() if self.is_member(key)}
        addresses = tuple((key, address) for key, known in self.addresses.items() for address in known)
        guests = tuple(Guest(key, name) for key, name in self.guests.items())
        self._log.journal.put("directory", pack(Directory(addresses, guests)))


def _fingerprint(raw: bytes) -> bytes:
    return digest("held", raw)
