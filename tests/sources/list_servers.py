"""Pipermail, HyperKitty and public-inbox as they answer over HTTP. Each holds mails as {name: day}."""

import gzip
import hashlib
import re

from tests.servers import Reply
from tests.sources.samples import mail, mbox

CHALLENGE = Reply(body="<!doctype html><html><title>Making sure that you are no robot</title></html>")


def mailbox(mails):
    return mbox(*(mail(name, day=day) for name, day in mails.items()))


def between(mails, start, end):
    return {name: day for name, day in mails.items() if start <= day.isoformat() < end}


class Pipermail:
    path = "/pipermail/Tern-dev/"

    def __init__(self, mails, volume=lambda day: f"{day:%Y-%B}"):
        self.mails = mails
        self.volume = volume
        self.files = {".txt": bytes, ".txt.gz": gzip.compress}

    def __call__(self, call):
        volumes = {}
        for name, day in self.mails.items():
            volumes.setdefault(self.volume(day), {})[name] = day
        if call.path == self.path.rstrip("/"):
            return Reply(301, headers={"Location": self.path})
        if call.path == self.path:
            rows = (
                f'<tr><td><A href="{name}/thread.html">[ Thread ]</a></td>'
                f'<td><A href="{name}.txt.gz">[ Gzip\'d Text {len(mails)} KB ]</a></td></tr>'
                for name, mails in volumes.items()
            )
            return Reply(body=f"<!DOCTYPE HTML><HTML><table>{''.join(rows)}</table></HTML>")
        name, dot, suffix = call.path.removeprefix(self.path).partition(".")
        if name not in volumes or dot + suffix not in self.files:
            return Reply(404, "<html>Not found</html>")
        tag = f'"{hashlib.sha256(mailbox(volumes[name])).hexdigest()}"'
        if call.headers.get("if-none-match") == tag:
            return Reply(304)
        return Reply(body=self.files[dot + suffix](mailbox(volumes[name])), headers={"ETag": tag})


class HyperKitty:
    path = "/archives/list/dev@tern.example.org/"

    def __init__(self, mails):
        self.mails = mails
        self.links_months = True

    def __call__(self, call):
        if call.path == self.path:
            links = (f'<a href="{self.path}{day.year}/{day.month}/">m</a>' for day in self.mails.values())
            return Reply(body=f"<!DOCTYPE html>{''.join(links) if self.links_months else ''}")
        if not re.fullmatch(re.escape(self.path) + r"export/[^/]+\.mbox\.gz", call.path):
            return Reply(404)
        mails = between(self.mails, call.get("start", ""), call.get("end", "9"))
        if wanted := call.get("thread") or call.get("message"):
            mails = {name: day for name, day in mails.items() if name.startswith(wanted)}
        return Reply(body=gzip.compress(mailbox(mails)))


class PublicInbox:
    path = "/tern-dev/"

    def __init__(self, mails):
        self.mails = mails
        self.parents = {}

    def __call__(self, call):
        if thread := re.fullmatch(self.path + r"(.+)@example\.org/t\.mbox\.gz", call.path):
            mails = {name: day for name, day in self.mails.items() if name.startswith(thread[1])}
        elif call.path.rstrip("/") != self.path.rstrip("/"):
            return Reply(404)
        elif call.method == "GET":
            return Reply(body='<html><a href="_/text/help/">help</a></html>')
        else:
            assert call.get("x") == "m"
            mails = self._search(call.get("q"))
            if call.get("t"):
                mails = mails | {name: self.mails[name] for name, parent in self.parents.items() if parent in mails}
        return Reply(body=gzip.compress(mailbox(mails))) if mails else Reply(404, "No results found")

    def _search(self, query):
        mails = self.mails
        for term in query.split():
            if span := re.fullmatch(r"rt:([\d-]*)\.\.([\d-]*)", term):
                mails = between(mails, span[1], span[2] or "9")
            else:
                mails = {name: day for name, day in mails.items() if term.removeprefix("s:") in name}
        return mails
