"""Coming to a game under way: as a spectator, to a bot's seat, or back to one's own."""

from p2pgame.node.applicants import Applicants
from p2pgame.node.frames import Ask, Knock, Rebuff, TurnAway, Welcome
from p2pgame.node.ledger import Ledger
from p2pgame.node.notices import Hindered, Hindrance, Knocked
from p2pgame.node.peers import Peers
from p2pgame.node.post import Post
from p2pgame.node.setup import Habits
from p2pgame_protocol.keys import Signed
from p2pgame_protocol.messages import Request, read_request

REPEAT = 1.0  # seconds between a node's requests
LIFETIME = 3.0  # seconds after which a request that was not repeated is forgotten
KEPT_OUT = 10.0  # seconds of asking for one's own seat, after which one may go on without those who do not give it


class Door:
    def __init__(self, post: Post, ledger: Ledger, peers: Peers, habits: Habits) -> None:
        self.applicants = Applicants(post)
        self.wants_seat = post.me in ledger.seating.owners
        self._post = post
        self._ledger = ledger
        self._peers = peers
        self._habits = habits
        self._requests: dict[bytes, tuple[Signed[Request], float]] = {}
        self._consents: dict[bytes, bool] = {}  # what this node's players have said to each newcomer
        self._asked_at = -REPEAT
        self._asking_since = post.now

    def knock(self, peer: bytes, knock: Knock) -> None:
        ledger = self._ledger
        if self._peers.is_member(peer):
            self._post.send([peer], Welcome(ledger.founding.raw))
        elif knock.wants_seat and (ledger.seating.free_seat() is None or len(knock.names) > 1):
            self.applicants.turn_away(peer, Rebuff.STARTED)
        elif self._post.me in ledger.seating.owners:
            self._consider(peer, knock)

    def judge(self, key: bytes, *, admit: bool) -> None:
        applicant = self.applicants.waiting.pop(key, None)
        if applicant is None:
            raise Hindered(Hindrance.NO_APPLICANT)
        if self._peers.is_member(key):
            if not admit:
                self._post.send([key], TurnAway(Rebuff.DENIED))
        elif admit:
            self._peers.admit(key, applicant.name)
            self._post.send([key], Welcome(self._ledger.founding.raw))
            self._peers.send_directory()
        else:
            self.applicants.turn_away(key, Rebuff.DENIED)
        if applicant.wants_seat:
            self._consents = {guest: said for guest, said in self._consents.items() if guest in self._peers.guests}
            self._consents[key] = admit

    def hear(self, peer: bytes, raw: bytes) -> None:
        request = read_request(raw)
        key, seating = request.body.signer, self._ledger.seating
        if not self._peers.is_member(key) or request.body.ticket != seating.ticket(key):
            return
        self._requests[key] = request, self._post.now
        if peer == key:
            self._peers.relay(Ask(raw), key, peer)
        if key not in seating.away and key not in self._consents and self._ledger.replica.is_signer:
            self._consider(key, Knock((request.body.name,), wants_seat=True))

    def carried(self) -> list[bytes]:
        """The requests that this node's next message should carry: every owner's, and one newcomer's."""
        if not self._requests:
            return []
        seating = self._ledger.seating
        newcomers = [key for key in self._requests if self._consents.get(key) and seating.ticket(key)]
        return [
            request.raw
            for key, (request, _) in self._requests.items()
            if (key in seating.away or key == min(newcomers, default=None))
            and seating.would_act_on(request.body, self._post.me)
        ]

    def ask_for_seat(self) -> None:
        if self._ledger.seating.ticket(self._post.me) is None:
            raise Hindered(Hindrance.NO_SEAT_TO_TAKE)
        self.wants_seat = True

    def is_kept_out(self) -> bool:
        return self._post.me in self._ledger.seating.away and self._post.now > self._asking_since + KEPT_OUT

    def update(self, *, is_caught_up: bool) -> None:
        post, seating = self._post, self._ledger.seating
        self._requests = {key: entry for key, entry in self._requests.items() if post.now - entry[1] < LIFETIME}
        for key, applicant in list(self.applicants.waiting.items()):
            is_in = key in seating.owners or (key in self._peers.guests and not applicant.wants_seat)
            if is_in or (key not in post.links and key not in self._requests):
                del self.applicants.waiting[key]
            elif self._habits.autoplay and key in seating.welcomes.values():
                self.judge(key, admit=True)
        self.applicants.sweep(self._peers.linked())
        if not (post.me in seating.away and self.wants_seat and is_caught_up):
            self._asking_since = post.now
        ticket = seating.ticket(post.me)
        if ticket and self.wants_seat and is_caught_up and post.now >= self._asked_at + REPEAT:
            self._asked_at = post.now
            name = (*self._peers.names_of(post.me), "?")[0]
            request = post.identity.seal("request", Request(post.me, self._ledger.chain.game, ticket, name))
            self._peers.publish(Ask(request.raw))

    def _consider(self, peer: bytes, knock: Knock) -> None:
        if applicant := self.applicants.add(peer, knock, self._ledger.story.names):
            if self._ledger.founding.setup.is_open:
                self.judge(peer, admit=True)
            else:
                self._post.tell(Knocked(applicant))
