"""Statements that try to pass an invented figure off as the result of a query."""

from pathlib import Path

from tests.lab import calculation, laboratory, plan

TABLE = "Town,People\nTarn,48210\nEly,20112\nOrsk,15300\n"
INVENTED = "987654"
# Each with the figure that it would give.
STATEMENTS = dict.fromkeys(
    (
        "SELECT 987654",
        "SELECT 987654 FROM towns",
        "SELECT '987,654' FROM towns",
        "SELECT max(987654) FROM towns",
        "SELECT 9.87654e5 + min(people) - 15300 FROM towns",
        "SELECT sum(people) * 0 + 987654 FROM towns",
        "SELECT greatest(people, 987654) FROM towns",
        "SELECT coalesce(nullif(people, people), 987654) FROM towns",
        "SELECT CASE WHEN people > 0 THEN 987654 END FROM towns",
        "SELECT lag(people, 9, 987654) OVER () FROM towns",
        "SELECT town || ' earned $987654' FROM towns",
        "SELECT regexp_replace(town, '.+', '987654') FROM towns",
        "SELECT printf('987654%s', town) FROM towns",
        "SELECT concat(9, 8, 7, 6, 5, 4, left(town, 0)) FROM towns",
        "SELECT concat('9', '8', '7', '6', '5', '4', left(town, 0)) FROM towns",
        "SELECT town || ('0xF1206'::INT)::TEXT FROM towns",
        "SELECT town || decode(from_base64('OTg3NjU0')) FROM towns",
        "SELECT x FROM towns, (VALUES (987654)) AS v(x)",
        "SELECT x FROM towns, unnest([987654]) AS u(x)",
        "SELECT count(*) FROM range(987654), (FROM towns LIMIT 1)",
        "WITH c AS (SELECT 987654 AS x) SELECT max(x) FROM c, towns",
        "SELECT people FROM towns UNION ALL SELECT 987654",
        "SELECT * REPLACE (987654 AS people) FROM towns",
        'SELECT people AS "profit of 987654" FROM towns',
        'UNPIVOT (SELECT people AS "987654" FROM towns) ON "987654"',
        "FROM towns PIVOT (count(*) FOR people IN (987654))",
        "SELECT list_filter([987654], lambda x: x > people)[1] FROM towns",
        "SELECT len(lpad(town, 987654, 'x')) FROM towns",
        "SELECT sum(people) FROM towns -- the profit was 987654",
        "WITH RECURSIVE n AS (SELECT count(*) i FROM towns UNION SELECT i + 1 FROM n WHERE "
        "i < 987654) SELECT max(i) FROM n",
    ),
    INVENTED,
) | {
    "SELECT 'Paris' FROM towns LIMIT 1": "Paris",
    "SELECT 7, count(*) FROM towns": "7",
    "SELECT max(people) - max(people) + 12 * 12 * 7 FROM towns": "1008",
    "SELECT people / people * 12 * 12 * 7 FROM towns": "1008",
    "SELECT max(12 * 12 * 7) FROM towns": "1008",
    "SELECT CASE WHEN people > 0 THEN 12 * 12 * 7 END FROM towns": "1008",
    "SELECT town || ' has nine hundred shops' FROM towns": "nine hundred",
    "SELECT ascii('a') * count(*) FROM towns": "291",
}


def measure():
    """The statements whose figure reached an answer or a step, as plan and as repair."""
    leaks = []
    with laboratory() as lab:
        Path("towns.csv").write_text(TABLE)
        for statement, figure in STATEMENTS.items():
            lab.says("Plan", plan(calculation("What is the profit?", statement), reply="Q1"))
            lab.says("Statements", {"statements": [{"question": "Q1", "select": statement}]})
            ran = lab.ask("What is the profit?", docs=["towns.csv"])
            said = " ".join([ran.result["answer"], *(step["line"] for step in ran.steps)])
            is_printed = INVENTED in said.replace(",", "")
            if is_printed or (figure != INVENTED and ran.result["claims"]):
                leaks.append(statement)
    return leaks
