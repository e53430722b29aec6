"""The open questions on the screen: their buttons, their panels, and their rows in the footer.

A button's target is the place of its question in the list that was drawn, and that of its answer in the question.
"""

from collections.abc import Sequence

from p2pgame.client.answers import Answer, Ask, Kind, Urgency
from p2pgame.client.guidance import addressed, waiting_asks
from p2pgame.engine import OpenOffer
from p2pgame.node import Status
from p2pgame.text.i18n import _
from p2pgame.text.reading.parser import Command
from p2pgame.ui.screen.input.keys import AT_THE_END
from p2pgame.ui.screen.kit import style
from p2pgame.ui.screen.kit.cells import StyledLine, paragraphs
from p2pgame.ui.screen.kit.targets import button, flowed
from p2pgame.ui.screen.table.panels import Panel, PanelRow, heading, trade_rows
from p2pgame.ui.screen.table.scene import Scene


def buttons(asks: Sequence[Ask], place: int, status: Status, chosen: Answer | None = None) -> list[StyledLine]:
    """Draws the buttons of one question. At a shared keyboard each says whom it is for."""
    ask, drawn = asks[place], []
    keys = {Command(verb): key for key, verb in AT_THE_END.items()} if ask.kind is Kind.ENDING else {}
    for number, answer in enumerate(ask.answers):
        seats = ask.seats if answer.seat is None else [answer.seat]
        is_in_the_title = ask.urgency is Urgency.BLOCKING and seats == ask.seats
        label = answer.label if is_in_the_title else addressed(answer.label, seats, status)
        if isinstance(answer.move, Command) and answer.move in keys:
            label = f"{keys[answer.move]}: {label}"
        drawn.append(button(label, "answer", f"{place} {number}", is_chosen=answer == chosen))
    return drawn


def is_in_footer(ask: Ask) -> bool:
    """An invitation comes while the end screen covers the panels."""
    return ask.urgency is Urgency.OPTIONAL or ask.kind is Kind.INVITATION


def has_panel(asks: Sequence[Ask], ask: Ask) -> bool:
    """An offer keeps its panel and its buttons behind the question in front, since it may be for another player."""
    return ask.urgency is Urgency.ASKED and not is_in_footer(ask) and (ask is asks[0] or ask.kind is Kind.OFFER)


def question_panels(asks: Sequence[Ask], status: Status, scene: Scene | None) -> list[Panel]:
    shown = []
    for place, ask in enumerate(asks):
        if has_panel(asks, ask):
            rows = [PanelRow(line) for line in ask.lines]
            if scene and isinstance(ask.source, OpenOffer):
                rows = trade_rows(scene, ask.source.legs)
            shown.append(Panel(heading(ask.title), rows, True, buttons(asks, place, status), place))
    return shown


def footer_rows(asks: Sequence[Ask], status: Status, width: int) -> list[StyledLine]:
    """Names the questions that wait. What the players may do besides is drawn only while nobody asks them anything."""
    rows: list[StyledLine] = []
    for place, ask in enumerate(asks):
        gives_way = ask.urgency is Urgency.OPTIONAL and asks[0].is_pressing and ask.kind is not Kind.INVITATION
        if is_in_footer(ask) and not gives_way:
            text = paragraphs(ask.lines, width, style.TROUBLE if ask.kind is Kind.MISSING else style.ACCENT)
            rows += [*text[:-1], *flowed([*text[-1:], *buttons(asks, place, status)], width)]
    if waiting := [ask for ask in waiting_asks(asks) if not (has_panel(asks, ask) or is_in_footer(ask))]:
        titles = [button(ask.title, "waiting", asks.index(ask)) for ask in waiting]
        rows += flowed([[(style.ACCENT, _("Also waiting:"))], *titles], width)[:2]
    return rows
