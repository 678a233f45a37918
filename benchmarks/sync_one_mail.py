"""CPU time of `sync --no-embed` for one new mail, after 3,000 made-up mails and after 300, in several shapes.

python -m benchmarks.sync_one_mail [--mails 3000] [SHAPE...]
"""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable
from email.utils import formatdate
from pathlib import Path

from benchmarks.measure import REVIEWKB

RUNS = 3


def mail(number: int, subject: str, body: str, sender: int, parent: str | None = None) -> str:
    return (
        f"From list@example.org Mon Jan  1 00:00:00 2024\nMessage-ID: <m{number}@example.org>\n"
        f"From: Ada Moss{sender} <ada{sender}@example.org>\nSubject: {subject}\n"
        f"Date: {formatdate(1_600_000_000 + number * 3600)}\n"
        + (f"In-Reply-To: <{parent}@example.org>\n" if parent else "")
        + f"\n{body}\n\n"
    )


def version(number: int, parent: str | None) -> str:
    body = (
        "It was too small.\n---\ndiff --git a/ring.c b/ring.c\n--- a/ring.c\n+++ b/ring.c\n"
        f"@@ -1 +1 @@\n-int size = 8;\n+int size = {number + 9};"
    )
    return mail(number, f"[PATCH v{number + 1}] ring: grow the queue", body, 0, parent)


def reply(number: int, parent: str | None) -> str:
    body = f"> Would {number // 2} entries be enough?\n\nI doubt it. Would {number} entries be enough?"
    return mail(number, "Re: Ring sizes" if number else "Ring sizes", body, number % 40, parent if number else None)


SHAPES: dict[str, Callable[[int], str]] = {
    "unrelated": lambda n: mail(n, f"Matter {n}", f"Please look at batch {n}.", n),
    "one-subject": lambda n: mail(n, "[GIT PULL] fixes", f"Please pull batch {n}.", n % 40),
    "missing-parents": lambda n: mail(n, "Re: [GIT PULL] fixes", f"> Please pull {n} fixes.\n\nDone.", 0, f"gone{n}"),
    "versions": lambda n: version(n, None),
    "chained-versions": lambda n: version(n, f"m{n - 1}" if n else None),
    "one-thread": lambda n: reply(n, f"m{n // 2}"),
}


def cpu_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*REVIEWKB, *map(str, arguments), "--no-embed"], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_more(shape: Callable[[int], str], count: int) -> float:
    """The least of a few syncs, each of one mail appended to the mbox."""
    with tempfile.TemporaryDirectory() as folder:
        mbox, db = Path(folder, "list.mbox"), Path(folder, "reviews.db")
        costs = []
        for run in range(RUNS + 1):
            mbox.write_text("".join(map(shape, range(count + run))))
            costs.append(cpu_seconds("sync", "--db", db) if run else cpu_seconds("ingest", mbox, "--db", db))
        return min(costs[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--mails", type=int, default=3000)
    options = parser.parse_args()
    for name in options.shapes or SHAPES:
        small, large = (one_more(SHAPES[name], count) for count in (options.mails // 10, options.mails))
        print(f"{name:17} {small:5.2f} s, then {large:5.2f} s: {large / small:.1f} times", flush=True)


if __name__ == "__main__":
    main()
