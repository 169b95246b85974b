"""The files that an `each` or a `compare` look-up is about, and what reading them will cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from research_core.catalogue import Catalogue, FileEntry
from research_core.document.records import Method
from research_core.document.tables import FieldTable
from research_core.errors import Limit
from research_core.limits import Allowance, Price, prompt_room
from research_core.settings import Settings

AROUND_THE_TEXT = 500  # tokens of instructions, schema and fields in each read
NUMBERING = 1.2  # what line numbers and labels add to a text
CHECK_PROMPT = 1_000  # tokens of a claim check, which sees only the lines that were cited
USUAL_REPLY = 300  # tokens
LONG_REPLY = 2_000  # with a model's reasoning
WHOLE_FILE = 14_000  # tokens; an ordinary document of 15 pages


@dataclass(frozen=True)
class Subject:
    """What one row of files stands for: a file, or a file and its older version."""

    path: str
    files: tuple[FileEntry, ...] = ()  # none if it cannot be read

    @property
    def version(self) -> str:
        return sha256(repr([(f.address, f.version) for f in self.files]).encode()).hexdigest()[:16]

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)


def subjects_of(method: Method, catalogue: Catalogue) -> dict[str, Subject]:
    """By path. A file that cannot be read is among them, so that its row says so."""
    where = method.get("where", [])
    if method.get("how") == "compare":
        pair = [file for path in where for file in catalogue.within([path])]
        return {where[1]: Subject(where[1], tuple(pair))} if len(pair) == len(where) == 2 else {}
    subjects = {path: Subject(path) for path in catalogue.unreadable_within(where)}
    subjects |= {file.path: Subject(file.path, (file,)) for file in catalogue.within(where)}
    return dict(sorted(subjects.items()))


def room_for(table: FieldTable, settings: Settings) -> int:
    """What one read may hold. A file's fields are best judged with all of it in sight, while
    notes and items are found more fully in smaller windows."""
    is_one_row = table["kind"] == "fields" and not table["item"]
    is_free = "context_tokens" not in settings.model_fields_set
    return WHOLE_FILE if is_one_row and is_free else prompt_room(settings)


@dataclass(frozen=True)
class Estimate:
    calls: int
    prompt_tokens: int

    @classmethod
    def of(cls, sizes: Sequence[int], window: int) -> "Estimate":
        """For files of these sizes, in tokens."""
        calls = sum(math.ceil(max(size, 1) * NUMBERING / window) for size in sizes)
        return cls(calls, round(sum(sizes) * NUMBERING) + calls * AROUND_THE_TEXT)

    def with_checks(self) -> "Estimate":
        """If every read rewords something, and so is followed by a claim check."""
        return Estimate(2 * self.calls, self.prompt_tokens + self.calls * CHECK_PROMPT)

    def tokens(self, reply: int = USUAL_REPLY) -> int:
        return self.prompt_tokens + self.calls * reply

    def dollars(self, price: Price, reply: int = USUAL_REPLY) -> float:
        return self.prompt_tokens * price.input + self.calls * reply * price.output


def shares(
    estimates: Sequence[Estimate], left: Allowance, price: Price | None
) -> tuple[list[Allowance], Limit | None]:
    """A share for each of the first files that can be read whole, and the limit that stops more.

    A file is not begun unless its share covers long replies, so none is left half read.
    """
    if left.seconds_left() <= 0:
        return [], "max_seconds"
    taken, limit = Estimate(0, 0), None
    affordable = []
    for own in estimates:
        taken = Estimate(taken.calls + own.calls, taken.prompt_tokens + own.prompt_tokens)
        if limit := _exceeded(taken, left, price):
            break
        affordable.append(own)
    parts = zip(
        _divided(left.model_calls, [own.calls for own in affordable]),
        _divided(left.tokens, [own.tokens(LONG_REPLY) for own in affordable]),
        _divided(
            left.cost_usd, [own.dollars(price or Price(0, 0), LONG_REPLY) for own in affordable]
        ),
        strict=True,
    )
    return [Allowance(*part, left.deadline) for part in parts], limit


def _divided(amount: float, needs: Sequence[float]) -> list[float]:
    total = sum(needs)
    return [amount * need / total if total else amount / len(needs) for need in needs]


def _exceeded(estimate: Estimate, left: Allowance, price: Price | None) -> Limit | None:
    if estimate.calls > left.model_calls:
        return "max_model_calls"
    if estimate.tokens(LONG_REPLY) > left.tokens:
        return "max_tokens"
    if price and estimate.dollars(price, LONG_REPLY) > left.cost_usd:
        return "max_cost"
    return None
