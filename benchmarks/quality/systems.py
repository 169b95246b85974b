"""The systems under test. All get the same question, the same files and the same strong model.

Each returns `answer` (the short one, empty if it declined), `said` (all that it asserted, without
quotes from sources), `tables`, `status`, and `text` and `log` for whoever reads a failure.
"""

import asyncio
import re
from contextlib import asynccontextmanager, suppress

import openai
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.errors import GraphRecursionError

from benchmarks.quality.file_tools import FileTools
from research_app.threads import new_thread_name
from research_core.document.contents import quoted_roots
from research_core.settings import parse_settings
from research_services.models.providers import OPENAI

REACT_INSTRUCTIONS = (
    "Answer the question from what the search tool finds, searching as often as you need. "
    'End with a line "Answer: " and the shortest answer, or "Answer: unknown" if the documents '
    "do not give one."
)
HOW_TO_ANSWER = (
    "Give what was asked in full, with the figures it rests on, and any table in Markdown. End "
    'with a line "Answer: " and the shortest answer, or "Answer: unknown" if the files do not give '
    'one. If you know that it is incomplete, start that line with "Partial answer: ".'
)
AGENT_INSTRUCTIONS = (
    "Answer the question from the user's files. Be right first, then quick and frugal: call "
    f"several tools at once where you can, and read no more than you need. {HOW_TO_ANSWER}"
)
AGENT_STEPS = 80
REACT_RESULTS = 10  # it pays the strong model's price for each


async def research_graph(driver, case, choices):
    thread = new_thread_name()
    choices = choices | {"docs": [str(case.docs)]}
    events = [event async for event in driver.ask(thread, case.question["question"], choices)]
    result = events[-1]["result"]
    cited = [finding for claim in result["claims"] for finding in claim["findings"]]
    declined = result["status"] in ("unanswered", "failed") or result["premise_unsupported"]
    tables = [
        {part: table[part] for part in ("title", "columns", "rows")}
        for table in result.get("tables", [])
    ]
    said = [result["short_answer"], *(claim["text"] for claim in result["claims"])]
    said += [" | ".join(map(str, row)) for t in tables for row in (t["columns"], *t["rows"])]
    roots = quoted_roots(result["research_document"], cited)
    return {
        "answer": "" if declined else result["short_answer"],
        "said": "\n".join(said).strip(),
        "tables": tables,
        "status": result["status"],
        "quotes": [root["quote"] for root in roots],
        "dropped_claims": result["dropped_claims"],
        "thread": thread,
        "log": [e["line"] for e in events if e["type"] == "step" and e["operations"]],
        "text": result["answer"],
    }


async def react(driver, case, choices):
    sources = await driver.services.sources(parse_settings(choices | {"docs": [str(case.docs)]}))

    async def search(query: str) -> str:
        """Search the documents."""
        pages = (await sources.search(query)).pages[:REACT_RESULTS]
        return "\n\n".join(f"{page.title}\n{page.text}" for page in pages) or "Nothing found."

    return await _loop(driver, case, choices, REACT_INSTRUCTIONS, [search])


async def file_agent(driver, case, choices):
    """It starts with the list of files, which saves it a call."""
    tools = await asyncio.to_thread(FileTools, case.docs, driver.environment.home / "agent-pages")
    instructions = f"{AGENT_INSTRUCTIONS}\n\nFiles:\n{await asyncio.to_thread(tools.list_files)}"
    return await _loop(driver, case, choices, instructions, tools.offered())


async def whole_text(driver, case, choices):
    """One call, with all of the text in the prompt."""
    tools = await asyncio.to_thread(FileTools, case.docs, driver.environment.home / "agent-pages")
    instructions = f"Answer the question from these files. {HOW_TO_ANSWER}\n\n{tools.show(['*'])}"
    return await _loop(driver, case, choices, instructions, [])


@asynccontextmanager
async def strong_model(environment, choices):
    async with openai.DefaultAsyncHttpxClient() as client:
        yield ChatOpenAI(
            model=parse_settings(choices).model or OPENAI.strong,
            base_url=environment.get("OPENAI_BASE_URL") or None,
            api_key=environment.get("OPENAI_API_KEY", "none"),
            timeout=environment.number("RESEARCH_MODEL_TIMEOUT", 300),
            use_responses_api=False,
            http_async_client=client,
        )


async def _loop(driver, case, choices, instructions, tools):
    state = {"messages": [("user", case.question["question"])]}
    async with strong_model(driver.environment, choices) as model:
        agent = create_agent(model, tools, system_prompt=instructions)
        with suppress(GraphRecursionError):
            async for values in agent.astream(
                state, {"recursion_limit": AGENT_STEPS}, stream_mode="values"
            ):
                state = values
    replies = [message for message in state["messages"] if message.type == "ai"]
    log = [f"{call['name']} {call['args']}" for reply in replies for call in reply.tool_calls]
    return read_reply(replies[-1].text) | {"log": log}


def read_reply(text):
    """A reply that forgot its last line is all answer."""
    last_lines = re.findall(r"(?im)^\W*(partial )?answer:(.*)", text)
    partial, answer = last_lines[-1] if last_lines else ("", text)
    answer = answer.strip(" *")
    answer = "" if answer.lower().rstrip(".") == "unknown" else answer
    status = "unanswered" if not answer else "partial" if partial else "answered"
    tables = [_table(lines) for lines in re.findall(r"(?m)(?:^\|.*\n?){3,}", text)]
    return {"answer": answer, "said": text, "tables": tables, "status": status, "text": text}


def _table(markdown):
    columns, _rule, *rows = (
        [cell.strip() for cell in line.strip().strip("|").split("|")]
        for line in markdown.splitlines()
    )
    return {"title": "", "columns": columns, "rows": rows}


SYSTEMS = {
    "research-graph": research_graph,
    "file-agent": file_agent,
    "whole-text": whole_text,
    "react": react,
}
