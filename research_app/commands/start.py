"""The commands to get started with: `examples`, `demo`, `doctor` and `calc`."""

import json
import re
import shutil
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_app.commands import options
from research_core.errors import WrongCall
from research_services.environment import Environment

if TYPE_CHECKING:
    from research_app.doctor import Diagnosis
    from research_core.document.conclusion import Result

PACKAGES = Path(__file__).parents[2]


@click.command()
@click.argument("folder", default="examples", type=click.Path(path_type=Path))
def examples(folder: Path) -> int:
    """Write an annual report, a table and twelve leases to try. All are invented.

    FOLDER must be new, and is `examples` unless you name another.
    """
    if folder.exists():
        raise WrongCall(f"{folder} is there already; name a new folder: research examples FOLDER.")
    shutil.copytree(PACKAGES / "research_app/examples", folder)
    shutil.copytree(PACKAGES / "research_services/demos/leases/files", folder / "leases")
    click.echo("\n".join(map(str, sorted(folder.iterdir()))))
    return 0


@click.command()
@click.argument("case", required=False)
@click.option(
    "--check", is_flag=True, help="Verify route, document and answer; of all, if no CASE."
)
@click.option("--live", is_flag=True, help="Ask the configured model instead of the recording.")
@click.option("--pace", type=float, default=0, metavar="S", help="Pause this long at every step.")
@click.option("--langsmith", is_flag=True, help="With --check, file an experiment in LangSmith.")
@options.out
@options.as_json
def demo(case: str | None, check: bool, langsmith: bool, **flags: Any) -> int:
    """Play a scripted case, with no key and no network. With no CASE, list them."""
    if langsmith and not check:
        raise WrongCall("--langsmith files the checks, so add --check.")
    if not case and (flags["out"] or (not check and (flags["live"] or flags["pace"]))):
        raise WrongCall("Name a case; `research demo` lists them.")
    from research_app.terminal.demo import DemoSession, list_cases

    if not case and not check:
        return list_cases(as_json=flags["as_json"])
    session = DemoSession(Environment.load(), **flags)
    return session.check(case, langsmith=langsmith) if check else session.show(case or "")


@click.command()
@options.sources
@options.models
@options.as_json
def doctor(as_json: bool, **flags: Any) -> int:
    """Show the settings in effect, and try each service with one cheap request."""
    import asyncio

    from research_app.doctor import examine

    report = asyncio.run(examine(Environment.load(), flags))
    click.echo(json.dumps(report, ensure_ascii=False) if as_json else _as_text(report))
    return 0 if report["ok"] else 1


def _as_text(report: "Diagnosis") -> str:
    lines = []
    for check in report["checks"]:
        verdict = "ok" if check["ok"] else "FAIL"
        origin = f" ({check['origin']})" if check["origin"] else ""
        lines += [
            f"{verdict:6}{check['name']}: {check['value']}{origin}",
            f"{'':6}{check['detail']}",
        ]
    if settings := report["settings"]:
        width = max(len(setting["name"]) for setting in settings)
        lines += ["", *(f"{s['name']:{width}}  {s['origin']:11}  {s['value']}" for s in settings)]
    return "\n".join(lines)


# Unknown options are kept, since "-3 + 5" looks like one. So is "-h", as in "-5 then halve it".
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("problem", nargs=-1, type=click.UNPROCESSED)
@options.models
@options.as_json
@click.pass_context
def calc(context: click.Context, /, problem: tuple[str, ...], as_json: bool, **choices: Any) -> int:
    """Work out a sum, one operation at a time. With a model, also a problem in words."""
    if problem == ("-h",):
        click.echo(context.get_help())
        return 0
    for word in problem:
        if re.match(r"--[a-z]", word):
            raise click.NoSuchOption(word)
    import asyncio

    from research_app.results import exit_status

    result = asyncio.run(_work_out(" ".join(problem), choices))
    failed = result["status"] == "failed"
    if failed or not as_json:
        click.echo(result["answer"], err=failed)
    if as_json:
        click.echo(json.dumps(result, ensure_ascii=False))
    return exit_status(result)


async def _work_out(problem: str, choices: dict[str, Any]) -> "Result":
    from research_app.calculator import calculate
    from research_core.calculator.expression import SYMBOLS
    from research_services.factory import Services

    async with aclosing(Services(Environment.load())) as services:
        async for event in calculate(problem, choices, services):
            if event["type"] == "step" and event["node"].removesuffix("_node") in SYMBOLS:
                click.echo(f"{event['node']}: {event['line']}", err=True)
    assert event["type"] == "result"
    return event["result"]
