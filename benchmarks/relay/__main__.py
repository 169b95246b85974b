"""An OpenAI-compatible server whose replies are files, written by a model at a shell.

python -m benchmarks.relay FOLDER [--port N]     serve
python -m benchmarks.relay FOLDER... --pending   print the requests that wait for a reply
python -m benchmarks.relay FOLDER... --answer    file the replies on standard input: ID, then JSON

A reply is an object (for a schema), a string (plain text), or a list of tool calls such as
[{"name": "search", "arguments": {"query": "Vell bridge"}}].
"""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.relay import replying
from benchmarks.relay.server import Relay

PRINTED_CHARACTERS = 28_000  # a model's shell cuts off at about 30,000
WRITTEN_CHARACTERS = 170_000  # two files


def _parser():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--port", type=int, default=0, help="a free one unless set")
    parser.add_argument("--answer", action="store_true", help="file replies from standard input")
    parser.add_argument("--pending", action="store_true", help="print unanswered requests")
    parser.add_argument("--wait", type=float, default=10, help="seconds that --pending waits")
    parser.add_argument("--most", type=int, help="requests in a batch")
    parser.add_argument("--characters", type=int, help="the size of a batch")
    parser.add_argument(
        "--replier", metavar="NAME", help="write the batch to files, and keep it from other names"
    )
    return parser


def _serve(folder, port):
    with Relay(folder, port) as relay, suppress(KeyboardInterrupt):
        print(f"OPENAI_BASE_URL={relay.base_url}", flush=True)
        relay.closing.wait()


def _show_pending(options):
    folders, replier = options.folders, options.replier
    waiting = replying.wait_for_requests(folders, options.wait, replier)
    size = options.characters or (WRITTEN_CHARACTERS if replier else PRINTED_CHARACTERS)
    if batch := replying.take(waiting[: options.most], size, replier):
        text = replying.describe(batch)
        print(*replying.write_parts(text, folders[0], replier) if replier else [text], sep="\n")
    print(f"{len(waiting)} waiting" + (f", {len(batch)} in this batch" if batch else ""))
    if replying.ended(folders):
        print("The run has ended.")


def main(arguments=None):
    parser = _parser()
    options = parser.parse_args(arguments)
    if not (options.answer or options.pending):
        if len(options.folders) > 1:
            parser.error("a relay serves one folder")
        try:
            _serve(options.folders[0], options.port)
        except (OSError, OverflowError) as error:
            parser.error(f"cannot serve: {error}")
        return 0
    if options.replier and not options.replier.isalnum():
        parser.error("a replier's name is letters and digits")
    for folder in options.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder; start the relay first")
    problems = replying.file_replies(options.folders, sys.stdin.read()) if options.answer else []
    for problem in problems:
        print(f"Not filed. {problem}", file=sys.stderr)
    if options.pending:
        _show_pending(options)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
