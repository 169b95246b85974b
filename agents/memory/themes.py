"""Sorting a table's notes into themes: named from a spread of them, then the rest at once."""

import math

from nodes.run import Run
from nodes.runtime.model_calls import Failure
from prompts.themes import LONGEST_NOTE, SortingRequest, Themes, ThemesRequest
from research_core.document.tables import FieldTable, Theme
from research_core.each.tables import cells_of, column_of
from research_core.limits import estimate_tokens
from research_core.text.plain import plain_text
from research_core.tracing import untraced

FEWEST_FILES = 3  # with notes; fewer have no themes to count
AROUND_THE_NOTES = 400  # tokens


async def themes_of(run: Run, table: FieldTable) -> tuple[list[Theme], list[Failure | None]]:
    """None at all if a request failed, since the counts would be too low."""
    notes = [cell for cell in cells_of(table) if cell["findings"]]
    if table["kind"] != "notes" or sum(bool(f["rows"]) for f in table["files"]) < FEWEST_FILES:
        return [], []
    size = sum(min(estimate_tokens(note["text"]), LONGEST_NOTE) + 3 for note in notes)
    count = math.ceil(1.2 * size / (run.model.room - AROUND_THE_NOTES)) or 1
    batches = [notes[start::count] for start in range(count)]  # each from all over the folder
    texts = [[note["text"] for note in batch] for batch in batches]
    asked, language = table["item"], run.turn["language"]
    naming = ThemesRequest(notes=texts[0], asked=asked, language=language)
    first = await run.model.ask(naming, _objections)
    if not first.reply:
        return [], [first.failure]
    names = {column_of(t.name): plain_text(t.name) for t in first.reply.themes if _is_name(t.name)}
    requests = [
        SortingRequest(notes=own, names=[*names.values()], asked=asked, language=language)
        for own in texts[1:]
    ]
    outcomes = [first, *await run.model.ask_all(requests, lambda at, reply: ())]
    themes = {key: Theme(name=name, findings=[]) for key, name in names.items()}
    for batch, outcome in zip(batches, outcomes, strict=True):
        if not outcome.reply:
            return [], [each.failure for each in outcomes]
        for theme in outcome.reply.themes:
            if known := themes.get(column_of(theme.name)):
                numbers = sorted({number for number in theme.notes if 1 <= number <= len(batch)})
                known["findings"] += [batch[number - 1]["findings"][0] for number in numbers]
    return list(themes.values()), []


def _is_name(name: str) -> bool:
    return bool(plain_text(name)) and not untraced(name, [])


def _objections(reply: Themes) -> list[str]:
    wrong = (theme.name for theme in reply.themes if not _is_name(theme.name))
    return [f'"{name}": Name it in words, with no figure or address.' for name in wrong]
