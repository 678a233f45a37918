"""CPU time and memory of ingest, sync, history, triage and conventions on a made-up project, and on ten times as much.

python -m benchmarks.ingest_scale [--pulls 1000] [--keep FOLDER]

The project has as many mails as pull requests. One patch's versions, which `history` is asked for, grow with it.
"""

import argparse
import json
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measure import REVIEWKB, Cost, cost
from benchmarks.sync_one_mail import mail, version

PARTS = ("ring", "cache", "parser", "wallet", "timer", "socket", "index", "build")
REMARKS = (
    "Please add a test for `{name}`.",
    "Could you rename `{name}`? It does more than that now.",
    "nit: missing braces around `{name}`.",
    "This overflows when `{name}` is empty, as in #{earlier}.",
    "Why does `{name}` take the lock here?",
)
ANSWERS = ("Done, thanks.", "I will do that in a follow-up.", "I would rather keep it as it is.", "It has to.")
VERDICTS = ("LGTM", "Concept ACK", "Please rebase.", "NACK, this breaks old clients.")
MAILS_A_VERSION = 20


def pull(number: int) -> dict[str, object]:
    """A pull request's backup, with a few threads and verdicts. One in five is open."""
    rng = random.Random(number)
    url, part = f"https://github.com/example/wren/pull/{number}", rng.choice(PARTS)
    author, *reviewers = (f"person{each}" for each in rng.sample(range(10 + number // 20), 4))

    def at(minute: int) -> str:
        return (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=number, minutes=minute)).isoformat()

    def said(place: int, anchor: str, login: str, body: str) -> dict[str, object]:
        id = number * 100 + place
        return dict(id=id, html_url=f"{url}#{anchor}{id}", user={"login": login}, body=body, created_at=at(place))

    inline, events = [], []
    for place, reviewer in enumerate(reviewers, 1):
        name = f"{part}_step{rng.randrange(number)}"
        code = dict(path=f"src/{part}/{name}.c", line=2, diff_hunk=f"@@ -1,1 +1,2 @@\n {{\n+\t{name}(size);")
        remark = rng.choice(REMARKS).format(name=name, earlier=rng.randint(1, number))
        inline.append(said(place, "discussion_r", reviewer, remark) | code)
        if rng.random() < 0.7:
            answer = said(10 + place, "discussion_r", author, rng.choice(ANSWERS))
            inline.append(answer | code | {"in_reply_to_id": number * 100 + place})
        events.append(said(20 + place, "issuecomment-", reviewer, rng.choice(VERDICTS)) | {"event": "commented"})
    ending = dict(state="closed", closed_at=at(50), merged_at=at(50) if number % 5 > 1 else None)
    head = dict(
        html_url=url, number=number, title=f"{part}: Bound {name}", user={"login": author}, created_at=at(0),
        updated_at=at(50), body=f"`{name}` grows without limit.", **(ending if number % 5 else {"state": "open"}),
    )  # fmt: skip
    return {"type": "pull", "pull": head, "events": events, "comments": inline}


def list_mail(number: int) -> str:
    """Threads of five mails, among the versions of one patch."""
    if number % MAILS_A_VERSION == 0:
        return version(number, None)
    subject, body = f"[RFC] {PARTS[number // 5 % len(PARTS)]}: plan {number // 5}", VERDICTS[number % len(VERDICTS)]
    if number % 5:
        return mail(number, f"Re: {subject}", body, number % 40, f"m{number - 1}")
    return mail(number, subject, "Shall we bound it?", number % 40)


def write(folder: Path, numbers: range) -> None:
    with (folder / "list.mbox").open("a") as mbox:
        for number in numbers:
            (folder / f"{number}.json").write_text(json.dumps(pull(number)))
            mbox.write(list_mail(number - 1))


def costs(folder: Path, pulls: int) -> dict[str, Cost]:
    def run(*arguments: str) -> Cost:
        return cost([*REVIEWKB, *arguments, "--db", str(folder / "reviews.db")])

    source = folder / "source"
    source.mkdir(parents=True)
    write(source, range(1, pulls + 1))
    found = {"ingest": run("ingest", str(source), "--no-embed")}
    write(source, range(pulls + 1, pulls + 11))
    return found | {
        "sync of ten more": run("sync", "--no-embed"),
        "history": run("history", "m0@example.org"),
        "triage": run("triage"),
        "conventions": run("conventions"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pulls", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, in place of a temporary one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        small, large = (costs(Path(options.keep or name, str(n)), n) for n in (options.pulls, 10 * options.pulls))
    for job, one in small.items():
        ten = large[job]
        print(
            f"{job:17} {one.cpu:6.2f} s, then {ten.cpu:6.2f} s: {ten.cpu / one.cpu:4.1f} times;"
            f"  {one.megabytes:4.0f} MB, then {ten.megabytes:4.0f} MB"
        )


if __name__ == "__main__":
    main()
