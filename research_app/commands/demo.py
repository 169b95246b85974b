"""`research demo`."""

from pathlib import Path

import click

from research_app.commands import options
from research_core.errors import WrongCall
from research_services.environment import Environment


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
def demo(
    case: str | None,
    check: bool,
    live: bool,
    pace: float,
    langsmith: bool,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> int:
    """Play a scripted case, with no key and no network. With no CASE, list them."""
    if langsmith and not check:
        raise WrongCall("--langsmith files the checks, so add --check.")
    if not case and (out or (not check and (live or pace))):
        raise WrongCall("Name a case; `research demo` lists them.")
    from research_app.terminal.demo import DemoSession, list_cases

    if not case and not check:
        return list_cases(as_json=as_json)
    session = DemoSession(Environment.load(), live, pace, as_json, out, force)
    return session.check(case, langsmith=langsmith) if check else session.show(case or "")


COMMANDS = [demo]
