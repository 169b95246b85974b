"""The user's files as the planner sees them. The strong model pays for every word of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from statistics import mode

from research_core.catalogue import Catalogue, FileEntry
from research_core.limits import estimate_tokens
from research_core.named_files import by_series, named_files, path_words
from research_core.text.terms import terms, words

ALL_FILES = 60  # more are shown as folders, with the files that best match the request
BEST_FILES = 20
MOST_FOLDERS = 20
MOST_SERIES = 60  # of files whose names start alike, which a request may leave aside
_FEW_FILES = 8  # so few are described even if their names tell
_DESCRIBING_WORDS = 10
_TOKENS_A_PAGE = 700


def catalogue_view(catalogue: Catalogue, request: str, room: int, best: Sequence[str] = ()) -> str:
    """`best` are the paths whose text matches the request, best first."""
    files = catalogue.files
    if not files:
        return ""
    language = mode(file.language for file in files)
    head = f"Files ({len(files)}{'' if language == 'en' else f', in {language}'}):"
    lines = _Lines(files, language)
    near, others = by_series(request, catalogue)
    is_orderly = _FEW_FILES < others.total() >= 2 * len(others) and len(others) <= MOST_SERIES
    if is_orderly and 0 < len(near) <= BEST_FILES:
        view = "\n".join([head, *lines.of(near, True), f"Others: {' '.join(others)}"])
        if estimate_tokens(view) <= room:
            return view
    if len(files) <= ALL_FILES:
        for described in (True, False):
            view = "\n".join([head, *lines.of(files, described)])
            if estimate_tokens(view) <= room:
                return view
    by_path = {file.path: file for file in files}
    wanted = dict.fromkeys([*named_files(request, catalogue), *best, *by_path])
    likely = [by_path[path] for path in wanted if path in by_path]
    for count in range(BEST_FILES, -1, -1):
        folders = _folders(files, min(MOST_FOLDERS, 2 * count))
        some = ["Only some are listed:", *lines.of(likely[:count], True)] if count else []
        view = "\n".join([head, *folders, *some])
        if estimate_tokens(view) <= room:
            return view
    return ""


class _Lines:
    def __init__(self, files: Sequence[FileEntry], language: str) -> None:
        self._count, self._language = len(files), language
        self._sharing = Counter(_gist(file.title or file.opening) for file in files)
        self._paths = Counter(word for file in files for word in _telling_words(file))

    def of(self, files: Sequence[FileEntry], described: bool) -> Iterator[str]:
        """Each folder is named once, above its files."""
        for folder, inside in groupby(sorted(files, key=_folder), _folder):
            if folder:
                yield f"{folder}/"
            for file in inside:
                about = self._description(file) if described else ""
                facts = [file.handle, PurePosixPath(file.path).name, *self._facts(file), about]
                yield " ".join(filter(None, facts))

    def _facts(self, file: FileEntry) -> Iterator[str]:
        if is_data(file):
            yield f"{sum(table.rows for table in file.tables)} rows"
        elif (pages := file.pages or round(file.tokens / _TOKENS_A_PAGE)) > 1:
            yield f"{pages}p"
        if file.language != self._language:
            yield f"({file.language})"
        if file.date and file.date not in file.path:
            yield file.date

    def _description(self, file: FileEntry) -> str:
        """Nothing that the path says, or that many files say."""
        tells = any(2 * self._paths[word] <= self._count for word in _telling_words(file))
        is_known = is_data(file) or (tells and self._count > _FEW_FILES)
        text = file.title or ("" if is_known else file.opening)
        if self._sharing[_gist(text)] > 2 or set(terms(text)) <= set(terms(path_words(file.path))):
            return ""
        return '"{}"'.format(" ".join(text.split()[:_DESCRIBING_WORDS])[:80].replace('"', "'"))


def is_data(file: FileEntry) -> bool:
    """Whether it is tables and no prose, which the planner sees by their columns."""
    return bool(file.tables) and not file.pages and file.kind not in ("md", "html", "docx")


def _gist(text: str) -> tuple[str, ...]:
    return tuple(words(text)[: _DESCRIBING_WORDS // 2 + 1])


def _telling_words(file: FileEntry) -> set[str]:
    """Not "0a68451d" or "17"."""
    found = words(path_words(file.path))
    return {word for word in found if word.isalpha() and word.strip("abcdef") and len(word) > 1}


def _folder(file: FileEntry) -> str:
    return file.path.rpartition("/")[0]


def _folders(files: Sequence[FileEntry], most: int) -> list[str]:
    """As deep as they can all be shown, or else the fullest at the top."""
    for depth in (3, 2, 1):
        counts = Counter("/".join(_folder(file).split("/")[:depth]) for file in files)
        del counts[""]
        if len(counts) <= most:
            break
    shown = [f"{folder}/ {count} files" for folder, count in sorted(counts.most_common(most))]
    return [*shown, f"and {len(counts) - most} more folders"] if len(counts) > most else shown
