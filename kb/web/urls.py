"""The addresses of the pages of one database."""

from dataclasses import dataclass
from hashlib import blake2s
from urllib.parse import urlencode

from datasette.utils import tilde_encode

from ingest.forges import registry


def original(key: str) -> str | None:
    """Return where a discussion that is not stored can be read, if its key tells."""
    if key.startswith(("http://", "https://")):
        return key
    forge = registry.of_key(key)
    return forge.url_of_key(key) if forge else None


def anchor(ref: str, size: int = 5) -> str:
    """A message's id in a page. Refs are long, and may hold any character."""
    return blake2s(ref.encode(), digest_size=size).hexdigest()


@dataclass(frozen=True)
class Urls:
    # Datasette's page of the database, which lists its tables and queries.
    database: str

    def page(self, name: str) -> str:
        return f"{self.database}/-/{name}"

    def search(self, extension: str = "", /, **arguments: object) -> str:
        given = {name: value for name, value in arguments.items() if value}
        return self.page(f"search{extension}") + (f"?{urlencode(given, doseq=True)}" if given else "")

    def discussion(self, key: str, message: str | None = None) -> str:
        url = self.page(f"discussion/{tilde_encode(key)}")
        # A long discussion has several pages, and a server never sees the fragment.
        return f"{url}?at={anchor(message)}#{anchor(message)}" if message else url

    def history(self, key: str) -> str:
        return self.page(f"history/{tilde_encode(key)}")

    def person(self, name: str) -> str:
        return self.page(f"person/{tilde_encode(name)}")

    def topic(self, name: str) -> str:
        return self.page(f"topic/{tilde_encode(name)}")

    def table(self, name: str, **filters: object) -> str:
        return f"{self.database}/{name}" + (f"?{urlencode(filters, doseq=True)}" if filters else "")

    def table_between(self, name: str, first: str, last: str, **filters: object) -> str:
        """The rows made from the month `first` to the month `last`, both `YYYY-MM`."""
        year, month = divmod(int(last[:4]) * 12 + int(last[5:]), 12)
        return self.table(name, **filters, created_at__gte=first, created_at__lt=f"{year:04}-{month + 1:02}")
