"""How many right statements pass tracing, and how many are refused once they are made wrong.

Statements are written from the gold labels by the plain patterns here, never by the product's
reader of figures. Quotes and contexts are cut by the product.
"""

import argparse
import json
import random
import re
import time
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from simpleeval import simple_eval

from research_core.pages import Page
from research_core.pages.blocks import blocks
from research_core.tracing import untraced

MULTIPLIERS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
NUMERAL = r"\d+(?:[.,]\d+)*"
FIGURE = re.compile(rf"({NUMERAL})(%| thousand| million| billion)?")
SCALE_HINTS = {
    "thousand": r"(?i)thousand|(?<![\d,])000",
    "million": r"(?i)million|[$€£\d]m\b",
    "billion": r"(?i)billion|bn\b",
}
CHANGES_EACH = 20
GOLD = ("tatqa: result and operands", "squad2: answer")


def read_set(folder):
    """Each question, with the lines of its context as findings."""
    questions, corpus = (
        [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]
        for name in ("questions.jsonl", "corpus.jsonl")
    )
    by_id = {document["id"]: document for document in corpus}
    for question in questions:
        documents = [by_id[id_] for id_ in question["context"]]
        text = "\n\n".join(document["text"] for document in documents)
        page = Page(address="", title=documents[0]["title"], text=text)
        lines = [block.line(index) for block in blocks([page]) for index in range(len(block.lines))]
        source = page.citation()
        yield (
            question,
            [{"quote": x["text"], "context": x["context"], "source": source} for x in lines],
        )


def holding(findings, pattern):
    return next((finding for finding in findings if re.search(pattern, finding["quote"])), None)


def hinted_scales(finding):
    text = f"{finding['context']} {finding['quote']}"
    return [scale for scale, hint in SCALE_HINTS.items() if re.search(hint, text)]


def operands_of(question, findings):
    """The formula's numbers that stand in the source, each with its finding."""
    numerals = re.findall(
        NUMERAL, re.sub(r"/ ?\d(?![\d.,])|[-+] ?1(?![\d.,])", "", question["formula_raw"])
    )
    found = {n: holding(findings, rf"(?<![\d.,]){re.escape(n)}(?![.,]?\d)") for n in numerals}
    return {numeral: finding for numeral, finding in found.items() if finding}


def calculated(question, operands):
    scale = question["scale"] if question["scale"] in MULTIPLIERS else ""
    value = float(simple_eval(question["formula"]))
    points = [
        {"value": float(numeral.replace(",", "")), "scale": scale, "unit": "", "period": ""}
        for numeral in operands
    ]
    shown = f"{value:,.2f}{ending(question)}"
    calculation = {"value": value, "shown": shown, "period": "", "points": points}
    return {"quote": "", "context": "", "source": None, "calculation": calculation}


def ending(question):
    return {"": "", "percent": "%"}.get(question["scale"], f" {question['scale']}")


def rounded(question):
    """The gold answer to two digits in its largest scale, as in "about 3.1 million"."""
    size = abs(Decimal(question["answers"][0])) * MULTIPLIERS.get(question["scale"], 1)
    for scale, multiplier in reversed(MULTIPLIERS.items()):
        if size >= multiplier and question["scale"] != "percent":
            sign = "-" * question["answers"][0].startswith("-")
            return f"about {sign}{size / multiplier:.1f} {scale}"
    return None


def tatqa_statements(folder, left_out):
    for question, findings in read_set(folder):
        operands = operands_of(question, findings)
        scale = ending(question) if question["scale"] in MULTIPLIERS else ""
        inputs = " and ".join(numeral + scale for numeral in operands) or "the table"
        result = [calculated(question, operands)]
        answer = f"{Decimal(question['answers'][0]):,}{ending(question)}"
        yield "tatqa: result and operands", f"From {inputs}, it is {answer}.", result
        if about := rounded(question):
            yield "tatqa: rounded result", f"It comes to {about}.", result
        for numeral, finding in operands.items():
            if scale and not hinted_scales(finding):
                left_out["tatqa operands whose quote and context state no scale"] += 1
            else:
                yield "tatqa: operand from its quote", f"It was {numeral}{scale}.", [finding]


def squad_statements(folder, left_out):
    sentences = {}
    for question, findings in read_set(folder):
        sentences |= {f["quote"]: f for f in findings if re.search(r"\d", f["quote"])}
        for answer in dict.fromkeys(a for a in question["answers"] if re.search(r"\d", a)):
            if finding := holding(findings, rf"(?<!\d){re.escape(answer)}(?!\d)"):
                yield "squad2: answer", f"The answer is {answer}", [finding]
            else:
                left_out["squad2 answers that are cut within a number or span sentences"] += 1
    for quote, finding in sentences.items():
        yield "squad2: whole sentence", f"It says: {quote}", [finding]


def change_digit(text, evidence, chance):
    place = chance.choice([match.start() for match in re.finditer(r"\d", text)])
    return text[:place] + chance.choice("0123456789".replace(text[place], "")) + text[place + 1 :]


def change_scale(text, evidence, chance):
    """Add a scale word to one figure, or put another in the place of its own."""
    figure = chance.choice(list(FIGURE.finditer(text)))
    # Adding its table's own scale to a bare cell would leave the statement right.
    in_table = evidence[0]["quote"].startswith("|") and not figure[2]
    right = hinted_scales(evidence[0]) if in_table else [(figure[2] or "").strip()]
    scale = chance.choice([word for word in MULTIPLIERS if word not in right] or ["trillion"])
    return f"{text[: figure.end(1)]} {scale} {text[figure.end() :].lstrip()}"


def measure(data, seed):
    chance, left_out, misses = random.Random(seed), Counter(), []
    counts = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    statements = [
        *tatqa_statements(data / "tatqa", left_out),
        *squad_statements(data / "squad2", left_out),
    ]
    started, checks = time.process_time(), 0
    for kind, text, evidence in statements:
        trials = [("right", text)]
        for name, change in (("digit", change_digit), ("scale", change_scale)):
            trials += [(name, change(text, evidence, chance)) for _ in range(CHANGES_EACH)]
        for name, trial in trials:
            reasons = untraced(trial, evidence)
            as_wanted = bool(reasons) != (name == "right")
            checks += 1
            for row in (kind, "gold statements" if kind in GOLD else "further statements"):
                counts[row][name][0] += as_wanted
                counts[row][name][1] += 1
            if not as_wanted:
                grounds = [f.get("calculation") or [f["context"], f["quote"]] for f in evidence]
                misses.append({"change": name, "text": trial, "why": reasons, "grounds": grounds})
    milliseconds = round(1000 * (time.process_time() - started) / checks, 2)
    order = [*GOLD, "gold statements"]
    order += sorted(set(counts) - set(order), reverse=True)
    counts = {kind: counts[kind] for kind in order}
    return {
        "counts": counts,
        "left_out": left_out,
        "cpu_ms_a_check": milliseconds,
        "misses": misses,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="also lists every miss")
    options = parser.parse_args()
    result = measure(options.data, options.seed)
    if options.json:
        print(json.dumps(result))
        return
    print("| Statements | Right: passed | Digit changed: refused | Scale changed: refused |")
    print("|---|---|---|---|")
    for kind, row in result["counts"].items():
        cells = (f"{good / total:.2%} of {total:,}" for good, total in row.values())
        print(f"| {kind} | {' | '.join(cells)} |")
    for reason, count in result["left_out"].items():
        print(f"Left out: {count} {reason}")
    print(f"CPU time a check: {result['cpu_ms_a_check']} ms")


if __name__ == "__main__":
    main()
