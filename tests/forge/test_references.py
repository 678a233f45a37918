from datetime import UTC, datetime

import pytest

from ingest import references
from ingest.forges import registry
from ingest.text import times


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://github.com/example/heron/pull/7", "example/heron#7"),
        ("http://www.GitHub.com/example/heron/pull/7/files#r12", "example/heron#7"),
        ("https://github.com/example/heron/pull/7.diff", "example/heron#7"),
        ("https://github.com/example/heron/issues/8?x=1", "example/heron#8"),
        ("https://api.github.com/repos/example/heron/pulls/7", "example/heron#7"),
        ("https://git.example.org/example/heron/pull/7", "git.example.org/example/heron#7"),
        ("https://git.example.org/api/v3/repos/example/heron/pulls/7", "git.example.org/example/heron#7"),
        ("https://reviews.example.org/D53417#inline-9", "reviews.example.org/D53417"),
        ("https://reviews.example.org/D53417/new/", "reviews.example.org/D53417"),
        ("https://forum.example.org/t/rfc-wading/412/3?u=odalys", "forum.example.org/t/412"),
        ("https://forum.example.org/t/412/3", "forum.example.org/t/412"),
        ("https://example.org/forum/t/rfc-wading/412", "example.org/t/412"),
        ("https://lore.example.org/all/1.2-a@example.org/T/#u", "1.2-a@example.org"),
        ("https://lore.example.org/r/a%2Bb%40example.org", "a+b@example.org"),
        (
            "http://lists.example.org/pipermail/dev/2020-July/000123.html",
            "https://lists.example.org/pipermail/dev/2020-July/000123.html",
        ),
        ("https://github.com/example/heron/blob/main/pull/7", None),
        ("https://example.org/package/heron@1.2.0", None),
        ("not a URL", None),
    ],
)
def test_key_of_url(url, key):
    assert references.key_of_url(url) == key


@pytest.mark.parametrize(
    ("text", "key", "project", "found"),
    [
        ("After #3 (and #4), not #7 or #3.", "o/r#7", "o/r", ["o/r#3", "o/r#4"]),
        ("Like a/b#5, and PR#6.", "o/r#7", "o/r", ["a/b#5", "o/r#6"]),
        ("Replaces #3/#4", "o/r#7", "o/r", ["o/r#3", "o/r#4"]),
        ("Like a/b#5 and #6", "h.example.org/o/r#7", None, ["h.example.org/a/b#5", "h.example.org/o/r#6"]),
        ("See #3", "page:1a", "o/r", ["o/r#3"]),
        ("See [this](https://github.com/a/b/pull/5#issuecomment-9).", None, None, ["a/b#5"]),
        ("My point #2, &#39;, #12ab, https://example.org/#4, `mov #5`", "o/r#7", "o/r", []),
        ("```\nadd r0, #4\n```\n#1 0x0000 in main\nSee #9", "o/r#7", "o/r", ["o/r#9"]),
        ("Do #2 first; D53417 is a diode", "m@example.org", "heron-dev", []),
        (
            "D53417, then #153092, as in #2",
            "m@example.org",
            "llvm-dev",
            ["reviews.llvm.org/D53417", "llvm/llvm-project#153092"],
        ),
        ("Depends on D1234", "reviews.example.org/D1235", None, ["reviews.example.org/D1234"]),
    ],
)
def test_find(text, key, project, found):
    assert references.find(text, key, project) == found


@pytest.mark.parametrize("piece", ["a/", "#1", "``` a\n", "`", "http://a/t/", "a.", " "])
def test_a_reference_after_a_huge_text(piece):
    assert references.find(piece * 100_000 + "\n\nSee #9", "o/r#1", None) == ["o/r#9"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2024-03-01T00:30:00.987+02:00", "2024-02-29T22:30:00Z"),
        ("2024-03-01t12:00:00z", "2024-03-01T12:00:00Z"),
        ("2024-03-01 12:00:00", "2024-03-01"),
        ("2024-03-01", "2024-03-01"),
        (datetime(2024, 3, 1, tzinfo=UTC), "2024-03-01T00:00:00Z"),
        ("0001-01-01T00:00:00Z", None),
        ("9999-12-31T23:59:59-05:00", None),
        ("yesterday", None),
        (None, None),
    ],
)
def test_times(value, expected):
    assert times.utc(value) == expected


@pytest.mark.parametrize(
    ("key", "parts"),
    [
        ("example/heron#7", ("github.com", "example/heron", 7)),
        ("git.example.org/example/heron#7", ("git.example.org", "git.example.org/example/heron", 7)),
        ("forum.example.org/t/412", ("forum.example.org", "forum.example.org", 412)),
        ("reviews.example.org/D53417", ("reviews.example.org", None, 53417)),
        ("a/b#1@example.org", None),
        ("page:1a", None),
    ],
)
def test_the_parts_of_a_key(key, parts):
    assert registry.parse_key(key) == parts


def test_the_reviews_that_a_commit_names():
    (merge,) = references.in_commit("Merge example/heron#7: wade", "")
    assert (merge.repository, merge.number) == ("example/heron", 7)
    message = "Link: https://lore.example.org/r/1@example.org\nBug: 5\nPR-URL: https://github.com/a/b/pull/5"
    found = [(each.name, each.is_certain) for each in references.in_trailers(message)]
    assert found == [("a/b#5", True), ("1@example.org", False)]
