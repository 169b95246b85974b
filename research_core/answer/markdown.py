"""An answer as Markdown that also reads well unrendered, as in a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from research_core.answer.layout import lay_out
from research_core.answer.markdown_text import code, escape, escape_start
from research_core.answer.parts import (
    SIGNATURE,
    Bullets,
    Element,
    Grid,
    Heading,
    Lead,
    Mark,
    Paragraph,
    Quotation,
    Quote,
    Reference,
    Statement,
    Working,
    bundles,
)
from research_core.document.conclusion import Conclusion
from research_core.document.records import Document


def render_markdown(conclusion: Conclusion, document: Document, *, titled: bool = False) -> str:
    """A report always has the question as its title; a brief answer only if `titled`."""
    answer = lay_out(conclusion, document)
    pieces = [_heading("#", answer.title)] if titled or answer.is_report else []
    pieces += map(_block, answer.blocks)
    if answer.workings:
        pieces += [_heading("##", answer.words["calculations"]), *map(_working, answer.workings)]
    if answer.references:
        pieces += [_heading("##", answer.words["references"]), *map(_reference, answer.references)]
    return "\n\n".join([*pieces, SIGNATURE] if titled else pieces)


def _block(block: Element) -> str:
    match block:
        case Heading(text):
            return _heading("##", text)
        case Lead(statement):
            return f"**{escape(statement.text)}**{_marks(statement.marks)}"
        case Paragraph(statements):
            return escape_start(" ".join(map(_statement, statements)))
        case Bullets(statements):
            return "\n".join(f"- {escape_start(_statement(item))}" for item in statements)
        case Quotation(quote, marks):
            gap = "\n>\n>" if quote.rows else ""
            return _quotes([quote]) + gap + _marks(marks)
        case Grid(title, columns, rows):
            cells = [[_statement(cell.statement) for cell in row] for row in rows]
            table = _table([map(escape, columns), *cells], block.numeric)
            caption = (f"*{escape(title.text)}*" if title.text else "") + _marks(title.marks)
            return f"{caption.strip()}\n\n{table}" if caption else table
        case _:
            assert_never(block)


def _heading(hashes: str, text: str) -> str:
    # Hashes that end a heading would be taken for decoration.
    return f"{hashes} " + re.sub(r"(?<!\S)(?=#+$)", r"\\", escape(text))


def _statement(statement: Statement) -> str:
    return escape(statement.text) + _marks(statement.marks)


def _marks(marks: Sequence[Mark]) -> str:
    return " " + "".join(f"[{label}]" for label in bundles(marks)) if marks else ""


def _table(rows: Sequence[Iterable[str]], numeric: Sequence[bool] = ()) -> str:
    header, *body = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    rules = ["--:" if is_number else "---" for is_number in numeric or [False] * len(header)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rules, *body))


def _quotes(quotes: Sequence[Quote]) -> str:
    pieces = []
    for quote in quotes:
        if not quote.rows:
            pieces.append(escape_start(escape(quote.text)))
            continue
        if quote.before:
            pieces.append(escape_start(escape(quote.before)))
        header = quote.header or [[""] * len(quote.rows[0])]  # Markdown has no table without one
        pieces.append(_table([map(escape, row) for row in (*header, *quote.rows)]))
    return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(pieces).split("\n"))


def _working(working: Working) -> str:
    title = escape(f"{working.title}: {working.shown}")
    inputs = [f"- {code(name)} = {_statement(value)}" for name, value in working.inputs.items()]
    samples = f"\n\n{_quotes(working.samples)}" if working.samples else ""
    return "\n".join([f"[{working.label}] {title} = {code(working.formula)}", *inputs]) + samples


def _reference(reference: Reference) -> str:
    address = f"<{reference.address}>" if reference.is_link else code(reference.address)
    facts = [escape(reference.title), address, *map(escape, reference.details)]
    line = f"[{reference.label}] " + " · ".join(filter(None, facts))
    return f"{line}\n{_quotes(reference.quotes)}" if reference.quotes else line
