"""One seat's saved game: an SQLite file that only its owner can read and only one process can write."""

import errno
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import msgpack
from filelock import BaseFileLock, FileLock, Timeout

from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.files import move, writing
from p2pgame_protocol.wire import pack, u32

FORMAT = 5  # Earlier formats have the same tables, but their releases could not replay what is written now.
MAX_VALUE = 16 * 1024 * 1024  # bytes; a round has at most a third of a megabyte

_SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE rounds (number INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE abandoned (line INTEGER NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE signed (number INTEGER, data BLOB, PRIMARY KEY (number, data)) WITHOUT ROWID",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG)


class Save:
    """The protocol's Journal. Each value carries a checksum, since SQLite does not notice a changed byte in one."""

    def __init__(self, path: Path, *, writable: bool, wait: float = 0) -> None:
        """`wait` is how many seconds another writer may take to close the save."""
        self.path = path
        with ExitStack() as held:
            if writable:
                held.callback(lock(path, ".lock", wait).release)
            try:
                self._db = sqlite3.connect(_uri(path, writable=writable), uri=True)
            except sqlite3.Error as error:
                raise self._failure(error) from None
            held.callback(self._db.close)
            self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
            self._format = self._run("PRAGMA user_version")[0][0]
            if self._format > FORMAT:
                raise StoreError(Trouble.NEWER, path)
            if writable:
                self._prepare_to_write()
            else:
                self._run("BEGIN")  # A reader then sees one moment of a game that goes on.
            self._held = held.pop_all()

    @classmethod
    def create(cls, path: Path, **facts: bytes) -> Self:
        """Makes the file under a hidden name first, so that a loss of power leaves either a whole save or none."""
        if path.exists():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        draft = path.with_name(f".{path.name}")
        remove_files(draft)
        try:
            draft.touch(mode=0o600)  # SQLite gives its other files the same mode.
            with closing(cls(draft, writable=True)) as save:
                for statement in ("BEGIN", *_SCHEMA):
                    save._run(statement)
                for name, value in facts.items():
                    save.put(name, value)
                save.commit()
                save._run("PRAGMA journal_mode = WAL")
            move(draft, path)
        finally:
            remove_files(draft)
        return cls(path, writable=True)

    def close(self) -> None:
        self._held.close()

    def rounds(self, start: int = 0) -> Iterator[tuple[bytes, ...]]:
        while rows := self._run("SELECT number, data FROM rounds WHERE number >= ? ORDER BY number LIMIT 64", start):
            for number, data in rows:
                if number != start:
                    raise StoreError(Trouble.DAMAGED, self.path, f"entry {start} is missing")
                yield msgpack.unpackb(self._unwrap(data), use_list=False)
                start += 1

    def append(self, number: int, messages: Sequence[bytes]) -> None:
        self._run("INSERT INTO rounds VALUES (?, ?)", number, _wrap(pack(messages)))

    def abandon(self, number: int) -> None:
        [[line]] = self._run("SELECT coalesce(max(line), 0) + 1 FROM abandoned")
        self._run("INSERT INTO abandoned SELECT ?, number, data FROM rounds WHERE number >= ?", line, number)
        self._run("DELETE FROM rounds WHERE number >= ?", number)
        self._run("DELETE FROM facts WHERE name = 'ended at'")  # Any ending has gone with those rounds.

    def abandoned(self, number: int) -> list[bytes]:
        rows = self._run("SELECT DISTINCT data FROM abandoned WHERE number = ?", number)
        return [message for [data] in rows for message in msgpack.unpackb(self._unwrap(data))]

    def signed(self, number: int) -> list[bytes]:
        return [self._unwrap(data) for [data] in self._run("SELECT data FROM signed WHERE number = ?", number)]

    def remember(self, number: int, message: bytes) -> None:
        self._run("INSERT OR IGNORE INTO signed VALUES (?, ?)", number, _wrap(message))

    def get(self, name: str) -> bytes | None:
        rows = self._run("SELECT data FROM facts WHERE name = ?", name)
        return self._unwrap(rows[0][0]) if rows else None

    def need(self, name: str) -> bytes:
        if (value := self.get(name)) is None:
            raise StoreError(Trouble.DAMAGED, self.path, f"its {name} is missing")
        return value

    def put(self, name: str, value: bytes) -> None:
        if self._run("SELECT data FROM facts WHERE name = ?", name) != [(_wrap(value),)]:
            self._run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, _wrap(value))

    def put_alone(self, name: str, value: bytes) -> None:
        """Stores one value, and none of what a step that broke off has left uncommitted."""
        if self._db.in_transaction:
            self._run("ROLLBACK")
        self.put(name, value)
        self.commit()

    def commit(self) -> None:
        if self._db.in_transaction:
            if self._format < FORMAT:  # An older save is marked only when it is first changed.
                self._run(f"PRAGMA user_version = {FORMAT}")
            self._run("COMMIT")
            self._format = FORMAT

    def _prepare_to_write(self) -> None:
        if self._run("PRAGMA quick_check(1)") != [("ok",)]:
            raise StoreError(Trouble.DAMAGED, self.path, "its pages do not add up")
        self._run("PRAGMA synchronous = FULL")
        self._run("PRAGMA fullfsync = ON")
        self._run("PRAGMA wal_autocheckpoint = 200")  # pages; a log that is reused syncs faster than one that grows
        for suffix in (".db", ".db-wal", ".db-shm"):  # A copy from a backup may have lost its mode.
            with suppress(OSError):
                self.path.with_suffix(suffix).chmod(0o600)

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> StoreError:
        is_damage = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) % 256 in _DAMAGE
        return StoreError(Trouble.DAMAGED if is_damage else Trouble.CANNOT_SAVE, self.path, error)

    def _unwrap(self, data: object) -> bytes:
        if not isinstance(data, bytes) or _wrap(data[4:]) != data:
            raise StoreError(Trouble.DAMAGED, self.path, "a checksum does not match")
        return data[4:]


def remove_files(save: Path) -> None:
    for suffix in (".db", ".db-journal", ".db-wal", ".db-shm", ".lock"):
        save.with_suffix(suffix).unlink(missing_ok=True)


def lock(save: Path, suffix: str, wait: float = 0) -> BaseFileLock:
    """Takes the lock with this suffix beside a save. It is held until it is released, or until the process ends."""
    file_lock = FileLock(save.with_suffix(suffix), mode=0o600, preserve_lock_file=True)
    with writing(save):
        try:
            file_lock.acquire(timeout=wait)
        except Timeout:
            raise StoreError(Trouble.IN_USE, save) from None
    return file_lock


def _uri(path: Path, *, writable: bool) -> str:
    # Path.as_uri would put the server of a Windows share where SQLite allows only "localhost".
    file = "file:" + quote(os.fsencode(path.absolute()), safe="")
    if writable:
        return f"{file}?mode=rw"
    if path.with_suffix(".db-wal").exists():
        return f"{file}?mode=ro"
    # A save that is closed is read without making SQLite's side files, which a full disk would refuse.
    return f"{file}?mode=ro&immutable=1"


def _wrap(value: bytes) -> bytes:
    return u32(zlib.crc32(value)) + value
