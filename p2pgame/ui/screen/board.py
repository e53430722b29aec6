"""The board, drawn as a ring of forty tiles that grow with the window. Start is at the bottom right."""

import re
from collections.abc import Callable
from functools import lru_cache

from p2pgame.text.amounts import number
from p2pgame.text.i18n import _
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import StyledLine, beside, block, cut, justify, length, plain_text, styled, wrap
from p2pgame.ui.screen.scene import Scene

MIN_WIDTH, MIN_HEIGHT = 79, 15  # on Windows, prompt_toolkit leaves the last of 80 columns alone
TOP, BOTTOM = range(20, 31), range(10, -1, -1)
LEFT, RIGHT = range(19, 10, -1), range(31, 40)
BAND = 5  # cells on a side tile: the owner and four houses
SYLLABLE = re.compile("(?<=..)[b-df-hj-np-tv-xz](?=[aeiouyåäæöø].)")


def ring(
    scene: Scene, width: int, most_height: int, centre: Callable[[Scene, int, int], list[StyledLine]]
) -> list[StyledLine]:
    """Draws the board. `centre` is given the size of the space inside the ring, and fills it."""
    side_rows = min(max((most_height - 8) // len(LEFT), 1), 3)
    end_rows = min((most_height - side_rows * len(LEFT)) // 2, 6)
    side_width = min(17 + (width - MIN_WIDTH) // 4, 28)
    left = [line for square in LEFT for line in _side_tile(scene, square, side_width, side_rows)]
    right = [line for square in RIGHT for line in _side_tile(scene, square, side_width, side_rows)]
    inner = width - 2 * side_width - 2
    middle = [[("", " "), *line, ("", " ")] for line in block(centre(scene, inner, len(left)), inner, len(left))]
    return [
        *_end_row(scene, TOP, width, end_rows),
        *beside(left, middle, right),
        *_end_row(scene, BOTTOM, width, end_rows),
    ]


def legend() -> list[str]:
    return [
        _("On the board:"),
        "  " + _("(♥) is a player, [♥] has the turn and |♥| is in jail. A piece beside a strip is the owner."),
        "  "
        + _("{house} is a house, {hotel} a hotel, {castle} the castle and {loan} a mortgage or a pledge.").format(
            house=style.HOUSE, hotel=style.HOTEL_SIGN * 2, castle=style.CASTLE_SIGN, loan=style.LOAN
        ),
    ]


def _end_row(scene: Scene, squares: range, width: int, rows: int) -> list[StyledLine]:
    """Draws the top or bottom row: eleven tiles with gaps between them. The corners get the spare columns."""
    each, spare = divmod(width - 10, 11)
    widths = [each + spare // 2, *[each] * 9, each + spare - spare // 2]
    gap: list[StyledLine] = [[("", " ")]] * rows
    tiles = [_end_tile(scene, square, size, rows) for square, size in zip(squares, widths, strict=True)]
    return beside(*[part for tile in tiles for part in (gap, tile)][1:])


def _end_tile(scene: Scene, square: int, width: int, rows: int) -> list[StyledLine]:
    is_deed = square in scene.game.board.deeds
    foot = _tokens(scene, square, width)
    if not foot and rows > 3:
        foot = _price(scene, square)
    below = [foot] if foot else []
    room = rows - len(below)
    if is_deed:
        room -= 1  # The colour band takes a row.
    name = _name_rows(scene.game.rules.squares[square].name, width, room)
    lines = block([[(_name_style(scene, square), row)] for row in name], width, room) + below
    if is_deed:  # The band faces the middle of the board.
        band = [*_owner(scene, square), *_band(scene, square, width - 1)]
        lines.insert(len(lines) if square in TOP else 0, band)
    return [styled(cut(line, 0, width), _tile_style(scene, square, 0)) for line in lines]


@lru_cache(maxsize=256)
def _name_rows(name: str, width: int, rows: int) -> list[str]:
    """Wraps a square's name. Long words are hyphenated, unless the last visible row would end in a hyphen."""
    hyphenated = " ".join(_hyphenated(word, width) for word in name.split())
    for text in (hyphenated, name):
        shown = [plain_text(row) for row in wrap(text, width)][:rows]
        if not shown[-1].endswith("-"):
            break
    return shown


def _hyphenated(word: str, width: int) -> str:
    """Splits a word that is too long at the syllable nearest its middle, if both parts then fit."""
    breaks = [found.start() for found in SYLLABLE.finditer(word) if len(word) - width <= found.start() <= width]
    if len(word) <= width or not breaks:
        return word
    at = min(breaks, key=lambda at: abs(2 * at - len(word) - 0.5))
    hyphenated = f"{word[:at]}-"[:width]  # The hyphen is left out if the first part fills the row.
    return f"{hyphenated} {word[at:]}"


def _side_tile(scene: Scene, square: int, width: int, rows: int) -> list[StyledLine]:
    name: StyledLine = [(_name_style(scene, square), scene.game.rules.squares[square].name)]
    is_deed = square in scene.game.board.deeds
    room = width - BAND if is_deed else width
    if rows == 1:
        faces = [justify(name, _tokens(scene, square, room // 2), room)]
    else:
        faces = block([name, justify(_price(scene, square), _tokens(scene, square, room), room)], room, rows)
    if is_deed:
        owners = [_owner(scene, square), *[scene.band(square, 1)] * (rows - 1)]
        bands = [_band(scene, square, BAND - 1), *[scene.band(square, BAND - 1)] * (rows - 1)]
        faces = beside(faces, bands, owners) if square in LEFT else beside(owners, bands, faces)
    return [styled(face, _tile_style(scene, square, square % 2)) for face in faces]


def _tile_style(scene: Scene, square: int, stripe: int) -> str:
    game = scene.game
    return style.LIT_TILE if game.players[game.active].position == square else style.TILES[stripe]


def _name_style(scene: Scene, square: int) -> str:
    if square == scene.selected:
        return style.CHOSEN
    if scene.game.mortgaged[square]:
        return style.MORTGAGED
    if square in scene.game.board.deeds:
        return ""
    is_corner = square % 10 == 0
    return style.STRONG if is_corner else style.QUIET


def _price(scene: Scene, square: int) -> StyledLine:
    price = scene.game.board.price[square]
    if not price or scene.game.owner[square] is not None:
        return []
    return [(style.QUIET, number(price))]


def _owner(scene: Scene, square: int) -> StyledLine:
    owner = scene.game.owner[square]
    if owner is None:
        return scene.band(square, 1)
    return [(f"bold bg:{style.INK} {scene.colour(owner)}", scene.looks[owner].sign)]


def _band(scene: Scene, square: int, width: int) -> StyledLine:
    game = scene.game
    signs = style.building_signs(game.level[square])
    if game.mortgaged[square]:
        signs = style.LOAN * width
    elif game.pledged[square]:
        signs = signs[: width - 1] + style.LOAN
    return scene.band(square, width, signs)


def _tokens(scene: Scene, square: int, width: int) -> StyledLine:
    """Draws the players on a square, the active one first. They lose their brackets if they do not fit."""
    game = scene.game
    here = [seat for seat in game.in_game() if game.players[seat].position == square]
    here.sort(key=lambda seat: seat != game.active)
    tokens = [scene.token(seat, is_small=3 * len(here) > width) for seat in here]
    if length(tokens) > width:
        return [*tokens[: width - 1], (style.STRONG, "+")]
    return tokens
