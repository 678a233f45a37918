"""The facet that counts a row under each of its discussion's topics, not only the main one."""

from typing import Any

from datasette.database import QueryInterrupted
from datasette.facets import Facet
from datasette.utils import path_with_added_args, path_with_removed_args

from kb.web.filters import HAS_TOPIC

# Datasette's array facet compares whole rows to count each once, which takes seconds on a large table.
_COUNTS = """select each.value, sum(number)
             from (select topics, count(*) as number from ({rows}) group by topics) as alike, json_each(topics) as each
             group by 1 order by 2 desc, 1 limit {limit}"""


class TopicFacet(Facet):  # type: ignore[misc]
    type = "topic"

    async def facet_results(self) -> tuple[list[dict[str, Any]], list[str]]:
        """Return the facet, or else its name if it timed out."""
        if not (configs := self.get_configs()):
            return [], []
        size, limit = self.get_facet_size(), self.ds.setting("facet_time_limit_ms")
        try:
            sql = _COUNTS.format(rows=self.sql, limit=size + 1)
            rows = (await self.ds.execute(self.database, sql, self.params, custom_time_limit=limit)).rows
        except QueryInterrupted:
            return [], ["topic"]
        facet = {
            "name": "topic",
            "type": "column",
            "hideable": all(config["source"] != "metadata" for config in configs),
            "toggle_url": self.ds.urls.path(path_with_removed_args(self.request, {"_facet_topic": "topic"})),
            "results": [self._choice(*row) for row in rows[:size]],
            "truncated": len(rows) > size,
        }
        return [facet], []

    def _choice(self, topic: str, count: int) -> dict[str, Any]:
        selected = (HAS_TOPIC, topic) in self.get_querystring_pairs()
        toggled = (path_with_removed_args if selected else path_with_added_args)(self.request, {HAS_TOPIC: topic})
        url = self.ds.absolute_url(self.request, self.ds.urls.path(toggled))
        return {"value": topic, "label": topic, "count": count, "toggle_url": url, "selected": selected}
