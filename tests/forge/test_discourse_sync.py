import pytest

from ingest.items import BadInput, Failure, Ignored, Item, Progress, Withdrawn
from tests.forge import dumps
from tests.forge.discourse_server import post, topic
from tests.forge.dumps import at, only
from tests.forge.live import Follower
from tests.servers import PASS, Reply


@pytest.mark.parametrize("path", ["/t/wading/7", "/t/wading/7/12?u=odalys", "/t/7/12", "/t/7.json"])
def test_a_topic_comes_with_all_its_posts_and_its_categories(forum, path):
    forum.add(topic(7, [post(7, number) for number in range(1, 66)], tags=["mud"]))
    (record,) = dumps.parsed(Follower(forum.server.url + path).run())
    assert record.key == f"{forum.server.url.removeprefix('http://')}/t/7"
    assert (len(record.messages), record.complete) == (65, ("comment",))
    assert record.labels == ("Waders", "Birds", "mud")


def test_a_topic_too_long_to_list_its_posts_is_paged_until_a_page_repeats(forum):
    forum.add(topic(7, post_stream={"posts": [post(7, number) for number in range(1, 46)]}))
    (record,) = dumps.parsed(Follower(f"{forum.server.url}/t/7").run())
    assert len(record.messages) == 45


def test_no_part_of_a_password_is_kept(forum):
    forum.add(topic(7))
    (item,) = only(Item, Follower(forum.server.url.replace("://", "://odalys:mud@flats@") + "/t/7").run())
    assert item.location == f"{forum.server.url}/t/7"
    assert b"flats" not in item.data


def test_more_views_make_no_new_snapshot(forum):
    forum.add(topic(7))
    first, second = (only(Item, Follower(f"{forum.server.url}/t/7").run())[0] for _ in range(2))
    assert first.data == second.data


@pytest.mark.parametrize(
    ("path", "expected", "total"),
    [
        ("", [3, 2, 1], 3),
        ("/latest", [3, 2, 1], 3),
        ("/c/birds/1", [2, 1], 2),
        ("/c/birds/waders/2/l/top", [2], 1),
        ("/tag/mud", [3], None),
    ],
)
def test_a_site_a_category_or_a_tag(forum, path, expected, total):
    forum.add(topic(1, category_id=1), topic(2), topic(3, category_id=3, tags=["mud"]))
    events = Follower(forum.server.url + path).run()
    assert (forum.fetched, only(Progress, events)[0].total) == (expected, total)


def test_a_category_without_a_latest_view_is_read_at_its_own_address(forum):
    forum.add(topic(1, category_id=1), topic(3, category_id=3))
    forum.server.fail(Reply(status=404), path="/c/birds/1/l/latest.json")
    Follower(f"{forum.server.url}/c/birds/1").run()
    assert forum.fetched == [1]


def test_sync_fetches_only_what_is_new_whatever_is_pinned(forum):
    forum.add(topic(1, pinned=True), *map(topic, range(2, 71)))
    follower = Follower(forum.server.url)
    follower.run()
    assert (len(forum.fetched), only(Item, follower.run())) == (70, [])
    forum.add(*(topic(id, [post(id, 1), post(id, 2)], bumped_at=at(100 + id)) for id in range(2, 40)))
    assert [each.number for each in dumps.parsed(follower.run())] == list(range(39, 1, -1))


def test_an_interrupted_run_goes_on_though_the_pages_have_shifted(forum):
    forum.add(*map(topic, range(1, 71)))
    follower = Follower(forum.server.url)
    follower.run(checkpoints=35)
    forum.add(topic(71), topic(72), topic(5, title="Bumped", bumped_at=at(80)))
    follower.run()
    assert sorted(forum.fetched) == list(range(1, 73))
    assert follower.records[5].title == "Bumped"


def test_topics_that_move_up_while_a_run_is_interrupted_are_not_missed(forum):
    forum.add(*map(topic, range(1, 71)))
    follower = Follower(forum.server.url)
    follower.run(checkpoints=32)
    for deleted in range(60, 70):
        del forum.topics[deleted]
    follower.run()
    assert sorted(forum.fetched) == list(range(1, 71))


def test_narrowing_fetches_only_what_may_match(forum):
    forum.add(topic(1), topic(2), topic(3, category_id=3), topic(4))
    Follower(forum.server.url, since=at(2)[:10], wants=lambda title, labels, files: "Birds" in labels).run()
    assert forum.fetched == [4, 2]


def test_hidden_topics_are_passed_over_and_a_broken_one_is_tried_again(forum):
    forum.add(*map(topic, range(1, 6)))
    forum.refusals = {2: 403, 3: 410, 4: 500}
    follower = Follower(forum.server.url)
    events = follower.run()
    assert (len(only(Ignored, events)), len(only(Failure, events)), forum.fetched) == (2, 1, [5, 1])
    forum.refusals = {}
    assert [each.number for each in dumps.parsed(follower.run())] == [4]


def test_a_stored_topic_is_withdrawn_only_if_it_is_neither_listed_nor_shown(forum):
    forum.add(topic(1), topic(2))
    forum.refusals = {2: 403}
    events = Follower(forum.server.url, stored=lambda is_issue: [1, 2, 3]).run()
    assert [each.number for each in only(Withdrawn, events)] == [3]


def test_a_hidden_topic_asked_for_by_name_is_an_error(forum):
    with pytest.raises(BadInput, match="private or gone"):
        Follower(f"{forum.server.url}/t/7").run()


def test_a_login_page_is_reported(forum):
    forum.server.fail(Reply(body="<html>Sign in</html>"))
    with pytest.raises(BadInput, match="may need a login"):
        Follower(f"{forum.server.url}/t/7").run()


def test_the_pace_stays_under_the_limit_and_a_429_is_waited_out(forum, waits):
    forum.add(*map(topic, range(1, 61)))
    forum.server.fail(PASS, Reply(429, headers={"Retry-After": "7"}), path="/t/")
    Follower(f"{forum.server.url}/c/birds/1").run()
    assert (waits[0], len(forum.fetched)) == (7, 60)
    assert len(waits) > 1


def test_a_category_with_its_own_sort_order_still_shows_replies_to_old_topics(forum):
    forum.add(*map(topic, range(1, 71)))
    follower = Follower(f"{forum.server.url}/c/birds/1")
    follower.run()
    forum.add(topic(2, [post(2, 1), post(2, 2, "Late.")], bumped_at=at(90)))
    follower.run()
    assert follower.records[2].messages[-1].text == "Late."


def test_the_page_limit_is_reported_once_and_blocks_no_later_sync(forum):
    forum.add(*map(topic, range(1, 71)))
    forum.last_page = 1
    follower = Follower(f"{forum.server.url}/c/birds/1")
    assert ["no more than 2 pages" in each.cause for each in only(Failure, follower.run())] == [True]
    forum.add(topic(80))
    assert (only(Failure, follower.run()), len(follower.records)) == ([], 61)


def test_a_filtered_list_is_refused(forum):
    with pytest.raises(BadInput, match="filtered"):
        Follower(f"{forum.server.url}/c/birds/1?tags=mud").run()


@pytest.mark.parametrize(("path", "expected"), [("", [1, 2, 3]), ("/c/birds/1", [1, 2]), ("/tag/mud", [2, 3])])
def test_a_category_that_is_muted_by_default_is_read_too(forum, path, expected):
    forum.muted = {2, 3}
    forum.add(topic(1, category_id=1), topic(2, tags=["mud"]), topic(3, category_id=3, tags=["mud"]))
    follower = Follower(forum.server.url + path)
    follower.run()
    assert forum.fetched == expected
    forum.add(topic(4, tags=["mud"]))
    follower.run()
    assert forum.fetched == [*expected, 4]
