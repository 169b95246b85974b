"""Can the plan language say what a set's gold decomposition says? For sets without documents."""

from datetime import date

from agents.orchestrator.proposals import proposals_in
from prompts.plan import PlanRequest
from research_core.document.contents import empty_document, with_ancestors
from research_core.document.edits import Edits
from research_core.document.places import Places
from research_core.document.plan import file_plan
from research_core.document.questions import repeats
from research_core.limits import Allowance
from research_core.settings import parse_settings


async def planned(driver, question, choices):
    """A plan counts when code accepts it whole, it needs no second look, and it fans out."""
    document = empty_document() | {"requests": [question["question"]]}
    model = await driver.services.model(parse_settings(choices))
    plan = await model.reply(PlanRequest(document=document, today=date.today()), Allowance())
    edits = Edits(document)
    asked = plan.lookups, plan.calculations
    file_plan(edits, proposals_in(edits, Places(), *asked, about_now=plan.about_now))
    filed = edits.document["open_questions"]
    chained = any(len(with_ancestors(edits.document, [q["id"]])) > 1 for q in filed)
    gold_chained = any(step.get("depends_on") for step in question["steps"])
    fans_out = any(map(repeats, filed)) or len(filed) > 2
    accepted = not edits.refused and not plan.look_again
    return {
        "question": question["question"],
        "plan": [f"{q['id']} ({q['kind']}) {q['template']}" for q in filed],
        "gold": [step["question"] for step in question["steps"]],
        "expressed": accepted and fans_out and (chained or not gold_chained),
    }
