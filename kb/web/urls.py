"""The addresses of the pages of one database."""

import json
from dataclasses import dataclass
from hashlib import blake2s
from urllib.parse import urlencode

from datasette.utils import tilde_encode


def anchor(ref: str) -> str:
    """A message's id in a page. Refs are long, and may hold any character."""
    return blake2s(ref.encode(), digest_size=5).hexdigest()


@dataclass(frozen=True)
class Urls:
    # Datasette's page of the database, which lists its tables and queries.
    database: str

    def page(self, name: str) -> str:
        return f"{self.database}/-/{name}"

    def search(self, **arguments: object) -> str:
        given = {name: value for name, value in arguments.items() if value}
        return self.page("search") + (f"?{urlencode(given, doseq=True)}" if given else "")

    def discussion(self, key: str, message: str | None = None) -> str:
        url = self.page(f"discussion/{tilde_encode(key)}")
        # A long discussion has several pages, and a server never sees the fragment.
        return f"{url}?at={anchor(message)}#{anchor(message)}" if message else url

    def person(self, name: str) -> str:
        return self.page(f"person/{tilde_encode(name)}")

    def topic(self, name: str) -> str:
        return self.page(f"topic/{tilde_encode(name)}")

    def discussions(self, topic: str | None = None, path: str | None = None) -> str:
        """The table of those that have this topic, if not as their main one, and that change this file."""
        joins = [("discussion_topics", "topic", topic), ("discussion_files", "path", path)]
        through = [
            json.dumps({"table": table, "column": column, "value": value}) for table, column, value in joins if value
        ]
        return self.table("discussions", _through=through)

    def table(self, name: str, **filters: object) -> str:
        return f"{self.database}/{name}" + (f"?{urlencode(filters, doseq=True)}" if filters else "")
