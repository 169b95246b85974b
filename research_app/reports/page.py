"""An answer as one HTML page. It has no script: citations open as the browser's own popovers."""

import base64
import hashlib
import re
from importlib.resources import files

from research_app.reports.templates import TEMPLATES
from research_core.answer.parts import SIGNATURE, Answer, Cell, Grid, Mark, Statement, bundles
from research_core.quantities.figures import figures_in

TITLES_NAMED = 8  # in the tooltip of a mark that stands for many


class Popovers:
    """Gives each distinct citation one popover, however often it is cited."""

    def __init__(self, answer: Answer) -> None:
        self.references = {reference.label: reference for reference in answer.references}
        self.workings = {working.label: working for working in answer.workings}
        self.ids: dict[tuple[Mark, ...], str] = {}

    def id_of(self, *marks: Mark) -> str:
        return self.ids.setdefault(marks, f"open-{len(self.ids) + 1}")

    def title_of(self, *marks: Mark) -> str:
        cited = (self.workings.get(mark.label) or self.references[mark.label] for mark in marks)
        titles = list(dict.fromkeys(about.title for about in cited))
        return "; ".join(titles[:TITLES_NAMED]) + "; …" * (len(titles) > TITLES_NAMED)

    def findings_of(self, *marks: Mark) -> str:
        return ",".join(finding for mark in marks for finding in mark.findings)

    def pieces(self, statement: Statement) -> list[tuple[str, Mark | None]]:
        """The statement's text, cut around each figure that one cited calculation gave."""
        marks: dict[str, Mark | None] = {}
        for mark in statement.marks:
            if (working := self.workings.get(mark.label)) and working.shown:
                marks[working.shown] = None if working.shown in marks else mark
        if not marks:
            return [(statement.text, None)]
        figures = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
        pieces = re.split(rf"(?<![\d.,−-])({figures})(?![.,]?\d)", statement.text)
        return [(piece, marks.get(piece)) for piece in pieces if piece]


def sort_keys(grid: Grid) -> list[list[float | None]]:
    """For each cell of a column of amounts its size, so that $650 comes before $3,200."""
    columns = range(len(grid.columns))
    by_size = [grid.is_mostly(at, lambda cell: _size(cell) is not None) for at in columns]
    return [[_size(row[at]) if by_size[at] else None for at in columns] for row in grid.rows]


def _size(cell: Cell) -> float | None:
    if cell.number is not None:
        return cell.number
    whole = (f for f in figures_in(cell.statement.text) if f.written == cell.statement.text)
    return next((float(f.meanings[0].size.copy_sign(f.value)) for f in whole), None)


def render_page(answer: Answer) -> str:
    style = files("research_app.reports").joinpath("page.css").read_text(encoding="utf-8")
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = TEMPLATES.get_template("page.html").render(
        answer=answer,
        popovers=Popovers(answer),
        bundles=bundles,
        sort_keys=sort_keys,
        signature=SIGNATURE,
        style=style,
        style_hash=style_hash,
    )
    return page.lstrip()
