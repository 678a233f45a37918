-- The versions and attempts of one piece of work. Every discussion has a row. `proposal` is the version
-- that stands for them all: the one that landed, else the latest. `position` is 1 for the first.
CREATE TABLE proposals (
    discussion TEXT PRIMARY KEY REFERENCES discussions (key),
    proposal TEXT NOT NULL REFERENCES discussions (key),
    position INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX proposals_proposal ON proposals (proposal, position);

-- The history of each `git:PATH` source. It is input, not derived. `project` is the one that the user named,
-- and `repository` the checkout's remote. `text` is the message after its subject; `paths` is a JSON array.
CREATE TABLE git_commits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha TEXT NOT NULL,
    subject TEXT NOT NULL,
    author TEXT,
    author_address TEXT,
    authored_at TEXT NOT NULL,
    committer TEXT,
    committer_address TEXT,
    committed_at TEXT NOT NULL,
    project TEXT,
    repository TEXT,
    source TEXT NOT NULL,
    parents INTEGER NOT NULL,
    patch_id TEXT,
    paths TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (sha, source)
);

-- Each patch or commit of a discussion that is known to have landed, where the platform does not say that all did.
-- `position` is that of `commits`, and `sha` the commit that it became.
CREATE TABLE landed_patches (
    discussion TEXT NOT NULL REFERENCES discussions (key),
    position INTEGER NOT NULL,
    subject TEXT,
    sha TEXT,
    basis TEXT NOT NULL,
    evidence_ref TEXT REFERENCES messages (ref),
    PRIMARY KEY (discussion, position)
) WITHOUT ROWID;
CREATE INDEX landed_patches_sha ON landed_patches (sha) WHERE sha IS NOT NULL;

-- Who has merged or applied changes. A committer counts under the name that the same address has in the discussions.
CREATE VIEW maintainers AS
SELECT project, person, count(*) AS changes_merged, min(decided_at) AS first_merged_at, max(decided_at) AS last_merged_at
FROM (
    SELECT d.project, x.decided_at, coalesce(x.decided_by, (
        SELECT coalesce((SELECT min(person) FROM identities WHERE address = c.committer_address), c.committer)
        FROM git_matches m JOIN git_commits c ON c.id = m.git_commit
        WHERE m.discussion = d.key AND x.basis = 'git' AND c.committer_address NOT LIKE 'noreply@%'
        ORDER BY c.committed_at DESC, c.sha)) AS person
    FROM decisions x CROSS JOIN discussions d ON d.key = x.discussion
    WHERE x.decision = 'merged' AND d.kind != 'issue'
) merges
WHERE person NOT NULL AND NOT EXISTS (SELECT 1 FROM people WHERE name = merges.person AND is_bot)
GROUP BY project, person
ORDER BY changes_merged DESC, project, person;

-- The tables below are working state, and not public.

-- The names under which a commit may be found in a discussion, and the commits that it reverts.
CREATE TABLE git_names (
    git_commit INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (git_commit, kind, name)
) WITHOUT ROWID;
CREATE INDEX git_names_name ON git_names (name);

-- The one discussion that a commit came from. `position` is its patch's, or NULL where it stands for all of the change.
CREATE TABLE git_matches (
    git_commit INTEGER PRIMARY KEY,
    discussion TEXT NOT NULL,
    position INTEGER,
    matched_by TEXT NOT NULL
);
CREATE INDEX git_matches_discussion ON git_matches (discussion);

-- The patches of a series that its own replies report as applied.
CREATE TABLE applied_patches (
    discussion TEXT NOT NULL,
    position INTEGER NOT NULL,
    sha TEXT,
    message TEXT NOT NULL,
    PRIMARY KEY (discussion, position)
) WITHOUT ROWID;

DROP TABLE handles;
DROP TABLE claims;
-- A link goes only with the last claim that it rests on.
DELETE FROM links;

-- A name by which others can point at a discussion without its key: a commit, a subject, a line, an author's month.
-- `whole` is whether it stands for all of the change, and `position` is that of the commit that it is of.
-- `created_at` is the discussion's, or '', so that the latest few with a name are found without reading the rest.
CREATE TABLE fingerprints (
    fingerprint TEXT NOT NULL,
    created_at TEXT NOT NULL,
    discussion TEXT NOT NULL,
    whole INTEGER NOT NULL,
    position INTEGER,
    PRIMARY KEY (fingerprint, created_at, discussion)
) WITHOUT ROWID;
-- Each discussion's fingerprints as a JSON array, which takes a quarter of an index's room.
CREATE TABLE fingerprint_lists (
    discussion TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    fingerprints TEXT NOT NULL
);

-- What a discussion says of another, whose `name` is a key, a Message-ID or a fingerprint. `other` is the discussion
-- that the name now leads to. `created_at` is set for a fingerprint: the latest that its holder may have begun.
CREATE TABLE claims (
    discussion TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at TEXT,
    other TEXT,
    message TEXT,
    evidence TEXT,
    PRIMARY KEY (discussion, kind, name)
) WITHOUT ROWID;
CREATE INDEX claims_name ON claims (name, created_at);
CREATE INDEX claims_other ON claims (other) WHERE other IS NOT NULL;
