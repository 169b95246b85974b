import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from research_core.errors import ResearchError, WrongCall
from research_services.environment import Environment
from research_services.readers import formats, workers
from research_services.sources.files import source as files
from research_services.sources.files import update
from research_services.sources.files.source import FileSource
from research_services.sources.files.walk import file_version
from tests.services.samples import SCANNED_PAGE, drawn, pdf

pytestmark = pytest.mark.anyio

# Searches "docs" in a process of its own, which kills itself at the file named as its argument.
OTHER_RUN = """
import asyncio, os, sys
from research_services.environment import Environment
from research_services.sources.files import source as files, update
prepare = update.prepare
def prepare_or_die(data, name):
    return os.kill(os.getpid(), 9) if name in sys.argv else prepare(data, name)
update.prepare, update.SAVE_SECONDS = prepare_or_die, 0.001
print(len(asyncio.run(files.FileSource(["docs"], Environment.load()).search("otter"))))
"""


def write(contents, folder="docs"):
    for name, content in contents.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def source(*paths):
    return FileSource(paths or ["docs"], Environment.load())


async def names(query, *paths):
    return [Path(page.address).name for page in await source(*paths).search(query)]


@pytest.fixture
def notices(monkeypatch):
    told = []
    monkeypatch.setattr(update, "notify", lambda text, progress=None: told.append(progress or text))
    monkeypatch.setattr(files, "notify_once", told.append)
    return told


@pytest.fixture
def reads(monkeypatch):
    seen, skim = [], formats.skim
    monkeypatch.setattr(formats, "skim", lambda data, name: seen.append(name) or skim(data, name))
    return seen


async def test_a_page_says_where_it_came_from(tmp_path):
    write({"sub/Report.PDF": pdf(drawn("Nothing."), drawn("Otters eat fish.")), "b.txt": "Cats."})
    (page,) = await source().search("What does an otter eat?")
    path = tmp_path / "docs/sub/Report.PDF"
    assert page.text == "Otters eat fish."
    assert page.citation() == {
        "address": str(path),
        "title": "sub/Report.PDF",
        "locator": "page 2",
        "date": None,
        "origin": "files",
        "version": file_version(path),
    }


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("zurich", ["a.txt"]),
        ("東京の人口", ["b.txt"]),
        ("budget", ["budget_2024.txt"]),
        ('lake" OR NEAR(* -body:', ["a.txt"]),
        ("the of", []),
        ("volcano", []),
    ],
)
async def test_queries(query, found):
    write(
        {"a.txt": "The lake of Zürich.", "b.txt": "東京は人口が多い。", "budget_2024.txt": "Low."}
    )
    assert await names(query) == found


async def test_only_what_changed_is_read_again(reads, tmp_path):
    write({"a.txt": "Otter one.", "b.txt": "Otter two.", "c.txt": "Otter six."})
    await names("otter")
    reads.clear()
    (tmp_path / "docs/a.txt").unlink()
    write({"b.txt": "A badger.", "d.txt": "Otter ten."})
    assert await names("otter") == ["c.txt", "d.txt"]
    assert reads == ["b.txt", "d.txt"]
    assert file_version("docs/a.txt") == ""


async def test_a_running_source_sees_an_edit_that_kept_size_and_date():
    write({"a.txt": "There are 10 otters."})
    running, before = source(), os.lstat("docs/a.txt")
    await running.search("otters")
    write({"a.txt": "There are 99 otters."})
    os.utime("docs/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [page.text for page in await running.search("otters")] == ["There are 99 otters."]
    write({"b.txt": "A badger."})
    assert await running.search("badger")


async def test_parallel_searches_index_once(reads, notices):
    write({"a.txt": "Otter.", "b.txt": "Badger."})
    shared = source()
    results = await asyncio.gather(*(shared.search("otter") for _ in range(20)))
    assert [len(pages) for pages in results] == [1] * 20
    assert reads == ["a.txt", "b.txt"]
    assert (notices[0], notices[-1]) == ((0, 2), (2, 2))


async def test_ties_depend_on_neither_place_nor_history():
    everything = {f"{number:02}.txt": "Otter." for number in range(30)}
    write(dict(list(everything.items())[15:]), "old")
    await names("otter", "old")
    write(dict(list(everything.items())[:15]), "old")
    write(everything, "new")
    expected = list(everything)[: files.RESULTS]
    assert await names("otter", "old") == await names("otter", "new") == expected


async def test_a_run_sees_its_own_paths_and_each_file_once():
    write({"one/a.txt": "Otter.", "two/b.txt": "Otter."})
    assert await names("otter", "docs", "docs/one", "docs/one/a.txt") == ["a.txt", "b.txt"]
    assert await names("otter", "docs/two") == ["b.txt"]


async def test_hidden_files_links_and_pipes_are_never_read(reads, notices, tmp_path):
    write({"a.txt": "Otter.", ".env": "otter", ".git/b.txt": "otter", "~$c.txt": "otter"})
    write({"secret.txt": "otter"}, "outside")
    links = {
        "out.txt": "../outside/secret.txt",
        "dir": "../outside",
        "env.txt": ".env",
        "loop": ".",
    }
    for name, target in links.items():
        (tmp_path / "docs" / name).symlink_to(target)
    os.mkfifo("docs/pipe.txt")
    assert await names("otter") == reads == ["a.txt"]
    assert "Skipped dir, out.txt: it is a link that leaves the folder." in notices
    assert "Skipped pipe.txt: it is not an ordinary file." in notices
    for hidden in ("docs/.env", "docs/env.txt"):
        with pytest.raises(WrongCall, match=f"{hidden} is a hidden file"):
            source(hidden)


async def test_skipped_files_are_named_on_every_run(notices):
    half = pdf(drawn("Cover"), SCANNED_PAGE)
    write({"a.txt": "Otter.", "half.pdf": half, "huge\x1b.txt": "", "song.mp3": "x"})
    os.truncate("docs/huge\x1b.txt", 51 * 2**20)
    for _ in range(2):
        notices.clear()
        assert await names("otter") == ["a.txt"]
        assert [notice for notice in notices if isinstance(notice, str)] == [
            "Skipped huge?.txt: it is larger than 50 MB; split it.",
            f"Skipped song.mp3: not {formats.FORMAT_NAMES}.",
            "Read only part of half.pdf: no text layer on 1 of its 2 pages; "
            "no words were recognised.",
        ]


async def test_a_file_that_takes_too_long_costs_only_itself(monkeypatch, notices):
    monkeypatch.setattr(workers, "MAX_SECONDS", 0.001)
    write({"a.html": "<p>otter" * 200_000, "b.txt": "Otter."})
    assert await names("otter") == ["b.txt"]
    assert "Skipped a.html: it takes more than 0.001 seconds to read; split it." in notices


async def test_wrong_paths_say_what_to_do():
    with pytest.raises(WrongCall, match="no file or folder at 'nowhere'"):
        source("nowhere")
    write({"empty.txt": ""})
    with pytest.raises(WrongCall, match=r"Nothing in .* \(empty.txt: it is empty\); give --docs"):
        await names("otter")


async def test_a_home_that_cannot_be_written_is_named():
    write({"docs/a.txt": "Otter.", "home": "a file"}, ".")
    with pytest.raises(ResearchError, match="set RESEARCH_HOME"):
        await names("otter")


def from_another_version(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("DELETE FROM words; PRAGMA user_version = 999")


@pytest.mark.parametrize(
    "spoil",
    [from_another_version, lambda path: os.truncate(path, 9000), lambda p: p.write_text("x" * 999)],
)
async def test_a_spoiled_index_is_rebuilt(spoil, tmp_path):
    write({"a.txt": "Otter."})
    await names("otter")
    (path,) = tmp_path.glob("home/indexes/*.sqlite")
    spoil(path)
    assert await names("otter") == ["a.txt"]


def test_a_killed_update_is_carried_on_and_runs_share_a_home(reads):
    write({f"{number:03}.txt": f"Otter n{number}." for number in range(200)})
    command = [sys.executable, "-c", OTHER_RUN]
    assert subprocess.run([*command, "150.txt"]).returncode == -9
    assert asyncio.run(names("n0 n149 n199")) == ["000.txt", "149.txt", "199.txt"]
    assert "000.txt" not in reads
    write({f"{number:03}.txt": "An otter again." for number in range(200)})
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == [f"{files.RESULTS}\n"] * 2


async def test_many_folders_share_one_reader_process(monkeypatch):
    started, start = [], workers.Worker.__init__
    monkeypatch.setattr(workers.Worker, "__init__", lambda self: started.append(start(self)))
    for folder in "abcd":
        write({"note.pdf": pdf(drawn(f"An otter in {folder}."))}, folder)
        assert await source(folder).search("otter")
    assert len(started) <= 1


async def test_cancelling_a_search_stops_its_indexing(monkeypatch):
    write({"a.txt": "Otter.", "b.txt": "Otters."})
    started, cancelled, readers, skim = threading.Event(), threading.Event(), [], formats.skim

    def slow_read(data, name):
        readers.append(name)
        started.set()
        cancelled.wait()
        return skim(data, name)

    monkeypatch.setattr(formats, "skim", slow_read)
    task = asyncio.create_task(names("otter"))
    await asyncio.to_thread(started.wait)
    task.cancel()
    await asyncio.wait([task])
    cancelled.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert readers == ["a.txt"]
