"""The nodes that the executor routes to. They ask no model."""

from langchain_core.messages import AIMessage

from nodes.calculator.run import Run, graph_node
from nodes.calculator.state import Update, wrong_call
from research_core.calculator.exact import equation, operand, operate, written
from research_core.errors import WrongCall
from research_core.text.plain import plain_text


@graph_node
async def operation_node(run: Run) -> Update:
    """Carries out the next step of the worksheet."""
    sheet = run.state["worksheet"]
    done = sheet["results"]
    step = sheet["steps"][len(done)]
    try:
        left, right = operand(step["left"], done), operand(step["right"], done)
        result = operate(step["operation"], left, right)
    except WrongCall as error:
        line = f"Could not carry out step {len(done) + 1}."
        return run.step(line, worksheet=sheet | {"failure": wrong_call(str(error))})
    line = equation(step["operation"], left, right, result)
    return run.step(line, worksheet=sheet | {"results": [*done, result]})


@graph_node
async def answer_node(run: Run) -> Update:
    sheet = run.state["worksheet"]
    if failure := sheet["failure"]:
        return run.step("There is no answer.", messages=[AIMessage(plain_text(failure["message"]))])
    value, whole = written(sheet["results"][-1])
    answer = AIMessage(f"{'' if whole else '≈'} {value} {plain_text(sheet['unit'])}".strip())
    return run.step("The last result is the answer.", messages=[answer])
