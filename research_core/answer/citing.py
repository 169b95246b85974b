"""Numbers sources and calculations in the order that an answer first cites them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from research_core.answer.parts import MOST_MARKS, Mark, Quote, Reference, Statement, Working
from research_core.document.contents import findings_by_id, lineage
from research_core.document.query_results import answer_of
from research_core.document.records import Document, Finding
from research_core.document.wording import name_of, value_of, working_of
from research_core.pages import Citation, Table
from research_core.pages.sections import has_bare_amounts
from research_core.pages.tables import without_pipes
from research_core.quantities.scales import stated_scale
from research_core.text.plain import plain_text
from research_core.tracing.evidence import DataPoint, Query, TableUse

_WEB_ADDRESS = re.compile(r"https?://(?!.*&#)[^\s<>\"`\\/][^\s<>\"`\\]*", re.IGNORECASE)
ROWS_NAMED = 3


class Citer:
    def __init__(self, document: Document, words: Mapping[str, str]) -> None:
        self.findings = findings_by_id(document)
        self.words = words
        self._references: dict[tuple[str, str, str], Reference] = {}
        self._quotes: dict[str, dict[Quote, str]] = {}  # by reference, each with its finding
        self._calculation_labels: dict[str, str] = {}

    def statement(self, text: str, finding_ids: Iterable[str]) -> Statement:
        return Statement(plain_text(without_pipes(text)), self.marks(finding_ids))

    def marks(self, finding_ids: Iterable[str]) -> tuple[Mark, ...]:
        """Where they would be many, a calculation's sources are cited beside its inputs only."""
        cited = self.lineage(finding_ids, through_calculations=False)
        calculations = [self.calculation_mark(f) for f in cited if f["kind"] == "calculated"]
        roots = self.lineage(finding["id"] for finding in cited)
        sources = {_place(f["source"]) for f in roots if f["source"]}
        many = len(calculations) + len(sources) > MOST_MARKS
        return (*calculations, *self._source_marks(cited if many else roots))

    def calculation_mark(self, finding: Finding) -> Mark:
        labels = self._calculation_labels
        return Mark(labels.setdefault(finding["id"], f"C{len(labels) + 1}"), (), (finding["id"],))

    def lineage(self, ids: Iterable[str], *, through_calculations: bool = True) -> list[Finding]:
        return lineage(self.findings, ids, through_calculations=through_calculations)

    def workings(self) -> list[Working]:
        """Every calculation cited so far and those under it. Their inputs cite more sources."""
        workings = []
        for finding in self.lineage(self._calculation_labels):
            if calculation := finding.get("calculation"):
                label = self.calculation_mark(finding).label
                texts = name_of(calculation), calculation["shown"], working_of(calculation)
                title, shown, formula = map(plain_text, texts)
                inputs = self._inputs(calculation["points"])
                workings.append(Working(label, title, shown, formula, inputs))
            elif query := finding.get("query"):
                label = self.calculation_mark(finding).label
                workings.append(_query_working(label, query, self._tables(finding), self.words))
        return sorted(workings, key=lambda working: int(working.label[1:]))

    def references(self, shown_already: set[tuple[str, Quote]]) -> list[Reference]:
        """Each source with its quotes, less those that the answer's own text consists of."""
        references = []
        for reference in self._references.values():
            label = reference.label
            quotes = (quote for quote in self._quotes[label] if (label, quote) not in shown_already)
            cited = tuple(self._quotes[label].values())
            references.append(replace(reference, quotes=_rows_joined(quotes), findings=cited))
        return references

    def _inputs(self, points: list[DataPoint]) -> dict[str, Statement]:
        """What each value in a formula is, and where it comes from."""
        alike: dict[str, list[DataPoint]] = {}
        for point in points:
            alike.setdefault(plain_text(value_of(point)), []).append(point)
        return {
            value: self.statement("; ".join(map(self._about, own)), [p["finding"] for p in own])
            for value, own in alike.items()
        }

    def _tables(self, finding: Finding) -> dict[str, Statement]:
        """Where each table of a query comes from: its file, or the findings that fill it."""
        statements = {}
        for use in finding["query"]["tables"]:
            source = self.findings[use["finding"]]["source"] if "finding" in use else None
            place = [source["title"], source["locator"]] if source else []
            cited = [use["finding"]] if "finding" in use else finding["inputs"]
            statements[use["name"]] = self.statement(", ".join(filter(None, place)), cited)
        return statements

    def _about(self, point: DataPoint) -> str:
        source = (
            self.findings[point["finding"]]["source"] if point["finding"] in self.findings else None
        )
        label = point["label"] or (source["title"] if source else point["written"])
        period = "" if point["period"] in label else point["period"]
        unit = "" if point["unit"] in point["written"] else point["unit"]
        return ", ".join(filter(None, [label, period])) + (f" ({unit})" if unit else "")

    def _source_marks(self, findings: Iterable[Finding]) -> list[Mark]:
        quotes: dict[int, dict[Quote, str]] = {}
        for finding in findings:
            if finding["source"]:
                quote = quote_of(finding)
                reference = self._reference(finding["source"], finding, _scale_note(quote))
                quotes.setdefault(int(reference.label), {})[quote] = finding["id"]
                self._quotes.setdefault(reference.label, {})[quote] = finding["id"]
        return [
            Mark(str(number), _rows_joined(cited), tuple(cited.values()))
            for number, cited in sorted(quotes.items())
        ]

    def _reference(self, source: Citation, finding: Finding, scale_note: str) -> Reference:
        remembered = finding.get("remembered", "")
        key = (*_place(source), remembered)
        if key not in self._references:
            is_title = f": {source['title']}".endswith(f": {source['locator']}")  # or "a.md: It"
            details = [
                "" if is_title else source["locator"],
                source.get("credit") or source["date"] or "",
                self.words["recognised"] * source.get("recognised", False),
            ]
            if remembered:
                details.append(self.words["remembered"].format(date=remembered))
            address = plain_text(source["address"])
            self._references[key] = Reference(
                label=str(len(self._references) + 1),
                title=plain_text(source["title"]),
                address=address,
                is_link=address == source["address"] and bool(_WEB_ADDRESS.fullmatch(address)),
                details=list(filter(None, map(plain_text, details))),
                file_link=_file_link(source),
            )
        if scale_note and scale_note not in (known := self._references[key]).details:
            self._references[key] = replace(known, details=[*known.details, scale_note])
        return self._references[key]


def _query_working(
    label: str, query: Query, sources: Mapping[str, Statement], words: Mapping[str, str]
) -> Working:
    """`sources` name each table's file, and cite it."""
    inputs = {}
    for use in query["tables"]:
        source = sources.get(use["name"], Statement(""))
        counts = {"counted": f"{use['counted']:,}", "rows": f"{use['rows']:,}"}
        facts = [source.text, words["rows_counted"].format(**counts, version=use["version"])]
        inputs[plain_text(use["name"])] = Statement(" · ".join(filter(None, facts)), source.marks)
    is_one_row = len(query["rows"]) == 1 and len(query["columns"]) > 1
    title = words["query"] if is_one_row else ", ".join(query["columns"])
    title, shown, statement = map(
        plain_text, (title, answer_of(query, ROWS_NAMED), query["statement"])
    )
    samples = [_sample(use, words) for use in query["tables"] if use["sample"]]
    return Working(label, title, shown, statement, inputs, samples)


def _sample(use: TableUse, words: Mapping[str, str]) -> Quote:
    header, *rows = (tuple(map(plain_text, row)) for row in [["#", *use["header"]], *use["sample"]])
    return Quote("", words["sample"].format(table=plain_text(use["name"])), (header,), tuple(rows))


def _file_link(source: Citation) -> str:
    path = Path(source["address"])
    # Two slashes would name another machine.
    if source["origin"] != "files" or not path.is_absolute() or path.as_posix().startswith("//"):
        return ""
    page = re.match(r"page (\d+)", source["locator"])
    return path.as_uri() + (f"#page={page[1]}" if page else "")


def _place(source: Citation) -> tuple[str, str]:
    return source["address"], source["locator"]


def quote_of(finding: Finding) -> Quote:
    text = plain_text(finding["quote"])
    context = [plain_text(line) for line in finding["context"].split("\n")[1:]]  # after the title
    if source := finding["source"]:  # the reference names the section already
        context = [line for line in context if line != source["locator"]]
    table = Table.quoted(text, "\n".join(context))
    if table and not (table.header or finding["related_questions"]):  # a queried table's header
        return Quote(" · ".join(filter(None, table.rows[0])), table.caption)
    if table:
        return Quote(text, table.caption.strip().replace("\n", " · "), table.header, table.rows)
    return Quote(text, " · ".join(context))


def _scale_note(quote: Quote) -> str:
    """What makes the "$219" of a sentence millions. A table shows that in its caption."""
    brackets = [] if quote.rows else re.findall(r"\([^()]+\)", quote.before)
    note = next(filter(stated_scale, brackets), "")
    return note if note and has_bare_amounts(quote.text) else ""


def _rows_joined(quotes: Iterable[Quote]) -> tuple[Quote, ...]:
    """Rows of one table go under one copy of its header."""
    joined: dict[object, Quote] = {}
    for quote in quotes:
        table = (quote.before, quote.header) if quote.header else quote
        first = joined.get(table)
        joined[table] = replace(first, rows=first.rows + quote.rows) if first else quote
    return tuple(joined.values())
