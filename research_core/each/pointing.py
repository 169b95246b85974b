"""A reader points at numbered lines. Code copies them, and holds what was said against them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from research_core.document.conclusion import DroppedClaim
from research_core.each.filing import Quoted, Stated
from research_core.each.tables import ISO_DATE
from research_core.pages import Passage
from research_core.quantities.figures import figures_in
from research_core.text.plain import plain_text
from research_core.text.terms import spaced_words
from research_core.tracing import untraced
from research_core.tracing.copying import YES_OR_NO, is_negated
from research_core.tracing.evidence import Evidence
from research_core.tracing.verdicts import Assertion, Verdicts

MOST_QUOTES = 50  # a value may be a long list, with a line for each name
# Lines by which a reader may miscount. Farther off in a whole file, a name or a date that matches
# is likely to be another field's.
NEARBY = 2


@dataclass
class Pointing:
    lines: Sequence[Quoted]  # line n is entry n - 1
    verdicts: Verdicts | None  # none for notes, which are shown only as a writer words them
    refused: list[DroppedClaim] = field(default_factory=list)
    lost: set[str] = field(default_factory=set)  # the fields of what was refused

    @classmethod
    def at(cls, passages: Sequence[Passage], verdicts: Verdicts | None) -> "Pointing":
        lines = [Quoted(line=line, source=p["source"]) for p in passages for line in p["lines"]]
        return cls(lines, verdicts)

    def stated(self, name: str, value: str, numbers: Sequence[int]) -> Stated | None:
        """The value with its quotes, if its figures are in them."""
        return self.traced(name, value, self._quotes(value, numbers))

    def noted(self, name: str, note: str, numbers: Sequence[int]) -> Stated | None:
        """A note that fails tracing gives way to its lines, which serve a writer as well."""
        quotes = self._quotes(note, numbers)
        if quotes and untraced(plain_text(note), [*map(_evidence, quotes)]):
            lines = " ".join(quoted["line"]["text"] for quoted in quotes)
            return Stated(field=name, value=lines, quotes=quotes)
        return self.traced(name, note, quotes)

    def traced(self, name: str, value: str, quotes: list[Quoted], known: str = "") -> Stated | None:
        """`known` is what code has found beside the quotes."""
        value = plain_text(value)
        evidence = [*map(_evidence, quotes)]
        fault = " ".join(untraced(value, evidence)) if quotes else "Give its lines."
        is_reworded = bool(fault) and (
            _has_parts_of_date(value, evidence) or _counts_an_ordinal(value, evidence)
        )
        if self.verdicts and (is_reworded or not (fault or _is_copied(value, evidence))):
            shown = (*map(_in_context, quotes), *filter(None, [known]))
            fault = self.verdicts.fault(Assertion(value, shown, name))
        if fault:
            self.refuse([name], value, fault)
        return None if fault else Stated(field=name, value=value, quotes=quotes)

    def refuse(self, names: Sequence[str], text: str, reason: str) -> None:
        self.refused.append(DroppedClaim(text=text, reason=reason))
        self.lost.update(names)

    def _quotes(self, value: str, numbers: Sequence[int]) -> list[Quoted]:
        """With a nearby line that has the value's very words, if those that it names do not."""
        shown = sorted({n for n in numbers[:MOST_QUOTES] if 1 <= n <= len(self.lines)})
        wording, named = spaced_words(value), " ".join(map(self._text, shown))
        if shown and len(wording) > len(" yes ") and wording not in spaced_words(named):
            near = range(max(shown[0] - NEARBY, 1), min(shown[-1] + NEARBY, len(self.lines)) + 1)
            shown = sorted([*shown, *lines_with(value, {n: self._text(n) for n in near})[:1]])
        return [self.lines[number - 1] for number in shown]

    def _text(self, number: int) -> str:
        return self.lines[number - 1]["line"]["text"]


def lines_with(value: str, lines: Mapping[int, str]) -> list[int]:
    """Weak models find the value and miscount the lines, so code looks for its very words."""
    wording = spaced_words(value)
    return [number for number, text in lines.items() if wording in spaced_words(text)]


def _is_copied(value: str, evidence: Sequence[Evidence]) -> bool:
    """Or is a date, which leaves a model no words of its own to go wrong in."""
    if ISO_DATE.fullmatch(value):
        return True
    # Words that are picked from here and there may leave a "not" behind.
    quoted = in_digits(" ".join(each["quote"] for each in evidence))
    parts = re.split(r"[,;] | and ", value)
    starts = [quoted.find(in_digits(part)) + 1 for part in parts]
    return value.lower() not in YES_OR_NO and all(
        at and not is_negated(quoted, at) for at in starts
    )


def in_digits(text: str) -> str:
    """Its words, so that "two years" is "2 years"."""
    for figure in reversed(figures_in(text)):
        if figure.spelled and figure.bare and figure.kind == "quantity":
            text = f"{text[: figure.start]}{figure.value}{text[figure.end :]}"
    return spaced_words(text)


def _has_parts_of_date(value: str, evidence: Sequence[Evidence]) -> bool:
    """As "the eighteenth of April" has under a heading with the year. The claim check decides."""
    if not ISO_DATE.fullmatch(value):
        return False
    text = "\n".join(f"{each['context']}\n{each['quote']}" for each in evidence)
    numbers = {*map(int, re.findall(r"\d{1,4}", text)), *(f.value for f in figures_in(text))}
    year, *rest = map(int, value.split("-"))
    return bool(numbers & {year, year % 100}) and numbers.issuperset(rest[1:])


def _counts_an_ordinal(value: str, evidence: Sequence[Evidence]) -> bool:
    """As "2 years" does "the second anniversary". The claim check decides."""
    first = next(iter(figures_in(value)), None)
    if not first or first.start or not first.bare or untraced(value[first.end :], evidence):
        return False
    stated = (figure for each in evidence for figure in figures_in(each["quote"]))
    return first.value in {figure.value for figure in stated if figure.kind == "ordinal"}


def _evidence(quoted: Quoted) -> Evidence:
    """A line may leave the year, or the whole date, to its file's name or heading."""
    line, source = quoted["line"], quoted["source"]
    return Evidence(
        quote=line["text"], context=f"{source['date'] or ''} {line['context']}", source=source
    )


def _in_context(quoted: Quoted) -> str:
    return f"# {_evidence(quoted)['context'].strip()}\n{quoted['line']['text']}"
