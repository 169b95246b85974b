"""Scores for one answer, and their means with 95% intervals."""

import math
import random
import re
import string
from collections import Counter
from statistics import mean

from research_core.quantities.figures import SCALES, figures_in

_FALL = re.compile(r"\b(decreas|declin|fell|fall|drop|down|lower|reduc)", re.IGNORECASE)
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def tokens(text):
    """SQuAD's normalisation: no case, punctuation or articles."""
    words = text.lower().translate(_NO_PUNCTUATION).split()
    return [word for word in words if word not in ("a", "an", "the")]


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


def score(case, attempt):
    question, answer = case.question, attempt["answer"]
    if not question["answers"]:
        scores = {"abstained": not answer}
        right = not answer
    elif "formula" in question:
        right = same_number(answer, question)
        scores = {"exact": right, "f1": float(right)}
    else:
        best = max(f1(answer, gold) for gold in question["answers"])
        scores = {"exact": tokens(answer) in map(tokens, question["answers"]), "f1": best}
        right = best >= 0.5
    scores["wrong_as_complete"] = bool(answer) and attempt["complete"] and not right
    if attempt.get("quotes") and case.gold_texts:
        gold = "".join("".join(tokens(text)) for text in case.gold_texts)
        scores["gold_sources"] = mean("".join(tokens(q)) in gold for q in attempt["quotes"])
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
    spent = {name: round(mean(row[name] for row in rows), 1) for name in ("model_calls", "tokens")}
    return {
        "questions": len(rows),
        **scores,
        **spent,
        "failed": sum(row["status"] == "failed" for row in rows),
        "dropped_claims": sum(len(row["dropped_claims"]) for row in rows),
    }
