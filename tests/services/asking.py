"""A small request, and a chat model wired to a fake server, for the tests of models."""

from contextlib import asynccontextmanager
from datetime import date

from prompts.request import Reply, Request
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.models.chat import ChatModel
from tests.fakes.chat import FakeChat

GOOD = {"answer": "1931", "sentences": [2]}


class Fact(Reply):
    answer: str | None
    sentences: list[int]


FACT = Fact(**GOOD)


class Ask(Request[Fact]):
    instructions = "Answer from the sentences."
    question: str = "When did the bridge open?"

    @property
    def reply_type(self):
        return Fact

    def body(self):
        return self.question[: self.room * 4]


class Read(Ask):
    role = "reader"


class AskToday(Ask):
    today: date

    def body(self):
        return f"Today is {self.today:%d %B %Y}. {super().body()}"


@asynccontextmanager
async def chat_model(base_url, settings=None, **variables):
    variables = {"OPENAI_BASE_URL": base_url, "RESEARCH_RETRY_SECONDS": "2"} | variables
    model = ChatModel(Settings(**settings or {}), Environment(variables))
    try:
        yield model
    finally:
        await model.aclose()


@asynccontextmanager
async def serving(reply, settings=None, usage=None, **variables):
    with FakeChat(reply, usage) as server:
        async with chat_model(server.base_url, settings, **variables) as model:
            yield model, server
