"""Finding a saved game by what a player typed, and saying why a file cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from p2pgame.errors import UserError
from p2pgame.store.errors import StoreError, Trouble
from p2pgame.store.home import Home, SavedGame
from p2pgame.text.i18n import N_, _, all_of

TROUBLES = {
    Trouble.IN_USE: N_("This seat is already open in another window. Play there, or close it first. ({path})"),
    Trouble.DAMAGED: N_(
        "The saved game {path} is damaged: {detail}. Nothing was signed or changed. "
        'The others can go on with "continue", and any of them can export the record.'
    ),
    Trouble.NEWER: N_("The saved game {path} is from a later release. Update p2pgame to open it."),
    Trouble.OTHER_RULES: N_(
        "The saved game {path} does not replay to the state that its players signed in round {detail}, because this "
        "release plays some rule differently. It is left as it is. Open it with the release that it was played with, "
        "and please report this."
    ),
    Trouble.CANNOT_SAVE: N_(
        "Could not write {path}: {detail}. Nothing was sent that is not saved. "
        "If the disk is full, make room, and then resume the game."
    ),
    Trouble.CANNOT_WRITE: N_("Could not write {path}: {detail}."),
    Trouble.ON_A_SHARE: N_(
        "{path} is on a network share, where a saved game could be damaged. Choose a local folder with --home."
    ),
    Trouble.NOT_A_RECORD: N_("{path} is there already, and is not a record. Choose another name."),
}


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise UserError(_(TROUBLES[error.trouble]).format(path=error.path, detail=error.detail)) from None


def find_saves(home: Home, wanted: str | None, *, unfinished: bool) -> list[SavedGame]:
    """This home's seats in the game whose id begins so, or else in the latest game. There is at least one."""
    saves = home.saved_games()
    if not saves:
        raise UserError(_("There is no saved game in {folder}.").format(folder=home.path))
    if wanted is None:
        found = [save for save in saves if not (unfinished and save.is_finished)]
        found = found or [save for save in saves if save.aftermath.unaware]  # Someone has yet to hear how it ended.
        if not found:
            raise UserError(_("Every saved game is finished. Name one to open it: {games}").format(games=_list(saves)))
        return [save for save in found if save.game == found[0].game]
    name = Path(wanted.strip().lower()).stem  # the file's own name will do too
    found = [save for save in saves if save.path.stem.startswith(name)]
    if not found:
        raise UserError(
            _("No saved game is called {name!r}. There is {games}.").format(name=wanted, games=_list(saves))
        )
    if len({save.game for save in found}) > 1:
        raise UserError(_("{name!r} fits several games: {games}.").format(name=wanted, games=_list(found)))
    return found


def _list(saves: list[SavedGame]) -> str:
    games = {save.game: f"{save.game} ({', '.join(save.players)})" for save in saves[:8]}
    return all_of(games.values())
