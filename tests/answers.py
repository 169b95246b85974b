"""Conclusions and documents to draw. Every figure and address here is made up."""

from research_core.answer.markdown import render_markdown
from research_core.limits import usage

NOW = "2026-03-01T10:00:00Z"


def quoted(id_, quote, *, before="", content=None, status="active", remembered=None, **source):
    source = {
        "address": f"https://{id_.lower()}.example/page",
        "title": f"Page {id_}",
        "locator": "",
        "date": None,
        "origin": "wikipedia",
        "version": "",
    } | source
    return {
        "id": id_,
        "kind": "quoted",
        "content": content or quote,
        "quote": quote,
        "context": "\n".join(filter(None, [source["title"], before])),
        "source": source,
        "inputs": [],
        "confidence": "high",
        "related_questions": [],
        "status": status,
        "timestamp": NOW,
    } | ({"remembered": remembered} if remembered else {})


def merged(id_, *inputs):
    derived = {"kind": "merged", "content": "Merged.", "context": "", "source": None}
    return quoted(id_, "") | derived | {"inputs": list(inputs)}


def point(name, finding, written, **fields):
    blank = {"label": "", "value": 0.0, "period": "", "unit": "", "scale": ""}
    return blank | {"name": name, "finding": finding, "written": written} | fields


def calculated(id_, value, points, **fields):
    calculation = {
        "label": "Growth",
        "formula": " / ".join(p["name"] for p in points),
        "points": points,
        "value": value,
        "shown": f"{value}%",
        "unit": "%",
        "series": "",
        "period": "",
    } | fields
    inputs = dict.fromkeys(p["finding"] for p in points)
    return merged(id_, *inputs) | {"kind": "calculated", "calculation": calculation}


def question(id_, text, *depends_on, **fields):
    asked = {"id": id_, "question": text, "template": text, "kind": "lookup", "turn": 1}
    return asked | {"depends_on": list(depends_on)} | fields


def complete(id_, text, answer, *evidence):
    items = [{"key": [], "value": answer}]
    closure = {"answer": answer, "items": items, "evidence": list(evidence)}
    return question(id_, text, confidence="high", timestamp=NOW) | closure


def partial(id_, text, *limitations, method="", items=()):
    return question(id_, text, confidence="low", timestamp=NOW) | {
        "partial_answer": "",
        "items": [{"key": [], "value": value} for value in items],
        "limitations": list(limitations),
        "available_evidence": [],
        "approximation_method": method,
    }


def claim(text, *findings, **fields):
    return {"text": text, "findings": list(findings)} | fields


def result(claims=(), findings=(), questions=(), conflicts=(), **fields):
    """`conflicts` maps a question to the findings that disagree on it."""
    document = {
        "format_version": 1,
        "requests": [],
        "findings": list(findings),
        "open_questions": [q for q in questions if "items" not in q],
        "closed_questions_complete": [q for q in questions if "answer" in q],
        "closed_questions_partial": [q for q in questions if "partial_answer" in q],
        "unhelpful_searches": [],
        "conflicts": [
            {"question": id_, "findings": sides, "timestamp": NOW}
            for id_, sides in dict(conflicts).items()
        ],
        "reflections": [],
    }
    conclusion = {
        "question": "What was asked?",
        "status": "answered",
        "stop_reason": "finished",
        "short_answer": "",
        "claims": list(claims),
        "dropped_claims": [],
        "language": "en",
        "questions": [q["id"] for q in questions],
        "assumption": "",
        "premise_unsupported": False,
        "omitted_findings": 0,
        "faults": [],
    } | fields
    answer = render_markdown(conclusion, document)
    return conclusion | {
        "thread": "t1",
        "answer": answer,
        "research_document": document,
        "usage": usage(),
    }


def growth(**fields):
    """Three series over three periods, one figure negative, with a conflict and a gap."""
    sales = {
        "Alder Freight": [4120, 7480, 9905, 13250],
        "Lumen Foods": [2210, 3890, 4675, 4102],
        "Tidewater Homes": [880, 1130, 1395, 1610],
    }
    years = [2015, 2020, 2022, 2025]
    header = "Revenue, in millions of dollars\n| Year | 2015 | 2020 | 2022 | 2025 |"
    rows, rates = [], []
    for number, (name, values) in enumerate(sales.items(), 1):
        row = f"| Revenue | {' | '.join(f'{value:,}' for value in values)} |"
        source = {"title": f"{name} annual report", "locator": "page 41", "date": "2026-02-04"}
        rows.append(quoted(f"F{number}", row, before=header, **source))
        about = {"label": f"{name} revenue", "unit": "USD", "scale": "million"}
        last = point("last", f"F{number}", f"{values[-1]:,}", period="2025", **about)
        for year, value in zip(years[:-1], values, strict=False):
            span = 2025 - year
            first = point("first", f"F{number}", f"{value:,}", period=str(year), **about)
            rate = round(((values[-1] / value) ** (1 / span) - 1) * 100, 1)
            named = {"label": f"{name} {span}-year CAGR", "formula": f"cagr(first, last, {span})"}
            place = {"series": name, "period": f"{span} years"}
            rates.append(calculated(f"F{len(rates) + 10}", rate, [first, last], **named, **place))
    rates = [rate | {"related_questions": ["Q1"]} for rate in rates]
    staff = [
        quoted("F4", "Lumen Foods employs 12,400 people.", title="Trade Weekly", date="2025-11-02"),
        quoted("F5", "It has a staff of 11,900.", before="Lumen Foods sold its dairy arm."),
    ]
    claims = [
        claim("Alder Freight grew fastest, at 12.4% a year over ten years.", "F10"),
        claim("Lumen Foods has shrunk lately: its three-year rate is -4.3%.", "F15"),
    ]
    questions = [
        complete("Q1", "What is each CAGR?", "See the table.", *(rate["id"] for rate in rates)),
        partial("Q2", "How many people work at Lumen Foods?", "The counts may differ in date."),
        question("Q3", "Who audits Tidewater Homes?"),
        question("Q4", "When was {Q3} founded?", "Q3"),
    ]
    fields = {
        "claims": claims,
        "question": "How fast did the three companies grow over 3, 5 and 10 years?",
        "short_answer": "Alder Freight grew fastest over every period",
    } | fields
    findings = [*rows, *staff, *rates]
    return result(findings=findings, questions=questions, conflicts={"Q2": ["F4", "F5"]}, **fields)


def saying_everywhere(text):
    """An answer in which every field that a page or a model writes holds this text."""
    source = dict.fromkeys(("address", "date", "remembered"), text) | {"locator": f"at {text}"}
    source["title"] = text.replace("\n", "\r")
    piped = text.replace("\n", " ").replace("|", r"\|")
    points = [point(text, "F2", text, label=text, period=text, unit=text)]
    named = {"label": text, "formula": text, "shown": text, "series": text}
    return result(
        [
            claim(text, "F2"),
            claim(text, "F1", section=text),
            claim(text, "F3", "F4", section=text),
        ],
        [
            quoted("F1", text, before=piped, **source),
            quoted("F2", f"| {piped} | 1 |", before=f"A {piped}\n| {piped} | b |", **source),
            calculated("F3", 1.0, points, period=text, **named),
            calculated("F4", -2.0, points, period="later", **named),
        ],
        [partial("Q1", text, text, method=text), question("Q2", text, "Q1"), question("Q3", text)],
        {"Q1": ["F1", "F2"]},
        cited_tables=[
            table(
                [text, text],
                *([cell(f"{text} {n}"), cell(text, "F1", number=n)] for n in range(3)),
                title=text,
            )
        ],
        question=text,
        short_answer=f"{text} so",
        assumption=text,
        faults=[text],
    )


MARKUP = [
    "<script>alert(1)</script><img src=x onerror=alert(1)>",
    '"><svg onload=alert(1)></style></title>',
    "![a](https://planted.example/a.png) [b](javascript:alert(1))",
    "[1]: https://planted.example",
    "see www.planted.example, `https://planted.example` or <a@planted.example>",
    "javascript:alert(1)",
    "file:///notes.txt",
    'https://planted.example/"><img src=x>',
    "one\n\n# two\n```\n| a |\n|---|",
    "\x1b[2J\x00\x07\u202eevil\ud800 &#x202e; {{ 7 * 7 }} {date}",
]


def cell(text, *findings, **more):
    return {"text": text, "findings": list(findings)} | more


def table(columns, *rows, title="Rents", findings=()):
    return {"title": title, "columns": columns, "rows": list(rows), "findings": list(findings)}


def rents(tenant="Alder Freight"):
    """A table with a cell that is not stated and a row that was not read, and a ranking."""
    file = {"origin": "files", "version": "1", "locator": "page 2"}
    findings = [
        quoted("F1", f"The tenant is {tenant}.", address="/leases/a #1.pdf", **file),
        quoted("F2", "The rent is 4,200 a month.", address="/leases/a #1.pdf", **file),
        quoted("F3", "Lumen Foods takes the unit.", address="/leases/b.pdf", **file),
    ]
    fields = table(
        ["File", "Tenant", "Rent"],
        [cell("a #1.pdf"), cell(tenant, "F1"), cell("4,200", "F2", number=4200)],
        [cell("b.pdf"), cell("Lumen Foods", "F3"), cell("", gap="not_stated")],
        [cell("c.pdf"), cell("", gap="not_read"), cell("", gap="not_read")],
    )
    return result([claim("One rent is stated.", "F2")], findings, cited_tables=[fields])


def ranking(*names):
    rows = [[cell(name), cell(f"{n}", "F1", number=n)] for n, name in enumerate(names, 1)]
    return result([], [quoted("F1", "1")], cited_tables=[table(["Town", "Units"], *rows)])
