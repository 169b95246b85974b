"""Which files a question names, outright or by the words of their paths."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from research_core.catalogue import Catalogue, FileEntry
from research_core.text.english import STOP_WORDS
from research_core.text.terms import fold, terms, words

# "WillowLease2024" is three words.
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[^\W\d_]{2})(?=\d)|(?<=\d)(?=[^\W\d_]{3})")
_YEAR = re.compile(r"(?:19|20)\d\d")


def path_words(path: str) -> str:
    """The path without its ending, as words both joined and apart."""
    joined = re.sub(r"\.\w+$", "", path).replace("_", " ").replace("/", " ")
    joined = re.sub(
        r"\b[a-z]\b", lambda letter: letter[0].upper(), joined
    )  # "a" is no article here
    apart = _SEAM.sub(" ", joined)
    return joined if apart == joined else f"{joined} {apart}"


def named_files(question: str, catalogue: Catalogue) -> list[str]:
    """The paths that the question keeps to; none if it leaves the choice open."""
    return [f.path for f in _by_name(question, catalogue) or _by_words(question, catalogue)]


def by_series(question: str, catalogue: Catalogue) -> tuple[list[FileEntry], Counter[str]]:
    """The files whose names start with a word of the question, and the others' first words."""
    asked = _joined(_SEAM.sub(" ", question).split()) | _joined(question.split())
    named = set(named_files(question, catalogue))
    near, others = [], Counter[str]()
    for file in catalogue.files:
        folder, slash, name = file.path.rpartition("/")
        first = re.split(r"[\W_]", name)[0]
        if fold(first) in asked or file.path in named:
            near.append(file)
        else:
            others[f"{folder}{slash}{first}*"] += 1
    return near, others


def without_names(question: str, catalogue: Catalogue) -> str:
    """The question without the file names in it, which the files' text will not hold."""
    for file in _by_name(question, catalogue):
        for name in (file.path, PurePosixPath(file.path).name):
            question = re.sub(re.escape(name), " ", question, flags=re.IGNORECASE)
    return " ".join(question.split())


def as_in_paths(question: str, paths: Iterable[str]) -> str:
    """ "Vell Bridge" as one word if every path has it so: it tells which file, not what in it."""
    folded = [fold(path) for path in paths]
    for run in re.findall(r"(?=\b([^\W\d_]{3,} [^\W\d_]{3,})\b)", question):
        joined = run.replace(" ", "")
        if folded and all(fold(joined) in path for path in folded):
            question = question.replace(run, joined)
    return question


def _by_name(question: str, catalogue: Catalogue) -> list[FileEntry]:
    """With its folder if that is given. A name after "not" or "except" rules its file out."""
    text = fold(question)
    named: dict[FileEntry, re.Match[str]] = {}
    for file in catalogue.files:
        if (name := fold(PurePosixPath(file.path).name)) in text:
            parts = fold(file.path).split("/")
            ends = "|".join(re.escape("/".join(parts[at:])) for at in range(len(parts)))
            if name and (match := re.search(rf"(?<![\w-])(?:{ends})(?![\w-])", text, re.ASCII)):
                named[file] = match
    longest = {m.end(): m.start() for m in sorted(named.values(), key=lambda m: -m.start())}
    named = {file: m for file, m in named.items() if longest[m.end()] == m.start()}
    ruled_out = {file for file, match in named.items() if _is_ruled_out(text[: match.start()])}
    wanted = [file for file in named if file not in ruled_out]
    return wanted or [file for file in catalogue.files if ruled_out and file not in ruled_out]


def _is_ruled_out(before: str) -> bool:
    return bool(re.search(r"\b(?:not|except|ignor\w+|exclud\w+|without)(?: \w+){0,2} $", before))


def _by_words(question: str, catalogue: Catalogue) -> list[FileEntry]:
    """A name must be in the path. The question's other words then choose among those files."""
    written = _SEAM.sub(" ", question).split()
    asked = _joined(written) - (STOP_WORDS - set(terms(question)))
    capitalised = [word for word in written[1:] if word != word.lower()]
    names = {name for name in _joined(capitalised) if not _YEAR.fullmatch(name)} & asked
    paths = {file: set(words(path_words(file.path))) for file in catalogue.files}
    everywhere = set.intersection(*paths.values()) if paths else set()
    shared = {f: own & asked for f, own in paths.items() if own & names - everywhere}
    most = {frozenset(own) for own in shared.values()}
    return [file for file, own in shared.items() if not any(own < other for other in most)]


def _joined(written: list[str]) -> set[str]:
    """Each word, and each two or three as one: a path may spell "Vell Bridge" as "vellbridge"."""
    found = words(" ".join(written))
    return {"".join(found[at : at + size]) for at in range(len(found)) for size in (1, 2, 3)}
