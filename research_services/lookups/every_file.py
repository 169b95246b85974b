"""`each` and `compare`: the files are only counted here, so that no checkpoint holds their text."""

from research_core.document.places import FILES
from research_core.each.scope import subjects_of
from research_core.errors import WrongCall
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.sources.combined import Sources


async def every_file(sources: Sources, wanted: Wanted) -> Excerpts:
    if not (subjects := subjects_of(wanted.method, await sources.catalogue())):
        raise WrongCall("The files that the plan names are not there; give them with --docs.")
    return Excerpts([], sum(len(subject.files) for subject in subjects.values()), [FILES])
