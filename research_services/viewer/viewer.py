"""Opens cited files in the readers' processes, where a parser can do no harm."""

import re
from collections.abc import Sequence
from pathlib import Path

from research_core.pages import Citation
from research_services.readers import formats
from research_services.readers.parsed import Unreadable
from research_services.readers.workers import Job, Pool
from research_services.sources.files.walk import file_version
from research_services.viewer.matching import Highlight
from research_services.viewer.picture import Picture, picture_of
from research_services.viewer.section import Excerpt, excerpt_of, excerpt_of_large


class Viewer:
    def __init__(self) -> None:
        self._pool = Pool()

    async def view(
        self, source: Citation, quotes: Sequence[Highlight], number: int | None = None
    ) -> Picture | Excerpt:
        """The cited page or section, or the one with this number. Raises `Unreadable`."""
        return await self._pool.do(lambda job: _view(job, source, quotes, number))

    async def aclose(self) -> None:
        await self._pool.aclose()


def _view(
    job: Job, source: Citation, quotes: Sequence[Highlight], number: int | None
) -> Picture | Excerpt:
    path, page = Path(source["address"]), re.match(r"page (\d+)", source["locator"])
    # An imported thread can name any path, but cannot know the version of a file on this machine.
    if not source["version"] or file_version(path) != source["version"]:
        raise Unreadable("it has changed or moved since it was quoted")
    if formats.is_large(path):
        return job.run(excerpt_of_large, path, source["locator"], quotes)
    data = formats.contents(path)
    if path.suffix.lower() != ".pdf":
        return job.run(excerpt_of, data, path.name, source["locator"], quotes, number)
    cited = int(page[1]) if page else 1
    return job.run(picture_of, data, number or cited, quotes if number in (None, cited) else [])
