"""The plan of a report: sections from several perspectives, each with its questions."""

from prompts.plan import QUESTION_RULES, Lookup, PlanningRequest, Sum, Unclear
from prompts.request import Reply


class OutlineSection(Reply):
    heading: str
    lookups: list[Lookup]
    calculations: list[Sum]


class Outline(Reply):
    language: str
    about_now: bool
    perspectives: list[str]
    sections: list[OutlineSection]
    unclear: Unclear | None


class OutlineRequest(PlanningRequest[Outline]):
    instructions = f"""\
Outline a report that answers the request.
language: the request's ISO code. about_now: whether it asks how things stand now (latest, current).
perspectives: three or four kinds of reader who would each want to know something different.
sections: three to six that serve them without overlap, with no introduction or conclusion. Each \
has a plain heading in the request's language, and two to four questions, numbered across \
the whole outline.
{QUESTION_RULES}
unclear: null, unless readings of the request differ widely: then what to ask the user, and what \
you assume meanwhile."""
