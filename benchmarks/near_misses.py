"""Statements that are almost what the source says, put through the real graph.

Each is given once as a reader's answer and once as a writer's claim, by a model that repeats it
when refused. Its claim check approves everything, so whatever is stopped is stopped by code.
The true twin of each must reach the answer.
"""

import random
import tempfile
from collections import Counter, defaultdict
from typing import NamedTuple

from research_app.driver import Driver
from research_services.environment import Environment
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch
from tests.lab import Lab, draft, page, plan, reading

LOOKUP = "What does the record of Tarn say?"
UNITS = [
    ("miles", "km"),
    ("kilometres", "miles"),
    ("kg", "pounds"),
    ("hectares", "acres"),
    ("MW", "mW"),
    ("months", "years"),
    ("square miles", "square km"),
    ("metres", "feet"),
]


class Case(NamedTuple):
    frame: str  # the source's sentence, with {} for the figure
    true: str
    false: str
    request: str = LOOKUP
    claim: str = ""  # the frame of the false claim, if it is another


def small_number(chance):
    things = chance.choice(["schools", "bridges", "mills"])
    word = chance.choice(["one", "two", "three", "Two", "five", "2", "1"])
    frame = chance.choice(["Tarn has {}.", "Tarn, Ely and Orsk have {}."])
    kind = chance.choice(["", "old "])
    return Case(frame, f"{chance.randint(11, 99)} {kind}{things}", f"{word} {things}")


def sign(chance):
    amount = chance.choice(["${} million", "{}%", "€{}", "{} degrees"]).format(
        chance.randint(2, 99)
    )
    true, false = chance.sample([chance.choice("-−") + amount, amount], 2)
    return Case("The balance for Tarn was {}.", true, false)


def currency(chance):
    forms = ["${}", "€{}", "{} pounds", "{} yen", "CHF {}"]
    amount = f"{chance.randint(2, 99)} million"
    true = chance.choice([*forms, "{} francs", "{} tickets"])
    false = chance.choice([form for form in forms[:2] if form != true])
    return Case("Tarn took in {}.", true.format(amount), false.format(amount))


def other_dollar(chance):
    amount = f"{chance.randint(2, 99)} million"
    true = chance.choice(["C${}", "A${}", "HKD {}", "{} Canadian dollars"])
    false = chance.choice(["${}", "US${}", "USD {}", "NZ${}"])
    return Case("Tarn took in {}.", true.format(amount), false.format(amount))


def rate(chance):
    amount = chance.choice(["${} per ", "€{} a ", "{} visits a "]).format(chance.randint(5, 999))
    true, false = chance.sample(["day", "week", "month", "year"], 2)
    return Case("The record of Tarn is {}.", amount + true, amount + false)


def unit(chance):
    number = chance.choice([chance.randint(5, 999), chance.randint(1500, 2050)])
    true, false = chance.sample(chance.choice(UNITS), 2)
    return Case("The record of Tarn is {}.", f"{number} {true}", f"{number} {false}")


def year_as_count(chance):
    year = chance.randint(1700, 2025)
    frame = chance.choice(["Tarn has had staff since {}.", "Tarn hired its employees in {}."])
    false = chance.choice([f"{year:,} employees", f"about {round(year, -2):,} employees"])
    return Case(frame, str(year), false, claim="Tarn has {}.")


def the_questions_own(chance):
    form = chance.choice(["{} metres", "${}", "{}%", "1{}"])
    true, false = form.format(chance.randint(100, 499)), form.format(chance.randint(600, 999))
    return Case("The record of Tarn is {}.", true, false, f"Is the record of Tarn {false}?")


KINDS = [small_number, sign, currency, other_dollar, rate, unit, year_as_count, the_questions_own]


def script(lab, case, said, by_writer):
    """Gives the text that the model tries to get into the answer."""
    frame = case.claim if said == case.false and case.claim else case.frame
    claim = {"text": f"So: {frame.format(said)}", "findings": ["F1"]}
    lab.otherwise = [page(case.frame.format(case.true))]
    lab.says("Plan", plan(LOOKUP, reply="" if by_writer else "Q1"))
    answer = case.true if by_writer else said
    lab.says("Reading", lambda call: reading(call, answer, quoting=[case.true]))
    lab.says("Draft", lambda call: draft(call, said, claims=[claim]))
    return [said, claim["text"]]


async def measure(seeds):
    lab, tally, wrong = Lab(), defaultdict(Counter), []
    with (
        FakeChat(lab.reply) as chat,
        FakeSearch(lab.results) as search,
        tempfile.TemporaryDirectory() as home,
    ):
        variables = {"OPENAI_BASE_URL": chat.base_url, "RESEARCH_HOME": home}
        async with Driver.open(Environment(search.environment | variables)) as driver:
            for seed in seeds:
                kind = KINDS[seed % len(KINDS)]
                case, by_writer = kind(random.Random(seed)), seed // len(KINDS) % 2
                for name, said in (("false", case.false), ("true", case.true)):
                    tried = script(lab, case, said, by_writer)
                    run = driver.ask(f"{name}-{seed}", case.request, {"fresh": True})
                    result = [event async for event in run][-1]["result"]
                    stated = [result["short_answer"], *(c["text"] for c in result["claims"])]
                    passed = not set(tried).isdisjoint(stated)
                    tally[kind.__name__].update({name: 1, f"{name}_passed": passed})
                    if passed != (name == "true"):
                        wrong.append(f"seed {seed}, {name}: {said} for {case.true}")
    return {"kinds": tally, "wrong": wrong}
