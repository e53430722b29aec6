"""The members of a game under way: who they are, where they are, and what each last said of itself."""

from collections.abc import Iterable

from p2pgame.node.frames import MAX_MEMBERS, Accuse, Address, Carry, Directory, Frame, Guest, Status, read_directory
from p2pgame.node.ledger import Ledger
from p2pgame.node.limits import MAX_GUESTS
from p2pgame.node.names import distinct
from p2pgame.node.notices import Names
from p2pgame.node.post import Post
from p2pgame_protocol.wire import digest, pack


class Peers:
    def __init__(self, post: Post, ledger: Ledger) -> None:
        self.statuses: dict[bytes, Status] = {}
        self.guests: dict[bytes, str] = {}
        self.addresses: dict[bytes, list[Address]] = {}  # where each was last reached from here, and by others
        self._post = post
        self._ledger = ledger
        if saved := ledger.replica.journal.get("directory"):
            self.learn(read_directory(saved))

    def is_member(self, key: bytes) -> bool:
        return key in self._ledger.seating.owners or key in self.guests

    def linked(self) -> list[bytes]:
        return [key for key in self._post.links if self.is_member(key)]

    def is_reachable(self, key: bytes) -> bool:
        """Directly, or through one other member."""
        return key in self._post.links or any(key in status.links for status in self.statuses.values())

    def is_on_my_line(self, key: bytes) -> bool:
        status = self.statuses.get(key)
        return status is not None and self._ledger.chain.has(status.height, status.head)

    def names_of(self, key: bytes) -> Names:
        story = self._ledger.story
        return story.names_of([key]) or tuple(distinct([self.guests[key]], story.names) if key in self.guests else ())

    def publish(self, frame: Frame) -> None:
        self._post.send(self.linked(), frame)

    def relay(self, frame: Frame, author: bytes, source: bytes) -> None:
        """Passes something on to the members who have no link to its author, or to all if it is this node's own."""
        statuses = {} if author == self._post.me else self.statuses
        cut_off = (key for key in self.linked() if key not in statuses or author not in statuses[key].links)
        self._post.send([key for key in cut_off if key not in (author, source)], frame)

    def send_status(self) -> None:
        chain, replica = self._ledger.chain, self._ledger.replica
        holds = tuple(_fingerprint(message.raw) for message in replica.pool)
        links = tuple(self.linked()[:MAX_MEMBERS])
        convicted = tuple(replica.convictions)
        self.publish(Status(chain.height, chain.head, chain.seating.signers, links, holds, convicted, replica.is_stale))

    def take_status(self, peer: bytes, status: Status) -> None:
        """Notes what a member has, and sends it what it lacks."""
        self.statuses[peer] = status
        for key, conviction in self._ledger.replica.convictions.items():
            if key not in status.convicted:
                self._post.send([peer], Accuse(conviction.proof))
        if status.head == self._ledger.chain.head:
            self.send_pool(peer, but=status.holds)

    def send_pool(self, peer: bytes, but: Iterable[bytes] = ()) -> None:
        held = set(but)
        for message in self._ledger.replica.pool:
            if _fingerprint(message.raw) not in held:
                self._post.send([peer], Carry(message.raw))

    def admit(self, key: bytes, name: str) -> None:
        self.guests[key] = name
        if len(self.guests) > MAX_GUESTS:
            gone = (guest for guest in self.guests if guest not in self._post.links and guest != self._post.me)
            del self.guests[next(gone, key)]

    def send_directory(self) -> None:
        """Tells everyone whom this node has reached, so that no multicast is needed to complete the mesh."""
        links = self._post.links
        linked = self.linked()[:MAX_MEMBERS]
        for key in linked:
            self.note_address(key, links[key].address)
        guests = tuple(Guest(key, self.guests[key]) for key in linked if key in self.guests)
        self.publish(Directory(tuple((key, links[key].address) for key in linked), guests))
        self._save()

    def learn(self, directory: Directory) -> None:
        for guest in directory.guests:
            self.admit(guest.key, guest.name)
        for key, address in directory.addresses:
            if self.is_member(key) and key != self._post.me and key not in self._post.links:
                self.note_address(key, address)
        self._save()

    def note_address(self, key: bytes, address: Address) -> None:
        known = self.addresses.get(key, [])
        if address not in known:
            self.addresses[key] = [*known[-1:], address]

    def _save(self) -> None:
        self.addresses = {key: known for key, known in self.addresses.items() if self.is_member(key)}
        addresses = tuple((key, address) for key, known in self.addresses.items() for address in known)
        guests = tuple(Guest(*guest) for guest in self.guests.items())
        self._ledger.replica.journal.put("directory", pack(Directory(addresses, guests)))


def _fingerprint(raw: bytes) -> bytes:
    return digest("held", raw)
