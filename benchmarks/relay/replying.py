"""The replier's side: take a batch of waiting requests, read it, and file the replies."""

import json
import re
import time
from collections import defaultdict

import jsonschema
from filelock import FileLock

from benchmarks.relay.exchange import ENDED, Exchange, unanswered, write_whole

REPLY_START = re.compile(r"^([0-9a-f]{10})\b:?", re.MULTILINE)
HOLD_SECONDS = 900  # after this, the requests of a replier that went away are free again
FILE_CHARACTERS = 90_000  # file viewers cut off at about 100,000
LINE_NUMBER = 8  # characters that a viewer adds to each line


def ended(folders):
    return all((folder / ENDED).exists() for folder in folders)


def wait_for_requests(folders, seconds, replier=None, settle=1.0):
    """The requests that are open to this replier, once no more have come for a moment."""
    deadline, seen = time.monotonic() + seconds, set()
    while True:
        waiting = {each.id: each for folder in folders for each in unanswered(folder)}
        waiting = {name: each for name, each in waiting.items() if _is_open(each, replier)}
        if (seen and waiting.keys() == seen) or ended(folders) or time.monotonic() >= deadline:
            return list(waiting.values())
        seen = set(waiting)
        time.sleep(settle)


def take(waiting, characters, replier=None):
    """As many requests as fit, and at least one. A named replier holds them against others."""
    batch, shown = [], set()
    for exchange in waiting:
        new = [section for section in exchange.preamble() if section not in shown]
        size = _size("\n".join([exchange.id, *new, exchange.news()]))
        if batch and size > characters:
            break
        if not replier or _hold(exchange, replier):
            batch.append(exchange)
            shown.update(new)
            characters -= size
    return batch


def describe(exchanges):
    kinds = defaultdict(list)
    for exchange in exchanges:
        kinds[exchange.kind, exchange.preamble()].append(exchange)
    lines, first_shown = [], {}
    for group, ((kind, preamble), members) in enumerate(kinds.items(), 1):
        lines.append(f"===== {kind} (group {group}) =====")
        for section in preamble:
            first = first_shown.setdefault(section, group)
            heading = section.partition("\n")[0]
            lines.append(section if first == group else f"{heading} as in group {first}")
        for exchange in members:
            broken = " (its reply file cannot be used)" if exchange.reply_path.exists() else ""
            lines += [f"----- {exchange.id}{broken}", exchange.news()]
    # Prompts hold text from pages, which must not steer a terminal.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", "\n".join(lines))


def write_parts(text, folder, replier):
    """The text as files that a viewer shows whole."""
    parts, room = [], 0
    for line in text.splitlines(keepends=True):
        if _size(line) > room:
            parts.append([])
            room = FILE_CHARACTERS
        parts[-1].append(line)
        room -= _size(line)
    paths = [folder.resolve() / f"batch-{replier}-{n + 1}.txt" for n in range(len(parts))]
    for path, lines in zip(paths, parts, strict=True):
        write_whole(path, "".join(lines))
    return paths


def file_replies(folders, text):
    """File each `ID JSON` in the text. Returns a line for each one that could not be filed."""
    stray, *parts = REPLY_START.split(text)
    problems = ["Start each reply on a new line, with its request's id."] if stray.strip() else []
    for name, reply in zip(parts[::2], parts[1::2], strict=True):
        requests = [path for folder in folders for path in folder.glob(f"{name}.request.json")]
        if not requests:
            problems.append(f"{name}: no such request")
        try:
            for path in requests:
                _file(Exchange.load(path), reply)
        except ValueError as error:
            problems.append(f"{name}: {error}")
        except jsonschema.ValidationError as error:
            problems.append(f"{name}: {error.json_path}: {error.message}")
    return problems


def _file(exchange, text):
    reply = json.loads(text)
    exchange.as_message(reply)
    if "schema" in exchange.schema:  # as a hosted model's server would enforce it
        jsonschema.validate(reply, exchange.schema["schema"])
    write_whole(exchange.reply_path, text.strip() + "\n")


def _size(text):
    return len(text) + LINE_NUMBER * text.count("\n")


def _holder_path(exchange):
    """A tool loop stays with one replier, who has seen its earlier turns."""
    return exchange.stem.with_name(f"{exchange.conversation}.holder")


def _is_open(exchange, replier):
    path = _holder_path(exchange)
    if not replier or not path.exists():
        return True
    return path.read_text() == replier or time.time() - path.stat().st_mtime > HOLD_SECONDS


def _hold(exchange, replier):
    with FileLock(exchange.stem.with_name("holders.lock")):
        if is_open := _is_open(exchange, replier):
            write_whole(_holder_path(exchange), replier)
        return is_open
