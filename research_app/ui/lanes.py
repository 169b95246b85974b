"""A compiled graph as lanes, one for each agent, worked out from its names and edges alone."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from langchain_core.runnables.graph import Graph
from langgraph.graph import END, START

Edges = list[tuple[str, str]]
PARTS = ("entry", "reasoner", "executor", "worker")  # a lane from top to bottom
_CLOSING = ("conclu", "answer")  # such workers stand last
_WORDING = tomllib.loads(files("research_app.ui").joinpath("wording.toml").read_text("utf-8"))


def lanes_of(graph: Graph) -> dict[str, Any]:
    """An agent is whatever has a reasoner. Its other nodes are those nearest to it."""
    nodes = [node for node in graph.nodes if node not in (START, END)]
    edges = [(edge.source, edge.target) for edge in graph.edges]
    agents = [_stem(node) for node in nodes if node.endswith("reasoner")] or [""]
    owners = _owners(nodes, edges, agents)
    lanes = []
    for agent in agents:
        members = [
            {"name": node, "part": _part(node, agent, edges)} | node_words(node)
            for node in nodes
            if owners[node] == agent
        ]
        members.sort(key=lambda m: (PARTS.index(m["part"]), m["name"].startswith(_CLOSING)))
        lanes.append({"agent": agent, "nodes": members} | agent_words(agent))
    return {"lanes": lanes, "edges": [edge for edge in edges if set(edge) <= set(nodes)]}


def agent_words(agent: str) -> dict[str, str]:
    """Everyday names come from wording.toml."""
    return {"title": _spelled_out(agent), "role": "", **_WORDING["agents"].get(agent, {})}


def node_words(node: str) -> dict[str, str]:
    label = _spelled_out(node.removesuffix("_node"))
    return {"label": label, "icon": "dot", **_WORDING["nodes"].get(node, {})}


def _spelled_out(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _stem(node: str) -> str:
    return node.rpartition("_")[0]


def _owners(nodes: list[str], edges: Edges, agents: list[str]) -> Mapping[str, str]:
    owners = {node: _stem(node) for node in nodes if _stem(node) in agents}
    for _ in nodes:  # each round reaches one edge further
        for source, target in edges:
            if source in owners:
                owners.setdefault(target, owners[source])
    return {node: owners.get(node, agents[0]) for node in nodes}


def _part(node: str, agent: str, edges: Edges) -> str:
    if (suffix := node.rpartition("_")[2]) in PARTS:
        return suffix
    return "entry" if (START, node) in edges or node == f"{agent}_node" else "worker"
