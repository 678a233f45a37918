-- What `kb.derive` makes of the records.

CREATE TABLE reviews (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    project TEXT,
    title TEXT,
    url TEXT,
    reviewer TEXT NOT NULL REFERENCES people (name),
    topic TEXT,
    topics TEXT NOT NULL,
    stance TEXT NOT NULL,
    decision TEXT NOT NULL,
    comments INTEGER NOT NULL,
    created_at TEXT,
    PRIMARY KEY (discussion, reviewer)
);
CREATE INDEX reviews_reviewer ON reviews (reviewer);
CREATE INDEX reviews_topic ON reviews (topic);
CREATE INDEX reviews_decision ON reviews (decision);

CREATE TABLE decisions (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    thread TEXT REFERENCES threads (ref),
    decision TEXT NOT NULL,
    decided_by TEXT REFERENCES people (name),
    decided_at TEXT,
    basis TEXT NOT NULL,
    evidence_ref TEXT REFERENCES messages (ref),
    evidence TEXT
);
CREATE INDEX decisions_discussion ON decisions (discussion, thread);

CREATE TABLE discussion_topics (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    topic TEXT NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (discussion, topic)
);
CREATE INDEX discussion_topics_topic ON discussion_topics (topic);

CREATE TABLE links (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (source, target, kind)
);
CREATE INDEX links_target ON links (target);
