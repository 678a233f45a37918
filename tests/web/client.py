"""Clients of the site: in this process, and of a real `reviewkb serve`."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager

from datasette.app import Datasette
from datasette.utils import tilde_encode
from selectolax.lexbor import LexborHTMLParser

from kb.web import legacy

# The change of example/tern#124, which was reverted.
DIFF = """--- a/lib/CodeGen/Scheduler.cpp
+++ b/lib/CodeGen/Scheduler.cpp
@@ -204,2 +204,2 @@ bool Scheduler::canMoveAbove(const Instr &Load, const Instr &Store) {
   assert(Load.mayLoad() && Store.mayStore());
-  return false;
+  return Aliases.areDisjoint(Load.address(), Store.address());
"""


class Site:
    """Plain Datasette on some files. `config` holds what 0.65 wants in its metadata and 1.0 apart."""

    def __init__(self, *paths, metadata=None, config=None, immutables=(), **settings):
        self._loop = asyncio.new_event_loop()
        given = {"metadata": (metadata or {}) | (config or {})} if legacy.IN_USE else {"metadata": metadata}
        if not legacy.IN_USE:
            given["config"] = config
        self.datasette = Datasette(
            [str(path) for path in paths], [str(path) for path in immutables], settings=settings, **given
        )
        self._loop.run_until_complete(self.datasette.invoke_startup())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._loop.close()
        for database in self.datasette.databases.values():
            database.close()

    def request(self, method, path, actor=None, follow_redirects=True, **options):
        if actor:
            options["headers"] = {"cookie": f"ds_actor={self.datasette.sign({'a': {'id': actor}}, 'actor')}"}
        call = self.datasette.client.request(
            method, path, avoid_path_rewrites=True, follow_redirects=follow_redirects, **options
        )
        return self.run(call)

    def run(self, call):
        return self._loop.run_until_complete(call)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def page(self, path, status=200, method="GET", **options):
        response = self.request(method, path, **options)
        assert response.status_code == status, LexborHTMLParser(response.text).body.text()[:500]
        return LexborHTMLParser(response.text)

    def follow(self, link):
        return self.page(link.attributes["href"])


def discussion_path(key):
    return f"/reviews/-/discussion/{tilde_encode(key)}"


def texts(node, selector):
    return [" ".join(found.text().split()) for found in node.css(selector)]


def find(node, selector, text):
    """The first match of `selector` that holds `text`."""
    return next(found for found in node.css(selector) if text in " ".join(found.text().split()))


def write_discussion(path, key, title, messages, **fields):
    """In our own JSON Lines form. A message is its body, or a dict of its fields."""
    listed = [
        {"id": number, "author": {"login": "bolowe"}, "created_at": "2025-01-02T03:04:05Z"}
        | (message if isinstance(message, dict) else {"body": message})
        for number, message in enumerate(messages, 1)
    ]
    record = {"reviewkb": 1, "key": key, "title": title, "author": {"login": "tquiroga"}, "body": "A change."}
    path.write_text(json.dumps(record | {"messages": listed} | fields) + "\n", encoding="utf-8")
    return path


@contextmanager
def serving(path, *options):
    """Gives the address that the command prints."""
    command = [sys.executable, "-m", "kb", "serve", "--db", str(path), "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            line = process.stderr.readline()
            address = re.search(r" at (http://\S+)/ ", line)
            assert address, line + process.stderr.read()
            yield address[1]
        finally:
            process.terminate()
