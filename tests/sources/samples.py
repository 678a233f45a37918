"""Made-up mail, the ways to pack it, and a short way to read it."""

import io
import tarfile
import zipfile
from datetime import date

from ingest import sources
from ingest.items import Checkpoint, Failure, Ignored, Item, Request


def mail(name, body="Some words.\n", day=date(2024, 3, 4), headers=""):
    return (
        f"From: Ada Quill <ada@example.org>\nDate: {day:%d %b %Y} 10:00:00 +0000\nSubject: About {name}\n"
        f"Message-ID: <{name}@example.org>\n{headers}\n{body}"
    ).encode()


def mbox(*mails, separator=b"From ada@example.org Mon Mar  4 10:00:00 2024\n"):
    return b"\n".join(separator + each for each in mails)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class Read:
    """What a source gave, by kind of event."""

    def __init__(self, source, **options):
        self.notices = []
        self.events = list(sources.read(Request(source=str(source), notify=self.notices.append, **options)))
        self.items = self.of(Item)
        self.failures = self.of(Failure)
        self.ignored = self.of(Ignored)
        self.causes = [failure.cause for failure in self.failures]
        self.cursor = [options.get("cursor", {}), *(each.cursor for each in self.of(Checkpoint))][-1]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def names(self):
        return [name_of(item) for item in self.items]


def name_of(item):
    return item.data.partition(b"Message-ID: <")[2].partition(b"@")[0].decode()


def read_bytes(folder, data, name="input"):
    (folder / name).write_bytes(data)
    return Read(folder / name)
