import asyncio
from datetime import timedelta

import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from research_core.errors import WrongCall
from research_core.settings import Settings
from research_services.library import stored
from research_services.library.access import today
from research_services.library.library import MAX_NOTES, Library
from research_services.sources.files.walk import file_version

pytestmark = pytest.mark.anyio
DUNE = "Who wrote Dune?"


@pytest.fixture(params=["memory", "sqlite"])
async def store(request):
    if request.param == "memory":
        yield InMemoryStore()
        return
    async with AsyncSqliteStore.from_conn_string(":memory:") as opened:
        yield opened


@pytest.fixture
def library(store):
    return opened(store)


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "docs" / "dune.txt"
    path.parent.mkdir()
    path.write_text("Frank Herbert wrote Dune.")
    return path


def opened(store, user="sales", **settings):
    return Library(store, user, Settings(**(settings or {"search": ["tavily"]})))


def day(ago):
    return str(today() - timedelta(ago))


def finding(id_="F1", *, ago=0, path=None, address="https://books.example/dune", **fields):
    source = {"address": address, "origin": "tavily", "version": "", "date": "2020-05-01"}
    if path:
        source |= {"address": str(path), "origin": "files", "version": file_version(path)}
    return {
        "id": id_,
        "kind": "quoted",
        "quote": "Frank Herbert wrote Dune.",
        "source": source | {"title": "Dune", "locator": ""},
        "inputs": [],
        "status": "active",
        "timestamp": f"{day(ago)}T09:00:00+00:00",
    } | fields


def question(text=DUNE, **fields):
    return {
        "question": text,
        "kind": "lookup",
        "turn": 1,
        "answer": "Frank Herbert",
        "items": [{"key": [], "value": "Frank Herbert"}],
        "evidence": ["F1"],
        "confidence": "high",
    } | fields


def miss(query="Dune sales figures", ago=0, turn=1):
    return {"query": query, "reason": "No figures.", "turn": turn, "timestamp": day(ago)}


async def keep(library, *closed, findings=None, misses=(), reopened=(), thread="t1"):
    document = {
        "findings": findings or [finding()],
        "closed_questions_complete": list(closed),
        "closed_questions_partial": [],
        "open_questions": list(reopened),
        "unhelpful_searches": list(misses),
    }
    await library.keep(document, 1, thread)


async def recalled(library, text="Where was the author of Dune born?", limit=5):
    return [entry["question"] for entry in await library.recall(text, limit)]


async def offers(library):
    """Whether the answer about Dune is offered; both ways of asking must agree."""
    answered = await library.answer_to(question()) is not None
    assert answered == (DUNE in await recalled(library))
    return answered


async def rows(store):
    return await store.asearch(("library",), limit=1_000)


async def test_an_answer_comes_back_with_its_evidence_and_date(library, store):
    await keep(library, question(), findings=[finding(ago=2)])
    before = [(row.namespace, row.key) for row in await rows(store)]
    await keep(library, question(), findings=[finding(ago=2)])
    assert sorted((row.namespace, row.key) for row in await rows(store)) == sorted(before)
    entry = await library.answer_to(question("who wrote  dune"))
    assert entry == {
        "id": entry["id"],
        "kind": "answer",
        "question": DUNE,
        "answer": "Frank Herbert",
        "items": question()["items"],
        "findings": [finding(ago=2, remembered=day(2))],
        "confidence": "high",
        "day": day(2),
        "thread": "t1",
    }
    assert await library.entries() == await library.recall("Dune") == [entry]
    assert await library.answer_to(question("Who wrote Dune Messiah?")) is None
    assert await library.answer_to(question(kind="calculation")) is None


@pytest.mark.parametrize(
    ("closed", "evidence"),
    [
        (question(turn=2), finding()),
        (question(kind="calculation"), finding()),
        (question(kind="latest"), finding()),
        (question(parts=[{"key": ["a"], "id": "Q2"}]), finding()),
        (question(), finding(remembered=day(1))),
        (question(), finding(status="withdrawn")),
        (question(), finding(kind="calculated")),
    ],
)
async def test_only_this_turns_own_look_ups_are_kept(library, closed, evidence):
    await keep(library, closed, findings=[evidence], misses=[miss(turn=2)])
    assert await library.entries() == []


async def test_merged_evidence_is_kept_as_its_quotes(library):
    quotes = [finding("F2", status="superseded"), finding("F3", remembered=day(5))]
    merged = finding(kind="merged", source=None, inputs=["F2", "F3"])
    await keep(library, question(), findings=[merged, *quotes])
    entry = await library.answer_to(question())
    assert [(each["id"], each["status"]) for each in entry["findings"]] == [
        ("F2", "active"),
        ("F3", "active"),
    ]
    assert entry["day"] == day(5)


async def test_a_reopened_question_takes_its_answer_back(library):
    await keep(library, question())
    await keep(library, reopened=[question()])
    assert not await offers(library)


@pytest.mark.parametrize(
    ("ago", "settings", "usable"),
    [
        (7, {"search": ["wikipedia", "Tavily"], "include_sites": ["books.example"]}, True),
        (8, {}, False),
        (0, {"fresh": True}, False),
        (0, {"search": ["wikipedia"]}, False),
        (0, {"search": [], "docs": ["."]}, False),
        (0, {"exclude_sites": ["https://www.Books.example/"]}, False),
        (0, {"include_sites": ["films.example"]}, False),
        (0, {"since": "2021-01-01"}, False),
        (0, {"until": "2019-01-01"}, False),
    ],
)
async def test_a_web_answer_must_be_recent_and_allowed(library, store, ago, settings, usable):
    await keep(library, question(), findings=[finding(ago=ago)])
    assert await offers(opened(store, **{"search": ["tavily"]} | settings)) == usable


async def test_the_present_moment_is_answered_from_files_but_not_the_web(library, store, book):
    await keep(library, question())
    both = opened(store, docs=["docs"], search=["tavily"])
    assert await both.answer_to(question(kind="latest")) is None
    await keep(both, question(kind="latest"), findings=[finding(path=book)], thread="t2")
    assert (await both.answer_to(question(kind="latest")))["thread"] == "t2"


async def test_a_file_must_be_unchanged_and_among_this_runs_docs(library, store, book, tmp_path):
    (tmp_path / "doc").mkdir()
    await keep(opened(store, docs=["docs"]), question(), findings=[finding(path=book, ago=400)])
    for inside in ("docs", str(book), "."):
        assert await offers(opened(store, docs=[inside]))
    assert not await offers(library)
    assert not await offers(opened(store, docs=["doc"]))
    book.write_text("Someone else wrote Dune, it seems.")
    assert not await offers(opened(store, docs=["docs"]))
    book.unlink()
    assert not await offers(opened(store, docs=["docs"]))


async def test_a_hidden_folder_is_used_only_by_a_run_that_names_it(store, book):
    hidden = book.parent.rename(book.parent.with_name(".private"))
    private = opened(store, docs=[".private"])
    await keep(private, question(), findings=[finding(path=hidden / book.name)])
    assert await offers(private)
    assert not await offers(opened(store, docs=["."]))


async def test_a_miss_holds_only_for_the_same_sources_unchanged(library, store, book):
    private = opened(store, docs=["docs"])
    await keep(private, misses=[miss()])
    await keep(library, misses=[miss("Dune sales by year"), miss("Dune sales in 1965", ago=8)])
    assert await recalled(private, "Dune sales") == ["Dune sales figures"]
    assert await recalled(library, "Dune sales") == ["Dune sales by year"]
    assert await private.answer_to(question("Dune sales figures")) is None
    book.with_name("sales.txt").write_text("Dune sold well.")
    assert await recalled(private, "Dune sales") == []


async def test_a_rejected_quote_is_never_reused_whoever_stores_it(library):
    await keep(library, question())
    await library.reject(finding("F9", quote="Frank  Herbert wrote Dune. "))
    await library.forget_thread("t1")
    await keep(library, question(), thread="t2")
    assert not await offers(library)
    await keep(library, question(), findings=[finding(address="https://b.example/")], thread="t3")
    assert (await library.answer_to(question()))["thread"] == "t3"


async def test_recall_orders_by_relevance_then_recency_and_confidence(library):
    asked = "How long is the Vell Bridge?"
    await keep(library, question("Who built Vell Bridge?", confidence="low"), question(DUNE))
    await keep(library, question("Who owns Vell Bridge?"), question("Who named Cole Bridge first?"))
    await keep(library, question("Who paints Vell Bridge?"), findings=[finding(ago=3)])
    for thread in ("t2", "t3"):
        await keep(library, question(asked), findings=[finding(ago=7)], thread=thread)
    verbs = ("owns", "paints", "built")
    assert await recalled(library, asked) == [asked, *(f"Who {v} Vell Bridge?" for v in verbs)]
    assert await recalled(library, asked, limit=1) == [asked]
    assert await recalled(library, "Who was it?") == []


async def test_the_newest_of_two_answers_is_given(library):
    await keep(library, question(answer="New"), thread="t1")
    await keep(library, question(answer="Old"), findings=[finding(ago=3)], thread="t2")
    assert (await library.answer_to(question()))["answer"] == "New"


async def test_a_rare_word_finds_its_entry_among_many_that_share_the_rest(library, monkeypatch):
    monkeypatch.setattr(stored, "ROWS_A_RECALL", 40)
    await keep(library, question("What is the population of Zürich?"), question("東京の人口は？"))
    await keep(library, *(question(f"What is the population of town{n}?") for n in range(500)))
    assert await recalled(library, "zurich's population", 1) == [
        "What is the population of Zürich?"
    ]
    assert await recalled(library, "東京の人口", 1) == ["東京の人口は？"]


async def test_users_share_nothing(store):
    users = ["a", "A", "a.b", "ab", "", "*", "%", "langgraph", "\x00", "\ud800", "é" * 5_000]
    for number, user in enumerate(users):
        await keep(opened(store, user), question(answer=str(number)))
    await opened(store, users[0]).forget_all()
    await opened(store, users[0]).reject(finding())
    held = [await opened(store, user).recall(DUNE) for user in users]
    assert [[entry["answer"] for entry in entries] for entries in held] == [
        [str(number)] if number else [] for number in range(len(users))
    ]


async def test_notes_reach_even_a_fresh_run_and_can_be_found_and_forgotten(library, store):
    await keep(library, question())
    first = await library.add_note(" Prefer primary\nsources. ")
    for _ in range(2):
        await library.add_note("Use metres.")
    assert await opened(store, fresh=True).notes() == ["Prefer primary sources.", "Use metres."]
    assert [entry["id"] for entry in await library.entries("source")] == [first]
    assert [entry["kind"] for entry in await library.entries("herbert")] == ["answer"]
    assert await recalled(library, "primary sources") == []
    assert [await library.forget(each) for each in (first, first, "\x00")] == [True, False, False]
    assert await library.notes() == ["Use metres."]


async def test_notes_are_bounded(library):
    for text in (" ", "x" * 301):
        with pytest.raises(WrongCall, match="1 to 300"):
            await library.add_note(text)
    for number in range(MAX_NOTES):
        await library.add_note(f"Note {number}")
    with pytest.raises(WrongCall, match="forget one"):
        await library.add_note("One more")


async def test_forgetting_leaves_no_row_behind(library, store):
    await keep(library, question(), misses=[miss()], thread="t.1")
    await keep(library, question(), thread="t.10")
    await library.forget_thread("t.1")
    (entry,) = await library.entries()
    assert entry["thread"] == "t.10"
    assert await library.forget(entry["id"])
    assert await rows(store) == []
    await keep(library, question())
    await library.add_note("Use metres.")
    await library.reject(finding())
    await library.forget_all()
    assert await rows(store) == []


async def test_an_entry_in_a_newer_format_is_passed_over(library, store):
    await keep(library, question())
    (row,) = [row for row in await rows(store) if row.namespace[-1] == "entries"]
    await store.aput(row.namespace, row.key, {"format_version": 2})
    assert not await offers(library)


async def test_writers_on_separate_connections_lose_nothing(tmp_path):
    path = str(tmp_path / "library.sqlite")
    towns = [[f"Where is town{writer}x{n}?" for n in range(8)] for writer in range(4)]

    async def write(texts):
        async with AsyncSqliteStore.from_conn_string(path) as own:
            for text in texts:
                await keep(opened(own), question(f"{text} Which river?"), thread=text)

    async with AsyncSqliteStore.from_conn_string(path) as store:
        await store.setup()
        await asyncio.gather(*map(write, towns))
        assert len(await opened(store).recall("river", limit=100)) == 32
