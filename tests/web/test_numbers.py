"""Every number is a link to exactly that many things: a crawl that follows each and counts."""

import re
from urllib.parse import parse_qs, urlsplit

from kb import KnowledgeBase
from kb.web import metadata
from tests.web.client import Site

FIGURES = "main a:has(> .number), .chart a, .facet-info li:not(:has(.cross)) > a"


def number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def figures(page):
    """Each link that shows a number, with that number."""
    for link in page.css(FIGURES):
        shown = link.css_first(".number, title")
        # Datasette puts a facet's number after its link.
        text = shown.text() if shown else link.parent.text().split()[-1]
        if text != "…":
            yield link.attributes["href"].removeprefix("http://localhost"), number(text)


def listed(site, page, url):
    """How many things the list at `url` has. A link within a page leads to a part of `page`."""
    if url.startswith("#"):
        return len(page.css(f"{url} li"))
    path, _, query = url.partition("?")
    if "/-/history/" in path:
        return len(site.page(url).css(".step.version"))
    if path.endswith("/-/search"):
        by = parse_qs(query).get("by", ["discussion"])[0]
        return site.get(f"{path}.json?{query}&by={by}&limit=1").json()["total"]
    return len(site.get(f"{path}.json?{query}&_shape=arrayfirst").json())


def crawl(site, most):
    """Return the figures that are wrong, and how many were followed. Each group of links has at most `most` tried."""
    home = site.page("/")
    profiles = [link.attributes["href"] for link in home.css(".tally a.value")]
    topic, person = (next(url for url in profiles if kind in url) for kind in ("/topic/", "/person/"))
    starts = [
        "/", topic, person, profiles[-1], "/reviews/-/triage",
        *(link.attributes["href"] for link in home.css(".rows h3 a")[:2]),
        *(f"/reviews/-/search?{query}" for query in ("", "by=message", "q=test", "q=test&by=message")),
        *(f"/reviews/{table}" for table, entry in metadata.packaged()["tables"].items() if "facets" in entry),
    ]  # fmt: skip
    wrong, followed = [], 0
    for depth in range(2):
        deeper = {}
        for start in starts:
            page = site.page(start)
            groups = {}
            for url, count in figures(page):
                groups.setdefault((urlsplit(url).path, *parse_qs(urlsplit(url).query)), []).append((url, count))
            for kind, group in groups.items():
                for url, count in group[:: -(-len(group) // (1 if depth else most))]:
                    followed += 1
                    if (found := listed(site, page, url)) != count:
                        wrong.append((start, url, count, found))
                if kind[0] and "/-/history/" not in kind[0]:
                    deeper.setdefault(kind, group[-1])
            if "/-/history/" not in start and (heading := page.css_first("#total, section.content h3")):
                assert number(heading.text()) == listed(site, page, start), start
        starts = [url for url, count in deeper.values() if count]
    return wrong, followed


def test_on_the_examples(site):
    wrong, followed = crawl(site, most=1)
    assert (wrong, followed > 100) == ([], True)


def test_on_a_forge_and_a_list_in_one_file(corpora, tmp_path):
    pulls = sorted((corpora / "secp256k1/pulls").glob("*.json"))[::12]
    mbox = min(path for path in (corpora / "io-uring").rglob("*") if path.is_file())
    with mbox.open("rb") as mails:
        (tmp_path / "list.mbox").write_bytes(mails.read(2_000_000).rpartition(b"\nFrom ")[0])
    KnowledgeBase(tmp_path / "reviews.db").ingest([*pulls, tmp_path / "list.mbox"], embed=False)
    with Site(tmp_path / "reviews.db", sql_time_limit_ms=20_000, facet_time_limit_ms=20_000) as site:
        wrong, followed = crawl(site, most=3)
    assert (wrong, followed > 200) == ([], True)
