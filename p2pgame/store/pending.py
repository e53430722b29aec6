"""A guest's key, kept from when it asks for a seat until its game is saved.

The game can start while the guest's link is down, or while its disk is too full for a save. The seat then belongs to
this key, and the guest can still come back to it. The terms that its player has approved are kept with it. They count
only while an empty `.ready` file lies beside it, so that taking them back works on a full disk too.
"""

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from p2pgame.node.address import Address
from p2pgame.record.setup import pack_setup, read_setup
from p2pgame.record.terms import Approval, Player, Terms
from p2pgame.store.errors import StoreError
from p2pgame.store.files import writing
from p2pgame.store.save import Save, remove_files
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import Key, Malformed, Name, Packed, TableId, pack, reader

KEPT_FOR = 30 * 24 * 3600  # seconds


class PendingSeat(Packed, frozen=True):
    table: TableId
    seed: bytes
    names: tuple[Name, ...]
    opener: Key
    address: Address
    rematch_of: str = ""  # The name of the finished game's save, if the table is a rematch.

    @property
    def key(self) -> bytes:
        return Identity(self.seed).key


class _ApprovedTerms(Packed, frozen=True):
    setup: bytes
    players: tuple[Player, ...]
    opener: Key | None
    is_rematch: bool
    visitors: tuple[Player, ...] = ()


_read = reader(PendingSeat)
_read_approved = reader(_ApprovedTerms)


class PendingFile:
    """A pending seat on disk. It is a save with no rounds, and so is as durable and private, and has one writer."""

    def __init__(self, save: Save) -> None:
        self._save = save
        self._ready_file = _ready_file(save.path)
        self.seat: PendingSeat = _read(save.need("seat"))

    @classmethod
    def create(cls, folder: Path, seat: PendingSeat) -> "PendingFile":
        for old in _paths(folder):
            with suppress(OSError):
                if _changed_at(old) < time.time() - KEPT_FOR:
                    _remove(old)
        path = folder / _file_name(seat.table, seat.key)
        with writing(path):
            return cls(Save.create(path, seat=pack(seat)))

    @classmethod
    def find(cls, folder: Path, *seats: PendingSeat) -> "PendingFile | None":
        """Opens the first of these seats that no other process holds."""
        return cls._open_first(folder / _file_name(seat.table, seat.key) for seat in seats)

    @classmethod
    def find_in_game(cls, folder: Path, table: bytes, keys: Collection[bytes]) -> "PendingFile | None":
        """Opens a seat that no other process holds, and whose key is among those that a table has started with."""
        names = {_file_name(table, key) for key in keys}
        return cls._open_first(path for path in _paths(folder, table.hex()) if path.name in names)

    @classmethod
    def _open_first(cls, paths: Iterable[Path]) -> "PendingFile | None":
        for path in paths:
            with suppress(StoreError, Malformed), ExitStack() as undo:
                pending = cls(undo.enter_context(closing(Save(path, writable=True))))
                undo.pop_all()
                return pending
        return None

    @property
    def approval(self) -> Approval | None:
        """Returns the terms that the player has approved. One who has left the lobby on purpose is asked again."""
        packed = self._save.get("approved")
        if not packed or self._save.get("left") or not self._ready_file.exists():
            return None
        try:
            stored: _ApprovedTerms = _read_approved(packed)
            terms = Terms(read_setup(stored.setup), stored.players, stored.opener, stored.is_rematch, stored.visitors)
        except Malformed:
            return None
        return Approval(terms, is_given=True)

    def update(self, seat: PendingSeat, approval: Approval | None) -> None:
        with writing(self._ready_file):
            if approval and approval.is_given:
                self._ready_file.touch()
            else:
                self._ready_file.unlink(missing_ok=True)
        if seat != self.seat:
            self.seat = seat
            self._save.put_alone("seat", pack(seat))
        packed = b""
        if approval and approval.is_given:
            terms, setup = approval.terms, pack_setup(approval.terms.setup)
            packed = pack(_ApprovedTerms(setup, terms.players, terms.opener, terms.is_rematch, terms.visitors))
        if packed != (self._save.get("approved") or b""):
            self._save.put_alone("approved", packed)

    def take_back(self) -> None:
        with suppress(OSError):
            self._ready_file.unlink(missing_ok=True)

    def close(self, *, has_left: bool = False, is_given_up: bool = False) -> None:
        """Keeps the key whatever has happened, since a game may have a seat for it.

        It `is_given_up` if the player was turned away, or left a game that was put to them. Only `join` uses it then.
        """
        with closing(self._save), suppress(StoreError, OSError):
            if has_left:
                self.take_back()
                self._save.put_alone("left", b"yes")
            if is_given_up:
                self._save.put_alone("given up", b"yes")

    def remove(self) -> None:
        self._save.close()
        with suppress(OSError):
            _remove(self._save.path)


def take_back_approvals(folder: Path, table: bytes | None = None) -> None:
    """Forgets what earlier runs have approved, at one table or at all. It passes over a seat that is open."""
    paths = _paths(folder, table.hex()) if table else _paths(folder)
    for path in reversed(paths):  # This keeps their order.
        with suppress(StoreError, OSError), closing(Save(path, writable=False)) as save:
            if save.get("approved"):
                with closing(Save(path, writable=True)) as writable:
                    _ready_file(path).unlink(missing_ok=True)
                    writable.put_alone("approved", b"")


def seats_to_return_to(folder: Path, after: float = 0, *, even_if_left: bool = False) -> list[PendingSeat]:
    """Returns the seats that were asked for after a time, the latest first.

    One that was given up does not count, and nor does one that was left on purpose.
    """
    seats = []
    for path in _paths(folder):
        with suppress(StoreError, Malformed), closing(Save(path, writable=False)) as save:
            is_unwanted = save.get("given up") or (save.get("left") and not even_if_left)
            if _changed_at(path) > after and not is_unwanted:
                seats.append(_read(save.need("seat")))
    return seats


def remove_saved_keys(folder: Path, is_saved: Callable[[str], bool]) -> None:
    """A loss of power can leave a key behind that has a save by now. `is_saved` is given its first digits in hex."""
    for path in _paths(folder):
        if is_saved(path.stem.partition("-")[2]):
            with suppress(OSError):
                _remove(path)


def tables_with_pending_seats(folder: Path) -> set[str]:
    """Returns the ids of those tables, in hex."""
    return {path.name.partition("-")[0] for path in _paths(folder)}


def _file_name(table: bytes, key: bytes) -> str:
    return f"{table.hex()}-{key.hex()[:8]}.db"


def _ready_file(path: Path) -> Path:
    return path.with_suffix(".ready")


def _paths(folder: Path, table: str = "[!.]*") -> list[Path]:
    """Returns the latest first."""
    return sorted(folder.glob(f"{table}-*.db"), key=_changed_at, reverse=True)


def _changed_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # Another window has just removed it.
        return 0


def _remove(path: Path) -> None:
    remove_files(path)
    _ready_file(path).unlink(missing_ok=True)
