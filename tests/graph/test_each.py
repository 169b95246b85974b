"""An `each` look-up reads every file once, and its table has a quote behind every cell."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from research_app.terminal.answer import for_a_screen
from tests.app.threads_lab import hang_model
from tests.every_file import FIELDS, each, files_read, plan_table, stated, units
from tests.fakes.chat import error
from tests.folders import folder
from tests.lab import calculation, draft, lines, outline, plan, verdicts
from tests.processes import Command, run, wait_until

ASK = "Give the tenant and the rent of every lease."
FILLER = " ".join(f"Clause {n} is about the upkeep of the common parts." for n in range(500))


def rows(ran):
    return ran.result["tables"][-1]["rows"]


def stored(thread):
    """Every checkpoint and write of the thread."""
    both = "SELECT type, value FROM writes UNION ALL SELECT type, checkpoint FROM checkpoints"
    with closing(sqlite3.connect(f"home/threads/{thread}/checkpoints.sqlite")) as saved:
        return [zlib.decompress(v) if "zlib" in kind else v for kind, v in saved.execute(both)]


def test_every_file_is_read_once_for_all_fields_and_each_cell_cites_its_line(lab):
    plan_table(lab, *FIELDS)
    docs = folder(a="The tenant is Alder. The rent is $40.", b="The tenant is Lumen. No more.")
    ran = lab.ask(ASK, docs=docs)
    assert lab.schemas == ["Plan", "Rows", "Rows"]
    assert ran.result["status"] == "answered"
    assert ran.result["tables"][0]["columns"] == ["File", "Tenant", "Rent"]
    assert rows(ran) == [["a.md", "Alder", "$40"], ["b.md", "Lumen", None]]
    assert "| b.md | Lumen [2] | not stated |" in ran.result["answer"]
    assert "> The rent is $40." in ran.result["answer"]
    assert ran.result["coverage"]["read_whole"] == 2


def test_default_limits_let_200_files_through_in_few_steps_with_progress(lab):
    plan_table(lab, *FIELDS)
    ran = lab.ask(ASK, docs=units(200))
    assert (ran.result["status"], len(rows(ran)), len(set(files_read(lab)))) == (
        "answered",
        200,
        200,
    )
    assert len(ran.steps) < 40
    progress = [(e["done"], e["total"]) for e in ran.events if e.get("notice") == "Reading files"]
    assert progress == [(done, 200) for done in range(1, 201)]


def test_the_plan_states_the_files_and_the_estimate_before_any_is_read(lab):
    plan_table(lab, *FIELDS)
    review = lab.ask(ASK, docs=units(12), review=True).result["review"]
    estimate = "Files to read: 12. Model calls to read and check them: about 12 to 24, for "
    assert estimate in review["plan"][0]
    assert lab.schemas == ["Plan"]


def test_the_estimate_covers_a_claim_check_for_every_read(lab):
    plan_table(lab, "tenant")
    lab.says("Rows", {"rows": [[{"field": "tenant", "value": "a company", "lines": [1]}]]})
    lab.says("ClaimCheck", verdicts)
    ran = lab.ask(ASK, docs=units(3))
    (planned,) = (step["line"] for step in ran.steps if step["kind"] == "planned")
    assert "about 3 to 6" in planned and planned.endswith("Planning and writing are extra.")
    assert sorted(lab.schemas) == [*["ClaimCheck"] * 3, "Plan", *["Rows"] * 3]


def test_the_text_of_a_file_is_not_kept_in_the_thread(lab):
    plan_table(lab, *FIELDS)
    lab.ask(ASK, "t", docs=units(3, "It is quiet. It is light. A heron nests on the roof."))
    assert any(b"The rent is $701" in value for value in stored("t"))
    assert not any(b"heron" in value for value in stored("t"))


def test_an_ordinary_file_is_one_read_unless_the_window_is_set(lab):
    plan_table(lab, *FIELDS)
    lab.ask(ASK, docs=folder(a=FILLER))
    assert lab.schemas == ["Plan", "Rows"]


def test_a_long_file_is_read_to_its_end_and_windows_that_differ_are_settled(lab):
    def last_if_settling(call):
        (row,) = stated(call)["rows"]
        return {"rows": [row[-1:] if "all over the file" in call.prompt else row]}

    plan_table(lab, *FIELDS)
    lab.says("Rows", last_if_settling)
    text = f"The rent is $40. {FILLER} The tenant is Alder. The rent is $45."
    assert rows(lab.ask(ASK, docs=folder(a=text), context_tokens=9_000)) == [
        ["a.md", "Alder", "$45"]
    ]
    assert all(f"Clause {n} is" in "".join(lab.prompts("Rows")) for n in range(500))


def test_a_server_with_a_small_window_is_still_shown_every_line(lab):
    too_long = error(400, "This model's maximum context length is 4096 tokens.")
    served = []
    plan_table(lab, *FIELDS)
    lab.says(
        "Rows", lambda c: too_long if len(c.prompt) > 12_000 else served.append(c) or stated(c)
    )
    ran = lab.ask(ASK, docs=folder(a=f"{FILLER} The tenant is Alder."))
    assert rows(ran) == [["a.md", "Alder", None]]
    assert all(any(f"Clause {n} is" in call.prompt for call in served) for n in range(500))


def test_an_invented_figure_is_sent_back_once_and_then_its_cell_is_not_read(lab):
    plan_table(lab, *FIELDS)
    lab.says("Rows", {"rows": [[{"field": "rent", "value": "$99", "lines": [1]}]]})
    ran = lab.ask(ASK, docs=folder(a="The rent is $40."))
    assert lab.schemas.count("Rows") == 2
    assert (ran.result["status"], rows(ran)) == ("partial", [["a.md", None, "not read"]])
    assert "99" not in ran.result["answer"]


def test_a_value_in_the_readers_own_words_must_follow_from_its_line(lab):
    plan_table(lab, "pets")
    lab.says("Rows", {"rows": [[{"field": "pets", "value": "always welcome", "lines": [1]}]]})
    lab.says("ClaimCheck", lambda call: verdicts(call, "always welcome"))
    ran = lab.ask(ASK, docs=folder(a="No pets may be kept.", b="Pets are always welcome."))
    assert rows(ran) == [["a.md", "not read"], ["b.md", "always welcome"]]


def test_a_miscounted_line_still_leads_to_the_quote(lab):
    plan_table(lab, "tenant")
    lab.says("Rows", {"rows": [[{"field": "tenant", "value": "Alder", "lines": [1]}]]})
    assert (
        "> The tenant is Alder."
        in lab.ask(ASK, docs=folder(a="Hello. The tenant is Alder.")).result["answer"]
    )


def test_a_file_that_cannot_be_opened_has_a_row_that_says_so(lab):
    plan_table(lab, *FIELDS)
    ran = lab.ask(ASK, docs=folder(a="The tenant is Alder.", **{"b.pdf": "%PDF-1.4 broken"}))
    assert ran.result["status"] == "partial"
    assert rows(ran) == [["a.md", "Alder", None], ["b.pdf", "not read", "not read"]]


def test_files_that_all_say_nothing_are_a_complete_answer(lab):
    plan_table(lab, "pets")
    ran = lab.ask(ASK, docs=units(2))
    assert (ran.result["status"], [row[1] for row in rows(ran)]) == ("answered", [None, None])


@pytest.mark.parametrize("limit", [{"max_cost": 0.03}, {"max_model_calls": 12}])
def test_a_limit_gives_the_rows_so_far_and_a_resume_reads_only_the_rest(lab, limit):
    plan_table(lab, *FIELDS)
    lab.chat.usage = (2_000, 1_000)
    ran = lab.ask(ASK, "t", docs=units(60), **limit)
    read = [row for row in rows(ran) if row[1] != "not read"]
    assert (ran.result["status"], ran.result["stop_reason"]) == ("partial", *limit)
    assert 0 < len(read) == len(files_read(lab)) < len(rows(ran)) == 60
    assert f"{len(read)} of 60" in ran.result["answer"].split("|")[0]
    assert ran.result["usage"]["cost_usd"] <= limit.get("max_cost", 1)
    resumed = lab.resume("t", max_cost=1, max_model_calls=100)
    assert resumed.result["status"] == "answered"
    assert files_read(lab) == [row[0] for row in rows(resumed)]


def test_a_killed_run_reads_no_finished_file_again(lab):
    plan_table(lab, *FIELDS)
    last = hang_model(lab, lambda call: call.schema == "Rows" and "u0012" in call.prompt)
    command = Command("ask", ASK, "--docs", units(12)[0], "--thread", "t")
    assert last.reached.wait(60)
    wait_until(lambda: sum(b"unsure" in value for value in stored("t")) == 11)
    command.send().wait()
    last.released.set()
    resumed = lab.resume("t")
    assert [row[1] for row in rows(resumed)] == [f"Firm {n}" for n in range(1, 13)]
    assert files_read(lab) == [*(row[0] for row in rows(resumed)), "u0012.md"]
    assert resumed.result["usage"]["model_calls"] == 13


def test_a_follow_up_reads_only_the_new_column_and_then_only_the_new_files(lab):
    plan_table(lab, *FIELDS)
    lab.ask(ASK, "t", docs=units(3))
    lab.chat.calls.clear()
    plan_table(lab, "tenant", "rent", "deposit", first=2)
    assert rows(lab.ask("Add the deposit.", "t"))[0] == ["u0001.md", "Firm 1", "$701", "$5001"]
    assert {prompt.rpartition("Fields:\n")[2] for prompt in lab.prompts("Rows")} == {"- deposit"}
    assert (
        "rent: a month" in lab.prompts("Plan")[0]
        and "$701" not in lab.prompts("Plan")[0].rpartition("Research so far")[2]
    )

    lab.chat.calls.clear()
    folder(u0002="The tenant is Heir. The rent is $9.", u0004="The tenant is Newcomer.")
    Path("files/u0003.md").unlink()
    plan_table(lab, "tenant", "rent", "deposit", first=3)
    ran = lab.ask("The folder has changed; once more.", "t")
    assert files_read(lab) == ["u0002.md", "u0004.md"]
    assert [row[1] for row in rows(ran)] == ["Firm 1", "Heir", "Newcomer"]


def test_a_rejected_cell_is_read_again_without_its_line(lab):
    plan_table(lab, *FIELDS)
    first = lab.ask(ASK, "t", docs=units(2))
    (wrong,) = (f["id"] for f in first.document["findings"] if "$701" in f["quote"])
    assert rows(lab.ask(f"/reject {wrong}", "t"))[0] == ["u0001.md", "Firm 1", "not read"]
    lab.chat.calls.clear()
    assert rows(lab.resume("t"))[0] == ["u0001.md", "Firm 1", None]
    assert files_read(lab) == ["u0001.md"]


def test_a_timeline_is_in_order_with_dates_from_the_text_or_the_files_name(lab):
    dates = {"The roof": "2022-03-14", "On 2 January": "2022-01-02", "The gate": "2021-11-05"}

    def events(call):
        found = [(n, t, d) for n, t in lines(call).items() for s, d in dates.items() if s in t]
        return {
            "rows": [
                [
                    {"field": "date", "value": day, "lines": [n]},
                    {"field": "event", "value": t, "lines": [n]},
                ]
                for n, t, day in found
            ]
        }

    plan_table(lab, "date", "event", part="event")
    lab.says("Rows", events)
    files = {
        "a-2022-03-14": "The roof was mended. On 2 January a pipe burst.",
        "b": "The gate was hung on the 5th day of November, 2021.",
        "c": "Nothing happened.",
    }
    ran = lab.ask("Give a timeline.", docs=folder(**files))
    assert [(row[0], row[2]) for row in rows(ran)] == [
        ("2021-11-05", "b.md"),
        ("2022-01-02", "a-2022-03-14.md"),
        ("2022-03-14", "a-2022-03-14.md"),
    ]
    assert ran.result["status"] == "answered"


def note_on_each_line(call):
    return {
        "notes": [{"note": f"Noted: {t}", "lines": [n]} for n, t in lines(call).items() if "!" in t]
    }


def test_a_summary_is_written_from_notes_on_all_of_a_long_file(lab):
    lab.says("Plan", plan(each(ask="What was decided?"), reply="Q1"))
    lab.says("Notes", note_on_each_line)
    lab.says("Draft", lambda call: draft(call, ""))
    ran = lab.ask("Sum it up.", docs=folder(a=f"We keep the name! {FILLER} We sell the boat!"))
    sizes = [len(prompt) for prompt in lab.prompts("Notes")]
    assert len(sizes) > 1 and min(sizes) > max(sizes) / 2
    assert ran.result["answer"].startswith(
        "Noted: We keep the name! [1] Noted: We sell the boat! [1]"
    )
    assert (ran.result["status"], ran.result["tables"]) == ("answered", [])


@pytest.mark.parametrize("context_tokens", [9_000, 2_000])
def test_code_counts_the_files_of_each_theme(lab, context_tokens):
    def by_subject(call):
        return {
            "themes": [
                {
                    "name": name,
                    "notes": [n for n, text in lines(call).items() if name.lower() in text],
                }
                for name in ("Parking", "Noise", "Ghosts")
            ]
        }

    lab.says("Plan", plan(each(ask="What are the themes?")))
    lab.says("Notes", note_on_each_line)
    lab.says("Themes", by_subject)
    noise = "There is noise from the yard at night! The noise wakes the whole house!"
    files = {f"n{n}": noise + " There is no parking!" * (n < 4) for n in range(20)}
    ran = lab.ask("What are the main themes?", docs=folder(**files), context_tokens=context_tokens)
    assert [row[:2] for row in rows(ran)] == [["Noise", 20], ["Parking", 4]]
    assert (lab.schemas.count("Themes") > 1) == (context_tokens == 2_000)
    assert "# Theme: Parking" in lab.prompts("Draft")[0]


def test_a_value_that_drops_a_word_of_its_line_is_checked(lab):
    plan_table(lab, "dogs")
    lab.says("Rows", {"rows": [[{"field": "dogs", "value": "Dogs allowed", "lines": [1]}]]})
    lab.says("ClaimCheck", lambda call: verdicts(call, "Dogs allowed"))
    result = lab.ask(ASK, docs=folder(a="Dogs are not allowed.")).result
    assert result["status"] != "answered" and "Dogs allowed" not in result["answer"]


def test_a_cell_that_leaves_its_not_behind_is_checked(lab):
    plan_table(lab, "dogs")
    lab.says("Rows", {"rows": [[{"field": "dogs", "value": "allowed", "lines": [1]}]]})
    lab.ask(ASK, docs=folder(a="Dogs aren't allowed."))
    assert "ClaimCheck" in lab.schemas


def test_a_count_over_files_of_which_one_was_not_read_is_partial(lab):
    lab.says("Rows", stated)
    count = calculation("How many leases?", "SELECT count(tenant) AS leases FROM Q1")
    lab.says("Plan", plan(each("tenant"), count, reply="Q2"))
    units(2)
    result = lab.ask("How many leases?", docs=folder(**{"b.pdf": "%PDF-1.4 broken"})).result
    assert (result["status"], result["short_answer"]) == ("partial", "2")


def test_items_that_no_file_holds_count_to_zero(lab):
    lab.says("Rows", {"rows": []})
    count = calculation("How many floods?", "SELECT count(*) AS floods FROM Q1")
    lab.says("Plan", plan(each("date", part="flood"), count, reply="Q2"))
    result = lab.ask("How many floods?", docs=units(2)).result
    assert (result["status"], result["short_answer"]) == ("answered", "0")


def test_a_file_too_dear_to_read_does_not_keep_the_others_unread(lab):
    plan_table(lab, "tenant")
    ran = lab.ask(ASK, docs=folder(a=FILLER * 20, b="The tenant is Alder."), max_cost=0.03)
    assert rows(ran) == [["a.md", "not read"], ["b.md", "Alder"]]
    assert (ran.result["stop_reason"], files_read(lab)) == ("max_cost", ["b.md"])


def test_an_exported_thread_keeps_its_table(lab):
    plan_table(lab, *FIELDS)
    first = lab.ask(ASK, "t", docs=units(2))
    assert run("export", "t", "--out", "t.md").status == 0
    assert run("import", "t.md", "--as", "copy").status == 0
    lab.chat.calls.clear()
    plan_table(lab, *FIELDS)
    assert rows(lab.ask("Once more.", "copy", docs=[str(Path("files").resolve())])) == rows(first)
    assert lab.schemas == ["Plan"]


def test_a_note_with_an_invented_figure_gives_way_to_its_lines(lab):
    lab.says("Plan", plan(each(ask="What was decided?")))
    lab.says("Notes", {"notes": [{"note": "They sell 7,777 boats.", "lines": [1]}]})
    result = lab.ask("Sum it up.", docs=folder(a="We sell the boats.")).result
    assert lab.schemas.count("Notes") == 1
    assert "F1 We sell the boats." in lab.prompts("Draft")[0]
    assert "7,777" not in str(result)  # bare digits may turn up in a file's version


@pytest.mark.parametrize(("value", "kept"), [("2001-04-18", True), ("2001-04-19", False)])
def test_a_date_in_unusual_words_needs_its_day_and_year_in_the_line(lab, value, kept):
    plan_table(lab, "date")
    lab.says("Rows", {"rows": [[{"field": "date", "value": value, "lines": [1]}]]})
    ran = lab.ask(ASK, docs=folder(a="Made this eighteenth day of April 2001."))
    assert (value in ran.result["answer"]) == kept


def test_in_a_report_each_table_stands_in_its_section(lab):
    lab.says("Rows", stated)
    dearest = calculation("Dearest", "SELECT tenant, pets FROM Q1 ORDER BY rent DESC")
    lab.says("Outline", outline(Terms=[each(*FIELDS, "pets")], Income=[dearest]))
    answer = lab.ask("Report on the leases.", docs=units(2), length="report").result["answer"]
    summary, terms, income = answer.split("\n## ")[1:4]
    assert "| ---" not in summary
    assert "| File | Tenant | Rent | Pets |" in terms
    assert any("do not repeat it: Tenant | Pets" in text for text in lab.prompts("SectionDraft"))
    assert "| Tenant | Pets |\n| --- | --- |\n| Firm 2 | not stated |" in income


def test_a_screen_shows_a_long_table_without_its_pages_of_references(lab):
    plan_table(lab, *FIELDS)
    short, long = (lab.ask(ASK, docs=units(count)).result for count in (2, 60))
    assert for_a_screen(short) == short["answer"]
    assert "| u0060.md | Firm 60 [60] |" in for_a_screen(long)
    assert "The rent is" not in for_a_screen(long)
    assert f"research show {long['thread']} --out" in for_a_screen(long)


def test_an_outage_midway_keeps_the_rows_that_were_paid_for(lab, monkeypatch):
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "0.1")
    plan_table(lab, *FIELDS)
    lab.says("Rows", lambda call: error(503) if "u0002" in call.prompt else stated(call))
    ran = lab.ask(ASK, "t", docs=units(3))
    assert (ran.result["status"], ran.result["stop_reason"]) == ("partial", "fault")
    assert [row[1] for row in rows(ran)] == ["Firm 1", "not read", "Firm 3"]
    lab.chat.calls.clear()
    lab.says("Rows", stated)
    assert (lab.resume("t").result["status"], files_read(lab)) == ("answered", ["u0002.md"])


def test_with_no_model_a_table_says_what_it_needs(lab):
    plan_table(lab, *FIELDS)
    lab.ask(ASK, "t", docs=units(2), max_model_calls=2)
    result = lab.resume("t", model="quotes", max_model_calls=9).result
    assert "needs a model" in result["answer"]
    assert "No evidence" not in result["answer"]


def test_only_a_column_of_plain_numbers_holds_numbers(lab):
    plan_table(lab, "size", "start")
    files = {"a": "The size is 40. The start is 2003.", "b": "The size is 55. The start is May."}
    assert rows(lab.ask(ASK, docs=folder(**files))) == [["a.md", 40, "2003"], ["b.md", 55, "May"]]
