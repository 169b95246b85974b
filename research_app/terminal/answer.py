"""Printing a result: the answer on standard output, and everything about it on standard error."""

import json
import sys

import click

from research_app.results import NOTHING_TO_RESUME
from research_core.answer.wording import language_code, wording
from research_core.document.conclusion import PlanReview, Result
from research_core.limits import Usage
from research_core.text.plain import plain_text

MOST_LINES_OF_REFERENCES = 200


def show_result(result: Result, *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result))
    if result["status"] == "failed":
        for fault in result["faults"]:
            click.echo(plain_text(fault), err=True)
    elif review := result.get("review"):
        click.echo(_plan(review), err=as_json)
    else:
        if not as_json:
            print_markdown(for_a_screen(result) if sys.stdout.isatty() else result["answer"])
        click.echo(f"{result['status'].capitalize()}. {spend_line(result['usage'])}", err=True)


def for_a_screen(result: Result) -> str:
    """Hundreds of references would scroll the answer itself away."""
    heading = f"\n\n## {wording(language_code(result['language']))['references']}\n\n"
    answer, _, references = result["answer"].partition(heading)
    if references.count("\n") <= MOST_LINES_OF_REFERENCES:
        return result["answer"]
    saving = f"research show {result['thread']} --out answer.html"
    return f"{answer}{heading}They are too many to print here; `{saving}` has every quote."


def show_way_on(result: Result, resume: str) -> None:
    if result["status"] == "waiting":
        click.echo(f"Go on with `{resume} --approve` or `--feedback TEXT`.", err=True)
    elif result["status"] != "failed" and result["stop_reason"] not in NOTHING_TO_RESUME:
        click.echo(f"`{resume}` goes on from here.", err=True)


def print_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        click.echo(text)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    console.print("", Markdown(text), "", width=min(console.width, 100))


def spend_line(spent: Usage) -> str:
    cost = "unknown" if spent["cost_usd"] is None else f"${spent['cost_usd']:.4f}"
    return (
        f"Searches: {spent['searches']}, model calls: {spent['model_calls']}, "
        f"tokens: {spent['input_tokens'] + spent['output_tokens']:,}, cost: {cost}"
    )


def _plan(review: PlanReview) -> str:
    rows = ["The plan:", *review["plan"]] if review["plan"] else []
    if review["assumption"]:
        rows.append(f"Assuming: {review['assumption']}")
    return "\n".join(map(plain_text, [*rows, review["message"]]))
