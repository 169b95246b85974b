"""Whether an answer that was read from part of its scope can be called complete."""

from agents.memory.look import Look
from prompts.read import Reading, ReadRequest
from research_core.document.coverage import PART_OF_SCOPE, TABLE_CUT
from research_core.text.english import ASKS_FOR_ALL, OF_ALL, QUESTION_WORDS
from research_core.text.terms import terms, words


def shortfalls(look: Look, request: ReadRequest, reading: Reading) -> list[str]:
    """A reader that says it gathered the answer is believed. One that says not is checked."""
    if look.saw_all() and not look.unreadable:
        return []
    cited = request.only(reading.found)
    if any(passage.get("is_cut") for passage in cited):
        return [TABLE_CUT]
    sections = {(passage["source"]["address"], passage["source"]["locator"]) for passage in cited}
    is_one_whole = len(sections) == 1 and not any(passage.get("is_part") for passage in cited)
    lines = [line["text"] for passage in cited for line in passage["lines"]]
    may_go_on = any(p.get("is_part") for p in cited) and not _is_one_inner_run(request, reading)
    asked = words(request.question["question"])
    parts = max(1, sum(word in QUESTION_WORDS for word in asked))
    is_list = len(reading.answer) > parts and len(lines) > 1 and asked[:1] != ["why"]
    is_open = is_list and not _names_each(request.question["question"], reading.answer)
    is_pieced = is_open and (len(sections) > 2 or may_go_on)
    # "The highest" must be the source's own word, or be seen in one whole table.
    ranks = ASKS_FOR_ALL.intersection(asked)
    in_table = is_one_whole and any(passage["header"] for passage in cited)
    is_ranked = bool(ranks) and not in_table and ASKS_FOR_ALL.isdisjoint(words(" ".join(lines)))
    is_short = reading.gathered or is_pieced or is_ranked or look.was_clipped
    return [PART_OF_SCOPE] if is_short or _speaks_for_unseen_files(look, request, reading) else []


def _names_each(question: str, answer: list[str]) -> bool:
    """As "sales and debt" does "sales: 5" and "debt: 2", so that no third item can be missing."""
    asked = frozenset(filter(str.isalpha, terms(question)))
    shared = {asked.intersection(terms(item)) for item in answer}
    return len(shared) == len(answer) and all(shared)


def _is_one_inner_run(request: ReadRequest, reading: Reading) -> bool:
    """Sentences in a row, with more of their passage on both sides, so no cut has ended them."""
    found = sorted(set(reading.found))
    around = request.only(range(found[0] - 1, found[-1] + 2))
    is_inner = len(around) == 1 and len(around[0]["lines"]) == len(found) + 2
    return is_inner and not around[0]["header"]


def _speaks_for_unseen_files(look: Look, request: ReadRequest, reading: Reading) -> bool:
    """One file can prove that some do, or that not all do. The opposite takes every file."""
    coverage, asked = look.coverage(), words(request.question["question"])
    if not coverage or len(coverage["whole"]) + len(coverage["part"]) == coverage["scope"]:
        return False
    return any(word in asked for said in reading.answer for word in OF_ALL.get(said.lower(), ()))
