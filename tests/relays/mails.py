"""Made-up mails for the relays' tests."""

from ingest.mail.parser import parse

DATE = "2024-05-06T10:00:00Z"
SHA = "1f" * 20
HUNK = "@@ -10,2 +10,3 @@ int spill(int slot) {\n   int size = 4;\n+  size *= slot;"
DIFF = f"diff --git a/lib/Spill.cpp b/lib/Spill.cpp\n--- a/lib/Spill.cpp\n+++ b/lib/Spill.cpp\n{HUNK}\n }}\n"


def read(sender, subject, body, **fields):
    """The one record in a mail. A field's `_` stands for `-`."""
    fields = {"Date": "Mon, 6 May 2024 10:00:00 +0000", "Message_ID": "<m1@example.org>", **fields}
    head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in fields.items() if value)
    (record,) = parse(f"From: {sender}\nSubject: {subject}\n{head}\n{body}".encode())
    return record


def gist(record):
    """Each message as (kind, login, action, text)."""
    return [(m.kind, m.author and m.author.login, m.action, m.text) for m in record.messages]
