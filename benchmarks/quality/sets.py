"""Question sets, and the files that each question is asked over."""

import json
import random
import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from benchmarks.quality import agreements
from benchmarks.retrieval import load
from research_core.errors import ResearchError

HALVES = ("tune", "test")


@dataclass(frozen=True)
class Case:
    question: dict
    docs: Path | None  # a folder or one file; None in a set that has only questions


def cases(wanted, options):
    """`wanted` is NAME[/KIND][:COUNT]. Files that must be written go where reruns find them."""
    name, kind, count = re.fullmatch(r"(.+?)(?:/(\w+))?(?::(\d+))?", wanted).groups()
    folder = (options.data / name).resolve()
    is_labelled = (folder / "fields.jsonl").exists()
    file = options.questions or folder / ("fields.jsonl" if is_labelled else "questions.jsonl")
    rows = [*map(json.loads, file.read_bytes().splitlines())]
    rows = [row for row in rows if is_labelled or kind in (None, row.get("kind"))]
    questions = _shuffled(half(rows, options.half), options.seed)[options.skip :]
    if is_labelled and questions:
        questions = agreements.questions(questions[: options.files])
        questions = [q for q in questions if kind in (None, q["kind"])]
    if not (questions := questions[: int(count) if count else options.limit]):
        raise ResearchError(f"{wanted} selects no question.")
    scratch = options.work.resolve() / "docs"
    if (folder / "files").is_dir():
        return [Case(q, _files_for(q, folder / "files", scratch)) for q in questions]
    if (folder / "corpus.jsonl").exists():
        return list(_over_corpus(options.data, name, questions, scratch))
    return [Case(question, None) for question in questions]


def half(rows, which):
    """Halves of about one size that share no file, and in a set of filings no company."""
    if not which:
        return rows
    halves = {name: [] for name in HALVES}
    for subject, _ in Counter(sorted(map(_subject, rows))).most_common():
        min(halves.values(), key=len).extend(row for row in rows if _subject(row) == subject)
    return halves[which]


def _subject(row):
    return row["file"].partition("_")[0] if "pages" in row else row.get("file") or row["id"]


def _shuffled(rows, seed):
    """A seeded order, so that `--skip` gives questions that an earlier sample did not have."""
    random.Random(seed).shuffle(rows)
    return rows


def _files_for(question, files, scratch):
    if "pages" in question:  # finding the right file is part of the job
        return files
    if "file" in question:
        return files / question["file"]
    return _folder_of({name: (files / name).read_bytes() for name in question["files"]}, scratch)


def _over_corpus(data, name, questions, scratch):
    corpus = {document["id"]: document for document in load(data, name, "corpus")}
    # Where a question only makes sense, or only lacks an answer, beside its own documents.
    own_documents = any(
        "formula" in question or not question["answers"]
        for question in load(data, name, "questions")
    )
    everything = None
    for question in questions:
        if own_documents and question.get("context"):
            folder = _folder_of(_articles(map(corpus.get, question["context"])), scratch)
        else:
            folder = everything = everything or _folder_of(_articles(corpus.values()), scratch)
        gold = [corpus[document]["text"] for document in question.get("support", [])]
        yield Case(question | {"gold_texts": gold}, folder)


def _articles(documents):
    texts = defaultdict(list)
    for document in documents:
        texts[document["title"]].append(document["text"])
    return {
        f"{number}.md": "\n\n".join([f"# {title}", *paragraphs]).encode()
        for number, (title, paragraphs) in enumerate(texts.items())
    }


def _folder_of(contents, scratch):
    """Named after what it holds, so its index serves every later run."""
    folder = scratch / sha256(repr(sorted(contents.items())).encode()).hexdigest()[:12]
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):  # two systems are often started side by side
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            for name, content in contents.items():
                (draft / name).write_bytes(content)
            draft.rename(folder)
    return folder
