"""What every request to a model has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import dataclass_transform


class Reply(BaseModel):
    """Fields have no defaults and no dicts, as OpenAI's strict schemas require.

    Every word of a schema is paid for on every call, so meanings go in the instructions.
    """

    model_config = ConfigDict(extra="forbid")


# Servers that enforce a schema then keep a weak model from rambling where an id belongs.
# Code checks ids itself, with better reasons, so these patterns are not validated on parsing.
QuestionId = Annotated[str, Field(json_schema_extra={"pattern": "^Q[0-9]+$"})]
FindingId = Annotated[str, Field(json_schema_extra={"pattern": "^F[0-9]+$"})]

R = TypeVar("R", bound=Reply)


@dataclass(frozen=True)
class Objection:
    """A reply that code refused, sent back once with the reasons."""

    reply: str
    reasons: tuple[str, ...]


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Request(ABC, Generic[R]):
    """A subclass declares its fields as a reply does, and is a frozen dataclass too."""

    # The same on every call and sent first, so that providers can cache it.
    instructions: ClassVar[str]
    role: ClassVar[Literal["strong", "reader"]] = "strong"

    room: int = 6_000  # tokens that the body may take
    objection: Objection | None = None
    for_weak_model: bool = False  # which follows an example better than a rule

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, kw_only=True)(cls)

    @property
    def reply_type(self) -> type[R]:
        """The one that its class names, as in `Request[Plan]`."""
        bases = (base for own in type(self).__mro__ for base in getattr(own, "__orig_bases__", ()))
        return next(named for base in bases for named in get_args(base) if isinstance(named, type))

    @abstractmethod
    def body(self) -> str:
        """The part of the prompt that changes, cut to fit `room`."""

    def text(self) -> str:
        if not self.objection:
            return self.body()
        reasons = "\n".join(f"- {reason}" for reason in self.objection.reasons)
        return (
            f"{self.body()}\n\nYour reply {self.objection.reply} was refused:\n{reasons}\n"
            "Send the whole reply again, corrected."
        )
