"""Folders to go through, and a reader that fills in fields from lines such as "The rent is $5."."""

import re

from tests.folders import folder
from tests.lab import lines, lookup, plan

FIELDS = ["tenant", "rent: a month"]


def units(count, padding=""):
    text = "The tenant is Firm {0}. The rent is ${1}. The deposit is ${2}. {3}"
    return folder(
        **{f"u{n:04}": text.format(n, 700 + n, 5000 + n, padding) for n in range(1, count + 1)}
    )


def each(*fields, ask="What does each lease say?", **more):
    return lookup(ask, "each", words=fields, **more)


def plan_table(lab, *fields, first=1, **more):
    lab.says("Plan", plan(each(*fields, **more), reply=f"Q{first}", first=first))
    lab.says("Rows", stated)


def fields_asked(call):
    return re.findall(r"^- ([^:\n]+)", call.prompt.rpartition("Fields:")[2], re.MULTILINE)


def stated(call):
    row = [
        {"field": field, "value": value, "lines": [number]}
        for field in fields_asked(call)
        for number, text in lines(call).items()
        for value in re.findall(rf"The {field} is (.*)\.$", text)
    ]
    return {"rows": [row]}


def files_read(lab):
    """The file of each read, in the order of their names."""
    return sorted(re.search(r"[\w-]+\.md", prompt)[0] for prompt in lab.prompts("Rows"))
