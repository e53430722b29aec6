"""The referee's checks of who holds a seat: S1 for a hand-over, S3 and S4. S2 is checked by `seat_faults.py`."""

from collections import defaultdict

from p2pgame.node import notices
from p2pgame.record.table_moves import HandedOver
from p2pgame_protocol.messages import hand_over_in, recall_round
from p2pgame_protocol.seating import Change
from tests.cluster.promises import require


def holders_at(history, number):
    """Returns each seat's key as that round began."""
    keys = [seat.key for seat in history.seating.seats]
    for transfer in reversed(history.transfers):
        if transfer.round >= number:
            keys[transfer.seat] = transfer.giver
    return keys


class SeatReferee:
    def __init__(self, world, consent):
        self.world = world
        self._consent = consent
        self._wishes = defaultdict(int)  # How many seats each laptop's players are still asking for.
        self._agreed = defaultdict(set)  # The askers that each laptop's player has said yes to.
        self._given = defaultdict(set)  # The seats that each laptop's player has given up by name.
        self._held = {}  # The seats in the game that each laptop was last shown to hold.
        self._went_back = set()  # These laptops' players have agreed to go back, and so to lose what came after.

    def asked(self, laptop, count=1):
        self._wishes[laptop] += count

    def stopped_asking(self, laptop):
        self._wishes[laptop] = 0

    def agreed(self, laptop, asker):
        self._agreed[laptop].add(asker)

    def gave(self, laptop, seat):
        self._given[laptop].add(seat)

    def agreed_to_go_back(self, laptop):
        self._went_back.add(laptop)

    def signing(self, laptop, body):
        signed = hand_over_in(body)
        if signed is None or body.parent != laptop.chain.head:
            return
        seat, asker = signed.body.seat, signed.body.signer
        holder = laptop.chain.seating.seats[seat].key
        if holder == laptop.key:
            require(seat in self._given[laptop], "S3: a node signed its own seat away unasked")
        elif asker != laptop.key and not laptop.options.autoplay:
            is_free = holder is None and laptop.genesis.setup.is_open and not laptop.chain.seating.plays(asker)
            require(is_free or asker in self._agreed[laptop], "S3: a node carried a hand-over without a yes")

    def shown(self, laptop, news):
        history = laptop.history
        for notice in news:
            if isinstance(notice, notices.Happened) and notice in history.log:
                self._check_arrival(laptop, notice)
            elif isinstance(notice, notices.TurnedAway) or getattr(notice, "is_own", False):
                self._wishes[laptop] -= not isinstance(notice, notices.SeatAsked)
                self._wishes[laptop] = max(self._wishes[laptop], 0)
        own = set(history.seating.seats_of(laptop.key))
        lost = self._held.get(laptop, set()) - own - self._given[laptop]
        require(not lost or laptop in self._went_back, "S3: a seat was lost that its player did not give up")
        is_closed = laptop.key in history.seating.closed
        self._held[laptop] = set() if is_closed else own.intersection(history.game.in_game())

    def check_result(self, laptop, history):
        """`history` is what the laptop's screen, or `verify` on its record, says."""
        named = {(each.round, each.seat, each.receiver) for each in history.transfers}
        keys = [seat.key for seat in laptop.genesis.charter.seats]
        for number, seat, receiver in sorted(named):
            carried = [hand_over_in(body) for _, body in recall_round(laptop.disk.log[number])]
            is_real = all(each and (each.body.seat, each.body.signer) == (seat, receiver) for each in carried)
            require(is_real, "S4: a result names a hand-over that the log does not hold")
            keys[seat] = receiver
        require(keys == [seat.key for seat in history.seating.seats], "S4: a result leaves a hand-over out")
        for transfer in history.transfers:
            giver = self.world.by_key.get(transfer.giver)
            if giver and giver.is_honest and not history.is_claim(transfer):
                has_accepted = history.chain.heads[transfer.round + 1] in self._consent.yeses[giver]
                is_true = has_accepted or transfer.seat in self._given[giver]
                require(is_true, "S4: a name is not shown as a claim, though its holder never accepted that")

    def _check_arrival(self, laptop, happened):
        event = happened.event
        if not (isinstance(event, HandedOver) or getattr(event, "kind", None) is Change.SEATED):
            return
        [transfer] = [each for each in laptop.history.transfers if each.round == happened.round] or [None]
        if transfer is None or transfer.receiver != laptop.key:
            return
        has_signed = any(body.signer == laptop.key for _, body in recall_round(laptop.disk.log[happened.round]))
        has_accepted = any(head in self._consent.yeses[laptop] for head in laptop.chain.heads[happened.round + 1 :])
        is_wanted = has_signed or has_accepted or self._wishes[laptop] > 0
        require(is_wanted, "S1: a node sat down in a seat that its player no longer wanted")
        self._wishes[laptop] = max(self._wishes[laptop] - 1, 0)
