import re
from datetime import UTC, datetime

import pytest

from ingest.forges.gitlab import server
from ingest.items import BadInput, Failure, Ignored, Item
from kb import KnowledgeBase
from tests.forge.dumps import only, parsed, record
from tests.forge.gitlab_server import (
    PATH,
    SITE,
    TOKEN,
    GitLab,
    at,
    issue,
    merge_request,
    note,
    on_line,
    thread,
    version,
)
from tests.forge.live import Follower
from tests.servers import CUT_OFF, HANG_UP, Reply, waits  # noqa: F401

pytestmark = pytest.mark.usefixtures("waits")
SOURCE = f"gitlab:{PATH}"


@pytest.fixture
def serve(monkeypatch):
    """Starts a GitLab, and makes it the one that the token is for."""
    started = []

    def start(*arguments, **options):
        started.append(GitLab(*arguments, **options).__enter__())
        monkeypatch.setenv("GITLAB_HOST", started[-1].url)
        monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
        return started[-1]

    yield start
    for gitlab in started:
        gitlab.__exit__()


def names(events):
    return [each.key.rpartition("/heron")[2] for each in parsed(events)]


def fetched(gitlab):
    found = (re.search(r"/(\d+)/discussions", call.path) for call in gitlab.server.calls if call.get("page") == "1")
    return [int(each[1]) for each in found if each]


@pytest.mark.parametrize("prefix", ["", "/code"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (SOURCE, ["!2", "!1", "#1"]),
        (f"{SOURCE}!1", ["!1"]),
        (f"{SOURCE}#1", ["#1"]),
        (f"URL/{PATH}", ["!2", "!1", "#1"]),
        (f"URL/{PATH}/-/merge_requests?state=all", ["!2", "!1"]),
        (f"URL/{PATH}/-/merge_requests/2/diffs#note_5", ["!2"]),
        (f"URL/{PATH}/merge_requests/2", ["!2"]),
        (f"URL/{PATH}/-/issues", ["#1"]),
    ],
)
def test_each_form_of_source_is_read(serve, prefix, source, expected):
    gitlab = serve([merge_request(1), merge_request(2)], [issue(1)], prefix=prefix)
    assert names(Follower(source.replace("URL", gitlab.url)).run()) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("gitlab:heron", "expected gitlab:GROUP/NAME"),
        ("gitlab:birds/egret", "no project birds/egret"),
        (f"{SOURCE}!9", "404"),
        (f"URL/{PATH}/-/merge_requests?label_name[]=bug", "filtered list"),
    ],
)
def test_a_wrong_source_is_told_why(serve, source, cause):
    gitlab = serve([merge_request(1)])
    with pytest.raises(BadInput, match=cause):
        Follower(source.replace("URL", gitlab.url)).run()


def test_a_live_merge_request_is_the_record_of_its_saved_answers(serve):
    threads = [thread(on_line(5, "Why zero?")), *(thread(note(id, f"Point {id}.")) for id in range(10, 17))]
    closes = [{"web_url": f"{SITE}/{PATH}/-/issues/1"}]
    given = merge_request(threads=threads, versions=[version(1, "a", 0), version(2, "b", 9)], closes_issues=closes)
    serve([given], cap=3)
    (live,) = parsed(Follower(SOURCE).run())
    assert live == record(given | {"is_complete": True})
    assert live.messages[1].code.hunk and len(live.messages) == 9


def test_all_come_newest_first_and_once_even_if_several_share_a_second_and_every_run_is_cut_short(serve):
    gitlab = serve([merge_request(n, created_at=at(5 if 4 < n < 12 else n)) for n in range(1, 25)], cap=3)
    reader = Follower(SOURCE)
    while not reader.cursor.get("mark"):
        reader.run(checkpoints=2)
    assert fetched(gitlab) == list(range(24, 0, -1))


def test_sync_takes_edits_and_deletions(serve, tmp_path):
    discussed = merge_request(2, [thread(note(5, "A rude word.")), thread(note(6, "Why one?"))])
    gitlab = serve([merge_request(1), discussed])
    with KnowledgeBase(tmp_path / "x.db") as kb:
        kb.ingest(SOURCE, embed=False)
        discussed |= {"discussions": [thread(note(6, "Why zero?"))], "updated_at": at(3000)}
        gitlab.server.calls.clear()
        kb.sync(embed=False)
        assert fetched(gitlab) == [2]
        assert kb.sql("SELECT text FROM messages WHERE kind = 'comment'") == [{"text": "Why zero?"}]
    assert TOKEN.encode() not in (tmp_path / "x.db").read_bytes()


def test_what_only_members_see_is_left_out_of_the_kept_input_unless_asked_for(serve):
    threads = [
        thread(note(5, "Hush, a hole.", internal=True), note(6, "Hush, indeed.", confidential=True)),
        thread(note(7, "mentioned in issue hush/private#1", system=True)),
        thread(note(8, "Why zero?")),
    ]
    closes = [{"web_url": f"{SITE}/hush/private/-/issues/1"}]
    repeated = issue(3, [thread(note(9, "marked this issue as a duplicate of hush/private#1", system=True))])
    serve([merge_request(1, threads, closes_issues=closes)], [issue(2, title="Hush", confidential=True), repeated])
    plain, asked = Follower(SOURCE).run(), Follower(SOURCE, internal=True).run()
    assert not any(b"hush" in each.data.lower() for each in only(Item, plain))
    assert "confidential" in only(Ignored, plain)[0].cause
    assert [len(each.messages) for each in parsed(plain)] == [2, 1]
    assert [len(each.messages) for each in parsed(asked)] == [4, 1, 1]


def test_pages_that_hidden_notes_leave_short_or_empty_are_not_the_last(serve):
    threads = [thread(note(id, f"Point {id}.")) | {"is_unseen": 10 < id < 17} for id in range(10, 19)]
    serve([merge_request(1, threads)], cap=2)
    (found,) = parsed(Follower(SOURCE).run())
    assert [each.text for each in found.messages[1:]] == ["Point 10.", "Point 17.", "Point 18."]


def test_an_issue_in_another_tracker_is_no_link(serve):
    serve([merge_request(1, closes_issues=[{"id": "BIRD-12", "title": "External Issue BIRD-12"}])])
    assert [parsed(Follower(SOURCE, internal=internal).run())[0].links for internal in (False, True)] == [(), ()]


def test_a_note_that_came_too_soon_to_move_the_time_of_change_is_not_missed(serve):
    busy = merge_request(1, [thread(note(5, "Why?"))], updated_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z")
    serve([busy])
    reader = Follower(SOURCE)
    reader.run()
    busy["discussions"].append(thread(note(6, "I see now.")))
    reader.run()
    assert reader.records[1].messages[-1].text == "I see now."


def test_a_missing_part_is_a_failure_and_no_deletion(serve):
    gitlab = serve([merge_request(1)])
    gitlab.server.fail(Reply(404, json={"message": "404 Not found"}), path="/1/discussions")
    found = Follower(SOURCE).run()
    assert only(Failure, found) and not only(Ignored, found)


def test_a_token_that_may_not_read_merge_requests_is_told_so(serve):
    serve([], [issue(1)], merge_requests_enabled=False)
    reader = Follower(SOURCE)
    assert names(reader.run()) == ["#1"] and "may not read" in reader.notices[0]


def test_www_is_part_of_a_servers_name(monkeypatch):
    monkeypatch.setenv("GITLAB_HOST", "www.example.org")
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    assert server.target(SOURCE).root == "https://www.example.org"
    assert [server.token(f"https://{host}example.org") for host in ("www.", "")] == [TOKEN, None]


def test_issues_since_and_paths_narrow_what_is_fetched(serve):
    elsewhere = version(1, "a", 0) | {"diffs": [{"new_path": "README"}]}
    changes = [merge_request(1), merge_request(2, updated_at=at(3000)), merge_request(3, updated_at=at(3001))]
    gitlab = serve([*changes[:2], changes[2] | {"versions": [elsewhere]}], [issue(4, updated_at=at(3000))])
    Follower(SOURCE, since="2024-03-02", wants=lambda title, labels, files: "src/wade.c" in files).run()
    assert fetched(gitlab) == [2]
    assert names(Follower(SOURCE, issues=False).run()) == ["!3", "!2", "!1"]


def test_a_project_without_issues_is_not_asked_for_them(serve):
    gitlab = serve([merge_request(1)], issues_enabled=False)
    assert names(Follower(SOURCE).run()) == ["!1"]
    assert not any(path.endswith("/issues") for path in gitlab.server.paths())


def test_waits_are_announced_and_a_broken_one_is_tried_again_at_the_next_sync(serve):
    gitlab = serve([merge_request(1), merge_request(2)])
    gitlab.server.fail(Reply(429, headers={"Retry-After": "60"}), HANG_UP, CUT_OFF, path="/1/discussions")
    gitlab.server.fail(Reply(403, json={"message": "403 Forbidden"}), path="/1/approvals")
    gitlab.server.fail(*[Reply(500)] * 5, path="/2/discussions")
    reader = Follower(SOURCE)
    first = reader.run()
    assert names(first) == ["!1"] and only(Failure, first)[0].location.endswith("/merge_requests/2")
    assert any("429" in notice and "waiting 60 s" in notice for notice in reader.notices)
    assert names(reader.run()) == ["!2"]


def test_the_token_goes_only_to_its_own_server(serve):
    serve()
    with GitLab([merge_request(1)]) as other, pytest.raises(BadInput, match=r"401.*GITLAB_TOKEN.*GITLAB_HOST"):
        Follower(f"{other.url}/{PATH}/-/merge_requests").run()
    assert not any("authorization" in call.headers for call in other.server.calls)


def test_a_refused_token_is_not_repeated(serve):
    gitlab = serve([merge_request(1)])
    gitlab.server.fail(Reply(401, json={"error_description": f"Token {TOKEN} is expired"}))
    with pytest.raises(BadInput, match="is expired") as caught:
        Follower(SOURCE).run()
    assert TOKEN not in str(caught.value)
