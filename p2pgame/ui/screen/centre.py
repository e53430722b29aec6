"""Inside the ring: the dice and the players, and as much more as there is room for."""

from p2pgame.text.amounts import money, number
from p2pgame.text.i18n import _, all_of, pgettext
from p2pgame.text.phrases import jail_cards
from p2pgame.ui.screen import style
from p2pgame.ui.screen.cells import Line, beside, block, cells, centred, fit, length, wrap
from p2pgame.ui.screen.chart import chart
from p2pgame.ui.screen.scene import Scene

FULL_NAME = 12  # cells of a name that are always shown
NOTE = 10  # cells for a word about a player
ROOMY = 54  # columns
MIN_CHART = 8  # rows
PIPS = {
    1: ("   ", " ● ", "   "),
    2: ("●  ", "   ", "  ●"),
    3: ("●  ", " ● ", "  ●"),
    4: ("● ●", "   ", "● ●"),
    5: ("● ●", " ● ", "● ●"),
    6: ("● ●", "● ●", "● ●"),
}


def centre(scene: Scene, width: int, height: int) -> list[Line]:
    count = len(scene.names)
    has_deeds, has_margins = height >= 2 * count + 7, height >= 2 * count + 9
    has_large_dice = height >= count + 4
    margin: list[Line] = [[]] if has_margins else []
    lines = [*margin, *players(scene, width, with_dice=not has_large_dice, with_deeds=has_deeds)]
    if not has_large_dice:
        return [*lines, *_facts(scene, width)]
    lines += [[]] if height - len(lines) > 3 else []
    dice = _large_dice(scene)
    room = width - length(dice[0])
    lines += beside(dice, block(_facts(scene, room), room, len(dice)))
    if (rows := height - len(lines) - 2) >= MIN_CHART and len(scene.fortunes) > count:
        lines += [[], *chart(scene, width, rows)]
    return lines


def players(scene: Scene, width: int, *, with_dice: bool, with_deeds: bool = False) -> list[Line]:
    """A heading, and each player's cash, fortune and way to the goal."""
    game, seats = scene.game, range(len(scene.names))
    gap = 3 if width >= ROOMY else 1 if game.switches.target else 2
    cash = _column(pgettext("column", "cash"), [number(player.cash) for player in game.players], gap)
    fortunes = _column(pgettext("column", "fortune"), [number(game.fortune(seat)) for seat in seats], gap)
    figures = cells(cash[0] + fortunes[0])
    longest = max(map(cells, scene.names))
    name_width = 5 + max(min(longest, width - 5 - figures - NOTE), min(longest, FULL_NAME), 4)
    rest = min(width - name_width - figures, 3 * NOTE if game.switches.target else NOTE)
    goal = [(style.QUIET, f" → {_short(game.switches.target)}")] if game.switches.target else []
    corner = _small_dice(scene) if with_dice else []
    lines = [[*fit(corner, name_width), (style.QUIET, cash[0] + fortunes[0]), *fit(goal, rest)]]
    for seat in seats:
        is_out = game.players[seat].out
        pointer = (style.ACCENT, "►" if seat in (game.awaited() or (game.active,)) and not game.winners else " ")
        name = [(style.MORTGAGED, f"    {scene.names[seat]}")] if is_out else scene.player(seat)
        money_style = style.QUIET if is_out else style.STRONG if seat == scene.seat else ""
        amounts = (money_style, cash[seat + 1] + fortunes[seat + 1])
        lines.append([*fit([pointer, *name], name_width), amounts, *fit(_standing(scene, seat, rest), rest)])
        if with_deeds:
            lines.append(_deeds(scene, seat))
    indent = ("", " " * ((width - length(lines[0])) // 2))
    return [[indent, *line] for line in lines]


def _column(heading: str, figures: list[str], gap: int) -> list[str]:
    width = gap + max(map(cells, [heading, *figures]))
    return [" " * (width - cells(text)) + text for text in (heading, *figures)]


def _short(amount: int) -> str:
    millions, rest = divmod(amount, 1_000_000)
    return number(amount) if rest else _("{count} M").format(count=millions)


def _standing(scene: Scene, seat: int, width: int) -> Line:
    """A word about the player if there is one, and a bar of their way to the winning fortune."""
    game, player = scene.game, scene.game.players[seat]
    if player.out:
        return [(style.QUIET, " " + _("out"))]
    note = scene.notes.get(seat) or (pgettext("note", "owes") if game.debt_of(seat) else "")
    note = note or (pgettext("note", "jail") if player.jailed else "")
    words = [(style.TROUBLE, f" {note}")] if note else []
    if not game.switches.target or width - length(words) < 5:
        return words
    percent = min(100 * game.fortune(seat) // game.switches.target, 100)
    room = max(width - length(words) - 5, 0)
    full = room * percent // 100
    return [
        ("", f" {percent:>2}% "[:5]),
        (style.PLAYERS[seat], "━" * full),
        (style.BORDER, "·" * (room - full)),
        *words,
    ]


def _deeds(scene: Scene, seat: int) -> Line:
    game = scene.game
    line: Line = [("", " " * 5)]
    for members in game.board.members:
        held = [square for square in members if game.owner[square] == seat]
        for square in held:
            line += scene.band(square, 1, style.LOAN if game.mortgaged[square] else "")
        line += [("", " ")] if held else []
    cards = len(game.players[seat].jail_cards)
    return [*line, (style.QUIET, jail_cards(cards))] if cards else line


def _small_dice(scene: Scene) -> Line:
    throw, _card = scene.latest
    return [span for face in throw.dice for span in (("", " "), (style.DIE, f"[{face}]"))] if throw else []


def _large_dice(scene: Scene) -> list[Line]:
    throw, _card = scene.latest
    faces = [PIPS[face] for face in throw.dice] if throw else []
    return [
        [span for face in faces for span in (("", " "), (style.DIE, f" {' '.join(face[row])} "))] for row in range(3)
    ]


def _facts(scene: Scene, width: int) -> list[Line]:
    return [centred(row, width) for fact in table_facts(scene) for row in wrap(fact, width, style.QUIET)]


def table_facts(scene: Scene) -> list[str]:
    game, switches = scene.game, scene.game.switches
    turn = max(game.players[game.active].turns, 1)
    title = _("{rules}, turn {turn} of {limit}") if switches.turn_limit else _("{rules}, turn {turn}")
    facts = [title.format(rules=game.rules.title, turn=turn, limit=switches.turn_limit)]
    if switches.parking_pot:
        facts.append(_("Pot: {amount}").format(amount=money(game.pot, game.rules.currency)))
    if scene.watchers:
        facts.append(_("Watching: {players}.").format(players=all_of(scene.watchers)))
    if not switches.unlimited_buildings:
        stock = f"{game.houses} {style.HOUSE}  {game.hotels} {style.HOTEL_SIGN}"
        facts.append(_("Bank: {buildings}").format(buildings=stock))
    return facts
