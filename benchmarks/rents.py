"""The checks' case over files: every file is read into a table, and a query adds up a column."""

from tests.every_file import each, stated
from tests.lab import calculation, plan

FILES = 10
REQUEST = "Total the rent."
TOTAL = f"{sum(range(701, 701 + FILES)):,}"


def teach(lab, folder):
    folder.mkdir()
    for n in range(1, FILES + 1):
        (folder / f"u{n:02}.md").write_text(f"The tenant is Firm {n}. The rent is ${700 + n}.")
    total = calculation("What is the total rent?", "SELECT sum(rent) AS rent FROM Q1")
    lab.says("Plan", plan(each("tenant", "rent"), total, reply="Q1 Q2"))
    lab.says("Rows", stated)
    return str(folder.resolve())


def is_whole(result):
    rows = [len(table["rows"]) for table in result["tables"]]
    return result["status"] == "answered" and TOTAL in result["short_answer"] and FILES in rows
