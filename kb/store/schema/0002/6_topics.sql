-- JSON arrays: all topics with the main one first, and those of them that no tag, label or path states.
ALTER TABLE discussions ADD COLUMN topics TEXT NOT NULL DEFAULT '[]';
ALTER TABLE discussions ADD COLUMN inferred_topics TEXT NOT NULL DEFAULT '[]';
ALTER TABLE reviews ADD COLUMN inferred_topics TEXT NOT NULL DEFAULT '[]';

DROP VIEW dropped_proposals;
CREATE VIEW dropped_proposals AS
SELECT x.discussion, d.project, d.title, d.author, d.topic, x.decision, x.decided_by, x.decided_at,
       x.evidence AS reason, x.evidence_ref, coalesce((SELECT url FROM messages WHERE ref = x.evidence_ref), d.url) AS url,
       d.topics, d.inferred_topics
FROM decisions x CROSS JOIN discussions d ON d.key = x.discussion
WHERE x.decision IN ('rejected', 'withdrawn') AND d.kind != 'issue'
ORDER BY x.decided_at DESC, x.discussion;

-- The rest is working state, and not public. A slug is what all spellings of a topic share.
DROP TABLE topic_sightings;
DROP TABLE topic_names;
DROP TABLE topic_terms;
DELETE FROM topic_periods;

-- Each topic as a discussion spells it, the main one first.
CREATE TABLE topic_spellings (
    discussion TEXT NOT NULL,
    position INTEGER NOT NULL,
    slug TEXT NOT NULL,
    spelling TEXT NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (discussion, position)
) WITHOUT ROWID;
CREATE INDEX topic_spellings_slug ON topic_spellings (slug, basis, spelling);

CREATE TABLE topic_names (
    slug TEXT PRIMARY KEY,
    name TEXT NOT NULL
) WITHOUT ROWID;

-- What topics are inferred from. `clues` is a `kb.derive.topics.clues.Clues` in MessagePack, `terms` the hashes of
-- the discussion's words, and `checksum` changes with either.
CREATE TABLE topic_features (
    discussion TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    tagged INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    clues BLOB NOT NULL,
    terms BLOB NOT NULL
);
CREATE INDEX topic_features_project ON topic_features (project, created_at, discussion, checksum, tagged);
CREATE INDEX topic_features_created_at ON topic_features (created_at, discussion, checksum, tagged);
