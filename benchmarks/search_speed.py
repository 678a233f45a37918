"""Time a whole `reviewkb search` process, and searches by discussion with facets in a running `reviewkb serve`.

    python -m benchmarks.search_speed FILE.db [--peer OTHER/bin/reviewkb ITS_FILE.db]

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

from benchmarks.measure import REVIEWKB, Cost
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


def whole_process(files: dict[str, tuple[list[str], Path]], asked: list[dict[str, str]]) -> None:
    """Of each named program, on its own file."""
    times: dict[str, list[float]] = {name: [] for name in files}
    for each in asked[:16]:
        for name, (program, path) in files.items():
            times[name].append(seconds(run, [*program, "search", "-d", str(path), each["q"]]))
    command = [sys.executable, "-c", "import sentence_transformers"]
    importing = statistics.median(seconds(run, command) for _ in range(3))
    for name, (_, *warm) in times.items():
        usual = statistics.median(warm)
        print(f"{name} search: {usual:.2f} s; importing sentence-transformers takes {importing / usual:.1f} times that")


@contextmanager
def server(program: list[str], path: Path) -> Iterator[tuple[psutil.Popen, httpx.Client]]:
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [*program, "serve", "-d", str(path), "--port", str(port)]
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


def in_a_server(program: list[str], path: Path, asked: list[dict[str, str]], by: str) -> Iterator[Cost]:
    """The cost of each search, with the server's memory after it."""
    with server(program, path) as (process, client):
        name = client.get("/-/databases.json").json()[0]["route"]

        def search(parameters: dict[str, str]) -> None:
            answer = client.get(f"/{name}/-/search.json", params=parameters | {"by": by}).raise_for_status().json()
            if (answer.get("by", "message"), answer["mode"]) != (by, "hybrid") or not answer["facets"]:
                raise SystemExit(f"not a hybrid search by {by} with facets: {answer['notices']}")

        search({"q": "warm up"})
        for each in asked:
            before = sum(process.cpu_times()[:2])
            taken = seconds(search, each)
            yield Cost(taken, process.memory_info().rss / 1e6, sum(process.cpu_times()[:2]) - before)


def of_peer(command: str, path: Path, count: int) -> Iterator[Cost]:
    """By message, which is all that release 1.0 has. Its file is asked for names of its own."""
    with closing(sqlite3.connect(path)) as db:
        return in_a_server([command], path, queries(db, count), "message")


def in_turns(servers: dict[str, Iterator[Cost]]) -> None:
    """Query by query, so that a slow spell of the machine hits them all."""
    for name, costs in zip(servers, zip(*zip(*servers.values(), strict=True), strict=True), strict=True):
        times, cpus = [each.seconds for each in costs], [each.cpu for each in costs]
        memory = max(each.megabytes for each in costs)
        print(f"{name}, hybrid with facets: {spread(times)} (CPU: {spread(cpus)}); {memory:,.0f} MB")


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
    parser.add_argument("--peer", nargs=2, metavar=("COMMAND", "FILE"), help="another release, and its own such file")
    args = parser.parse_args()
    with closing(open_reader(args.db)) as db:
        catalog = current(db)
        print(f"{catalog.count:,} messages with text, {catalog.embedded:.0%} embedded", flush=True)
        del catalog
        asked = queries(db, args.queries)
        servers = {"server": in_a_server(REVIEWKB, args.db, asked, "discussion")}
        files = {"reviewkb": (REVIEWKB, args.db)}
        if args.peer:
            files["peer"] = [args.peer[0]], Path(args.peer[1])
            servers["peer"] = of_peer(args.peer[0], Path(args.peer[1]), args.queries)
        in_turns(servers)
        if not args.only_server:
            sqlite_alone(db, asked)
            whole_process(files, asked)


if __name__ == "__main__":
    main()
