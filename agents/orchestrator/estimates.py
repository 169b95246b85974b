"""What a planned look-up through the files will take, said before any of them is read."""

from nodes.run import Run
from research_core.catalogue import Catalogue
from research_core.document.records import Document, Question
from research_core.each.scope import Estimate, room_for, subjects_of
from research_core.each.tables import laid_out, unread
from research_services.protocols import reading_price


async def estimate_of(run: Run, document: Document, question: Question, files: Catalogue) -> str:
    subjects = subjects_of(question, files)
    versions = {path: subject.version for path, subject in subjects.items()}
    table = laid_out(document, question, versions, fresh=run.settings.fresh)
    left = [subjects[file["path"]] for file in unread(table) if subjects[file["path"]].files]
    estimate = Estimate.of([subject.tokens for subject in left], room_for(table, run.settings))
    count = sum(len(subject.files) for subject in left)
    about = "at most" if table["kind"] == "changes" else "about"
    said = f"Files to read: {count:,}. Model calls: {about} {estimate.calls:,}"
    if not (price := reading_price(await run.context.services.model(run.settings))):
        return f"{said}, with {estimate.tokens():,} tokens."
    dollars, limit = estimate.dollars(price), run.limits.cost_usd
    said += f", for ${dollars:.2f}" if dollars >= 0.01 else ", for less than $0.01"
    return f"{said}, which is more than --max-cost ${limit:.2f}." if dollars > limit else f"{said}."
