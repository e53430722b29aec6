"""The folder of a player's saved games, records and preferences."""

import glob
import os
import time
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from p2pgame.names import Names, distinct, short_id
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.files import read_json, replacing, typed_path, writing
from p2pgame.store.pending import PendingFile, PendingSeat, remove_saved_keys
from p2pgame.store.save import Save
from p2pgame.store.shares import is_on_network_share
from p2pgame_protocol.charter import game_id, read_charter
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.record import MAGIC, write_record
from p2pgame_protocol.replica import saved_acceptances, saved_proofs
from p2pgame_protocol.wire import Malformed, Packed, pack, reader

MAX_PATH = 450  # bytes; SQLite opens no path of more than 512, and the files in a home add up to 61
PREFERENCES_VERSION = 2


class Preferences(msgspec.Struct, rename="kebab"):
    version: int = PREFERENCES_VERSION
    name: str | None = None
    animation: bool = True
    auto_claim: bool | None = None  # None until the player has been asked
    auto_end: bool = True
    brief: bool = False  # This came with version 2.


class Aftermath(Packed, frozen=True):
    """How a finished game stood when it was put away."""

    unaware: Names = ()  # These players have not confirmed its end, or are not known to have seen it.
    unconfirmed: Names = ()


class Standings(Packed, frozen=True):
    """How an unfinished game stood when it was put away."""

    rounds: int
    names: Names
    mine: Names  # The charter does not know of a player who has taken a bot's seat.
    places: tuple[tuple[int, int, int | None], ...]  # Each is a place, a seat and its fortune, or None if it is out.


_read_aftermath = reader(Aftermath)
_read_standings = reader(Standings)


class SavedGame(msgspec.Struct, frozen=True):
    """What is known of a save without a replay. If it cannot be read, only the first three fields are set."""

    path: Path
    game: str
    played_at: float  # For a finished game this is when it ended, however often it has been opened since.
    first_keys: tuple[bytes, ...] = ()  # Those that had seats when it started.
    players: tuple[str, ...] = ()
    mine: tuple[str, ...] = ()
    had_seat: bool = False  # In a finished game, `mine` has only the seats that were here at the end.
    is_finished: bool = False
    has_left: bool = False  # Its player's last word was `leave`.
    aftermath: Aftermath = Aftermath()
    setup: bytes = b""  # It is left packed, since checking the rules takes time.
    standings: Standings | None = None
    has_second_save: bool = False  # In a game of an earlier release, the player went out and came in with a new key.

    @property
    def is_readable(self) -> bool:
        return bool(self.players)


class Home:
    def __init__(self, folder: str | None) -> None:
        self.path = typed_path(folder).absolute() if folder else user_data_path("p2pgame", appauthor=False)

    @property
    def log_file(self) -> Path:
        return self.path / "p2pgame.log"

    @property
    def lobbies(self) -> Path:
        """Returns the folder of the keys that have asked for a seat in a game that is not saved yet."""
        return self.path / "lobbies"

    @property
    def records(self) -> Path:
        return self.path / "records"

    @property
    def results_index(self) -> Path:
        return self.path / "results.cache"

    def new_pending_seat(self, seat: PendingSeat) -> PendingFile:
        return PendingFile.create(self._folder(self.lobbies.name), seat)

    def tidy_lobbies(self) -> None:
        """Removes the keys there that have a sound save. The save knows what its key has signed."""

        def is_saved(key: str) -> bool:
            saves = map(_describe, self.path.glob(f"games/[!.]*-{glob.escape(key)}.db"))
            return any(save and save.is_readable for save in saves)

        remove_saved_keys(self.lobbies, is_saved)

    def check_path(self) -> None:
        """Raises StoreError if the path is of no use as a home. The folder need not exist yet."""
        try:
            real = os.path.realpath(self.path).encode()
        except UnicodeEncodeError:
            raise StoreError(Trouble.PATH_NOT_TEXT, self.path) from None
        if len(real) > MAX_PATH:
            raise StoreError(Trouble.PATH_TOO_LONG, self.path, MAX_PATH)
        with writing(self.path), suppress(FileNotFoundError):
            self.path.stat()

    def prepare(self) -> None:
        """Raises StoreError if no game can be saved here, so that this is known before a lobby opens."""
        self.check_path()
        if is_on_network_share(self.path):
            raise StoreError(Trouble.ON_A_SHARE, self.path)
        note = self._folder("games") / "README.txt"
        with writing(note):
            note.write_bytes(b"Each .db file is one seat in one game, with its private key. Do not share or copy it.\n")

    def new_save(self, identity: Identity, charter: bytes) -> Save:
        path = self._folder("games") / f"{short_id(game_id(charter))}-{identity.key.hex()[:8]}.db"
        with writing(path):
            return Save.create(path, seed=identity.seed, charter=charter)

    def saved_games(self) -> list[SavedGame]:
        """Returns the saves, the latest first. Hidden files are passed over, such as macOS's `._` files."""
        games = filter(None, map(_describe, self.path.glob("games/[!.]*-*.db")))
        return sorted(games, key=lambda game: game.played_at, reverse=True)

    def keep_record(self, save: Save) -> Path:
        """Writes a game's record among the others. The name is this save's own, so a damaged file is replaced too."""
        path = self._folder(self.records.name) / f"{save.path.stem}.p2pgame"
        _write_record(save, path)
        if not save.get("ended at"):
            save.put("ended at", str(time.time()).encode())
            save.commit()
        return path

    def preferences(self) -> Preferences:
        """Returns the defaults if the file cannot be read, so that the player is simply asked again."""
        return read_json(self.path / "preferences.json", Preferences) or Preferences()

    def prefer(self, **changes: object) -> None:
        preferences = msgspec.structs.replace(self.preferences(), version=PREFERENCES_VERSION, **changes)
        with replacing(self._folder() / "preferences.json") as file:
            file.write(msgspec.json.encode(preferences))

    def _folder(self, *name: str) -> Path:
        folder = self.path.joinpath(*name)
        with writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The Python of the Microsoft Store writes AppData somewhere else, and a printed path must be the real one.
        self.path = Path(os.path.realpath(self.path))
        return self.path.joinpath(*name)


def export(save: Save, path: Path) -> None:
    """Writes the game's record where the player has asked. It replaces an older record, and no other file."""
    with writing(path):
        if path.exists() and not (path.is_file() and MAGIC.startswith(_start_of(path))):
            raise StoreError(Trouble.NOT_A_RECORD, path)
    _write_record(save, path)


def _write_record(save: Save, path: Path) -> None:
    with replacing(path) as file:
        write_record(file, save.need("charter"), save.rounds(), saved_proofs(save), saved_acceptances(save))


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(MAGIC))


def _is_current(standings: Standings, save: Save) -> bool:
    """The stored standings are out of date if the game was played on, and then ended without being put away."""
    from_the_last = islice(save.rounds(max(standings.rounds - 1, 0)), 2)
    return len(list(from_the_last)) == min(standings.rounds, 1)


def _has_second_save(save: Save, game: str) -> bool:
    """A save's name ends with the beginning of its key."""
    key = save.get("next key")
    return bool(key and save.path.with_name(f"{game}-{key.hex()[:8]}.db").exists())


def _describe(path: Path) -> SavedGame | None:
    game = path.name.partition("-")[0]
    try:
        played_at = path.stat().st_mtime
        if (log := path.with_suffix(".db-wal")).exists() and log.stat().st_size:
            played_at = max(played_at, log.stat().st_mtime)
    except OSError:
        return None  # Another process is closing or removing it.
    try:
        with closing(Save(path, writable=False)) as save:
            charter, me = read_charter(save.need("charter")), Identity(save.need("seed")).key
            names = distinct(seat.name for seat in charter.seats)
            mine = [name for name, seat in zip(names, charter.seats, strict=True) if seat.key == me]
            standings = None
            if packed := save.get("standings"):
                stored: Standings = _read_standings(packed)
                mine = mine or list(stored.mine)
                standings = stored if _is_current(stored, save) else None
            seated_as = save.get("seated as")
            if seated_as and not (mine or standings):
                mine = [seated_as.decode()]
            had_seat = bool(mine or seated_as)
            if is_finished := bool(save.get("finished")):
                mine = list(standings.mine) if standings else mine
                played_at = float(save.get("ended at") or played_at)
            return SavedGame(
                path,
                game,
                played_at,
                first_keys=tuple(seat.key for seat in charter.seats if seat.key),
                players=tuple(names),
                mine=tuple(mine),
                had_seat=had_seat,
                is_finished=is_finished,
                has_left=bool(save.get("has left")),
                aftermath=_read_aftermath(save.get("aftermath") or pack(Aftermath())),
                setup=charter.setup,
                standings=standings,
                has_second_save=_has_second_save(save, game),
            )
    except (StoreError, Malformed):
        return SavedGame(path, game, played_at)
