"""The systems under test. Both get the same question, model and search."""

import re
from contextlib import suppress

from research_core.document.queries import quoted_roots
from research_core.settings import parse_settings
from research_services.models.chat import model_names

REACT_INSTRUCTIONS = (
    "Answer the question from what the search tool finds, searching as often as you need. "
    'End with a line "Answer: " and the shortest answer, or "Answer: unknown" if the documents '
    "do not give one."
)
REACT_STEPS = 40


async def research_graph(driver, case, choices):
    thread = f"{case.set}-{case.question['id']}"[:60].rstrip("-")
    choices = choices | {"docs": [str(case.folder)], "fresh": True}
    events = [event async for event in driver.ask(thread, case.question["question"], choices)]
    result = events[-1]["result"]
    cited = [finding for claim in result["claims"] for finding in claim["findings"]]
    declined = result["status"] in ("unanswered", "failed") or result["premise_unsupported"]
    return {
        "answer": "" if declined else result["short_answer"],
        "complete": result["status"] == "answered",
        "status": result["status"],
        "quotes": [root["quote"] for root in quoted_roots(result["research_document"], cited)],
        "dropped_claims": result["dropped_claims"],
        "model_calls": result["usage"]["model_calls"],
        "tokens": result["usage"]["input_tokens"] + result["usage"]["output_tokens"],
        "log": [e["line"] for e in events if e["type"] == "step" and e["operations"]],
        "text": result["answer"],
    }


async def react(driver, case, choices):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI
    from langgraph.errors import GraphRecursionError

    settings = parse_settings(choices | {"docs": [str(case.folder)]})
    sources = await driver.services.sources(settings)

    async def search(query: str) -> str:
        """Search the documents."""
        pages = (await sources.search(query)).pages
        return "\n\n".join(f"{page.title}\n{page.text}" for page in pages) or "Nothing found."

    model = ChatOpenAI(
        model=model_names(settings)["strong"],
        base_url=driver.environment.get("OPENAI_BASE_URL") or None,
        api_key=driver.environment.get("OPENAI_API_KEY", "none"),
        timeout=driver.environment.number("RESEARCH_MODEL_TIMEOUT", 300),
        use_responses_api=False,
    )
    agent = create_agent(model, [search], system_prompt=REACT_INSTRUCTIONS)
    state = {"messages": [("user", case.question["question"])]}
    with suppress(GraphRecursionError):
        async for values in agent.astream(
            state, {"recursion_limit": REACT_STEPS}, stream_mode="values"
        ):
            state = values
    replies = [message for message in state["messages"] if message.type == "ai"]
    answer = "".join(re.findall(r"Answer:(.*)", replies[-1].text)[-1:]).strip(" *")
    answer = "" if answer.lower().rstrip(".") == "unknown" else answer
    return {
        "answer": answer,
        "complete": True,
        "status": "answered" if answer else "unanswered",
        "dropped_claims": [],
        "model_calls": len(replies),
        "tokens": sum((reply.usage_metadata or {}).get("total_tokens", 0) for reply in replies),
        "text": replies[-1].text,
    }


SYSTEMS = {"research-graph": research_graph, "react": react}
