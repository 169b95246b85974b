"""Guards on a question. The default source is the web, where a slip would reveal a question."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches

from research_app.protocols import Choices
from research_core.document.user_edits import is_command
from research_core.errors import WrongCall
from research_services.environment import Environment

_WORD = re.compile(r"""[^\s"'`“”‘’()<>]+""")
_PATH_LIKE = re.compile(r"\w[/\\]|[/\\]\w|\w\.[A-Za-z]")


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


def refuse_slips(question: str, choices: Choices, environment: Environment) -> None:
    """For a first question that seems meant for files, when nothing names any."""
    if names_sources(choices) or environment.setting("docs"):
        return
    if "RESEARCH_DOCS" in environment.names() and not environment.setting("search"):
        raise WrongCall("RESEARCH_DOCS is empty; name your files, or add --search to ask the web.")
    refuse_path_in(question, choices, {})


def refuse_path_in(question: str, choices: Choices, saved: Choices) -> None:
    """For a question that names a file or folder, in a thread whose `saved` sources have none."""
    if names_sources(choices) or saved.get("docs") or is_command(question):
        return
    words = (word.rstrip(".,;:?!") for word in _WORD.findall(question))
    for path in filter(is_path, [question, *filter(_PATH_LIKE.search, words)]):
        raise WrongCall(
            f"The question names {path}, which is on this machine; "
            "give it to --docs, or add --search to ask the web."
        )
