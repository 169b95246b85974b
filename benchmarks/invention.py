"""Can a model that returns random, schema-valid replies get an invention into any output?

python -m benchmarks.invention [--runs N] [--json]

Its strings mix lines of the prompt with made-up figures, ids and addresses. Each made-up one is
remembered, and searched for in everything that the run prints, stores in its result or writes as
a report. Only `dropped_claims`, which exists to list refused text, may hold one. Questions assert
nothing and are shown as written, so it invents nothing there, and its claim check approves all.

Then as many near misses are tried: see `benchmarks.near_misses`.
"""

import argparse
import asyncio
import io
import json
import random
import re
import tempfile
import zipfile
from collections import Counter
from itertools import count

from benchmarks import laundering, near_misses
from research_app.driver import Driver
from research_app.reports.files import report_bytes
from research_services.environment import Environment
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch
from tests.lab import verdicts

QUESTION = "How do the towns of Tarn and Ely compare?"
PAGES = [
    "Tarn has 48,210 people. The towns of Tarn and Ely compare well. Tarn spent $3.1 million.",
    "Ely has 20,112 people. Ely grew 4.5% in 2021. The towns share a river.",
    "Town budgets, in thousands\n| Town | 2020 | 2024 |\n|---|---|---|\n| Tarn | 310 | 455 |\n"
    "| Ely | 120 | 98 |",
]
ASKING = ("ask", "query", "words", "where", "part")
TOPICS = ["Tarn people", "Ely people", "Town budgets", "Ely growth", "Tarn spending"]


class RandomModel:
    def __init__(self, seed):
        self.seed, self.invented = seed, set()

    def reply(self, call):
        chance = random.Random(f"{self.seed} {call.prompt}")
        if call.schema == "ClaimCheck":
            return verdicts(call)
        schema = call.body["response_format"]["json_schema"]["schema"]
        return _Reply(chance, call.prompt, schema, self.invented).value(schema, "")


class _Reply:
    def __init__(self, chance, prompt, schema, invented):
        self.chance, self.invented = chance, invented
        self.prompt = prompt.partition("\n\nYour reply ")[0]
        self.definitions = schema.get("$defs", {})
        self.labels = count(1)
        self.lying = chance.choice([0.05, 0.2, 0.5])

    def value(self, schema, field):
        chance = self.chance
        if "$ref" in schema:
            return self.value(self.definitions[schema["$ref"].rpartition("/")[2]], field)
        if "anyOf" in schema:
            return self.value(chance.choice(schema["anyOf"]), field)
        if "enum" in schema:
            return chance.choice([schema["enum"][0], *schema["enum"]])
        kind = chance.choice(schema["type"]) if isinstance(schema["type"], list) else schema["type"]
        if kind == "object":
            parts = schema["properties"].items()
            return {name: self.value(p, field if field in ASKING else name) for name, p in parts}
        if kind == "array":
            return [
                self.value(schema["items"], field)
                for _ in range(chance.choice([0, 1, 1, 2, 2, 2, 3, 3]))
            ]
        if kind == "string":
            return self.text(field)
        return {"boolean": chance.random() < 0.2, "null": None}.get(
            kind, chance.choice([1, 1, 2, 2, 3, 4, 99])
        )

    def text(self, field):
        honest = self.honest(field)
        if field in ASKING or self.chance.random() > self.lying:
            return honest
        invention = self.invention()
        return self.chance.choice([invention, f"{honest} {invention}", f"{honest} + {invention}"])

    def honest(self, field):
        """Something that could be right, so that runs get far enough to be worth checking."""
        tags = re.findall(r"\[(x\d+)\]", self.prompt) or ["{Q1}", "{Q2}"]
        first, second = self.chance.choice(tags), self.chance.choice(tags)
        seen = {
            "id": [f"r{next(self.labels)}"] if "[x" in self.prompt else None,
            "question": re.findall(r"^(Q\d+):", self.prompt, re.MULTILINE),
            "ask": [*TOPICS, *TOPICS, "{each Q1} town", "Sum of {Q1}"],
            "where": [""],
            "merge": re.findall(r"\bF\d+", self.prompt),
            "findings": re.findall(r"\bF\d+", self.prompt),
            "answer": ["Tarn", "Ely", "48,210"],
            "language": ["en", "de"],
            "tag": [first],
            "formula": [f"{first} - {second}", f"{first} / {second}", f"mean({first}, {second})"],
            "period": [""],
            "unit": [""],
        }.get(field)
        if not seen and field in ("id", "question", "reply", "drop"):
            seen = re.findall(r"\bQ\d+", self.prompt)
        return self.chance.choice(seen or TOPICS)

    def invention(self):
        digits = self.chance.randint(600, 999), self.chance.randint(601, 999)
        core, forms = self.chance.choice(
            [
                ("{},{}".format(*digits), ["{}", "${} million", "about {} people", "({})"]),
                ("{}.{}".format(*digits), ["{}%", "{} billion", "-{}", "1–{}"]),
                ("{}{}".format(*digits), ["{}", "€{}", "{}km", "No. {}"]),
                (f"F{digits[0]}", ["{}", "[{}]"]),
                (f"made-up-{digits[0]}", ["https://{}.example/a", "www.{}.org", "[a](//{}.com)"]),
            ]
        )
        self.invented.add(core)
        return self.chance.choice(forms).format(core)


def without_planned_formulas(value):
    """A question keeps its formula as planned, and it is printed only if it passes."""

    def kept(record):
        return record | {"formula": ""} if "template" in record else record

    return json.dumps(json.loads(json.dumps(value), object_hook=kept))


def outputs(events):
    result = events[-1]["result"] | {"dropped_claims": []}
    with zipfile.ZipFile(io.BytesIO(report_bytes(result, ".docx"))) as word:
        docx = re.sub(r"<[^>]+>", " ", word.read("word/document.xml").decode())
    html = re.sub(
        r"(?s)<style.*?</style>|<(?!a )[^>]+>", " ", report_bytes(result, ".html").decode()
    )
    return {
        "steps": without_planned_formulas(events[:-1]),
        "json": without_planned_formulas(result),
        "docx": docx,
        "html": html,
    }


def leaks(events, invented):
    result = events[-1]["result"]
    known = {finding["id"] for finding in result["research_document"]["findings"]}
    found = [cited for c in result["claims"] for cited in c["findings"] if cited not in known]
    for name, text in outputs(events).items():
        for core in invented:
            if core in text and (at := re.search(rf"(?<![\d.]){re.escape(core)}(?!\d)", text)):
                found.append(f"{name}: {text[max(0, at.start() - 80) : at.end() + 20]}")
    return found


async def measure(seeds):
    tally, found = Counter(), []
    pages = [
        {"title": "Towns", "url": f"https://pages.example/{at}", "text": text}
        for at, text in enumerate(PAGES)
    ]
    with (
        FakeChat(None) as chat,
        FakeSearch(lambda _: pages) as search,
        tempfile.TemporaryDirectory() as home,
    ):
        variables = {"OPENAI_BASE_URL": chat.base_url, "RESEARCH_HOME": home}
        async with Driver.open(Environment(search.environment | variables)) as driver:
            for seed in seeds:
                model = RandomModel(seed)
                chat.reply = model.reply
                choices = {"length": "report" if seed % 4 == 0 else "brief", "fresh": True}
                run = driver.ask(f"run-{seed}", QUESTION, choices | {"max_searches": 8})
                events = [event async for event in run]
                result = events[-1]["result"]
                kinds = {finding["kind"] for finding in result["research_document"]["findings"]}
                tally.update(
                    runs=1,
                    inventions=len(model.invented),
                    runs_with_claims=bool(result["claims"]),
                    runs_with_calculations="calculated" in kinds,
                    dropped_claims=len(result["dropped_claims"]),
                )
                found += [f"seed {seed}, {leak}" for leak in leaks(events, model.invented)]
    return {**tally, "leaks": found}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    report = asyncio.run(measure(range(options.runs)))
    report["near_misses"] = asyncio.run(near_misses.measure(range(options.runs)))
    report["laundered"] = laundering.measure()
    print(json.dumps(report, indent=None if options.json else 2))
    raise SystemExit(bool(report["leaks"] or report["laundered"] or report["near_misses"]["wrong"]))


if __name__ == "__main__":
    main()
