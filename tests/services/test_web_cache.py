import asyncio
import json
import os
import time

import pytest

from research_core.errors import ServiceError
from tests.fakes.loopback import Response
from tests.fakes.search import FakeSearch
from tests.services.searching import VELL, in_turn, search

pytestmark = pytest.mark.anyio


def cached(tmp_path):
    return list((tmp_path / "home" / "web-cache").iterdir())


async def test_a_second_run_pays_nothing_and_fresh_asks_again():
    with FakeSearch(in_turn([VELL], [VELL | {"text": "It closed."}])) as fake:
        first, second = await search(fake, "tavily"), await search(fake, "tavily")
        fresh, after = await search(fake, "tavily", fresh=True), await search(fake, "tavily")
    assert (second.pages, second.cost_usd) == (first.pages, 0)
    assert fresh.pages[0].text == after.pages[0].text == "It closed."
    assert len(fake.queries) == 2


async def test_another_source_server_query_or_filter_is_another_entry():
    with FakeSearch(in_turn([VELL])) as fake:
        await search(fake, "tavily")
        await search(fake, "perplexity")
        await search(fake, "tavily", variables={"TAVILY_BASE_URL": fake.url})
        await search(fake, "tavily", query="Vell")
        await search(fake, "tavily", exclude_sites=["a.example"])
        await search(fake, "tavily", since="2020-01-01")
    assert len(fake.queries) == 6


async def test_misses_and_failures_are_not_kept():
    with FakeSearch(in_turn([], Response("", 401), [VELL])) as fake:
        assert not (await search(fake, "tavily")).pages
        with pytest.raises(ServiceError):
            await search(fake, "tavily")
        assert (await search(fake, "tavily")).pages


async def test_old_entries_are_unused_and_pruned(tmp_path):
    with FakeSearch(in_turn([VELL])) as fake:
        await search(fake, "tavily", query="one")
        await search(fake, "tavily", query="two")
        for path in cached(tmp_path):
            os.utime(path, (0, time.time() - 25 * 3600))
        await search(fake, "tavily", query="one")
    assert fake.queries == ["one", "two", "one"]
    assert len(cached(tmp_path)) == 1


@pytest.mark.parametrize("damage", [lambda text: text[:30], lambda text: text.replace("2", "3", 1)])
async def test_a_damaged_or_newer_entry_is_replaced(tmp_path, damage):
    with FakeSearch(in_turn([VELL])) as fake:
        await search(fake, "tavily")
        (path,) = cached(tmp_path)
        path.write_text(damage(path.read_text()))
        assert (await search(fake, "tavily")).cost_usd > 0
    assert json.loads(path.read_text())["format_version"] == 2


async def test_a_home_that_cannot_be_written_costs_only_the_cache(tmp_path):
    (tmp_path / "home").write_text("a file in the way")
    with FakeSearch(in_turn([VELL])) as fake:
        assert (await search(fake, "tavily")).pages


async def test_writers_of_one_entry_leave_one_whole_file(tmp_path):
    with FakeSearch(in_turn([VELL])) as fake:
        await asyncio.gather(*(search(fake, "tavily", fresh=True) for _ in range(6)))
        assert (await search(fake, "tavily")).cost_usd == 0
    assert len(cached(tmp_path)) == 1
