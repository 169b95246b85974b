"""The list of threads, read from their small JSON files without the graph engine."""

from pathlib import Path

from typing_extensions import TypedDict

from research_app.threads.thread import Thread, all_threads, first_question
from research_core.document.contents import questions_by_id
from research_core.errors import ResearchError


class ListedThread(TypedDict):
    thread: str
    question: str  # for a damaged thread, what is wrong with it
    first_question: str
    status: str  # a result's status, "running", "unfinished" or "damaged"
    updated: str


def list_threads(home: Path, words: str = "") -> list[ListedThread]:
    """Newest first. With `words`, those whose name, questions and findings hold them all."""
    rows = [row for thread in all_threads(home) if (row := _listed(thread, words))]
    return sorted(rows, key=lambda row: (row["updated"], row["thread"]), reverse=True)


def _listed(thread: Thread, words: str) -> ListedThread | None:
    try:
        summary = thread.summary()
        if words and not _mentions(thread, summary["question"], words):
            return None
    except (ResearchError, OSError, LookupError, TypeError) as error:
        if not thread.exists():  # deleted a moment ago
            return None
        why = str(error)
        return ListedThread(
            thread=thread.name, question=why, first_question=why, status="damaged", updated=""
        )
    running = summary["status"] == "unfinished" and thread.is_running()
    return ListedThread(
        thread=thread.name,
        question=summary["question"],
        first_question=first_question(summary),
        status="running" if running else summary["status"],
        updated=summary["updated"],
    )


def _mentions(thread: Thread, question: str, words: str) -> bool:
    from research_core.text.terms import fold

    texts = [thread.name, question]
    if result := thread.last_result():
        document = result["research_document"]
        texts += document["requests"]
        texts += [asked["question"] for asked in questions_by_id(document).values()]
        texts += [f"{finding['content']} {finding['quote']}" for finding in document["findings"]]
    text = fold(" ".join(texts))
    return all(word in text for word in fold(words).split())
