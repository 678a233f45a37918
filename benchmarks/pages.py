"""Time every kind of page, each for its heaviest subject, on plain Datasette with its default limits.

    python -m benchmarks.pages FILE.db

The peer, in the same run, is Datasette without this plugin or its metadata, on the `messages` table.
"""

import argparse
import asyncio
import statistics
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from datasette.app import Datasette
from datasette.plugins import pm
from datasette.utils import tilde_encode

from kb.store.connection import open_reader
from kb.web import metadata, plugin
from kb.web.urls import Urls

TARGET_MS = 300
QUESTION = "why not check the return value here?"


def addresses(path: Path, urls: Urls) -> dict[str, str]:
    with closing(open_reader(path)) as db:

        def commonest(column: str, table: str) -> str:
            sql = f"SELECT {column} FROM {table} WHERE {column} NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
            return str((db.execute(sql).fetchone() or [""])[0])

        person, topic = commonest("reviewer", "reviews"), commonest("topic", "reviews")
        writer, ref = commonest("author", "messages"), commonest("message", "threads")
        key, decision = commonest("discussion", "messages"), commonest("decision", "reviews")
        parameters = urlencode({"question": QUESTION, "path": commonest("path", "threads"), "author": person})
        filtered = {
            f"{table}, one {facet}": urls.table(table, **{facet: commonest(facet, table)})
            for table, entry in metadata.packaged()["tables"].items()
            for facet in entry.get("facets", ())
        }
    return {
        "home": urls.page("home"),
        "search": urls.search(q=QUESTION),
        "search, filtered": urls.search(q=QUESTION, reviewer=person, decision=decision),
        "search, by message": urls.search(q=QUESTION, by="message"),
        "search, browsing": urls.search(),
        "longest discussion": urls.discussion(key),
        "its history": urls.history(key),
        "triage": urls.page("triage"),
        "conventions": urls.page("conventions"),
        "busiest person": urls.person(writer),
        "largest topic": urls.topic(topic),
        "one message's row": f"{urls.table('messages')}/{tilde_encode(ref)}",
        "one person's row": f"{urls.table('people')}/{tilde_encode(writer)}",
        "list of tables": urls.database,
        **{table: urls.table(table) for table in metadata.packaged()["tables"]},
        **filtered,
        **{f"{table}, searched": urls.table(table, _search="overflow") for table in ("reviews", "messages")},
        **{f"query {name}": f"{urls.table(name)}?{parameters}" for name in metadata.packaged()["queries"]},
    }


async def timed(datasette: Datasette, address: str, runs: int) -> tuple[float, float, str]:
    """Median wall and CPU milliseconds after one run to warm up, and what went wrong."""
    walls, cpus, fault = [], [], ""
    await datasette.client.get(address)
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        response = await datasette.client.get(address)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if response.status_code != 200:
            fault = f"status {response.status_code}"
        elif 'class="facets-timed-out"' in response.text:
            fault = "a facet timed out"
    return statistics.median(walls) * 1000, statistics.median(cpus) * 1000, fault


async def peer(path: Path, runs: int) -> float:
    name = pm.get_name(plugin)
    pm.unregister(plugin)
    try:
        datasette = Datasette([str(path)])
        return (await timed(datasette, datasette.urls.table(path.stem, "messages"), runs))[0]
    finally:
        pm.register(plugin, name)


async def measure(path: Path, runs: int, only: str) -> bool:
    baseline = await peer(path, runs)
    print(
        f"Datasette alone, messages: {baseline:.0f} ms\n\n| page | ms | CPU ms | to the peer | |\n|---|--:|--:|--:|---|"
    )
    # As `-m metadata.yml` does for reviews.db. It is the slower way: 0.65 copies it for each permission.
    datasette = Datasette([str(path)], metadata={"databases": {path.stem: metadata.for_tables([])}})
    passed = True
    for name, address in addresses(path, Urls(datasette.urls.database(path.stem))).items():
        if only in name:
            wall, cpu, fault = await timed(datasette, address, runs)
            fault = fault or (f"over {TARGET_MS} ms" if wall > TARGET_MS else "")
            passed &= not fault
            print(f"| {name} | {wall:.0f} | {cpu:.0f} | {wall / baseline:.2f} | {fault} |", flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="only the pages whose name holds this text")
    arguments = parser.parse_args()
    raise SystemExit(0 if asyncio.run(measure(arguments.db, arguments.runs, arguments.only)) else 1)


if __name__ == "__main__":
    main()
