"""The real graph and the real command, against a scripted model and search on loopback."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from research_app.driver import Driver
from research_app.threads import new_thread_name
from research_services.environment import Environment
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch


def research(*arguments, **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "research_app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


def page(text, title="A page", url=None, **more):
    slug = re.sub(r"\W+", "-", text[:40]).lower()
    return {"title": title, "url": url or f"https://pages.example/{slug}", "text": text, **more}


def lookup(ask, how="find", where=(), part=None, words=()):
    return {"ask": ask, "how": how, "where": list(where), "part": part, "words": list(words)}


def calculation(ask, formula=None):
    return {"ask": ask, "formula": formula}


def planned(*questions, first=1):
    """Q1, Q2...: each a `lookup`, a `calculation` or a text, which calculates if it starts "="."""
    lines = {"lookups": [], "calculations": []}
    for number, question in enumerate(questions, first):
        if isinstance(question, str):
            question = calculation(question[1:]) if question.startswith("=") else lookup(question)
        kind = "calculations" if "formula" in question else "lookups"
        lines[kind].append({"id": f"Q{number}", **question})
    return lines


def plan(*texts, reply="", first=1, **more):
    """`reply` is ids with spaces between."""
    defaults = {"language": "en", "about_now": False, "look_again": False, "unclear": None}
    return defaults | planned(*texts, first=first) | {"reply": (reply or "").split()} | more


def replan(*texts, reply="", first=1, **more):
    defaults = {"drop": [], "next": "research", "conclusion": None}
    return defaults | planned(*texts, first=first) | {"reply": (reply or "").split()} | more


def outline(**sections):
    """Each heading with its questions, which are numbered across the sections."""
    parts, first = [], 1
    for heading, texts in sections.items():
        parts.append({"heading": heading, **planned(*texts, first=first)})
        first += len(texts)
    plain = {"language": "en", "about_now": False, "perspectives": [], "unclear": None}
    return plain | {"sections": parts}


def asked(call):
    """The question that a read is about."""
    return re.findall(r"^Question Q\d+: (.*)$", call.prompt, re.MULTILINE)[-1]


def lines(call):
    return {int(n): text for n, text in re.findall(r"^(\d+) (.*)$", call.prompt, re.MULTILINE)}


def reading(call, *answer, verdict="complete", quoting=None, why=None, ask=(), **more):
    """Point at the lines that hold the answer. It is a miss when the prompt has none."""
    wanted = quoting or answer
    found = [
        number for number, text in lines(call).items() if any(value in text for value in wanted)
    ]
    if not found:
        answer, verdict, why = (), "miss", why or "Not stated."
    gap = {"verdict": verdict, "why": why or "", "method": None, "ask": list(ask)}
    gap |= {"open": [], "words": []}
    gap = None if verdict == "complete" else gap
    also = {"also": []} if call.schema == "WiderReading" else {}
    return {"found": found, "answer": list(answer), "gathered": False, "gap": gap} | also | more


def restated(call):
    """A claim for each finding in the prompt."""
    found = re.findall(r"^(F\d+) (.*?)(?: \(disputed.*)?$", call.prompt, re.MULTILINE)
    return [{"text": text, "findings": [cited]} for cited, text in found]


def prose(claims=(), **more):
    return {"paragraphs": [list(claims)], "bullets": [], "table": None, "covered": []} | more


def draft(call, short_answer="See the claims", verdict="answered", claims=None, covered=(), **more):
    said = prose(restated(call) if claims is None else claims, covered=[*covered])
    return said | {"short_answer": short_answer, "parts": [], "verdict": verdict} | more


def verdicts(call, *refusing):
    """Every claim follows, but for those that hold one of these words."""
    claims = re.findall(r"^Claim (\d+) \(.*?\): (?:.*\" is: )?(.*)$", call.prompt, re.MULTILINE)
    return {
        "verdicts": [
            {"claim": int(n), "follows": not any(word in text for word in refusing), "why_not": ""}
            for n, text in claims
        ]
    }


@dataclass
class Ran:
    events: list

    @property
    def result(self):
        return self.events[-1]["result"]

    @property
    def document(self):
        return self.result["research_document"]

    @property
    def steps(self):
        return [event for event in self.events if event["type"] == "step"]

    @property
    def nodes(self):
        return [step["node"] for step in self.steps]


class Lab:
    """Tell it facts with `knows`, and script replies by schema name with `says`."""

    def __init__(self):
        self.chat = self.search = None  # the fake servers; the fixture starts them
        self.pages = {}  # by query: a list, a Response, or a function that gives either
        self.otherwise = []
        self.answers = {}
        self._scripts = {}

    def knows(self, question, sentence, *answer):
        """Searching for the question finds the sentence, and the model reads the answer there."""
        self.pages[question] = [page(sentence)]
        self.answers[question] = answer

    def says(self, schema, *replies):
        """Replies or functions of the call, in turn. The last one repeats."""
        self._scripts[schema] = list(replies)

    def results(self, query):
        found = self.pages.get(query, self.otherwise)
        return found(query) if callable(found) else found

    def reply(self, call):
        script = self._scripts.get(call.schema.replace("Wider", ""))
        if not script:
            return self.usual_reply(call)
        reply = script.pop(0) if len(script) > 1 else script[0]
        return reply(call) if callable(reply) else reply

    def usual_reply(self, call):
        if call.schema.endswith("Reading"):
            return reading(call, *self.answers.get(asked(call), ()))
        return {
            "Draft": draft(call),
            "SectionDraft": prose(restated(call)),
            "Replan": replan(),
            "Review": {"note": "", "close": [], "ask": [], "merge": []},
            "Rethink": {"note": "", "search": [], "close": []},
            "Summary": {"summary": "The user asked about several things."},
            "ClaimCheck": verdicts(call),
            "Choice": {"step": 1},
        }[call.schema]

    @property
    def schemas(self):
        return [call.schema.replace("Wider", "") for call in self.chat.calls]

    def prompts(self, schema):
        return [call.prompt for call in self.chat.calls if call.schema.endswith(schema)]

    def ask(self, question, thread=None, **choices):
        return drive(lambda driver: driver.ask(thread or new_thread_name(), question, choices))

    def resume(self, thread, reply=None, **choices):
        return drive(lambda driver: driver.resume(thread, choices, reply))

    def command(self, *arguments):
        """The command's `--json` object and its exit status."""
        done = research(*arguments, "--json")
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout), done.returncode


@contextmanager
def laboratory():
    """A lab in a scratch home, outside pytest."""
    lab = Lab()
    with (
        tempfile.TemporaryDirectory() as home,
        chdir(home),  # away from any .env
        FakeChat(lambda call: lab.reply(call)) as lab.chat,
        FakeSearch(lambda query: lab.results(query)) as lab.search,
    ):
        own = {"OPENAI_BASE_URL": lab.chat.base_url, "OPENAI_API_KEY": "sk-lab-0123456789"}
        kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        variables = kept | own | lab.search.environment | {"RESEARCH_HOME": home}
        with patch.dict(os.environ, variables, clear=True):
            yield lab


def drive(start):
    async def events():
        async with Driver.open(Environment.load()) as driver:
            return [event async for event in start(driver)]

    return Ran(asyncio.run(events()))
