"""The first lesson, a calculator: a reasoner plans, and an executor routes to each operation."""

from langgraph.graph import END, START, MessagesState, StateGraph

from agents.calculator import calculator_executor, calculator_reasoner, calculator_router
from nodes.calculator import (
    CalculatorState,
    add_node,
    answer_node,
    divide_node,
    multiply_node,
    power_node,
    subtract_node,
)
from research_services.form import SettingsForm

builder = StateGraph(CalculatorState, SettingsForm, input_schema=MessagesState)

builder.add_node(calculator_reasoner)
builder.add_node(calculator_executor)
builder.add_node(answer_node)
for operation in (add_node, subtract_node, multiply_node, divide_node, power_node):
    builder.add_node(operation)
    builder.add_edge(operation.__name__, "calculator_reasoner")

builder.add_edge(START, "calculator_reasoner")
builder.add_edge("calculator_reasoner", "calculator_executor")
builder.add_conditional_edges(
    "calculator_executor",
    calculator_router,
    {
        "add": "add_node",
        "subtract": "subtract_node",
        "multiply": "multiply_node",
        "divide": "divide_node",
        "power": "power_node",
        "answer": "answer_node",
    },
)
builder.add_edge("answer_node", END)

graph = builder.compile(name="calculator").with_config(recursion_limit=1_000)
