import pytest

from research_services.environment import Environment
from tests.app.threads_lab import QUESTION, knows_the_chain
from tests.processes import run

DAMAGE = {
    "not a database": lambda data: b"These are notes. " * 100,
    "pages overwritten": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    "cut off": lambda data: data[:6000],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_research_and_deleting_go_on_and_forgetting_all_mends_it(lab, damage):
    knows_the_chain(lab)
    lab.ask(QUESTION, "t")
    library = Environment.load().home / "library.sqlite"
    library.write_bytes(damage(library.read_bytes()))
    knows_the_chain(lab)
    asked = run("ask", QUESTION, "--json")
    assert asked.json["status"] == "answered"
    assert asked.err.count("library.sqlite is damaged") == 1 and "checkpoints" not in asked.err
    assert run("delete", "t").status == 0
    listed = run("library", "list")
    assert listed.status == 1 and "research library forget --all" in listed.err
    assert run("library", "forget", "--all").status == 0
    assert run("library", "note", "Prefer primary sources.").status == 0
