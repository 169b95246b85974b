import asyncio
import random
from collections import Counter
from contextlib import suppress

import pytest

from research_app.batch.budget import SMALLEST_SHARE, Budget, BudgetClosed
from research_core.settings import Settings


@pytest.mark.anyio
@pytest.mark.parametrize("total", [1, 23, 200, 900])
async def test_rows_at_once_could_never_pass_the_total_and_use_all_of_it(total):
    budget, rng = Budget(Settings(max_searches=total), Counter(), at_once=20), random.Random(total)
    queue, held, most_at_once = iter(range(10_000)), {}, 0

    async def work():
        nonlocal most_at_once
        with suppress(BudgetClosed):
            for place in queue:
                held[place] = share = (await budget.reserve(place, Counter()))["max_searches"]
                assert budget.spent["max_searches"] + sum(held.values()) <= total
                assert share >= SMALLEST_SHARE["max_searches"] or len(held) == 1
                most_at_once = max(most_at_once, len(held))
                for _ in range(rng.randint(1, 5)):
                    await asyncio.sleep(0)
                used = Counter(max_searches=rng.randint(0, held.pop(place)))
                await budget.release(place, used, "")

    await asyncio.gather(*(work() for _ in range(20)))
    assert (budget.spent["max_searches"], budget.closed_by) == (total, "max_searches")
    assert most_at_once == min(20, max(1, total // SMALLEST_SHARE["max_searches"]))
