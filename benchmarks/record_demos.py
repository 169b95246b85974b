"""Record the demos again, from a model that answers the product's real prompts through the relay.

python -m benchmarks.record_demos FOLDER [CASE]...

Requests wait in FOLDER for their replies (see docs/models.md), and a request that is already
answered there is not asked again. A recording is replaced only when its run meets the case's
expected outcome.
"""

import argparse
import asyncio
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.relay import Relay
from research_app.demos import check, fingerprint, play
from research_services.demos import cases
from research_services.environment import Environment

PATIENCE = "3600"  # seconds


async def record(case, base_url, draft):
    """Returns how the run fell short of the case."""
    environment = Environment(
        {
            "OPENAI_BASE_URL": base_url,
            "RESEARCH_MODEL": "relay",
            "RESEARCH_RECORD": str(draft),
            "RESEARCH_MODEL_TIMEOUT": PATIENCE,
            "RESEARCH_MAX_SECONDS": PATIENCE,
        }
    )
    route = []
    async for event in play(case.name, environment, live=True):
        if event["type"] == "step":
            route.append(event["node"])
            print(f"{case.name}: {event['node']}: {event['line']}", file=sys.stderr, flush=True)
    print(event["result"]["answer"], file=sys.stderr, flush=True)
    checked = check(case, route, event["result"], live=True)
    problems = [problem for each in checked.values() for problem in each]
    if not problems:
        header, *replies = draft.read_text(encoding="utf-8").splitlines()
        label = f"model-written, from samples {fingerprint(case)}"
        lines = [json.dumps(json.loads(header) | {"label": label}), *replies]
        case.recording.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return problems


async def record_all(chosen, folder):
    with Relay(folder) as relay, tempfile.TemporaryDirectory() as drafts:
        runs = [record(case, relay.base_url, Path(drafts, case.name)) for case in chosen]
        return dict(zip((case.name for case in chosen), await asyncio.gather(*runs), strict=True))


def main():
    known = {case.name: case for case in cases()}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("case", nargs="*", help=f"{', '.join(known)}; all unless named")
    parser.add_argument("--json", action="store_true", help="print each case's problems as JSON")
    options = parser.parse_args()
    if unknown := set(options.case) - set(known):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    chosen = [known[name] for name in dict.fromkeys(options.case or known)]
    outcomes = asyncio.run(record_all(chosen, options.folder))
    lines = [
        f"{name}: not recorded. {' '.join(problems)}" if problems else f"{name}: recorded"
        for name, problems in outcomes.items()
    ]
    print(json.dumps(outcomes) if options.json else "\n".join(lines))
    return 1 if any(outcomes.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
