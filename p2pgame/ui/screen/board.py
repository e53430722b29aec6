"""The board, drawn as a ring of forty tiles that grow with the window. Start is at the bottom right."""

from collections.abc import Callable

from p2pgame.text.amounts import number
from p2pgame.text.i18n import _
from p2pgame.ui.screen import art, style
from p2pgame.ui.screen.cells import StyledLine, beside, block, centred, cut, fit, justify, length, plain_text, styled
from p2pgame.ui.screen.scene import Scene
from p2pgame.ui.screen.square_names import name_rows
from p2pgame.ui.screen.targets import tag

MIN_WIDTH, MIN_HEIGHT = 79, 15  # on Windows, prompt_toolkit leaves the last of 80 columns alone
TOP, BOTTOM = range(20, 31), range(10, -1, -1)
LEFT, RIGHT = range(19, 10, -1), range(31, 40)
BAND = 5  # cells on a side tile: the owner and four houses


def ring(
    scene: Scene, width: int, height: int, centre: Callable[[Scene, int, int], list[StyledLine]]
) -> list[StyledLine]:
    """Draws the board at exactly this size. `centre` is given the size of the space inside the ring, and fills it."""
    side_rows = max((height - 8) // len(LEFT), 1)
    end_rows = min((height - side_rows * len(LEFT)) // 2, side_rows + 4)
    inner_rows = height - 2 * end_rows
    side_width = min(17 + (width - MIN_WIDTH) // 4, 28)
    left, right = (_side(scene, squares, side_width, inner_rows) for squares in (LEFT, RIGHT))
    inner = width - 2 * side_width - 2
    middle = [[("", " "), *line, ("", " ")] for line in block(centre(scene, inner, inner_rows), inner, inner_rows)]
    return [
        *_end_row(scene, TOP, width, end_rows),
        *beside(left, middle, right),
        *_end_row(scene, BOTTOM, width, end_rows),
    ]


def legend() -> list[str]:
    return [
        _("On the board:"),
        "  " + _("(♥) is a player, [♥] has the turn and |♥| is in jail. A piece beside a strip is the owner."),
        "  " + _("A deed has its owner's colour. ( ) marks where the latest move began."),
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
    """The colour band faces the middle of the board, with the buildings beside it and then the name."""
    game = scene.game
    inward: list[StyledLine] = []
    if square in game.board.deeds:
        inward.append([*_owner(scene, square), *_band(scene, square, width - 1)])
        if rows >= 7 or (rows >= 5 and game.level[square]):
            inward.append(centred(art.buildings(game.level[square], width), width))
    elif rows >= 6:
        inward = _emblem(scene, square, width)
    tokens = _tokens(scene, square, width)
    foot = [tokens] if tokens else []
    if rows - len(inward) >= 5:  # There is room for both, so a piece does not move the name.
        foot = [tokens, _figure(scene, square)]
    elif rows > 3 and not tokens and (figure := _figure(scene, square)):
        foot = [figure]
    room = rows - len(inward) - len(foot)
    face = [
        *block(_name(scene, square, width, room, is_centred=True), width, room),
        *(centred(row, width) for row in foot),
    ]
    lines = [*face, *inward[::-1]] if square in TOP and square in game.board.deeds else [*inward, *face]
    look = _tile_style(scene, square, 0)
    return [styled(cut(line, 0, width), look) for line in lines]


def _side(scene: Scene, squares: range, width: int, height: int) -> list[StyledLine]:
    """Draws the nine tiles of a side. Spare rows go to the streets first."""
    rows, spare = divmod(height, len(squares))
    taller = sorted(squares, key=lambda square: scene.game.board.kind[square] != "street")[:spare]
    return [line for square in squares for line in _side_tile(scene, square, width, rows + (square in taller))]


def _side_tile(scene: Scene, square: int, width: int, rows: int) -> list[StyledLine]:
    is_deed = square in scene.game.board.deeds
    room = width - BAND if is_deed else width
    if rows == 1:
        tokens = _tokens(scene, square, room // 2)
        faces = [justify(_name(scene, square, room - length(tokens), 1)[0], tokens, room)]
    else:
        margin = [[("", " ")]] * rows if width >= 22 else []
        faces = beside(margin, _side_face(scene, square, room - 2 * bool(margin), rows), margin)
        # A line along the bottom keeps two tiles of one owner apart.
        faces[-1] = [(look, text) if text.strip() else (style.INK, "▁" * len(text)) for look, text in faces[-1]]
    if is_deed:
        owners = [_owner(scene, square), *[scene.band(square, 1)] * (rows - 1)]
        bands = [_band(scene, square, BAND - 1), *[scene.band(square, BAND - 1)] * (rows - 1)]
        faces = beside(faces, bands, owners) if square in LEFT else beside(owners, bands, faces)
    look = _tile_style(scene, square, square % 2)
    return [styled(face, look) for face in faces]


def _side_face(scene: Scene, square: int, width: int, rows: int) -> list[StyledLine]:
    """Draws the name, the large buildings if there is a row for them, and then the price or rent and the pieces."""
    below = [justify(_figure(scene, square), _tokens(scene, square, width), width)]
    if rows > 2 and scene.game.level[square]:
        below.insert(0, art.buildings(scene.game.level[square], width))
    room = rows - len(below)
    return block([*block(_name(scene, square, width, room), width, room), *below], width, rows)


def _name(scene: Scene, square: int, width: int, rows: int, *, is_centred: bool = False) -> list[StyledLine]:
    look = _name_style(scene, square)
    lines = [[(look, row)] for row in name_rows(scene.game.rules.squares[square].name, width, rows)]
    lines = [centred(line, width) if is_centred else fit(line, width) for line in lines]
    if scene.position(scene.active) == square and square != scene.selected:  # The eye should find the piece at once.
        return [[(style.piece(scene.colour(scene.active)), plain_text(line))] for line in lines]
    return lines


def _emblem(scene: Scene, square: int, width: int) -> list[StyledLine]:
    look, rows = art.EMBLEMS.get(scene.game.board.kind[square], ("", ()))
    return [centred([(look, row[:width])], width) for row in rows]


def _tile_style(scene: Scene, square: int, stripe: int) -> str:
    look = style.TILES[stripe]
    if (owner := scene.owner(square)) is not None:
        look = f"bg:{style.OWNED[scene.looks[owner].colour]} #ffffff"
    elif scene.position(scene.active) == square:
        look = style.LIT_TILE
    return f"{tag('square', square)} {look}"


def _name_style(scene: Scene, square: int) -> str:
    if square == scene.selected:
        return style.CHOSEN
    if scene.game.mortgaged[square]:
        return style.MORTGAGED
    if square in scene.game.board.deeds:
        return ""
    is_corner = square % 10 == 0
    return style.STRONG if is_corner else style.QUIET


def _figure(scene: Scene, square: int) -> StyledLine:
    """Draws the price of a deed that is for sale, and the owner's name on any other."""
    game = scene.game
    if (owner := scene.owner(square)) is not None:
        return [(f"bold {scene.colour(owner)}", scene.names[owner])]
    price = game.board.price[square]
    return [(style.QUIET, number(price))] if price else []


def _owner(scene: Scene, square: int) -> StyledLine:
    owner = scene.owner(square)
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
    here = scene.pieces.get(square, [])
    tokens = [scene.token(seat, is_small=3 * len(here) > width) for seat in here]
    if length(tokens) > width:
        return [*tokens[: width - 1], (style.STRONG, "+")]
    if scene.footprint and length(tokens) + 3 <= width:
        seat, origin = scene.footprint
        if origin == square and seat not in here:
            tokens.append((f"bold {scene.colour(seat)}", "( )"))
    return tokens
