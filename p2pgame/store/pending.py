"""A guest's key, kept from when it asks for a seat until its game is saved.

The game can start while the guest's link is down, or while its disk is too full for a save. The seat then belongs to
this key, and the guest can still come back to it. The terms that its player has approved are kept with it.
"""

import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from p2pgame.node.address import Address
from p2pgame.record.setup import pack_setup, read_setup
from p2pgame.record.terms import Approval, Player, Terms
from p2pgame.store.errors import StoreError
from p2pgame.store.files import writing
from p2pgame.store.save import Save
from p2pgame_protocol.wire import Key, Malformed, Name, Packed, TableId, pack, reader

KEPT_FOR = 30 * 24 * 3600  # seconds


class PendingSeat(Packed, frozen=True):
    table: TableId
    seed: bytes
    names: tuple[Name, ...]
    opener: Key
    address: Address
    rematch_of: str = ""  # The name of the finished game's save, if the table is a rematch.


class _ApprovedTerms(Packed, frozen=True):
    setup: bytes
    players: tuple[Player, ...]
    opener: Key | None
    is_rematch: bool


_read = reader(PendingSeat)
_read_approved = reader(_ApprovedTerms)


class PendingFile:
    """A pending seat on disk. It is a save with no rounds, and so is as durable and private, and has one writer."""

    def __init__(self, save: Save) -> None:
        self._save = save
        self.seat: PendingSeat = _read(save.need("seat"))

    @classmethod
    def create(cls, folder: Path, seat: PendingSeat, key: bytes) -> "PendingFile":
        for old in _paths(folder):
            with suppress(OSError):
                if old.stat().st_mtime < time.time() - KEPT_FOR:
                    _remove(old)
        path = folder / f"{seat.table.hex()}-{key.hex()[:8]}.db"
        with writing(path):
            return cls(Save.create(path, seat=pack(seat)))

    @classmethod
    def find(cls, folder: Path, *tables: bytes) -> "PendingFile | None":
        """Opens a seat that no other process holds, at the first of these tables that has one."""
        for table in tables:
            for path in _paths(folder, table.hex()):
                with suppress(StoreError, Malformed), ExitStack() as undo:
                    pending = cls(undo.enter_context(closing(Save(path, writable=True))))
                    undo.pop_all()
                    return pending
        return None

    @property
    def approval(self) -> Approval | None:
        """Returns the terms that the player has approved. One who has left the lobby on purpose is asked again."""
        packed = self._save.get("approved")
        if not packed or self._save.get("left"):
            return None
        try:
            stored: _ApprovedTerms = _read_approved(packed)
            terms = Terms(read_setup(stored.setup), stored.players, stored.opener, stored.is_rematch)
        except Malformed:
            return None
        return Approval(terms, is_given=True)

    def update(self, seat: PendingSeat, approval: Approval | None) -> None:
        if seat != self.seat:
            self.seat = seat
            self._save.put_alone("seat", pack(seat))
        packed = b""
        if approval and approval.is_given:
            terms = approval.terms
            packed = pack(_ApprovedTerms(pack_setup(terms.setup), terms.players, terms.opener, terms.is_rematch))
        if packed != (self._save.get("approved") or b""):
            self._save.put_alone("approved", packed)

    def close(self, *, has_left: bool = False) -> None:
        """Keeps the key even if the player has left, since the game may have started in that very moment."""
        with closing(self._save), suppress(StoreError):
            if has_left:
                self._save.put_alone("left", b"yes")

    def remove(self) -> None:
        self._save.close()
        with suppress(OSError):
            _remove(self._save.path)


def take_back_approvals(folder: Path, rematch_of: str) -> None:
    """Forgets what earlier runs approved for a rematch of this save. It passes over a seat that is open."""
    for path in _paths(folder):
        with suppress(StoreError, Malformed), closing(Save(path, writable=False)) as save:
            if save.get("approved") and _read(save.need("seat")).rematch_of == rematch_of:
                with closing(Save(path, writable=True)) as writable:
                    writable.put_alone("approved", b"")


def seats_to_return_to(folder: Path, after: float = 0) -> list[PendingSeat]:
    """Returns the seats that were asked for after a time, the latest first. Those left on purpose do not count."""
    seats: list[tuple[float, PendingSeat]] = []
    for path in _paths(folder):
        with suppress(OSError, StoreError, Malformed), closing(Save(path, writable=False)) as save:
            if not save.get("left"):
                seats.append((path.stat().st_mtime, _read(save.need("seat"))))
    seats.sort(key=lambda entry: entry[0], reverse=True)
    return [seat for asked_at, seat in seats if asked_at > after]


def tables_with_pending_seats(folder: Path) -> set[str]:
    """Returns the ids of those tables, in hex."""
    return {path.name.partition("-")[0] for path in _paths(folder)}


def _paths(folder: Path, table: str = "[!.]*") -> list[Path]:
    return list(folder.glob(f"{table}-*.db"))


def _remove(path: Path) -> None:
    for suffix in (".db", ".db-wal", ".db-shm", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)
