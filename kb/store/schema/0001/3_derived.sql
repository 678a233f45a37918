-- What `kb.derive` makes of the records.

-- `evidence` is the sentence of the message `evidence_ref` that shows the standing stance.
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
    evidence_ref TEXT REFERENCES messages (ref),
    evidence TEXT,
    PRIMARY KEY (discussion, reviewer)
);
-- Each covers all three facets, so that a facet under a filter reads no row.
CREATE INDEX reviews_reviewer ON reviews (reviewer, topic, decision);
CREATE INDEX reviews_topic ON reviews (topic, decision, reviewer);
CREATE INDEX reviews_decision ON reviews (decision, reviewer, topic);
CREATE INDEX reviews_stance ON reviews (stance, decision);

-- A discussion's decision where `thread` is NULL, else that thread's outcome.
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
CREATE INDEX decisions_decision ON decisions (decision, decided_at);

CREATE TABLE discussion_topics (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    topic TEXT NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (discussion, topic)
);
CREATE INDEX discussion_topics_topic ON discussion_topics (topic, discussion);

CREATE TABLE links (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (source, target, kind)
);
CREATE INDEX links_target ON links (target);

-- The tables below are working state, and not public.

-- What a discussion shows by itself, before other discussions and corrections have their say.
CREATE TABLE findings (
    discussion TEXT PRIMARY KEY,
    decision TEXT NOT NULL,
    decided_by TEXT,
    decided_at TEXT,
    basis TEXT NOT NULL,
    evidence_ref TEXT,
    evidence TEXT,
    first_review_at TEXT
) WITHOUT ROWID;

-- Work that was put off until later, outside the threads whose outcome says so.
CREATE TABLE promises (
    discussion TEXT NOT NULL,
    message TEXT NOT NULL,
    evidence TEXT NOT NULL,
    PRIMARY KEY (discussion, message)
) WITHOUT ROWID;

-- A name by which others can point at a discussion without its key: a commit, a subject.
-- `whole` is whether it stands for all of the change.
CREATE TABLE handles (
    handle TEXT NOT NULL,
    discussion TEXT NOT NULL,
    whole INTEGER NOT NULL,
    PRIMARY KEY (handle, discussion)
) WITHOUT ROWID;
CREATE INDEX handles_discussion ON handles (discussion);

-- What a discussion says of another, which it names by a key, a Message-ID or a handle.
-- `other` is the discussion that the name now leads to.
CREATE TABLE claims (
    discussion TEXT NOT NULL,
    kind TEXT NOT NULL,
    handle TEXT NOT NULL,
    other TEXT,
    message TEXT,
    evidence TEXT,
    PRIMARY KEY (discussion, kind, handle)
) WITHOUT ROWID;
CREATE INDEX claims_handle ON claims (handle);
CREATE INDEX claims_other ON claims (other) WHERE other IS NOT NULL;

-- Each topic as a discussion spells it, the main one first.
CREATE TABLE topic_sightings (
    discussion TEXT NOT NULL,
    position INTEGER NOT NULL,
    fold TEXT NOT NULL,
    spelling TEXT NOT NULL,
    basis TEXT NOT NULL,
    PRIMARY KEY (discussion, position)
) WITHOUT ROWID;
CREATE INDEX topic_sightings_fold ON topic_sightings (fold, basis, spelling);

CREATE TABLE topic_names (
    fold TEXT PRIMARY KEY,
    name TEXT NOT NULL
) WITHOUT ROWID;

-- What topics are inferred from. `phrase` is the key phrase of a discussion that is not `tagged`, and
-- `checksum` changes with anything that inference reads.
CREATE TABLE topic_terms (
    discussion TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    tagged INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    phrase TEXT,
    folds TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    terms BLOB NOT NULL
);
CREATE INDEX topic_terms_project ON topic_terms (tagged, project, created_at, discussion, checksum);
CREATE INDEX topic_terms_created_at ON topic_terms (tagged, created_at, discussion, checksum);

-- The sum of the checksums from which the topics of a project's year were last inferred.
CREATE TABLE topic_periods (
    project TEXT NOT NULL,
    period TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (project, period)
) WITHOUT ROWID;

CREATE TABLE topic_tallies (
    topic TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    reviews INTEGER NOT NULL,
    sign_offs INTEGER NOT NULL,
    objections INTEGER NOT NULL,
    comments INTEGER NOT NULL,
    last_review_at TEXT,
    PRIMARY KEY (topic, reviewer)
) WITHOUT ROWID;
CREATE INDEX topic_tallies_reviews ON topic_tallies (reviews DESC);

-- What is left to do once `stale` is empty. Kept in the file, so that a run that is killed is finished.
CREATE TABLE pending (
    step TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (step, subject)
) WITHOUT ROWID;
