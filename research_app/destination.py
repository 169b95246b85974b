"""The one rule for `--out`: what we did not write, or was edited since, stays unless forced."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from research_core.errors import WrongCall
from research_services.atomic import check_writable, real_path, replacing
from research_services.environment import Environment
from research_services.sources.files import own_reports


@dataclass(frozen=True)
class Destination:
    path: Path
    force: bool = False

    def check(self) -> None:
        """Call it before any research is paid for."""
        check_writable(self.path)
        target = real_path(self.path)
        holds_something = target.exists() and target.stat().st_size > 0
        if holds_something and not self.force and not own_reports.among(_home(), [str(target)]):
            raise WrongCall(
                f"{self.path} is a file of yours, or was changed since it was written; "
                "choose another name, or add --force to replace it."
            )

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        self.check()  # again: it may have been edited while the research ran
        with replacing(self.path, flush=True) as file:
            yield file
        own_reports.remember(_home(), real_path(self.path))


def _home() -> Path:
    home = Environment.load().home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home
