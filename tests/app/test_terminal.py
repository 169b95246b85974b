"""The command in a pseudo-terminal, typed at as a user would."""

import json
import os
import re
import select
import signal
import sys
import threading
import time

import pytest

from tests.lab import plan

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals.")

AUTHOR = "Who wrote Dune?"
CTRL_C, CTRL_D = "\x03", "\x04"
STYLES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")
# Ctrl-C reaches a process only through its controlling terminal, even if ours ignores it.
LOGIN = (
    "import os, signal; os.login_tty(os.dup(0)); "
    "signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from research_app.cli import main; main()"
)


class Terminal:
    def __init__(self, *arguments):
        self._keyboard, screen = pty.openpty()
        self._pid = os.posix_spawn(
            sys.executable,
            [sys.executable, "-c", LOGIN, *arguments],
            os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "40"},
            file_actions=[(os.POSIX_SPAWN_DUP2, screen, stream) for stream in range(3)],
        )
        os.close(screen)
        self.raw, self._read_to = b"", 0

    @property
    def text(self):
        return STYLES.sub("", self.raw.decode(errors="ignore"))

    def sees(self, wanted):
        deadline = time.monotonic() + 90
        while (at := self.text.find(wanted, self._read_to)) < 0:
            assert time.monotonic() < deadline and self._read(), f"No {wanted!r} in:\n{self.text}"
        self._read_to = at + len(wanted)

    def types(self, keys):
        os.write(self._keyboard, keys.encode())

    def replies(self, prompt, line):
        self.sees(prompt)
        self.types(line)

    def status(self):
        deadline = time.monotonic() + 90
        while self._read():
            assert time.monotonic() < deadline, self.text
        pid, self._pid = self._pid, None
        assert "Traceback" not in self.text
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def close(self):
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        os.close(self._keyboard)

    def _read(self):
        """False once the command has ended."""
        if not select.select([self._keyboard], [], [], 1)[0]:
            return True
        try:
            data = os.read(self._keyboard, 65_536)
        except OSError:
            return False
        self.raw += data
        return bool(data)


@pytest.fixture
def terminal(lab, request):
    lab.knows(AUTHOR, "Dune was written by [red]Frank Herbert\x1b]0;owned\x07.", "Frank Herbert")
    lab.says("Plan", plan(AUTHOR, reply="Q1"))

    def start(*arguments):
        opened = Terminal(*arguments)
        request.addfinalizer(opened.close)
        return opened

    return start


def held_reading(lab):
    release = threading.Event()
    lab.says("Reading", lambda call: release.wait(90) and lab.usual_reply(call))
    return release


def test_the_live_view_shows_the_node_the_questions_and_the_spend(terminal, lab):
    release = held_reading(lab)
    screen = terminal("ask", AUTHOR)
    screen.sees(f"○ Q1 {AUTHOR}")
    screen.sees("memory_agent_reasoner\nSearches: 1, model calls: 1")
    release.set()
    screen.sees(f"● Q1 {AUTHOR} Frank Herbert")
    screen.sees("Answered. Searches: 1, model calls: 2")
    assert screen.status() == 0
    assert "[red]Frank Herbert" in screen.text
    assert b"\x1b]0;" not in screen.raw


def test_ctrl_c_says_how_to_go_on_and_loses_nothing(terminal, lab):
    release = held_reading(lab)
    screen = terminal("ask", AUTHOR, "--thread", "dune", "--search", "perplexity", "--json")
    screen.sees("memory_agent_reasoner\nSearches: 1")
    screen.types(CTRL_C)
    screen.sees("research resume dune")
    assert screen.status() == 1
    assert json.loads(re.search(r"\{.*\}", screen.text)[0])["stop_reason"] == "interrupted"
    release.set()
    assert lab.resume("dune").result["status"] == "answered"
    assert lab.schemas.count("Plan") == 1


def test_a_conversation_survives_mistakes_and_keeps_its_thread(terminal, lab):
    screen = terminal("ask", "--thread", "chat", "--search", "perplexity")
    screen.replies("\n? ", "/rejct F1\n")
    screen.sees("/reject FINDING")
    screen.replies("\n? ", f"{AUTHOR}\n")
    screen.sees("Answered.")
    screen.replies("\n? ", "/reject F9\n")
    screen.replies("\n? ", "/reject F1\n")
    screen.replies("\n? ", CTRL_D)
    screen.sees("research ask --thread chat")
    assert screen.status() == 0
    assert screen.text.count("Thread chat") == 1
    assert lab.schemas.count("Plan") == 1
    result, _ = lab.command("show", "chat")
    assert result["research_document"]["requests"] == [AUTHOR]
    assert result["research_document"]["closed_questions_complete"] == []


def test_a_review_takes_a_correction_and_then_an_approval(terminal, lab):
    lab.says("Plan", plan("Who filmed Dune?", reply="Q1"), plan(AUTHOR, reply="Q1"))
    screen = terminal("ask", "Who made Dune?", "--review")
    screen.sees("Q1 Who filmed Dune?")
    screen.replies("Your reply", "I mean the novel.\n")
    screen.sees(f"Q1 {AUTHOR}")
    screen.replies("Your reply", "\n")
    assert screen.status() == 0
    assert "I mean the novel." in lab.prompts("Plan")[1]
    assert lab.search.queries == [AUTHOR]


def test_leaving_a_review_leaves_it_waiting(terminal, lab):
    screen = terminal("ask", AUTHOR, "--review", "--thread", "my plan", "--search", "perplexity")
    screen.replies("Your reply", CTRL_D)
    screen.sees("research resume 'my plan' --approve")
    assert screen.status() == 3
    assert lab.search.queries == []
