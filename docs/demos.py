"""Writes each demo's steps and playing time into the presenter's page: python -m docs.demos"""

import asyncio
import re
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from research_app.driver import Driver
from research_app.ui.stage import Stage
from research_services import demos
from research_services.environment import Environment

PAGE = Path(__file__).with_name("presenting.md")


def with_figures(page, name, frames):
    """The case's row, with what the live view counts and the seconds that it plays for."""
    if not frames[-1]["lead"].startswith("The answer"):
        raise LookupError(f"{name} does not play to its answer; record it again.")
    seconds = round(sum(frame["seconds"] for frame in frames[:-1]))
    row = re.compile(rf"^(\| \d \| `{name}` \|).*?\|.*?\|", re.MULTILINE)
    if not row.search(page):
        raise LookupError(f"{PAGE.name} has no row for {name}.")
    return row.sub(rf"\1 {len(frames)} | {seconds // 60}:{seconds % 60:02} |", page)


async def main():
    page = PAGE.read_text(encoding="utf-8")
    with TemporaryDirectory() as home:
        environment = Environment({"RESEARCH_HOME": home})
        async with Driver.open(environment) as driver, aclosing(Stage(driver, {})) as stage:
            for case in demos.cases():
                page = with_figures(page, case.name, (await stage.played(case.name)).frames)
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
