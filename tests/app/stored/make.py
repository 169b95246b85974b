"""Save what today's version stores: `python -m tests.app.stored.make`.

Run it once for each new format version. What a released version saved is never made again.
"""

import shutil
from pathlib import Path

from research_core.document.version import FORMAT_VERSION
from research_services.environment import Environment
from tests.app.threads_lab import QUESTION, knows_the_chain
from tests.lab import laboratory
from tests.processes import run


def main():
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir()
    with laboratory() as lab:
        knows_the_chain(lab)
        ran = lab.ask(QUESTION, "stopped", max_searches=1)
        run("fork", "stopped", ran.nodes.index("add_finding_node") + 1, "--as", "cut-short")
        run("library", "note", "Prefer primary sources.")
        run("export", "stopped", "--out", folder / "stopped.md")
        passing = shutil.ignore_patterns("locks", "*.lock", "web-cache", "reports")
        shutil.copytree(Environment.load().home, folder / "home", ignore=passing)


if __name__ == "__main__":
    main()
