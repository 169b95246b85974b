"""Scores for one answer, and their means with 95% intervals."""

import math
import random
import re
from collections import Counter
from statistics import mean

from benchmarks.quality import agreements
from benchmarks.quality.folding import tokens
from research_core.quantities.figures import figures_in
from research_core.quantities.scales import SCALES

_FALL = re.compile(r"\b(decreas|declin|fell|fall|drop|down|lower|reduc)", re.IGNORECASE)
SUMMARIES = ("topic", "whole")  # kinds of question


def f1(answer, gold):
    ours, theirs = tokens(answer), tokens(gold)
    shared = sum((Counter(ours) & Counter(theirs)).values())
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


def same_number(answer, question):
    """The answer's first figure that is not a year, against a gold one given to two decimals."""
    gold = float(question["answers"][0])
    figures = [f for f in figures_in(answer) if not re.fullmatch(r"(19|20)\d\d", f.written)]
    if not figures:
        return False
    figure, gold_scale = figures[0], question.get("scale") or ""
    value = float(figure.value)
    if figure.scale and gold_scale in SCALES:
        value *= SCALES[figure.scale] / SCALES[gold_scale]
    if value > 0 > gold and _FALL.search(answer):
        value = -value
    return abs(value - gold) <= max(0.00501, abs(gold) * 0.005)


async def scored(row, judge):
    """The saved answer with its scores, and the judge's reason if it was asked."""
    question, reason = row["question"], ""
    if "files" in question:
        scores = agreements.score(question, row)
    elif "file" in question:
        scores, reason = await _judged(question, row, judge)
    else:
        scores = _short_answer_scores(question, row)
    scores["wrong_as_complete"] = _is_complete(row) and not scores["right"]
    if "abstained" not in scores:  # where there is no answer, holding back is what is right
        scores["right_but_partial"] = row["status"] == "partial" and scores["right"]
    return row | {"scores": scores, "judge": reason}


def _is_complete(row):
    is_summary = row["question"].get("kind") in SUMMARIES  # which has no short answer
    return row["status"] == "answered" and bool(row["answer"] or row["tables"] or is_summary)


async def _judged(question, row, judge):
    is_summary = question["kind"] in SUMMARIES
    if row["status"] in ("unanswered", "failed"):
        return {"right": False} | ({"points": 0.0} if is_summary else {}), ""
    if is_summary:
        return await judge.summary(question, row["said"])
    if _is_verbatim(row["answer"], question["answers"]):
        return {"right": True}, ""
    return await judge.answer(question, row["said"])


def _is_verbatim(answer, gold):
    """Signs and points count here, since `tokens` would take -1.5 for 15."""
    return len(gold) == 1 and answer.casefold().rstrip(".") == gold[0].casefold()


def _short_answer_scores(question, row):
    answer = row["answer"]
    if not question["answers"]:
        scores = {"right": not answer, "abstained": not answer}
    elif "formula" in question:
        right = same_number(answer, question)
        scores = {"right": right, "exact": right, "f1": float(right)}
    else:
        best = max(f1(answer, gold) for gold in question["answers"])
        exact = tokens(answer) in map(tokens, question["answers"])
        scores = {"right": best >= 0.5, "exact": exact, "f1": best}
    if row.get("quotes") and question.get("gold_texts"):
        gold = "".join("".join(tokens(text)) for text in question["gold_texts"])
        scores["gold_sources"] = mean("".join(tokens(q)) in gold for q in row["quotes"])
    return scores


def interval(values):
    """Percent: Wilson's interval for yes-or-no scores, a bootstrap for the rest."""
    n, share = len(values), mean(values)
    if all(value in (0, 1) for value in values):
        z = 1.96
        centre = (share + z * z / (2 * n)) / (1 + z * z / n)
        half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
        low, high = centre - half, centre + half
    else:
        chance = random.Random(0)
        means = sorted(mean(chance.choices(values, k=n)) for _ in range(2000))
        low, high = means[50], means[1949]
    return {
        "percent": round(100 * share, 1),
        "low": round(100 * low),
        "high": round(100 * high),
        "n": n,
    }


def summary(rows):
    names = dict.fromkeys(name for row in rows for name in row["scores"])
    scores = {
        name: interval([row["scores"][name] for row in rows if name in row["scores"]])
        for name in names
    }
    dollars = [row["dollars"] for row in rows]
    counts = ("tokens", "model_calls", "calls_in_a_row")
    calls, repairs = (sum(row[name] for row in rows) for name in ("model_calls", "repairs"))
    return {
        "questions": len(rows),
        **scores,
        "dollars": None if None in dollars else round(mean(dollars), 5),
        **{name: round(mean(row[name] for row in rows), 1) for name in counts},
        "repairs": f"{repairs} of {calls - repairs} replies",
        "failed": sum(row["status"] == "failed" for row in rows),
        "dropped_claims": sum(len(row.get("dropped_claims", [])) for row in rows),
    }
