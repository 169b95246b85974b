"""A scripted case: its question, its sample pages and the outcome that it expects."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from research_core.document.conclusion import Status
from research_core.errors import WrongCall

FOLDER = Path(__file__).parent
SAMPLES = "samples"
DEMO_NOTICE = (
    "This is a demo: the model's replies are recorded, and the pages are samples "
    "with invented or approximate figures."
)
A_DAY = 86_400

GraphName = Literal["phase1", "phase3"]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ExpectedQuestion(_Data):
    about: list[str]  # words in the question
    state: Literal["complete", "partial"]
    says: list[str] = []  # words and figures in its answer


class Expected(_Data):
    """The substance of a run, which holds however a model words it."""

    status: Status
    route: list[str]  # visited in this order, with any others between
    answer: list[str]  # words and figures in the answer
    questions: list[ExpectedQuestion] = []
    unhelpful: list[str] = []  # a word of each search that is logged as unhelpful
    conflicts: int = 0
    searches_at_once: int = 0  # at least
    files_read: int = 0  # whole, each with a row in a table


class Case(_Data):
    format: Literal[1]
    folder: Path
    position: int
    title: str
    question: str
    graph: GraphName
    settings: dict[str, Any] = {}
    has_files: bool = False
    expected: Expected

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def recording(self) -> Path:
        return self.folder / "recording.jsonl"

    @property
    def sources(self) -> dict[str, Any]:
        """Pages to search, or else files that stand for the user's own."""
        return {"docs": [str(self.folder / "files")]} if self.has_files else {"search": [SAMPLES]}

    def pages(self) -> dict[str, str]:
        paths = sorted(self.folder.glob("files/*.md" if self.has_files else "pages/*.md"))
        return {path.name: path.read_text(encoding="utf-8") for path in paths}

    def choices(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The settings of a replay. Of all that the user has chosen, only the pace counts."""
        # At a slow pace, the usual time limit would cut the replay short.
        fixed = {"demo": self.name, "max_seconds": A_DAY} | self.sources
        return self.settings | fixed | {"pace": chosen.get("pace") or 0}


def cases() -> list[Case]:
    return sorted(map(_read, FOLDER.glob("*/case.toml")), key=lambda case: case.position)


def case_named(name: str, graph: str | None = None) -> Case:
    """With `graph`, refuses a case that belongs to the other one."""
    known = {case.name: case for case in cases()}
    if name not in known:
        raise WrongCall(f"There is no demo {name!r}; choose among {', '.join(known)}.")
    case = known[name]
    if graph and graph != case.graph:
        raise WrongCall(
            f"The {name} demo plays in the {case.graph} graph; "
            "switch to that graph, or pick another demo in the settings."
        )
    return case


def _read(path: Path) -> Case:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        return Case.model_validate(data | {"folder": path.parent})
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise WrongCall(f"Correct {path}: {' '.join(str(error).split())}") from None
