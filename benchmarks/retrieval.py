"""How often a read and the keyless quotes hold the answer, with no model.

python -m benchmarks.retrieval [--data DIR] [--only NAME] [--json]
"""

import argparse
import asyncio
import csv
import json
import random
import re
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from research_core.named_files import named_files
from research_core.pages import Page
from research_core.passages import passage_tokens
from research_core.passages.excerpts import best_sections
from research_core.quoting import best_lines
from research_core.settings import Settings
from research_core.text.terms import words
from research_services.environment import Environment
from research_services.lookups.excerpts import Wanted
from research_services.lookups.find import find
from research_services.sources.combined import Sources

READ_TOKENS = 4000
MANUALS = Path("/usr/share/debian-reference")
LANGUAGES = ("xquad_es", "xquad_ru", "xquad_th")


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


def look_up(folder, lookups, environment, tokens=READ_TOKENS):
    """The reads for each (question, phrases, paths). With no paths, the question may name some."""

    async def run():
        sources = Sources(Settings(docs=[str(folder)]), environment)
        catalogue, reads = await sources.files.catalogue(), []
        for question, phrases, paths in lookups:
            method = {"phrases": phrases, "where": paths or named_files(question, catalogue)}
            reads.append((await find(sources, Wanted(question, method, "", tokens))).batches)
        await sources.aclose()
        return reads

    return asyncio.run(run())


def indexed(data, name, questions, *, off_topic=False):
    """(question, reads, answers), from a file for each title. Off topic, its own is left out."""
    corpus = load(data, name, "corpus")
    articles = defaultdict(list)
    for document in corpus:
        articles[document["title"]].append(document["text"])
    names = {title: f"{number}.md" for number, title in enumerate(articles)}
    home = {document["id"]: names[document["title"]] for document in corpus}
    lookups = [
        (
            q["question"],
            [],
            sorted({*names.values()} - {home[q["support"][0]]}) if off_topic else [],
        )
        for q in questions
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "docs")
        folder.mkdir()
        for title, texts in articles.items():
            (folder / names[title]).write_text("\n\n".join([f"# {title}", *texts]), "utf-8")
        reads = look_up(folder, lookups, Environment({"RESEARCH_HOME": f"{scratch}/home"}))
    return [(q["question"], read, q["answers"]) for q, read in zip(questions, reads, strict=True)]


def quoted(question, reads):
    for read in reads:
        if chosen := best_lines(question, read):
            return [lines_of(read)[index] for index in chosen]
    return []


def scored(name, cases):
    shown = [[holds(" ".join(lines_of(r)), answers) for r in reads] for _, reads, answers in cases]
    marks = [[holds(line, answers) for line in quoted(q, reads)] for q, reads, answers in cases]
    return {
        "measure": name,
        "questions": len(cases),
        "first_read": percent(any(found[:1]) for found in shown),
        "either_read": percent(map(any, shown)),
        "tokens": round(mean(sum(map(passage_tokens, (r or [[]])[0])) for _, r, _ in cases)),
        "first_quote": percent(any(found[:1]) for found in marks),
        "first_three": percent(map(any, marks)),
        "no_quote": percent(not found for found in marks),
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
        reads = best_sections(question["question"], READ_TOKENS, unranked=[*map(pages.get, ids)])
        cases.append((question["question"], reads, question["answers"]))
    yield scored("wiki_articles, five whole pages", cases)


def gold_steps(data):
    """MuSiQue's single steps, with the earlier answers filled in."""
    for question in load(data, "musique_train", "questions"):
        answers = [step["answer"] for step in question["steps"]]
        for step in question["steps"]:
            text = re.sub(r"#(\d)", lambda n, known=answers: known[int(n[1]) - 1], step["question"])
            yield {"question": text.replace(">> ", ""), "answers": [step["answer"]]}


def english(data):
    for name in ("squad2", "wiki_articles"):
        yield scored(name, indexed(data, name, answerable(data, name)))
    yield scored("musique_train steps", indexed(data, "musique_train", list(gold_steps(data))))


def languages(data):
    for name in LANGUAGES:
        yield scored(name, indexed(data, name, answerable(data, name)))


def manuals(_):
    """Model-written questions on the Debian Reference: apt install debian-reference-{de,zh-cn}."""
    rows = own_questions("manual_questions.tsv")
    for language in ("de", "zh-cn") if MANUALS.is_dir() else ():
        own = [row for row in rows if row["language"] == language]
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
            for path in MANUALS.glob(f"ch*.{language}.html"):
                shutil.copy(path, folder)
            lookups = [(row["question"], [], []) for row in own]
            reads = look_up(folder, lookups, Environment({"RESEARCH_HOME": home}))
        cases = [(row["question"], r, [row["answer"]]) for row, r in zip(own, reads, strict=True)]
        yield scored(f"Debian Reference, {language}", cases)


def own_questions(name):
    with Path(__file__).with_name(name).open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def off_topic(data):
    for name in ("squad2", *LANGUAGES):
        cases = indexed(data, name, answerable(data, name)[::2], off_topic=True)
        no_quote = percent(not quoted(question, reads) for question, reads, _ in cases)
        yield {"measure": f"{name}, off topic", "questions": len(cases), "no_quote": no_quote}


def statement_lines(data):
    """Model-written questions for one figure each, over the whole folder of filings."""
    rows = own_questions("statement_lines.tsv")
    lookups = [(row["question"], [], []) for row in rows]
    reads = look_up(data / "filings/files", lookups, Environment.load())
    for half in ("tuning", "held out"):
        pairs = [(row, read) for row, read in zip(rows, reads, strict=True) if row["half"] == half]
        cases = [(row["question"], read, [row["figure"]]) for row, read in pairs]
        yield scored(f"statement lines, {half}", cases)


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
            best_sections("Population of the largest city in 1950?", READ_TOKENS, unranked=[page])
            seconds.append(time.process_time() - start)
        first, best = round(1000 * seconds[0]), round(1000 * min(seconds))
        yield {"measure": f"1 MB page, {name}", "first_ms": first, "best_ms": best}


MEASURES = {
    "articles": whole_articles,
    "english": english,
    "languages": languages,
    "manuals": manuals,
    "off-topic": off_topic,
    "statements": statement_lines,
    "speed": speed,
}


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
