"""Resuming after a kill, reuse across threads, and how a long thread or a folder scales."""

import argparse
import json

from benchmarks.durability import folders, kills, reuse, scale

PARTS = {
    "kills": lambda options: kills.measure(kills.on_the_web, options.kills),
    "kills-in-files": lambda options: kills.measure(kills.in_files, options.kills),
    "reuse": lambda _: reuse.measure(),
    "searches": lambda options: scale.searches(options.searches),
    "follow-ups": lambda options: scale.follow_ups(options.follow_ups),
    "files": lambda options: folders.files(options.files),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--searches", type=int, default=300)
    parser.add_argument("--follow-ups", type=int, default=100)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    report = {name: PARTS[name](options) for name in options.only or PARTS}
    lines = (f"{part}, {name}: {value}" for part in report for name, value in report[part].items())
    print(json.dumps(report) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
