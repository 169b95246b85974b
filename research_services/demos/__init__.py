"""The scripted cases. Each folder here holds case.toml, recording.jsonl and its sample pages."""

from research_services.demos.case import DEMO_NOTICE, SAMPLES, Case, case_named, cases

__all__ = ["DEMO_NOTICE", "SAMPLES", "Case", "case_named", "cases"]
