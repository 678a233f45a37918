-- Where an archive shows a mail: a pattern for `ingest.mail.links.from_pattern`.
ALTER TABLE inputs ADD COLUMN link_pattern TEXT;

-- A login belongs to a host. SQLite cannot change a UNIQUE constraint in place.
ALTER TABLE people ADD COLUMN host TEXT;
CREATE TABLE former_identities AS SELECT * FROM identities;
DROP TABLE identities;
-- A login, a name and an address, as one input gave them; '' stands for unknown, since NULLs are never equal.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY,
    login TEXT NOT NULL,
    host TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    is_bot INTEGER NOT NULL,
    person TEXT REFERENCES people (name),
    UNIQUE (address, login, name, host, is_bot)
);
INSERT INTO identities (id, login, name, address, is_bot, person)
SELECT id, login, name, address, is_bot, person FROM former_identities;
DROP TABLE former_identities;

-- Whether the anchor is the Message-ID of a mail that was read, and not only referred to.
ALTER TABLE anchors ADD COLUMN is_read INTEGER NOT NULL DEFAULT 0;

-- The hashed subject of each mail, and title of each forum topic. The columns are those of `SubjectTie`.
CREATE TABLE subjects (
    subject INTEGER NOT NULL,
    is_forum INTEGER NOT NULL,
    time INTEGER NOT NULL,
    input INTEGER NOT NULL,
    list_name INTEGER NOT NULL,
    reach INTEGER NOT NULL,
    PRIMARY KEY (subject, is_forum, time, input)
) WITHOUT ROWID;

-- Each name that a repository has had. `repository` is its host and id, or '' where no input gave an id.
CREATE TABLE repository_names (
    name TEXT NOT NULL,
    repository TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    PRIMARY KEY (name, repository)
) WITHOUT ROWID;

-- The identities whose messages have changed since people were last tidied.
CREATE TABLE stale_identities (identity INTEGER PRIMARY KEY);
CREATE INDEX discussions_author_identity ON discussions (author_identity);
CREATE INDEX discussions_closer_identity ON discussions (closer_identity) WHERE closer_identity IS NOT NULL;

-- The records of the inputs in large clusters, compressed, so that one more mail does not have all parsed again.
CREATE TABLE parsed_inputs (
    input INTEGER PRIMARY KEY REFERENCES inputs (id),
    zstd BLOB NOT NULL
);

-- Inputs that came together are compressed together, which takes a third less room.
CREATE TABLE packs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    zstd BLOB NOT NULL
);
-- An input is the bytes of its pack from `start` up to `stop`, or to the end where that is NULL.
CREATE TABLE packed_inputs (
    input INTEGER PRIMARY KEY REFERENCES inputs (id),
    pack INTEGER NOT NULL REFERENCES packs (id),
    start INTEGER NOT NULL,
    stop INTEGER
);
CREATE INDEX packed_inputs_pack ON packed_inputs (pack);
-- The packs that are to be made again, since they hold bytes that are no longer kept.
CREATE TABLE stale_packs (pack INTEGER PRIMARY KEY);

INSERT INTO packs (id, zstd) SELECT input, zstd FROM input_data;
INSERT INTO packed_inputs (input, pack, start) SELECT id, id, 0 FROM packs;
INSERT INTO stale_packs (pack) SELECT id FROM packs;
DROP TABLE input_data;
