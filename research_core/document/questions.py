"""The wording of questions: `{Q1}` stands for an answer, `{each Q1}` repeats for its items."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import cast

from research_core.document.records import Item, Method, Question, QuestionKind
from research_core.errors import WrongCall

MAX_QUESTION_CHARACTERS = 4_000
PLACEHOLDER = re.compile(r"\{\s*(?P<each>each\s+)?(?P<id>Q\w+)\s*\}", re.IGNORECASE)

Answers = Mapping[str, list[Item]]
Picked = Mapping[str, Item]


def checked_question(text: str) -> str:
    if not text.strip():
        raise WrongCall("The question is empty; write what you want to find out.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise WrongCall(
            f"The question has {len(text):,} characters; "
            f"shorten it to {MAX_QUESTION_CHARACTERS:,} and give long text through --docs."
        )
    # Bytes that a terminal could not decode cannot be stored or sent.
    return text.strip().encode(errors="replace").decode()


@lru_cache(maxsize=16_384)
def same_wording_key(text: str) -> str:
    """Equal for two wordings that differ only in case, spacing or closing punctuation."""
    return " ".join(text.casefold().split()).rstrip("?.!？。 ")


def references(template: str) -> list[str]:
    return list(dict.fromkeys(match["id"].upper() for match in PLACEHOLDER.finditer(template)))


def relabel(template: str, ids: Mapping[str, str]) -> str:
    def swap(match: re.Match[str]) -> str:
        label = match["id"].upper()
        return f"{{{'each ' if match['each'] else ''}{ids.get(label, label)}}}"

    return PLACEHOLDER.sub(swap, template)


def for_each(template: str, question_id: str) -> str:
    return template.replace(f"{{{question_id}}}", f"{{each {question_id}}}")


def repeats(question: Question) -> bool:
    """A calculation takes all items at once, so only a look-up repeats."""
    return question["kind"] != "calculation" and any(
        match["each"] for match in PLACEHOLDER.finditer(question["template"])
    )


def query_of(question: Question) -> str:
    return question.get("query") or question["question"]


def method_of(question: Method) -> Method:
    fields = {name: value for name, value in question.items() if name in Method.__annotations__}
    return cast(Method, fields)


def with_method(question: Question, method: Method) -> Question:
    """In place of the one that it has."""
    rest = {name: value for name, value in question.items() if name not in Method.__annotations__}
    return cast(Question, {**rest, **method_of(method)})


def goes_through_files(method: Method) -> bool:
    """Whether its answer is a table, which the memory agent fills a file at a time."""
    return method.get("how") in ("each", "compare")


def with_scope(wording: str, method: Method) -> str:
    """The same words, asked of other files, are another question."""
    how = method.get("how", "find")
    places = [*method.get("where", []), *method.get("sources", []), *method.get("addresses", [])]
    scope = ", ".join(filter(None, [*places, method.get("part")]))
    if how == "each" and (fields := method.get("phrases")):
        return f"{wording} (each of {scope or 'all files'}; fields: {' | '.join(fields)})"
    if how != "find":
        return f"{wording} ({how} {scope or 'all files'})"
    return f"{wording} (in {scope})" if scope else wording


def phrases_of(question: Question, answers: Answers) -> list[str]:
    filled = (fill(phrase, answers) for phrase in question.get("phrases", []))
    return [phrase for phrase in filled if not references(phrase)]


def search_of(question: Question, answers: Answers) -> str:
    """All that makes one search differ from another."""
    return with_scope("; ".join([query_of(question), *phrases_of(question, answers)]), question)


def listed(items: Iterable[Item]) -> str:
    return "; ".join(
        f"{', '.join(item['key'])}: {item['value']}" if item["key"] else item["value"]
        for item in items
    )


def fill(template: str, answers: Answers, kind: QuestionKind = "lookup") -> str:
    """Put in every answer that is known. A calculation's lists are its data, not its words."""

    def answer(match: re.Match[str]) -> str:
        items = answers.get(match["id"].upper())
        if not items or (len(items) > 1 and kind == "calculation"):
            return match[0]
        return unbraced(" / ".join(dict.fromkeys(item["value"] for item in items)))

    return PLACEHOLDER.sub(answer, template)


def expand(template: str, answers: Answers) -> Iterator[tuple[list[str], str]]:
    """The key and wording of a repeat, once for each item."""
    over = [match["id"].upper() for match in PLACEHOLDER.finditer(template) if match["each"]]
    for picked in _picks(list(dict.fromkeys(over)), answers, {}):
        chosen = {
            label: [picked[label]] if label in picked else _going_with(picked, answers[label])
            for label in references(template)
        }
        if all(chosen.values()):
            yield _path(picked), _worded(template, chosen)


def _worded(template: str, chosen: Answers) -> str:
    def values(match: re.Match[str]) -> str:
        return unbraced(
            ", ".join(dict.fromkeys(item["value"] for item in chosen[match["id"].upper()]))
        )

    return PLACEHOLDER.sub(values, template)


def _picks(labels: list[str], answers: Answers, picked: Picked) -> Iterator[Picked]:
    """Every way to pick one item for each label."""
    if not labels:
        yield picked
        return
    items = _going_with(picked, answers[labels[0]]) if picked else answers[labels[0]]
    for item in {(*item["key"], item["value"]): item for item in items}.values():
        yield from _picks(labels[1:], answers, {**picked, labels[0]: item})


def _going_with(picked: Picked, items: list[Item]) -> list[Item]:
    """The items that the picked ones were found for, or else those found for the picked ones."""
    keys = {part for item in picked.values() for part in item["key"]}
    found_for_them = [item for item in items if set(item["key"]) <= set(_path(picked))]
    return [item for item in found_for_them if item["value"] in keys] or found_for_them


def _path(picked: Picked) -> list[str]:
    parts = (part for item in picked.values() for part in (*item["key"], item["value"]))
    return list(dict.fromkeys(parts))


def unbraced(text: str) -> str:
    """Text from a page or a user must not be able to pose as a placeholder."""
    return text.replace("{", "(").replace("}", ")")
