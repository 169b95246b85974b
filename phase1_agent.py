"""The first lesson, a calculator: a reasoner plans, and an executor routes to each operation."""

from langgraph.graph import END, START, MessagesState, StateGraph

from agents.calculator.agent import calculator_executor, calculator_reasoner, calculator_router
from nodes.calculator.operations import answer_node, operation_node
from nodes.calculator.state import CalculatorState
from research_services.form import SettingsForm

# The state that nodes share, the settings that a run may choose, and the part that a caller sends.
builder = StateGraph(CalculatorState, SettingsForm, input_schema=MessagesState)

builder.add_node(calculator_reasoner)
builder.add_node(calculator_executor)
builder.add_node(answer_node)
for name in ("add_node", "subtract_node", "multiply_node", "divide_node", "power_node"):
    builder.add_node(name, operation_node)  # one function can serve several nodes
    builder.add_edge(name, "calculator_reasoner")

builder.add_edge(START, "calculator_reasoner")
builder.add_edge("calculator_reasoner", "calculator_executor")
# The one fork. Every operation leads back to the reasoner, so only "answer" leaves the loop.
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

# Each operation takes three steps of the graph.
graph = builder.compile(name="calculator").with_config(recursion_limit=1_000)
