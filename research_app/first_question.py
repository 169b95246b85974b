"""Guards on a question. The default source is the web, where a slip would reveal a question."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from research_app.protocols import Choices
from research_core.document.user_edits import is_command
from research_core.errors import WrongCall
from research_core.text.addresses import without_addresses
from research_services.environment import Environment
from research_services.readers.decoding import decode
from research_services.readers.formats import SUFFIXES
from research_services.tables.store import RECORD_SUFFIXES

_WORD = re.compile(r"""[^\s"'`“”‘’()<>\[\]=@*]+""")
_PATH_LIKE = re.compile(r"\w[/\\]|[/\\]\w|\w\.[A-Za-z]")
# Meant for this machine even if mistyped: it starts as a path does, or ends as one does.
_LOCAL = re.compile(r"(?:(?:\.\.?|~)?/|file://|[A-Za-z]:/)\w.*|.*\w\\\w.*|.*\w[/\\]|file:///.*")
_ENDINGS = (*SUFFIXES, *RECORD_SUFFIXES, ".doc", ".ppt", ".msg")
# A word processor turns "--" into a dash.
_OPTION = re.compile(r"(?<!\S)(?:--?|[–—]-?)(docs|thread)\b")
_SETTING = re.compile(r"^ *(?:export +)?([\w-]+) *=", re.MULTILINE | re.IGNORECASE)
_CALLED_A_FOLDER = re.compile(
    r"([\w-]+)(?= (?:folder|directory))|(?:folder|directory) ([\w-]+)"
    r"""|['"`“‘]([\w -]+)['"`”’]"""
)
_MOST_WORDS = 6  # in a path with spaces


def names_sources(choices: Choices) -> bool:
    return bool(choices.get("docs") or choices.get("search"))


def may_start(choices: Choices, environment: Environment) -> bool:
    """Whether a name that no thread has starts one, and is not taken for a mistyped follow-up."""
    files_alone = environment.setting("docs") and not environment.setting("search")
    return names_sources(choices) or bool(files_alone)


def no_such_thread(name: str, known: Iterable[str]) -> WrongCall:
    by_spelling = {other.casefold(): other for other in known}
    near = [by_spelling[match] for match in get_close_matches(name.casefold(), by_spelling)]
    guess = f" (did you mean {' or '.join(near)}?)" if near else ""
    return WrongCall(
        f"There is no thread {name}{guess}; to start one by that name, add --docs or --search."
    )


def is_path(text: str) -> bool:
    return os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 (Path's can raise)


def refuse_slips(
    question: str, choices: Choices, environment: Environment, beside: Iterable[object] = ()
) -> None:
    """For a first question that seems meant for files, when nothing names any.

    `beside` are the other cells of its row in a batch.
    """
    if names_sources(choices) or environment.setting("docs"):
        return
    if "RESEARCH_DOCS" in environment.names() and not environment.setting("search"):
        raise WrongCall("RESEARCH_DOCS is empty; name your files, or add --search to ask the web.")
    if "RESEARCH_DOCS" not in environment.names() and (
        unread := _unread_file_naming_docs(environment)
    ):
        raise WrongCall(
            f"{unread} names your files, but only .env in the current folder is read; "
            "set RESEARCH_ENV_FILE to it, or add --docs, or --search to ask the web."
        )
    for path in filter(is_path, map(str, beside)):
        raise WrongCall(f"A column cannot name the files: give {path} to --docs, or add --search.")
    refuse_path_in(question, choices, {})


def refuse_path_in(question: str, choices: Choices, saved: Choices) -> None:
    """For a question that names a file or folder, in a thread whose `saved` sources have none."""
    if names_sources(choices) or saved.get("docs") or is_command(question):
        return
    if option := _OPTION.search(question):
        raise WrongCall(
            f"{option[0]} is part of the question; type --{option[1]} outside its quotes, "
            "or add --search to ask the web."
        )
    for path in [*filter(is_path, _possible_paths(question)), *_mistyped_paths(question)]:
        raise WrongCall(
            f"The question names {path}, which seems to be on this machine; "
            "give it to --docs, or add --search to ask the web."
        )


def refuse_strays(arguments: Sequence[str]) -> None:
    """For what the shell split: `--docs *.pdf`, or a folder or thread without its option."""
    for stray in filter(is_path, arguments):
        raise WrongCall(
            f"Put --docs before {stray}, or put the whole question in quotes if it is a word of it."
        )
    quoted = max(arguments, key=lambda argument: len(argument.split()), default="")
    others = [argument for argument in arguments if argument != quoted]
    if not others or is_command(" ".join(arguments)):
        return
    is_whole = quoted == arguments[0] or quoted.endswith(("?", "."))  # no phrase of the question
    if is_whole and len(quoted.split()) > len(others):
        raise WrongCall(
            f"{' '.join(others)} stands outside the question's quotes; "
            "put --docs or --thread before it, or move it inside."
        )


def _unread_file_naming_docs(environment: Environment) -> Path | None:
    """As a parent's .env. Nothing is taken from it: anyone may have written one in /tmp."""
    if "RESEARCH_SEARCH" in environment.dotenv or environment.variables.get("RESEARCH_ENV_FILE"):
        return None
    for folder in (environment.folder, *environment.folder.parents):
        with suppress(OSError, WrongCall):
            for path in filter(Path.is_file, [folder / ".env", *sorted(folder.glob(".env.*"))]):
                names = _SETTING.findall(decode(path.read_bytes(), path.name).upper())
                if get_close_matches("RESEARCH_DOCS", names, cutoff=0.9):
                    return path
    return None


def _mistyped_paths(question: str) -> Iterator[str]:
    """ "km/h" is none, but "papres/old" is, beside a folder called papers."""
    for word in _WORD.findall(without_addresses(question).replace("</", " ")):  # a tag is none
        word = word.rstrip(".,;:?!")
        stem, ending = os.path.splitext(word.lower())  # noqa: PTH122
        folder, slash, _ = word.partition("/")
        is_file = stem and get_close_matches(ending, _ENDINGS, cutoff=0.8)
        is_inside = slash and get_close_matches(folder, _folders_here(), cutoff=0.8)
        if is_file or is_inside or _LOCAL.fullmatch(word):
            yield word


def _folders_here() -> list[str]:
    return next(os.walk("."), ("", [], []))[1]


def _possible_paths(question: str) -> Iterator[str]:
    yield question
    yield from ("".join(groups) for groups in _CALLED_A_FOLDER.findall(question))
    words = list(_WORD.finditer(question))
    for at, first in enumerate(words):
        for last in words[at : at + _MOST_WORDS]:
            if _PATH_LIKE.search(text := question[first.start() : last.end()].rstrip(".,;:?!")):
                yield text
