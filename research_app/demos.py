"""Plays the scripted cases, and holds each run against the outcome that its case expects."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby

from research_app.calculator import calculate
from research_app.driver import Driver
from research_app.events import Events
from research_app.threads import new_thread_name
from research_core.document.conclusion import Result
from research_core.document.records import Document
from research_services.demos import DEMO_NOTICE, case_named
from research_services.demos.case import Case, Expected
from research_services.demos.services import OnSamples, Replayed
from research_services.environment import Environment
from research_services.models.recording import Recording

Problems = dict[str, list[str]]  # by what was checked; all empty when the run is as expected


async def play(
    name: str, environment: Environment, *, pace: float = 0, live: bool = False
) -> Events:
    """With `live` the configured model replies, and it still reads the sample pages."""
    case = case_named(name)
    choices = case.settings | case.sources | {"pace": pace}
    with tempfile.TemporaryDirectory(prefix="research-demo-") as home:
        environment = environment.changed(RESEARCH_HOME=home)
        async with (
            Driver.open(environment) as driver,
            aclosing((OnSamples if live else Replayed)(environment, name)) as services,
        ):
            if case.graph == "phase1":
                run = calculate(case.question, choices, services)
            else:
                driver = replace(driver, services=services)
                run = driver.ask(f"demo-{name}-{new_thread_name()}", case.question, choices)
            async with aclosing(run) as events:
                async for event in events:
                    if event["type"] != "result":
                        yield event
    assert event["type"] == "result"
    if not live:  # the calculator says it in a message, which a result does not hold
        event["result"]["notice"] = DEMO_NOTICE
    yield event  # after the tidying up, since a watcher may stop listening at the result


def check(case: Case, route: Sequence[str], result: Result, *, live: bool = False) -> Problems:
    problems = {
        "route": list(_in_route(case.expected, route)),
        "document": list(_in_document(case.expected, result["research_document"])),
        "answer": list(_in_answer(case.expected, result)),
    }
    if not live:  # a changed figure that no prompt shows would not upset the replay
        same = fingerprint(case) in Recording(case.recording).label
        problems["samples"] = [] if same else ["The samples have changed since the recording."]
    return problems


def fingerprint(case: Case) -> str:
    """Of the question and the pages. A recording's label holds the one it was made from."""
    return hashlib.sha256(json.dumps([case.question, case.pages()]).encode()).hexdigest()[:12]


def _in_route(expected: Expected, route: Sequence[str]) -> Iterator[str]:
    ahead = iter(route)
    for before, node in zip(["the start", *expected.route], expected.route, strict=False):
        if node not in ahead:  # which moves on to just past the node
            yield f"The run did not visit {node} after {before}."
            break
    at_once = max((len([*run]) for node, run in groupby(route) if node == "search_node"), default=0)
    if at_once < expected.searches_at_once:
        yield f"Searches at once: {at_once}, not {expected.searches_at_once}."


def _in_document(expected: Expected, document: Document) -> Iterator[str]:
    closed = {
        "complete": [(q["question"], q["answer"]) for q in document["closed_questions_complete"]],
        "partial": [
            (q["question"], q["partial_answer"]) for q in document["closed_questions_partial"]
        ],
    }
    for wanted in expected.questions:
        if not any(
            not _lacking(question, wanted.about) and not _lacking(answer, wanted.says)
            for question, answer in closed[wanted.state]
        ):
            saying = f" with {', '.join(wanted.says)}" if wanted.says else ""
            yield f"No question about {', '.join(wanted.about)} closed {wanted.state}{saying}."
    queries = "\n".join(search["query"] for search in document["unhelpful_searches"])
    for word in _lacking(queries, expected.unhelpful):
        yield f"No search for {word} was logged as unhelpful."
    if len(document["conflicts"]) != expected.conflicts:
        yield f"Conflicts between sources: {len(document['conflicts'])}, not {expected.conflicts}."


def _in_answer(expected: Expected, result: Result) -> Iterator[str]:
    yield from result["faults"]
    if result["status"] != expected.status:
        yield f"The status is {result['status']}, not {expected.status}."
    rows = max((len(table["rows"]) for table in result["tables"]), default=0)
    read = result["coverage"]["read_whole"] if "coverage" in result else 0
    if min(rows, read) < expected.files_read:
        yield f"Files read and in a table: {min(rows, read)}, not {expected.files_read}."
    # Not the whole answer, whose quotes would hold a figure that the answer itself had lost.
    said = "\n".join([result["short_answer"], *(claim["text"] for claim in result["claims"])])
    if lacking := _lacking(said, expected.answer):
        yield f"The answer lacks {', '.join(lacking)}."


def _lacking(text: str, wanted: Sequence[str]) -> list[str]:
    """A figure counts only when it is whole: 35 is not in 135 or in 35.5."""
    return [
        each
        for each in wanted
        if not re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(each)}(?![.,]?\d)", text, re.IGNORECASE)
    ]
