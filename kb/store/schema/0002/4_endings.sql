-- The versions and attempts of one piece of work. Every discussion has a row. `proposal` is the version
-- that stands for them all: the one that landed, else the latest. `position` is 1 for the oldest.
CREATE TABLE proposals (
    discussion TEXT PRIMARY KEY REFERENCES discussions (key),
    proposal TEXT NOT NULL REFERENCES discussions (key),
    position INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX proposals_proposal ON proposals (proposal, position);
