"""The quality harness on tiny sets, against a scripted model."""

import json

import pytest

from benchmarks.quality import agreements, sets
from benchmarks.quality.__main__ import main
from benchmarks.quality.file_tools import FileTools
from benchmarks.quality.scoring import f1, same_number, scored
from benchmarks.quality.systems import read_reply
from tests.fakes.chat import bad_key, completion
from tests.fakes.langsmith import FakeLangSmith
from tests.lab import plan, reading

QUESTIONS = [
    {"id": "a", "question": "When did Vell Bridge open?", "answers": ["1931"], "support": ["d"]},
    {"id": "b", "question": "When did Vell Bridge close?", "answers": [], "support": []},
]
CORPUS = [{"id": "d", "title": "Vell Bridge", "text": "Vell Bridge opened in 1931."}]
CONTRACTS = [
    {
        "file": "c1.pdf",
        "effective_date": ["2001-03-26"],
        "jurisdiction": ["New York"],
        "party": ["Ann Lee", "Moss and Fern Inc."],
        "term": ["2 years"],
    },
    {"file": "c2.pdf", "effective_date": [], "jurisdiction": ["Delaware"], "party": [], "term": []},
]


@pytest.fixture
def measure(tmp_path, capsys):
    (tmp_path / "own").mkdir()

    def measure(*arguments, **parts):
        for name, rows in parts.items():
            (tmp_path / "own" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        main(["--data", str(tmp_path), "--json", *arguments])
        (report,) = json.loads(capsys.readouterr().out)
        return report

    return measure


def one_file(tmp_path, name, text):
    (tmp_path / "own/files").mkdir(parents=True)
    (tmp_path / "own/files" / name).write_text(text)


def test_other_questions_can_be_asked_of_a_sets_documents(lab, measure, tmp_path):
    (tmp_path / "other.jsonl").write_text(json.dumps(QUESTIONS[1]))
    lab.says("Plan", plan("When?"))
    other = "--questions", str(tmp_path / "other.jsonl")
    report = measure("--set", "own", *other, questions=QUESTIONS, corpus=CORPUS)
    assert [row["question"]["id"] for row in report["rows"]] == ["b"]


def test_a_right_and_a_wrong_answer_are_scored_and_filed(lab, measure, monkeypatch):
    lab.says("Plan", lambda call: plan(call.prompt.rpartition("Request: ")[2], reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "1931"))
    with FakeLangSmith() as langsmith:
        for name, value in langsmith.environment.items():
            monkeypatch.setenv(name, value)
        report = measure("--set", "own", "--langsmith", questions=QUESTIONS, corpus=CORPUS)
    scores = ("exact", "abstained", "wrong_as_complete", "gold_sources")
    assert [report[name]["percent"] for name in scores] == [100, 0, 50, 100]
    assert len(langsmith.examples) == 2


def test_repairs_are_counted_and_the_reader_is_priced_as_the_cheap_model(lab, measure):
    lab.chat.usage = (1_000, 100)
    lab.says("Plan", plan(QUESTIONS[0]["question"], reply="Q1"))
    lab.says(
        "Reading",
        lambda call: reading(call, "1888", quoting=["1931"]),
        lambda call: reading(call, "1931"),
    )
    report = measure("--set", "own", questions=QUESTIONS[:1], corpus=CORPUS)
    calls = len(lab.chat.calls)
    assert report["repairs"] == f"1 of {calls - 1} replies"
    assert (report["calls_in_a_row"], report["tokens"]) == (calls, 1_100 * calls)
    strong = sum(call.model == lab.chat.calls[0].model for call in lab.chat.calls)
    assert report["dollars"] == pytest.approx(strong * 0.003 + (calls - strong) * 0.00015)


@pytest.mark.parametrize(("flags", "reads"), [((), 2), (("--remember",), 1)])
def test_questions_share_the_library_only_if_asked(lab, measure, flags, reads):
    lab.says("Plan", plan(QUESTIONS[0]["question"], reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "1931"))
    twice = [QUESTIONS[0], QUESTIONS[0] | {"id": "again"}]
    report = measure("--set", "own", "--concurrency", "1", *flags, questions=twice, corpus=CORPUS)
    assert report["exact"]["percent"] == 100 and len(lab.prompts("Reading")) == reads


def test_the_agent_uses_its_tools_and_only_the_judge_sees_gold(lab, measure, tmp_path):
    one_file(tmp_path, "tolls.csv", "bridge,toll\nVell,3\nOrr,4\n")
    question = {"id": "t", "question": "Total?", "answers": ["sum = 7"], "kind": "analysis"}

    def reply(call):
        last = call.body["messages"][-1]
        if call.schema:
            return {"reason": "Compared.", "right": "Answer: 7" in call.prompt}
        if last["role"] == "tool":
            return f"Partial Answer: {last['content'].split()[-1]}"
        asked = {"name": "sql", "arguments": '{"statement": "SELECT sum(toll) FROM t_tolls"}'}
        response = completion("")
        calls = [{"id": "1", "type": "function", "function": asked}]
        response.body["choices"][0]["message"]["tool_calls"] = calls
        return response

    lab.chat.reply = reply
    run = ("--set", "own", "--system", "file-agent", "--out", "saved.jsonl")
    report = measure(*run, questions=[question | {"file": "tolls.csv"}])
    assert report["right_but_partial"]["percent"] == 100 and report["calls_in_a_row"] == 2
    assert ["sum = 7" in str(call.body) for call in lab.chat.calls] == [False, False, True]
    assert measure("--rescore", "saved.jsonl") == report and len(lab.chat.calls) == 4
    with pytest.raises(SystemExit):
        measure("--set", "own", "--relay", "same", "--judge", "same")


def test_a_summary_scores_its_share_of_the_reference(lab, measure, tmp_path):
    one_file(tmp_path, "talk.txt", "Ann: We paint it red.\n\nBob: In May.")
    gold = {"answers": ["They chose red. Work starts in May."], "kind": "whole", "file": "talk.txt"}
    verdict = {"reason": "", "points": [1, 1, 9], "right": True}
    lab.chat.reply = lambda call: verdict if call.schema else "Red."
    questions = [{"id": "m", "question": "Sum it up."} | gold]
    report = measure("--set", "own", "--system", "whole-text", questions=questions)
    assert report["points"]["percent"] == 50 and "Bob: In May." in lab.chat.calls[0].system


def test_answers_outlast_a_judge_that_fails(lab, measure, tmp_path, capsys):
    one_file(tmp_path, "talk.txt", "Ann: We paint it red.")
    gold = {"answers": ["They chose red."], "kind": "whole", "file": "talk.txt"}
    lab.chat.reply = lambda call: bad_key() if call.schema else "Red."
    run = ("--set", "own", "--system", "whole-text", "--out", "saved.jsonl")
    with pytest.raises(SystemExit):
        measure(*run, questions=[{"id": "m", "question": "Sum it up."} | gold])
    assert "--rescore saved.jsonl" in capsys.readouterr().err
    lab.chat.reply = lambda call: {"reason": "", "points": [1], "right": True}
    assert measure("--rescore", "saved.jsonl")["points"]["percent"] == 100


def test_the_agents_tools_give_pages_and_read_nothing_else(tmp_path):
    one_file(tmp_path, "log.csv", "note\n" + "nothing new\n" * 400 + "The toll rose\n")
    tools = FileTools(tmp_path / "own/files", tmp_path / "cache")
    assert tools.grep("TOLL", ["*"]) == "p2: The toll rose"
    assert "toll" in tools.show(["log.csv"], [-1]) and "toll" not in tools.show(["log.csv"], [1])
    assert tools.grep("new", ["*"], most=1) == "p1: nothing new\n(399 more matches)"
    assert tools.grep("new", ["*"], context=2, most=1000).count("nothing new") == 400
    assert "Permission Error" in tools.sql(f"FROM '{tmp_path}/own/files/log.csv'")


def test_halves_share_no_company():
    files = ["A_1.pdf", "A_2.pdf", "B_1.pdf", "C_1.pdf"]
    rows = [{"file": file, "pages": [1]} for file in files]
    assert [sets.half(rows, half) for half in sets.HALVES] == [rows[:2], rows[2:]]


@pytest.mark.parametrize(
    ("second_row", "expected"), [("not stated | Delaware", 1), ("1 May 2020 | Ohio", 10 / 13)]
)
def test_fields_are_scored_however_they_are_spelled(second_row, expected):
    reply = (
        "| File | Effective date | Jurisdiction | Parties | Term |\n|-|-|-|-|-|\n"
        "| c1.pdf | 26th day of March, 2001 | the laws of the State of New York | "
        "ANN LÉE; Moss & Fern, Inc., an Ohio corporation | twenty-four (24) months |\n"
        f"| c2.pdf | {second_row} | | n/a |"
    )
    scores = agreements.score(agreements.questions(CONTRACTS)[0], read_reply(reply))
    assert scores["f1"] == pytest.approx(expected)


def test_lists_and_counts_have_recall_and_precision():
    _, listing, _, counting = agreements.questions(CONTRACTS)
    too_many = {"right": False, "recall": 1, "precision": 0.5}
    assert agreements.score(listing, read_reply("Answer: c1.pdf, c2.pdf")) == too_many
    assert agreements.score(counting, read_reply("Answer: two")) == too_many
    assert agreements.score(listing, read_reply("Not c2.pdf.\nAnswer: c1.pdf"))["right"]


def test_f1_counts_shared_words_whatever_the_accents_and_dates():
    assert f1("The Lake District", "lake district, Cumbria") == pytest.approx(0.8)
    assert f1("Nîmes, May 5th, 1934", "nimes 1934-05-05") == 1 > f1("6 May 1934", "5 May 1934")


@pytest.mark.parametrize(
    ("answer", "right"),
    [("-8.99%", True), ("a fall of 9.0% in 2019", True), ("8.99%", False), ("-8.5%", False)],
)
def test_a_number_must_match_in_size_and_sign(answer, right):
    assert same_number(answer, {"answers": ["-8.99"], "scale": "percent"}) is right


@pytest.mark.anyio
async def test_a_wrong_summary_counts_as_complete_though_it_has_no_short_answer():
    class Refusing:
        async def summary(self, question, said):
            return {"right": False, "points": 0.0}, "It has no point of the reference."

    question = {"kind": "whole", "file": "a.txt"}
    row = {"question": question, "status": "answered", "answer": "", "tables": [], "said": "Hm."}
    assert (await scored(row, Refusing()))["scores"]["wrong_as_complete"]
