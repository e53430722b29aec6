"""The results of the games in a home's records.

Checking a record means replaying it, so what each one showed is kept in an index. The index is only a cache. An entry
is used while its file is unchanged, and an index that is missing, damaged or of another version is built again.
"""

import gzip
import io
import os
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from p2pgame import __version__
from p2pgame.names import Names, short_id
from p2pgame.record.audit import Audit, BadRecord
from p2pgame.record.genesis import Genesis
from p2pgame.record.history import History, Transfer
from p2pgame.store.errors import StoreError
from p2pgame.store.files import read_at_most, replacing
from p2pgame.store.home import Home

INDEX_VERSION = "6"  # Raise this when a change to the audit could change the result of a sound record.
MAX_INDEX = 64 * 1024 * 1024  # bytes, both packed and unpacked; most of an entry is the game's rules


class Result(Struct, frozen=True):
    """What a sound record shows."""

    game: str
    rules: str  # The rule set's name.
    title: str
    players: Names
    bots: Names  # These are among the players.
    winners: Names
    unconfirmed: Names
    shows_cheating: bool
    is_over: bool
    rounds: int
    written_at: float  # A record holds no time, so this is its file's.
    people: Names  # Who played each seat at the end. One who went out and took another seat is in it twice.
    setup: bytes  # This is packed, as in the charter.
    transfers: tuple[Transfer, ...] = ()
    claims: tuple[Transfer, ...] = ()  # The former holders have not accepted these.
    lacks_only_old_computers: bool = False

    @property
    def is_confirmed(self) -> bool:
        return not (self.unconfirmed or self.shows_cheating)


class Results(Struct, frozen=True):
    games: list[Result]  # The finished games, once each, and the oldest first.
    skipped: dict[Path, str]  # The files that could not be used, each with the reason in technical English.
    records: dict[str, Path]  # The record of each of the games.


class _Entry(Struct, frozen=True):
    stamp: tuple[int, int, int]  # The file's size, and the times when it was last modified and last changed.
    found: Result | str  # This is why, if the record is not sound.


class _Index(Struct):
    version: str
    release: str
    entries: dict[bytes, _Entry]  # By the file's name, which need not be valid text.


def read_results(home: Home, on_check: Callable[[], None] = lambda: None) -> Results:
    """`on_check` is called before each record that must be replayed, which takes a moment."""
    known = _read_index(home.results_index)
    entries: dict[bytes, _Entry] = {}
    results, skipped = {}, {}
    try:
        for path in sorted(home.records.glob("[!.]*.p2pgame")):
            name = os.fsencode(path.name)
            try:
                entries[name] = _entry(path, known.get(name), on_check)
            except OSError as error:
                skipped[path] = str(error.strerror)
                continue
            if isinstance(found := entries[name].found, Result):
                results[path] = found
            else:
                skipped[path] = found
    except KeyboardInterrupt:
        _write_index(home.results_index, known | entries)  # The next run need not begin again.
        raise
    if entries != known:
        _write_index(home.results_index, entries)
    games = _one_for_each_game(list(results.values()))
    chosen = set(games)
    return Results(games, skipped, {result.game: path for path, result in results.items() if result in chosen})


def add_to_index(home: Home, record: Path, genesis: Genesis, history: History, *, shows_cheating: bool) -> None:
    """Takes the result of a record that has just been written, from the node that has checked every round of it."""
    with suppress(OSError):
        status = record.stat()
        entry = _Entry(_stamp(status), _result(genesis, history, status.st_mtime, shows_cheating=shows_cheating))
        _write_index(home.results_index, _read_index(home.results_index) | {os.fsencode(record.name): entry})


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _entry(path: Path, known: _Entry | None, on_check: Callable[[], None]) -> _Entry:
    status = path.stat()  # This comes first, so that a file which changes while it is read is read again next time.
    stamp = _stamp(status)
    if known and known.stamp == stamp:
        return known
    on_check()
    try:
        return _Entry(stamp, _check(path, status.st_mtime))
    except BadRecord as error:
        return _Entry(stamp, str(error))


def _check(path: Path, written_at: float) -> Result:
    with path.open("rb") as file:
        audit = Audit(file)
        deque(audit, maxlen=0)
    return _result(audit.genesis, audit.history, written_at, shows_cheating=audit.shows_cheating)


def _result(genesis: Genesis, history: History, written_at: float, *, shows_cheating: bool) -> Result:
    names, rules = history.names, history.game.rules
    return Result(
        game=short_id(history.chain.game),
        rules=rules.name,
        title=rules.title,
        players=tuple(names),
        bots=tuple(name for name, seat in zip(names, history.seating.seats, strict=True) if seat.bot),
        winners=tuple(names[seat] for seat in history.game.winners),
        unconfirmed=history.unconfirmed(),
        shows_cheating=shows_cheating,
        is_over=history.chain.is_over,
        rounds=history.chain.height,
        written_at=written_at,
        people=tuple(history.people),
        transfers=tuple(history.transfers),
        claims=tuple(history.claims()),
        lacks_only_old_computers=history.lacks_only_old_computers(),
        setup=genesis.charter.setup,
    )


def _one_for_each_game(results: list[Result]) -> list[Result]:
    """Each seat in a home keeps its own record. Of one game's, the one that most players stand behind is taken.

    Among equals, one that shows cheating goes before one that does not.
    """
    finished = [result for result in results if result.is_over]
    finished.sort(key=lambda result: (-len(result.unconfirmed), result.shows_cheating, result.rounds))
    best = {result.game: result for result in finished}  # The last one of each game stays.
    return sorted(best.values(), key=lambda result: (result.written_at, result.game))


def _read_index(path: Path) -> dict[bytes, _Entry]:
    """The index is compressed with gzip for the sake of its checksum."""
    with suppress(OSError, ValueError, EOFError, RecursionError, zlib.error, msgspec.MsgspecError):
        with path.open("rb") as file, gzip.open(io.BytesIO(read_at_most(file, MAX_INDEX))) as unpacked:
            index = msgspec.msgpack.decode(read_at_most(unpacked, MAX_INDEX), type=_Index)
        if index.version == INDEX_VERSION and index.release == __version__:
            return index.entries
        if index.version == INDEX_VERSION:  # This release may be able to read a record that the other could not.
            return {name: entry for name, entry in index.entries.items() if isinstance(entry.found, Result)}
    return {}


def _write_index(path: Path, entries: dict[bytes, _Entry]) -> None:
    with suppress(StoreError), replacing(path) as file:  # In a home that cannot be written, listing is only slower.
        file.write(gzip.compress(msgspec.msgpack.encode(_Index(INDEX_VERSION, __version__, entries))))
