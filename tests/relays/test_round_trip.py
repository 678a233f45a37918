"""Pull requests rendered as robots' mail come back as they were."""

import json
import os
from collections import Counter

import pytest

from ingest.forges.accounts import github_person
from ingest.text import markdown
from kb import KnowledgeBase
from tests.relays import render

URL = "https://github.com/example/tern/pull/7"
HUNK = "@@ -10,2 +10,3 @@ int spill(int slot) {\n   int size = 4;\n+  size *= slot;"
VERDICTS = ("approved", "changes_requested")


def made_up_backup():
    def said(login, minute, body, **more):
        time = f"2024-05-06T10:{minute:02}:00Z"
        return {"user": {"login": login}, "id": minute, "created_at": time, "body": body, **more}

    def inline(*words, **more):
        return said(*words, path="src/spill.c", original_line=11, diff_hunk=HUNK, **more)

    def event(name, *words, **more):
        return said(*words, event=name, actor={"login": words[0]}, **more)

    ending = {"state": "closed", "merged_at": "2024-05-06T10:30:00Z", "merge_commit_sha": "ab" * 20}
    names = {"number": 7, "html_url": URL, "title": "[spill] Scale slots", "updated_at": "2024-05-06T10:31:00Z"}
    return {
        "pull": said("ada", 0, "Slots were always four bytes.", **names, **ending),
        "comments": [
            inline("bo", 5, "Can this overflow?"),
            inline("ada", 6, "No: a frame has at most 64 slots.", in_reply_to_id=5),
        ],
        "events": [
            event("commented", "cy", 8, "+1"),
            event("commented", "cy", 9, "+1"),
            event("commented", "cy", 10, "> always four bytes\n\nMail ada@example.org if that changes."),
            event("reviewed", "bo", 20, "", state="APPROVED", submitted_at="2024-05-06T10:20:00Z"),
            event("merged", "bo", 30, None),
            event("closed", "bo", 31, None),
        ],
    }


@pytest.fixture
def secp256k1(corpora):
    """Every sixtieth pull request, or all of them if REVIEWKB_THOROUGH is set."""
    files = sorted((corpora / "secp256k1" / "pulls").glob("*.json"))
    return [json.loads(file.read_bytes()) for file in files[:: 1 if os.environ.get("REVIEWKB_THOROUGH") else 60]]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def mbox(folder, renderer, backups):
    return written(folder / "list.mbox", "".join(mail for backup in backups for mail in renderer(backup)))


def dump(folder, backups):
    return written(folder / "dump.jsonl", "".join(json.dumps(backup) + "\n" for backup in backups))


def expected(backups):
    comments = Counter()
    for backup in backups:
        for act in render.acts(backup):
            if act.what not in ("closed", "merged", "reopened"):
                author = github_person(act.login)
                words = " ".join(" ".join(remark.text for remark in markdown.remarks(act.body)).split())
                verdict = act.what if act.what in VERDICTS else None
                comments[backup["pull"]["number"], author and author.login, act.what == "inline", verdict, words] += 1
    return comments


def stored(base):
    rows = base.sql(
        "select number, m.author, m.kind, action, text from messages m join discussions on key = discussion"
        " where m.kind != 'event'"
    )
    return Counter(
        (row["number"], row["author"], row["kind"] == "inline", row["action"], " ".join(row["text"].split()))
        for row in rows
    )


def check_round_trip(base, folder, renderer, backups):
    assert base.ingest([mbox(folder, renderer, backups)], embed=False).failures == []
    want, got = expected(backups), stored(base)
    assert (want - got, got - want) == (Counter(), Counter())
    states = {row["number"]: row["state"] == "merged" for row in base.sql("select * from discussions")}
    assert states == {each["pull"]["number"]: bool(each["pull"].get("merged_at")) for each in backups}


def check_both_roads(folder, backups):
    roads = [mbox(folder, render.github_relay, backups), dump(folder, backups)]
    results = []
    for name, sources in ("dump", roads[1:]), ("mail-first", roads), ("dump-first", roads[::-1]):
        with KnowledgeBase(folder / f"{name}.db") as base:
            for source in sources:
                assert base.ingest([source], embed=False).failures == []
            results.append((
                base.sql("select key, title, author, state, merge_commit from discussions order by key"),
                base.sql("select ref, parent, author, text from messages where kind != 'event' order by ref"),
                base.sql("select ref, path, line from threads order by ref"),
            ))  # fmt: skip
    assert len(results[0][0]) == len(backups)
    assert results[1] == results[0]
    assert results[2] == results[0]


@pytest.mark.parametrize("renderer", [render.github_relay, render.phabricator])
def test_a_made_up_pull_request_comes_back(base, tmp_path, renderer):
    check_round_trip(base, tmp_path, renderer, [made_up_backup()])
    remarks = base.sql("select thread from remarks join messages m on m.ref = message where kind = 'inline'")
    assert len(remarks) == 2
    assert remarks[0]["thread"] == remarks[1]["thread"] is not None


@pytest.mark.parametrize("renderer", [render.github_relay, render.phabricator])
def test_secp256k1_comes_back(base, tmp_path, renderer, secp256k1):
    check_round_trip(base, tmp_path, renderer, secp256k1)


def test_relay_and_dump_in_either_order_are_one_discussion(tmp_path):
    check_both_roads(tmp_path, [made_up_backup()])


def test_secp256k1_by_relay_and_dump_equals_the_dump(tmp_path, secp256k1):
    check_both_roads(tmp_path, secp256k1)
