"""The demos in a terminal: listed, played or checked."""

import asyncio
import json
from dataclasses import dataclass, field
from pathlib import Path

import click

from research_app.demos import Problems, check, play
from research_app.events import Events
from research_app.reports.files import check_destination, write_report
from research_app.results import exit_status
from research_app.terminal.answer import show_result
from research_app.terminal.progress import watch
from research_core.document.conclusion import Result
from research_core.errors import WrongCall
from research_core.settings import parse_settings
from research_core.text.plain import plain_text
from research_services.demos import DEMO_NOTICE, Case, case_named, cases
from research_services.environment import Environment
from research_services.factory import uses_quotes

DATASET = "research-graph demos"
LIVE_NOTICE = "This is a demo: the model is live, and the pages are samples."


def list_cases(*, as_json: bool) -> int:
    listed = [
        {"name": case.name, **case.model_dump(include={"title", "question", "graph"})}
        for case in cases()
    ]
    rows = [f"{case['name']:<12}{case['title']}" for case in listed]
    click.echo(json.dumps({"cases": listed}) if as_json else "\n".join(rows))
    click.echo("Play one with `research demo CASE`.", err=True)
    return 0


@dataclass(frozen=True)
class Checked:
    case: Case
    result: Result
    problems: Problems

    @property
    def passed(self) -> bool:
        return not any(self.problems.values())


@dataclass(frozen=True)
class DemoSession:
    environment: Environment
    live: bool
    pace: float
    as_json: bool
    out: Path | None
    force: bool
    _told: set[str] = field(default_factory=set)

    def show(self, name: str) -> int:
        case = case_named(name)
        self._begin()
        click.echo(f"{case.title}: {case.question}", err=True)
        result = asyncio.run(watch(self._play(case)))
        self._write(result)
        show_result(result, as_json=self.as_json)
        return exit_status(result)

    def check(self, name: str | None, *, langsmith: bool) -> int:
        chosen = [case_named(name)] if name else cases()
        if langsmith:
            from research_app.experiments import require_langsmith

            require_langsmith(self.environment)
        self._begin()
        checked = asyncio.run(self._check_all(chosen))
        self._write(checked[0].result)
        if langsmith:
            click.echo(f"Filed in LangSmith as {self._file(checked)!r}.", err=True)
        passed = all(each.passed for each in checked)
        if self.as_json:
            problems = {each.case.name: each.problems for each in checked}
            played = dict(checked[0].result) if name else {}
            click.echo(json.dumps({**played, "passed": passed, "problems": problems}))
        for each in checked:
            click.echo(_verdict(each), err=self.as_json)
        return 0 if passed else 1

    def _begin(self) -> None:
        parse_settings({"pace": self.pace})
        if self.out:
            check_destination(self.out, force=self.force)
        model = {"model": self.environment.setting("model")}
        if self.live and uses_quotes(parse_settings(model), self.environment):
            raise WrongCall("--live needs a model; set OPENAI_API_KEY or OPENAI_BASE_URL.")
        click.echo(LIVE_NOTICE if self.live else DEMO_NOTICE, err=True)

    def _write(self, result: Result) -> None:
        if self.out and result["status"] != "failed":
            write_report(result, self.out, force=self.force)
            click.echo(f"Wrote {self.out}", err=True)

    def _play(self, case: Case) -> Events:
        return play(case.name, self.environment, pace=self.pace, live=self.live)

    async def _check_all(self, chosen: list[Case]) -> list[Checked]:
        return await asyncio.gather(*map(self._check, chosen))

    async def _check(self, case: Case) -> Checked:
        route = []
        async for event in self._play(case):
            if event["type"] == "step":
                route.append(event["node"])
            elif event["type"] == "notice" and event["notice"] not in self._told:
                self._told.add(event["notice"])
                click.echo(plain_text(event["notice"]), err=True)
        assert event["type"] == "result"
        return Checked(case, event["result"], check(case, route, event["result"], live=self.live))

    def _file(self, checked: list[Checked]) -> str:
        from research_app.experiments import Row, file_experiment

        rows = [
            Row(
                inputs={"case": each.case.name, "question": each.case.question},
                expected=each.case.expected.model_dump(),
                outputs={"answer": each.result["answer"], "problems": each.problems},
                scores={aspect: not found for aspect, found in each.problems.items()},
            )
            for each in checked
        ]
        return file_experiment(self.environment, DATASET, rows)


def _verdict(checked: Checked) -> str:
    if checked.passed:
        return f"{checked.case.name}: route, document and answer are as expected"
    found = [
        f"  {aspect}: {plain_text(problem)}"
        for aspect, problems in checked.problems.items()
        for problem in problems
    ]
    return "\n".join([f"{checked.case.name}: FAILED", *found])
