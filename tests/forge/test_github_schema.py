import os
from pathlib import Path

import graphql
import pytest

from ingest.forges.github.client import details, queries


@pytest.fixture(scope="module")
def schema():
    if not (path := os.environ.get("REVIEWKB_GITHUB_SCHEMA")):
        pytest.skip("REVIEWKB_GITHUB_SCHEMA does not name schema.graphql of npm's @octokit/graphql-schema")
    text = Path(path).read_text(encoding="utf-8")
    return graphql.build_schema(text, assume_valid=True, no_location=True)


@pytest.mark.parametrize("field", ["pullRequest", "issue"])
def test_every_query_is_valid_and_asks_for_nothing_deprecated(schema, field):
    asking = queries.Queries(field, is_cloud=True)
    sent = [
        asking.details(range(1, details.BATCH + 1), queries.PAGE),
        *(asking.more(field, queries.PAGE) for field in asking.lists()),
        queries.more_replies(queries.PAGE),
        asking.index(queries.PAGE, described=True),
        asking.index(queries.PAGE, described=False),
        queries.COUNT,
    ]
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert [error for query in sent for error in graphql.validate(schema, graphql.parse(query), rules)] == []
    assert graphql.validate(schema, graphql.parse(queries.COUNT.replace("issueCount", "pullCount")))
