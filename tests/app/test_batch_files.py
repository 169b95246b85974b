"""Reading questions and writing answers, as people and spreadsheets save and open them."""

import csv
from pathlib import Path

import pytest

from research_app.batch import rows as reader
from research_app.batch.output import check_output, write_output
from research_app.batch.rows import InputRow, read_rows
from research_app.destination import Destination
from research_app.results import without_answer
from research_core.errors import ResearchError, WrongCall

ASKED = ["Who built Vell Bridge, and when?", "Wo liegt Köln; am Rhein?"]
A, B = ASKED


def read(name, content, encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return read_rows(Path(name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", f"\r\n {A} \r\n\r\n{B}"),
        ("q.txt", f"```text\n# For Monday\n{A}\n{B}\n```\n"),
        ("q.txt", f"Question\n{A}\n{B}\n"),
        ("q.txt", f"id\tquestion\n1\t{A}\n2\t{B}\n"),
        ("q.csv", f'question\n"{A}"\n{B}\n'),
        ("q.csv", f"question\n{A}\n{B}\n"),
        ("q.CSV", f'Open questions;\n;\nid; Question \n1;{A}\n;\n2;"{B}"\n'),
        ("q.csv", f'sep=,\n,question,,\n,"{A}",,\n,question,,\n,{B}\n'),
        ("q.csv", f'id,question\n1,"Who built Vell Bridge,\nand when?"\n2,{B}\n'),
        ("q.jsonl", f'{{"Question": "{A}"}}\n\n"{B}"\n'),
        ("q", f'{{"question": "{A}"}}\n{{"question": "{B}"}}\n'),
        ("q.json", f'[\n {{"question": "{A}"}},\n "{B}"\n]'),
    ],
)
def test_every_form_gives_the_same_questions(name, content, encoding):
    assert [(row.question, row.problem) for row in read(name, content, encoding)] == [
        (A, ""),
        (B, ""),
    ]


def test_a_bad_row_is_kept_with_its_line_and_its_cause():
    table = f"id,question\n1,\n2,{'x' * 4001}\n3,{A}\n4,/reject F1\n5,Why?\n"
    *bad, good = read("q.csv", table)
    assert (good.question, good.others, good.problem) == ("Why?", {"id": "5"}, "")
    causes = ["empty", "4,001 characters", "more cells", "an edit"]
    for line, (row, cause) in enumerate(zip(bad, causes, strict=True), 2):
        assert row.line == line and cause in row.problem
    lines = read("q.jsonl", '{"question": "Why?"}\n{"question": 3}\n{broken\n')
    assert [bool(row.problem) for row in lines] == [False, True, True]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.txt", " \n", "holds no question"),
        ("q.csv", "id,query\n1,Why?\n", "no column named question"),
        ("q.csv", 'id,question\n1,"Why?\n2,How?\n', "line 2 is never closed"),
        ("q.jsonl", '{"query": "Why?"}\n', 'no text under "question"'),
        ("q.xlsx", "PK\x03\x04", "save it as CSV"),
        ("q.txt", "Why?\n" * 4, "more than 3 rows"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(name, content, cause, monkeypatch):
    monkeypatch.setattr(reader, "MAX_ROWS", 3)
    with pytest.raises(WrongCall, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((f"{sign}SUM(A1)", f"'{sign}SUM(A1)") for sign in "=+-@"),
        ("\t\r\n =1+1", "'=1+1"),
        ("\x1b[0m=1+1", "'=1+1"),
        ("a;=1+1", "a;'=1+1"),
        ("-2+3", "'-2+3"),
        ("-12.5", "-12.5"),
    ],
)
def test_a_cell_never_becomes_a_formula(text, cell):
    row = InputRow(1, text, {text: text, "answer": "mine"})
    result = without_answer("t", "answered", "finished", text) | {"question": text}
    write_output(Destination(Path("out.csv")), [row], [(row, "done", result)])
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        (written,) = csv.DictReader(file)
    assert written[cell] == written["question"] == written["answer"] == cell
    assert written["input_answer"] == "mine"


def test_a_write_that_breaks_off_leaves_the_old_file(tmp_path):
    def outcomes():
        yield InputRow(1, A), "done", without_answer("t", "answered", "finished", "")
        raise OSError

    Path("out.jsonl").write_text("old")
    with pytest.raises(ResearchError, match="Cannot write"):
        write_output(Destination(Path("out.jsonl"), force=True), [], outcomes())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("out", ["q.csv", "link.csv", "out.xlsx", "missing/out.csv"])
def test_an_output_that_cannot_be_used_is_refused(out):
    Path("q.csv").write_text("question\nWhy?\n")
    Path("link.csv").symlink_to("q.csv")
    with pytest.raises(WrongCall):
        check_output(Destination(Path(out)), Path("q.csv"))
