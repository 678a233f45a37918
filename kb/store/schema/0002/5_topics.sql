-- Working state for topics; none of it is public. A slug is what all spellings of a topic share.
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

-- What topics are inferred from. `clues` is a `kb.derive.topics.clues.Clues` as JSON, `terms` the hashes of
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
