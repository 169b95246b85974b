"""Indexing keeps to the run's time limit, and a resume carries it on."""

import time

from research_services.readers import formats
from tests.services.test_file_source import write


def test_indexing_stops_at_the_time_limit_and_a_resume_answers(lab, monkeypatch):
    write({f"{number:03}.txt": f"The toll of gate {number} is ${number}." for number in range(100)})
    skimmed, skim = [], formats.skim

    def slow_skim(data, name):
        skimmed.append(name)
        time.sleep(0.1)
        return skim(data, name)

    monkeypatch.setattr(formats, "skim", slow_skim)
    choices = {"docs": ["docs"], "model": "quotes", "max_seconds": 1}
    result = lab.ask("What is the toll in 099.txt?", "t", **choices).result
    assert (result["stop_reason"], "099.txt" in skimmed) == ("max_seconds", False)
    monkeypatch.setattr(formats, "skim", skim)
    assert "$99" in lab.resume("t", max_seconds=600).result["answer"]
