"""Sources through the whole pipeline into the public tables."""

import json
import math
import os

import pytest

from kb import KnowledgeBase
from tests.forge import dumps
from tests.forge.discourse_server import post, topic
from tests.forge.dumps import at, backup, discussed
from tests.forge.github_server import TOKEN
from tests.servers import Reply

SOURCE = f"github:{dumps.REPOSITORY}"
PUBLIC = {
    "discussions": "key, project, kind, number, title, url, author, draft, created_at, decision, merge_commit",
    "messages": "ref, discussion, parent, author, role, kind, created_at, url, text, stance",
    "remarks": "ref, message, thread, quote, text",
    "threads": "ref, discussion, path, line, function, hunk, outcome",
    "decisions": "discussion, thread, decision, decided_by, decided_at, basis, evidence_ref, evidence",
    "reviews": "discussion, reviewer, topics, stance, decision, comments",
    "people": "name, display_name, is_bot",
    "links": "source, target, kind",
}


def rows(base):
    return {table: base.sql(f"SELECT {columns} FROM {table} ORDER BY {columns}") for table, columns in PUBLIC.items()}


def texts(base):
    return {row["text"] for row in base.sql("SELECT text FROM messages")}


@pytest.fixture
def dumped(tmp_path):
    def ingest(source):
        if isinstance(source, list):
            (tmp_path / "dump.jsonl").write_text(dumps.lines(*source))
            source = tmp_path / "dump.jsonl"
        with KnowledgeBase(tmp_path / "dumped.db") as other:
            assert other.ingest(source, embed=False).failures == []
            return rows(other)

    return ingest


def test_after_changes_the_sync_equals_the_ingest_of_the_new_dump(github, base, dumped):
    github.add(*map(discussed, range(1, 31)), backup(31))
    assert base.ingest(SOURCE, embed=False).failures == []
    github.pulls[3]["comments"].pop()
    github.pulls[3]["pull"] |= {"updated_at": at(40), "review_comments": 1}
    github.pulls[5]["comments"][0] |= {"body": "This cannot overflow.", "updated_at": at(42)}
    github.add(backup(31, state="closed", closed_at=at(41), updated_at=at(41)), discussed(43))
    assert base.sync(embed=False).failures == []
    assert len(github.fetched) == 31 + 4
    assert rows(base) == dumped(list(github.pulls.values()))
    assert not any(TOKEN.encode() in path.read_bytes() for path in base.path.parent.glob("reviews.db*"))


def test_a_backfill_survives_an_outage(github, base, waits):
    github.add(*map(backup, range(1, 61)))
    github.intercept = lambda query: Reply(502) if github.fetched else None
    assert len(base.ingest(SOURCE, embed=False).failures) == 1
    assert len(rows(base)["discussions"]) == 25
    github.intercept = lambda query: None
    assert base.sync(embed=False).failures == []
    assert (len(rows(base)["discussions"]), github.fetched) == (60, list(range(60, 0, -1)))


def test_a_full_sync_sees_a_deletion_that_nothing_announces(github, base):
    github.add(discussed(1))
    base.ingest(SOURCE, embed=False)
    github.pulls[1]["comments"].pop()
    base.sync(embed=False, full=True)
    assert "Widened it." not in texts(base)


def test_a_topic_is_remembered_by_sync(github, base):
    github.add(backup(1, title="[Beak] Sharpen"), backup(2))
    base.ingest(SOURCE, topics="beak", embed=False)
    github.add(backup(3, labels=[{"name": "Beak"}]), backup(4))
    base.sync(embed=False)
    assert github.fetched == [each["number"] for each in rows(base)["discussions"]] == [1, 3]


def test_a_dump_with_only_ids_joins_one_with_urls(base, tmp_path):
    said = {"id": "IC_x", "databaseId": 7001, "body": "Which steps?", "createdAt": at(7, 13)}
    node = {"url": f"{dumps.WEB}/pull/7", "title": "Wade", "comments": {"nodes": [said]}}
    (tmp_path / "both.json").write_text(dumps.lines(node, discussed(7)))
    base.ingest(tmp_path / "both.json", embed=False)
    assert len(rows(base)["messages"]) == 5


def test_a_forum_leads_to_the_pull_request(forum, base):
    forum.add(topic(7, [post(7, 1, f"Tried in {dumps.WEB}/pull/9.")], tags=["mud"]))
    assert base.ingest(forum.server.url, embed=False).failures == []
    forum.add(topic(7, [post(7, 1, f"Tried in {dumps.WEB}/pull/9."), post(7, 2, "Too deep.")], bumped_at=at(9)))
    base.sync(embed=False)
    assert "Too deep." in texts(base)
    assert [each["target"] for each in rows(base)["links"]] == ["example/heron#9"]
    assert "waders" in {row["topic"].lower() for row in base.sql("SELECT topic FROM discussion_topics")}


def test_the_sync_of_secp256k1_equals_the_ingest_of_its_dump(github, base, dumped, corpora):
    github.repository = "bitcoin-core/secp256k1"
    step = 1 if os.environ.get("REVIEWKB_THOROUGH") else 10
    backups = [json.loads(path.read_bytes()) for path in sorted((corpora / "secp256k1" / "pulls").iterdir())[::step]]
    github.add(*backups)
    assert base.ingest(f"github:{github.repository}", embed=False).failures == []
    synced = rows(base)
    assert len(github.fetched) == len(synced["discussions"]) == math.ceil(1308 / step)
    assert synced == dumped(backups)
