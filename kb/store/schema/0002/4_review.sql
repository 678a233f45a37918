-- Format 2: whom an objection waits on, which revision a standing is of, and what was put off.

-- 'author' or 'reviewer', while the objection stands.
ALTER TABLE reviews ADD COLUMN waits_on TEXT;
ALTER TABLE reviews ADD COLUMN revision INTEGER;

-- What was put off, where the promise itself does not say.
ALTER TABLE promises ADD COLUMN point_text TEXT;

-- The outcomes and standings that a discussion's ending can overrule, as they are without it. Not public.
CREATE TABLE provisional_outcomes (
    discussion TEXT NOT NULL,
    thread TEXT NOT NULL,
    waits_on TEXT,
    decision TEXT NOT NULL,
    decided_by TEXT,
    decided_at TEXT,
    basis TEXT NOT NULL,
    evidence_ref TEXT,
    evidence TEXT,
    PRIMARY KEY (discussion, thread)
) WITHOUT ROWID;

CREATE TABLE provisional_standings (
    discussion TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    stance TEXT NOT NULL,
    waits_on TEXT,
    -- Whether it is a veto in a set form, which holds even against a merge.
    is_veto INTEGER NOT NULL,
    stated_at TEXT,
    PRIMARY KEY (discussion, reviewer)
) WITHOUT ROWID;

DROP VIEW follow_ups;
CREATE VIEW follow_ups AS
SELECT p.discussion, d.project, d.title, d.topic, d.decision, p.promised_by, p.promised_at,
       p.promise, p.thread, p.evidence_ref, coalesce((SELECT url FROM messages WHERE ref = p.evidence_ref), d.url) AS url,
       p.point_text, p.raised_by, p.path, p.line, d.topics, d.inferred_topics
FROM (
    SELECT x.discussion, decided_by AS promised_by, decided_at AS promised_at, evidence AS promise, thread, evidence_ref,
           t.point_text, (SELECT author FROM messages WHERE ref = t.message) AS raised_by, t.path, t.line
    FROM decisions x CROSS JOIN threads t ON t.ref = x.thread WHERE decision = 'deferred' AND basis != 'inferred'
    UNION ALL
    SELECT p.discussion, m.author, m.created_at, p.evidence, NULL, p.message,
           coalesce(p.point_text, p.evidence), NULL, NULL, NULL
    FROM promises p CROSS JOIN messages m ON m.ref = p.message
) p CROSS JOIN discussions d ON d.key = p.discussion
ORDER BY p.promised_at DESC, p.evidence_ref, p.thread;

DROP VIEW open_objections;
CREATE VIEW open_objections AS
SELECT r.discussion, r.project, r.title, r.topic, r.decision, r.reviewer, r.stance, m.created_at AS objected_at,
       r.evidence AS objection, r.evidence_ref, coalesce(m.url, r.url) AS url, r.topics, r.inferred_topics
FROM reviews r CROSS JOIN messages m ON m.ref = r.evidence_ref
WHERE r.stance IN ('changes', 'reject') AND r.decision IN ('undecided', 'changes_requested', 'approved')
  AND r.waits_on = 'author'
ORDER BY m.created_at DESC, r.discussion, r.reviewer;

DROP VIEW review_times;
CREATE VIEW review_times AS
SELECT discussion, project, title, author, topic, decision, created_at, first_review_at, decided_at,
       round((julianday(first_review_at) - julianday(created_at)) * 24, 1) AS hours_to_first_review,
       round(julianday(decided_at) - julianday(created_at), 1) AS days_to_decision, topics, inferred_topics
FROM (
    SELECT d.key AS discussion, d.project, d.title, d.author, d.topic, d.decision, d.created_at, d.topics, d.inferred_topics,
           (SELECT first_review_at FROM findings WHERE discussion = d.key) AS first_review_at,
           (SELECT decided_at FROM decisions
            WHERE discussion = d.key AND thread IS NULL AND +decision != 'undecided') AS decided_at
    FROM discussions d WHERE d.kind != 'issue'
);
