"""The server, which holds each request open until its reply file is there."""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.relay.exchange import ENDED, Exchange, unanswered
from research_core.limits import estimate_tokens

POLL_SECONDS = 0.2


class Relay(ThreadingHTTPServer):
    """`with Relay(folder) as relay:` serves at `relay.base_url`. One relay to a folder."""

    request_queue_size = 1024

    def __init__(self, folder, port=0, count_tokens=estimate_tokens):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.count_tokens = count_tokens
        self.closing = threading.Event()
        self._waiting = {}  # for each open request, its event and the name of its reply file
        super().__init__(("127.0.0.1", port), _Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        (self.folder / ENDED).unlink(missing_ok=True)
        for abandoned in unanswered(self.folder):  # nobody would read their replies
            abandoned.request_path.unlink()
        for holder in self.folder.glob("*.holder"):
            holder.unlink()
        threading.Thread(target=self.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        for event in self._waiting.copy():
            event.set()
        self.shutdown()
        self.server_close()
        (self.folder / ENDED).touch()

    def reply_to(self, exchange):
        """Waits for the reply. None if the relay stops first."""
        filed = threading.Event()
        self._waiting[filed] = exchange.reply_path.name
        while not (message := exchange.message()) and not self.closing.is_set():
            filed.wait()
            filed.clear()
        del self._waiting[filed]
        return message

    def _watch(self):
        """One look at the folder serves hundreds of open requests."""
        while not self.closing.wait(POLL_SECONDS):
            names = set(os.listdir(self.folder))  # noqa: PTH208 (names only, and often)
            for event, name in self._waiting.copy().items():
                if name in names:
                    event.set()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        host = self.headers.get("Host", "").partition(":")[0]
        try:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if host not in ("127.0.0.1", "localhost") or "Origin" in self.headers:
                return self._refuse(403, "The relay serves programs on this machine only.")
            if not self.path.endswith("/chat/completions"):
                return self._refuse(404, "The relay serves /v1/chat/completions only.")
            exchange = Exchange(self.server.folder, json.loads(body))
            exchange.save()
        except (ValueError, LookupError, TypeError, AttributeError):
            return self._refuse(400, "This is not a chat completion request.")
        if not (message := self.server.reply_to(exchange)):
            return self._refuse(503, "The relay has stopped.")
        completion = json.dumps(exchange.completion(message, self.server.count_tokens))
        if exchange.body.get("stream"):
            return self._send(200, f"data: {completion}\n\ndata: [DONE]\n\n", "text/event-stream")
        return self._send(200, completion)

    def _refuse(self, status, message):
        self._send(status, json.dumps({"error": {"message": message}}))

    def _send(self, status, text, content_type="application/json"):
        with suppress(ConnectionError):  # the client gave up; a rerun will find the reply
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode("ascii"))

    def log_message(self, *_):
        pass
