"""Find other attempts at what a discussion set out to do."""

from kb.search import documents, hits, passages
from kb.search.arrays import firsts
from kb.search.ranking import discussions
from kb.search.reader import Reader
from kb.search.results import Similar
from kb.store import names

_LEAST_ALIKE = 0.3


def similar(reader: Reader, name: str, limit: int, filters: dict[str, object]) -> list[Similar]:
    """Other proposals, each as the version that stands for it. Its own versions are what `history` shows."""
    key = names.discussion(reader.db, name)
    opening = next(documents.load(reader.db, [key]), None)
    if opening is None:
        return []
    text = "\n".join([opening.heading or "", *passages.split(opening.text)[:1]])
    catalog = reader.catalog
    others = catalog.proposal_of_messages != catalog.proposals[opening.discussion]
    ids, scores = discussions.by_openings(reader.signals(text, "hybrid"), others & reader.allowed(**filters))
    proposals = catalog.proposals[ids]
    best = firsts(proposals)[:limit]
    found = zip(proposals[best].tolist(), scores[best].tolist(), strict=True)
    return [hits.similar(reader.db, id, score) for id, score in found if score >= _LEAST_ALIKE]
