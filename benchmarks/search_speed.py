"""Time a whole `reviewkb search` process, and searches by discussion with facets in a running `reviewkb serve`.

    python -m benchmarks.search_speed FILE.db

The peers, in the same run, are importing sentence-transformers, and SQLite's own ranking of the same words.
The queries are the titles of random discussions and the opening words of random comments; a third have a filter.
"""

import argparse
import random
import socket
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil

from benchmarks.measure import REVIEWKB
from kb.search import words
from kb.search.catalog.cache import current
from kb.store.connection import open_reader

PEER_QUERIES = 30


def queries(db: sqlite3.Connection, count: int) -> list[dict[str, str]]:
    rng = random.Random(0)
    last = db.execute("SELECT max(id) FROM messages").fetchone()[0]
    sql = """SELECT d.title, m.text, m.author, d.topic FROM messages m JOIN discussions d ON d.key = m.discussion
             WHERE m.id >= ? AND length(m.text) > 200 AND m.role != 'bot' AND d.title NOT NULL ORDER BY m.id"""
    made: list[dict[str, str]] = []
    while len(made) < count:
        if row := db.execute(sql, [rng.randrange(last)]).fetchone():
            title, text, author, topic = row
            filters = [{"reviewer": author}, {}, {}, {"topic": topic}, {}, {}][len(made) % 6]
            query = " ".join(words.WORD.findall(text if len(made) % 4 else title)[:14])
            made.append({"q": query} | {name: value for name, value in filters.items() if value})
    return made


def seconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def run(command: list[str]) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times) * 1000:.0f} ms, p95 {statistics.quantiles(times, n=20)[-1] * 1000:.0f} ms"


def whole_process(path: Path, asked: list[dict[str, str]]) -> None:
    ours = [seconds(run, [*REVIEWKB, "search", "-d", str(path), each["q"]]) for each in asked[:8]][1:]
    peer = [seconds(run, [sys.executable, "-c", "import sentence_transformers"]) for _ in range(3)]
    mine, theirs = statistics.median(ours), statistics.median(peer)
    print(f"reviewkb search: {mine:.2f} s; importing sentence-transformers: {theirs:.2f} s, {theirs / mine:.1f} times")


@contextmanager
def server(path: Path) -> Iterator[tuple[psutil.Popen, httpx.Client]]:
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [*REVIEWKB, "serve", "-d", str(path), "--port", str(port)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client:
            while not answers(client):
                if process.poll() is not None:
                    raise SystemExit("reviewkb serve did not start")
                time.sleep(0.2)
            yield process, client
    finally:
        process.terminate()
        process.wait()


def answers(client: httpx.Client) -> bool:
    try:
        return client.get("/-/versions.json").is_success
    except httpx.ConnectError:
        return False


def in_a_server(path: Path, asked: list[dict[str, str]]) -> None:
    with server(path) as (process, client):
        name = client.get("/-/databases.json").json()[0]["route"]

        def search(parameters: dict[str, str]) -> None:
            answer = (
                client.get(f"/{name}/-/search.json", params=parameters | {"by": "discussion"}).raise_for_status().json()
            )
            if (answer["by"], answer["mode"]) != ("discussion", "hybrid") or not answer["facets"]:
                raise SystemExit(f"not a hybrid search by discussion with facets: {answer['notices']}")

        search({"q": "warm up"})
        times, cpus, memory = [], [], 0
        for each in asked:
            before = sum(process.cpu_times()[:2])
            times.append(seconds(search, each))
            cpus.append(sum(process.cpu_times()[:2]) - before)
            memory = max(memory, process.memory_info().rss)
    print(f"server, hybrid with facets: {spread(times)} (CPU: {spread(cpus)}); {memory / 1e6:,.0f} MB")


def sqlite_alone(db: sqlite3.Connection, asked: list[dict[str, str]]) -> None:
    def search(query: str) -> None:
        any_word = " OR ".join(f'"{word}"' for word in query.split())
        db.execute("SELECT rowid FROM messages_fts(?) ORDER BY rank LIMIT 10", [any_word]).fetchall()

    print(f"SQLite's BM25 alone, no facets: {spread([seconds(search, each['q']) for each in asked[:PEER_QUERIES]])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--only-server", action="store_true")
    args = parser.parse_args()
    with closing(open_reader(args.db)) as db:
        catalog = current(db)
        print(f"{catalog.count:,} messages with text, {catalog.embedded:.0%} embedded", flush=True)
        del catalog
        asked = queries(db, args.queries)
        in_a_server(args.db, asked)
        if not args.only_server:
            sqlite_alone(db, asked)
            whole_process(args.db, asked)


if __name__ == "__main__":
    main()
