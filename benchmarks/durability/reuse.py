"""A second thread whose question shares three of its four look-ups with the first."""

import json
import shutil

from benchmarks.durability.world import near_misses, prompt_tokens, town
from benchmarks.tokens import count_tokens
from research_services.environment import Environment
from tests.lab import laboratory, plan


def measure():
    """The plan and the answer cost the same either way, so the less there is to read, the worse."""
    return {
        "five results a search": _pair(near_misses),
        "one short result a search": _pair(lambda _: []),
    }


def _pair(more_results):
    with laboratory() as lab:
        questions = [town(lab, number) for number in range(5)]
        for question in questions:
            lab.pages[question] += more_results(question)
        first = _thread(lab, questions[:4])
        second = _thread(lab, questions[1:])
        fresh = _thread(lab, questions[1:], fresh=True)
    shares = {name: round(second[name] / first[name], 2) for name in first}
    return {
        "first": first,
        "second": second,
        "second with --fresh": fresh,
        "second / first": shares,
    }


def _thread(lab, questions, **choices):
    # Searches that the day's cache of web pages would save are not the library's doing.
    shutil.rmtree(Environment.load().home / "web-cache", ignore_errors=True)
    lab.chat.calls.clear()
    lab.search.queries.clear()
    lab.says("Plan", plan(*questions))
    names = ", ".join(question.split()[-1].rstrip("?") for question in questions)
    result = lab.ask(f"How many people live in each of {names}?", **choices).result
    assert len(result["research_document"]["closed_questions_complete"]) == len(questions)
    replies = (json.dumps(lab.reply(call)) for call in lab.chat.calls)
    return {
        "searches": len(lab.search.queries),
        "model_calls": len(lab.chat.calls),
        "tokens": sum(map(prompt_tokens, lab.chat.calls)) + sum(map(count_tokens, replies)),
    }
