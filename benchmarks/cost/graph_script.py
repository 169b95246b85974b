"""The ideal model's replies to the research graph."""

import re

from benchmarks.cost.calls import Reply, compact
from benchmarks.cost.jobs import REFERENCE


def graph_reply(job, prompt):
    kind, text = prompt.format["name"], prompt.text("user")
    lookup = None
    if kind.endswith("Reading"):
        lookup = job.searched_by(re.findall(r"^Question Q\d+: (.*)$", text, re.MULTILINE)[-1])
        values = _reading(job, lookup, text)
    else:
        values = _REPLIES[kind](job, text)
    schema = prompt.format["schema"]
    return Reply(compact(_shaped(values, schema, schema.get("$defs", {}))), lookup=lookup)


def _plan(job, _):
    lookups = job.lookups if job.plannable else job.ready([])
    ids = {lookup: lookup.id for lookup in lookups}
    return {"language": "en", "look_again": not job.plannable} | _asking(job, lookups, ids)


def _replan(job, text):
    if job.plannable:
        return {"next": "research"} | _asking(job, [], {one: one.id for one in job.lookups})
    ids = {
        lookup: listed[1]
        for lookup in job.lookups
        if (listed := re.search(rf"^(Q\d+) {re.escape(lookup.question)}", text, re.MULTILINE))
    }
    known = job.known(text)
    unasked = [lookup for lookup in job.ready(known) if lookup not in ids]
    first = int(re.search(r"start at Q(\d+)", text)[1])
    ids |= {lookup: f"Q{number}" for number, lookup in enumerate(unasked, first)}
    values = _asking(job, unasked, ids)
    trail_goes_on = any(lookup not in known and lookup not in job.ends for lookup in ids)
    return values | {"next": "look_again" if trail_goes_on else "research"}


def _asking(job, lookups, ids):
    """The reply can be named once the questions that give it are in the plan."""

    def worded(lookup):
        return REFERENCE.sub(lambda to: f"{{{ids[job.lookups[int(to[1]) - 1]]}}}", lookup.template)

    return {
        "lookups": [
            {
                "id": ids[lookup],
                "ask": worded(lookup),
                "how": "find",
                "where": [],
                "part": None,
                "words": [],
            }
            for lookup in lookups
        ],
        "reply": [ids[end] for end in job.ends] if ids.keys() >= set(job.ends) else [],
    }


def _reading(job, lookup, text):
    lines = re.findall(r"^(\d+) (.*)$", text, re.MULTILINE)
    found = _found(lookup, lines)
    if not found:
        return {"gap": {"verdict": "miss", "why": "No line says it."}}
    offered = re.findall(r"^(Q\d+): ", text, re.MULTILINE)
    also = [
        {"id": other.id} | _found(other, lines)
        for other in job.lookups
        if other.id in offered and _found(other, lines)
    ]
    return found | {"also": also}


def _found(lookup, lines):
    """The first line that is part of the evidence, or holds it, and gives the answer."""
    for number, line in lines:
        if lookup.answer in line and (line in lookup.evidence or lookup.is_shown_in(line)):
            return {"found": [int(number)], "answer": [lookup.answer]}
    return {}


def _draft(job, text):
    findings = re.findall(r"^(F\d+) (.*)$", text, re.MULTILINE)
    answers = [end.answer for end in job.ends if any(end.answer in fact for _, fact in findings)]
    return {
        "paragraphs": [[{"text": fact, "findings": [cited]} for cited, fact in findings]],
        "bullets": [],
        "table": None,
        "parts": [],
        "short_answer": ", ".join(answers),
        "verdict": "answered" if len(answers) == len(job.ends) else "partial",
    }


def _verdicts(_, text):
    claims = re.findall(r"^Claim (\d+) ", text, re.MULTILINE)
    return {"verdicts": [{"claim": int(number), "follows": True} for number in claims]}


_REPLIES = {
    "Plan": _plan,
    "Replan": _replan,
    "Draft": _draft,
    "ClaimCheck": _verdicts,
    "Choice": lambda *_: {"step": 1},
    "Review": lambda *_: {"note": "Nothing is missing."},
    "Rethink": lambda *_: {"note": "No other query would help."},
}
_BLANKS = {"null": None, "array": [], "object": {}, "string": "", "boolean": False, "integer": 0}


def _shaped(value, schema, definitions):
    """The value with exactly the schema's fields. Those that the script left out are blank."""
    if "$ref" in schema:
        return _shaped(value, definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        options = sorted(schema["anyOf"], key=lambda option: option.get("type") == "null")
        return _shaped(value, options[-1 if value is None else 0], definitions)
    if value is None:
        blank = next(_BLANKS[name] for name in _BLANKS if name in schema["type"])
        value = schema.get("enum", [blank])[0]
    if isinstance(value, dict):
        fields = schema["properties"].items()
        return {name: _shaped(value.get(name), field, definitions) for name, field in fields}
    if isinstance(value, list):
        return [_shaped(item, schema["items"], definitions) for item in value]
    return value
