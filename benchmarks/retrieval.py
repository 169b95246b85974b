"""How often the ranked passages and the keyless quotes hold the answer, and at what cost.

python -m benchmarks.retrieval [--data DIR] [--only NAME] [--json]
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from research_core.pages import Page
from research_core.passages import best_passages, names_subject, passage_tokens
from research_core.quoting import best_lines
from research_core.text.terms import words
from research_services.environment import Environment
from research_services.sources.files.source import FileSource


def load(data, name, part):
    with (data / name / f"{part}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def answerable(data, name):
    return [question for question in load(data, name, "questions") if question["answers"]]


def holds(text, answers):
    """Whether one of the answers stands in the text as whole words."""
    padded = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(answer))} " in padded for answer in answers)


def lines_of(batch):
    return [line["text"] for passage in batch for line in passage["lines"]]


def percent(flags):
    return round(100 * mean(flags), 1)


def search_files(corpus, queries):
    """The pages that the file index returns for each query, from one file per title."""
    articles = defaultdict(list)
    for document in corpus:
        articles[document["title"]].append(document["text"])

    async def search(source):
        return [await source.search(query) for query in queries]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "docs")
        folder.mkdir()
        for number, (title, texts) in enumerate(articles.items()):
            text = "\n\n".join([f"# {title}", *texts])
            (folder / f"{number}.md").write_text(text, encoding="utf-8")
        environment = Environment({"RESEARCH_HOME": str(Path(scratch, "home"))})
        return asyncio.run(search(FileSource([str(folder)], environment)))


def recall(name, cases):
    """Cases are (query, pages, answers)."""
    first, either, read, tokens = [], [], [], []
    for query, pages, answers in cases:
        batches = [*best_passages(query, pages), [], []]
        found = [holds(" ".join(lines_of(batch)), answers) for batch in batches[:2]]
        first.append(found[0])
        either.append(any(found))
        read.append(found[0] or (found[1] and names_subject(query, batches[1])))
        tokens.append(sum(map(passage_tokens, batches[0])))
    return {
        "measure": name,
        "questions": len(first),
        "first_batch": percent(first),
        "either_batch": percent(either),
        "either_batch_read": percent(read),
        "first_batch_tokens": round(mean(tokens)),
    }


def whole_articles(data):
    """Each question gets its own article and four others, in a seeded order."""
    pages = {
        d["id"]: Page(address=d["id"], title=d["title"], text=d["text"])
        for d in load(data, "wiki_articles", "corpus")
    }
    chance = random.Random(0)
    cases = []
    for question in answerable(data, "wiki_articles"):
        own = question["support"][0]
        ids = [own, *chance.sample([other for other in pages if other != own], 4)]
        chance.shuffle(ids)
        cases.append((question["question"], [pages[id_] for id_ in ids], question["answers"]))
    yield recall("wiki_articles, five whole articles", cases)


def gold_steps(data):
    """MuSiQue's single steps, with the earlier answers filled in."""
    for question in load(data, "musique_train", "questions"):
        answers = [step["answer"] for step in question["steps"]]
        for step in question["steps"]:
            text = re.sub(r"#(\d)", lambda n, known=answers: known[int(n[1]) - 1], step["question"])
            yield {"question": text.replace(">> ", ""), "answers": [step["answer"]]}


def indexed(data, name, questions):
    queries = [question["question"] for question in questions]
    results = search_files(load(data, name, "corpus"), queries)
    return list(zip(queries, results, [q["answers"] for q in questions], strict=True))


def files(data):
    yield recall("squad2, files", indexed(data, "squad2", answerable(data, "squad2")))
    steps = indexed(data, "musique_train", list(gold_steps(data)))
    yield recall("musique_train steps, files", steps)
    yield recall("musique_train steps, five results", [(q, p[:5], a) for q, p, a in steps])


def quoted(question, pages):
    for batch in best_passages(question, pages):
        if chosen := best_lines(question, batch):
            return [lines_of(batch)[index] for index in chosen]
    return []


def quote_accuracy(name, cases):
    marks = [[holds(line, answers) for line in quoted(q, pages)] for q, pages, answers in cases]
    return {
        "measure": name,
        "questions": len(marks),
        "first_quote": percent(any(found[:1]) for found in marks),
        "first_three": percent(any(found) for found in marks),
        "abstained": percent(not found for found in marks),
    }


def quotes(data):
    cases = indexed(data, "squad2", answerable(data, "squad2"))
    yield quote_accuracy("squad2 quotes, tuning half", cases[::2])
    yield quote_accuracy("squad2 quotes, held-out half", cases[1::2])
    yield quote_accuracy("squad2 quotes, all", cases)
    cases = indexed(data, "wiki_articles", answerable(data, "wiki_articles"))
    yield quote_accuracy("wiki_articles quotes", cases)
    for asked, corpus in [("wiki_articles", "squad2"), ("squad2", "wiki_articles")]:
        cases = indexed(data, corpus, answerable(data, asked))
        abstained = percent(not quoted(question, pages) for question, pages, _ in cases)
        name = f"{asked} questions on {corpus} files"
        yield {"measure": name, "questions": len(cases), "abstained": abstained}


def speed(data):
    size = 1_000_000
    prose = "\n\n".join(d["text"] for d in load(data, "wiki_articles", "corpus"))
    rows = (f"| City {n % 500} | {1900 + n // 500} | {n * 7919} |\n" for n in range(size // 20))
    texts = {
        "prose": prose,
        "table": "| City | Year | Population |\n" + "".join(rows),
        "one word": "a" * size,
        "no full stop": "city " * size,
    }
    for name, text in texts.items():
        page = Page(address=name, title="Page", text=text[:size])
        seconds = []
        for _ in range(5):
            start = time.process_time()
            best_passages("What was the population of the largest city in 1950?", [page])
            seconds.append(time.process_time() - start)
        first, best = round(1000 * seconds[0]), round(1000 * min(seconds))
        yield {"measure": f"1 MB page, {name}", "first_ms": first, "best_ms": best}


MEASURES = {"articles": whole_articles, "files": files, "quotes": quotes, "speed": speed}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", choices=MEASURES)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not (options.data / "wiki_articles").is_dir():
        parser.error(f"{options.data} holds no question sets; name their folder with --data.")
    chosen = [options.only] if options.only else MEASURES
    rows = [row for name in chosen for row in MEASURES[name](options.data)]
    if options.json:
        print(json.dumps(rows, indent=2))
        return
    for row in rows:
        measure = row.pop("measure")
        print(f"{measure:42}", ", ".join(f"{name} {value}" for name, value in row.items()))


if __name__ == "__main__":
    main()
