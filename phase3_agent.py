"""The research graph. This file is wiring only: each node is one function in agents/ or nodes/."""

from langgraph.graph import END, START, StateGraph

from agents.analysis.agent import (
    data_analysis_executor,
    data_analysis_reasoner,
    data_analysis_router,
)
from agents.memory.agent import (
    memory_agent_executor,
    memory_agent_reasoner,
    memory_operation_router,
)
from agents.orchestrator.agent import (
    orchestrator_executor,
    orchestrator_reasoner,
    orchestrator_router,
)
from nodes.analysis import operations as analysis
from nodes.conclusion.node import conclusion_node
from nodes.initialization import initialization
from nodes.memory import operations as memory
from nodes.reflection import reflection_node, reflection_router
from nodes.search import search_node
from nodes.state import InputState, OutputState, State
from research_services.form import SettingsForm

builder = StateGraph(State, SettingsForm, input_schema=InputState, output_schema=OutputState)

# The orchestrator plans, then routes to one kind of work at a time.
builder.add_node(initialization)
builder.add_node(orchestrator_reasoner)
builder.add_node(orchestrator_executor)
builder.add_node(search_node)
builder.add_node(reflection_node)
builder.add_node(conclusion_node)
builder.add_edge(START, "initialization")
builder.add_edge("initialization", "orchestrator_reasoner")
builder.add_edge("orchestrator_reasoner", "orchestrator_executor")
builder.add_conditional_edges(
    "orchestrator_executor",
    orchestrator_router,
    {
        "search": "search_node",
        "reflect": "reflection_node",
        "calculate": "data_analysis_node",
        "file": "memory_agent_reasoner",
        "conclude": "conclusion_node",
    },
)
builder.add_edge("search_node", "memory_agent_reasoner")
builder.add_conditional_edges(
    "reflection_node",
    reflection_router,
    {"edits": "memory_agent_reasoner", "no edits": "orchestrator_reasoner"},
)
builder.add_edge("conclusion_node", END)

# The memory agent loops through its operations, one at a time, until its queue is empty.
builder.add_node(memory_agent_reasoner)
builder.add_node(memory_agent_executor)
builder.add_node(memory.conclude_memory_processing_node)
for name in (
    "add_finding_node",
    "add_open_question_node",
    "close_question_complete_node",
    "close_question_partial_node",
    "log_unhelpful_search_node",
):
    builder.add_node(name, memory.operation_node)  # one function; a watcher sees the kind of edit
    builder.add_edge(name, "memory_agent_reasoner")
builder.add_node(memory.memory_reflection_node)
builder.add_edge("memory_reflection_node", "memory_agent_reasoner")
builder.add_edge("memory_agent_reasoner", "memory_agent_executor")
builder.add_conditional_edges(
    "memory_agent_executor",
    memory_operation_router,
    {
        "add finding": "add_finding_node",
        "add question": "add_open_question_node",
        "close complete": "close_question_complete_node",
        "close partial": "close_question_partial_node",
        "log unhelpful": "log_unhelpful_search_node",
        "reflect": "memory_reflection_node",
        "done": "conclude_memory_processing_node",
    },
)
builder.add_edge("conclude_memory_processing_node", "orchestrator_reasoner")

# The analysis subagent loops the same way over its scratch pad, then has memory file the results.
builder.add_node(analysis.data_analysis_node)
builder.add_node(data_analysis_reasoner)
builder.add_node(data_analysis_executor)
builder.add_node(analysis.conclude_analysis_node)
for step in (
    analysis.gather_data_points_node,
    analysis.organize_data_node,
    analysis.calculate_formula_node,
    analysis.verify_results_node,
):
    builder.add_node(step)
    builder.add_edge(step.__name__, "data_analysis_reasoner")
builder.add_edge("data_analysis_node", "data_analysis_reasoner")
builder.add_edge("data_analysis_reasoner", "data_analysis_executor")
builder.add_conditional_edges(
    "data_analysis_executor",
    data_analysis_router,
    {
        "gather": "gather_data_points_node",
        "organize": "organize_data_node",
        "calculate": "calculate_formula_node",
        "verify": "verify_results_node",
        "conclude": "conclude_analysis_node",
    },
)
builder.add_edge("conclude_analysis_node", "memory_agent_reasoner")

# Servers bring their own checkpointer and store. The command line compiles `builder` with its own.
graph = builder.compile(name="research").with_config(recursion_limit=50_000)
