import asyncio
from contextlib import aclosing

import pytest

from research_app.calculator import calculate
from research_services.environment import Environment
from research_services.factory import Services
from tests.lab import Ran, research


def solve(problem, **choices):
    async def events():
        async with aclosing(Services(Environment.load())) as services:
            return [event async for event in calculate(problem, choices, services)]

    return Ran(asyncio.run(events()))


def working(*steps, why_not=None, unit=None):
    fields = ("operation", "left", "right")
    return {
        "steps": [dict(zip(fields, s.split(), strict=True)) for s in steps],
        "why_not": why_not,
        "unit": unit,
    }


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("2 + 3 * 4", "14"),
        ("10 - 4 - 3", "3"),
        ("2^3^2", "512"),
        ("-2^2", "-4"),
        ("(-2)^2", "4"),
        ("2 ** -2", "0.25"),
        ("--3", "3"),
        ("-(2 + 3)", "-5"),
        ("2(3 + 4)", "14"),
        ("1,250,000 × 2 ÷ 4 =", "625000"),
        ("What is 3 x 1.5e3?", "4500"),
        ("0.1 + 0.2", "0.3"),
        ("1/3*3", "1"),
        ("2^200 + 1", str(2**200 + 1)),
        ("2/3", "≈ 0.666666666666667"),
        ("2^0.5", "≈ 1.4142135623731"),
        ("6.25^1.5", "15.625"),
        ("(-8)^(1/3)", "-2"),
        ("(1 + 1/1000000)^1000000", "≈ 2.71828046931938"),
        ("1^(10^100)", "1"),
        ("0^0", "1"),
    ],
)
def test_a_typed_expression_needs_no_model(problem, answer):
    assert solve(problem).result["answer"] == answer


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ("", "empty"),
        ("1/(2-2)", "by zero"),
        ("0^-0.5", "by zero"),
        ("9^9^9", "4,000 digits"),
        ("0.5^9^9", "4,000 digits"),
        ("2^(10^3000)", "4,000 digits"),
        ("10^3000 * 10^3000", "4,000 digits"),
        ("1e999999999 + 1", "4,000 digits"),
        ("(-4)^0.5", "negative"),
        ("(" * 900 + "1" + ")" * 900, "levels deep"),
        ("-" * 3000 + "1", "levels deep"),
        ("1+" * 900 + "1", "200 operations"),
        ("1" * 5000, "Shorten"),
        ("(1 + 2", "closing bracket"),
        ("1 +", "a number"),
        ("1 2", "an operator"),
        ("1,5 + 1", "point for decimals"),
        ("2²", "only numbers"),
        ("print('hello')", "only numbers"),
        ("Ann has 3 apples and eats one.", "OPENAI_API_KEY"),
    ],
    ids=lambda value: value[:20],
)
def test_what_has_no_answer_gets_one_sentence(problem, cause):
    result = solve(problem).result
    assert (result["status"], result["stop_reason"]) == ("failed", "wrong_call")
    assert cause in result["answer"]
    assert ". " not in result["answer"]


def test_each_operation_is_its_own_node():
    ran = solve("(1 + 2) * 3 ^ 2 / 9 - 5")
    assert [(step["node"], step["line"]) for step in ran.steps[2:-1:3]] == [
        ("add_node", "1 + 2 = 3"),
        ("power_node", "3 ^ 2 = 9"),
        ("multiply_node", "3 × 9 = 27"),
        ("divide_node", "27 ÷ 9 = 3"),
        ("subtract_node", "3 - 5 = -2"),
    ]
    assert [event["node"] for event in ran.events if event["type"] == "node"] == ran.nodes


def test_the_longest_problem_fits_the_recursion_limit():
    assert solve("1+" * 200 + "1").result["short_answer"] == "201"


def test_a_word_problem_takes_one_model_call(lab):
    lab.says("Working", working("multiply 3 12", "subtract #1 5"))
    result = solve("Three dozen eggs, and five break. How many are left?").result
    assert (result["short_answer"], result["usage"]["model_calls"]) == ("31", 1)


@pytest.mark.parametrize(("unit", "answer"), [("metres", "6 metres"), ("miles", "6")])
def test_the_answer_has_its_unit_if_the_problem_names_it(lab, unit, answer):
    lab.says("Working", working("multiply 2 3", unit=unit))
    result = solve("How long are 2 planks of 3 metres?").result
    assert (result["answer"], result["short_answer"]) == (answer, "6")


def test_unusable_steps_are_sent_back_once(lab):
    lab.says("Working", working("add #1 2"), working("add 1 2"))
    assert solve("One and two?").result["short_answer"] == "3"
    assert "earlier step" in lab.chat.calls[1].prompt
    lab.says("Working", working("add 3*4 2"))
    assert solve("One and two?").result["stop_reason"] == "fault"
    assert len(lab.chat.calls) == 4


def test_the_command_takes_a_problem_that_starts_with_a_minus_sign(lab):
    done = research("calc", "-3 * -4", "--model", "quotes")
    assert (done.stdout, done.returncode) == ("12\n", 0)
    assert done.stderr == "multiply_node: (-3) × (-4) = 12\n"
    lab.says("Working", working("divide -5 0"))
    result, status = lab.command("calc", "-5 shared by nobody")
    assert (result["status"], result["question"], status) == ("failed", "-5 shared by nobody", 2)
