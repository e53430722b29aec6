"""Tells the player, once each, of the things that a node finds out between rounds."""

from p2pgame.node import frames, notices
from p2pgame.node.context import Context
from p2pgame.node.playing.log import Log
from p2pgame.node.playing.peers import Peers
from p2pgame.node.playing.shutdown import Shutdown

ACCEPTANCE_TIME = 4.0  # seconds


class Announcer:
    def __init__(self, context: Context, log: Log, peers: Peers, shutdown: Shutdown) -> None:
        self._context = context
        self._log = log
        self._peers = peers
        self._shutdown = shutdown
        self._told: set[object] = set()
        self._unconfirmed: set[bytes] = set()  # Those who did not stand behind the ending when it was last told.
        self._was_paused = False

    def announce(self, *, is_paused: bool) -> None:
        """Call this at the end of each step."""
        log = self._log
        if self._was_paused and not is_paused:
            self._context.outbox.notify(notices.Unpaused())
        self._was_paused = is_paused
        for key, number, proof in log.replica.convictions.values():
            names = log.history.names_to_blame([key])
            if names and self._tell_once(notices.Cheated(names, proof.offence, number), key=proof):
                self._peers.publish(frames.ProofFrame(proof))
        if log.replica.is_stale:
            self._tell_once(notices.StaleFolder())
        if not log.stands_behind:
            return
        is_done = self._shutdown.is_done()
        if log.chain.is_over and self._awaits_acceptances():
            return
        if log.chain.is_over:
            self._announce_ending()
        if is_done:
            self._tell_once(notices.Done())

    def blame(self, peer: bytes, why: str) -> None:
        if names := self._log.history.names_of([peer]):
            self._tell_once(notices.BadPeer(names[0], why), key=peer)

    def take_back_ending(self) -> None:
        self._told -= {notices.Over(), notices.Done()}
        self._unconfirmed = set()

    def _awaits_acceptances(self) -> bool:
        """The others accept an ending at once. The result is held back for that, so that it is told as confirmed."""
        log = self._log
        awaited = set(log.history.yet_to_accept()) - log.replica.convictions.keys()
        is_early = self._context.now < log.advanced_at + ACCEPTANCE_TIME
        return is_early and notices.Over() not in self._told and any(map(self._peers.is_reachable, awaited))

    def _announce_ending(self) -> None:
        self._tell_once(notices.Over())
        before, self._unconfirmed = self._unconfirmed, self._log.history.unconfirmed_keys()
        if confirmed := before - self._unconfirmed:
            history = self._log.history  # Another key may have played under the same name, and not have confirmed.
            names = tuple(name for name in history.names_of(confirmed) if name not in history.unconfirmed())
            self._context.outbox.notify(notices.Confirmed(names))

    def _tell_once(self, notice: notices.Notice, key: object = None) -> bool:
        """Gives a notice unless one has been given with this key, which is by default the notice itself."""
        key = key or notice
        if key in self._told:
            return False
        self._told.add(key)
        self._context.outbox.notify(notice)
        return True
