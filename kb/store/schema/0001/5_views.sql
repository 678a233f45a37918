-- Questions that people keep asking, as views. metadata.yml describes them.

CREATE VIEW follow_ups AS
SELECT p.discussion, d.project, d.title, d.topic, d.decision, p.promised_by, p.promised_at,
       p.promise, p.thread, p.evidence_ref, coalesce((SELECT url FROM messages WHERE ref = p.evidence_ref), d.url) AS url
FROM (
    SELECT discussion, decided_by AS promised_by, decided_at AS promised_at, evidence AS promise, thread, evidence_ref
    FROM decisions WHERE decision = 'deferred'
    UNION ALL
    SELECT p.discussion, m.author, m.created_at, p.evidence, NULL, p.message
    FROM promises p CROSS JOIN messages m ON m.ref = p.message
) p CROSS JOIN discussions d ON d.key = p.discussion
ORDER BY p.promised_at DESC, p.evidence_ref, p.thread;

CREATE VIEW dropped_proposals AS
SELECT x.discussion, d.project, d.title, d.author, d.topic, x.decision, x.decided_by, x.decided_at,
       x.evidence AS reason, x.evidence_ref, coalesce((SELECT url FROM messages WHERE ref = x.evidence_ref), d.url) AS url
FROM decisions x CROSS JOIN discussions d ON d.key = x.discussion
WHERE x.decision IN ('rejected', 'withdrawn')
ORDER BY x.decided_at DESC, x.discussion;

CREATE VIEW open_objections AS
SELECT r.discussion, r.project, r.title, r.topic, r.decision, r.reviewer, r.stance, m.created_at AS objected_at,
       r.evidence AS objection, r.evidence_ref, coalesce(m.url, r.url) AS url
FROM reviews r CROSS JOIN messages m ON m.ref = r.evidence_ref
WHERE r.stance IN ('changes', 'reject') AND r.decision IN ('undecided', 'changes_requested', 'approved')
  AND (r.stance = 'reject' OR m.action = 'changes_requested' OR coalesce(
      (SELECT max(outcome = 'open') FROM threads WHERE discussion = r.discussion AND message = m.ref), 1))
ORDER BY m.created_at DESC, r.discussion, r.reviewer;

CREATE VIEW reviewers_by_topic AS
SELECT topic, reviewer, reviews, sign_offs, objections, comments, last_review_at
FROM topic_tallies
ORDER BY reviews DESC, topic, reviewer;

CREATE VIEW review_times AS
SELECT discussion, project, title, author, topic, decision, created_at, first_review_at, decided_at,
       round((julianday(first_review_at) - julianday(created_at)) * 24, 1) AS hours_to_first_review,
       round(julianday(decided_at) - julianday(created_at), 1) AS days_to_decision
FROM (
    SELECT d.key AS discussion, d.project, d.title, d.author, d.topic, d.decision, d.created_at,
           (SELECT first_review_at FROM findings WHERE discussion = d.key) AS first_review_at,
           (SELECT decided_at FROM decisions
            WHERE discussion = d.key AND thread IS NULL AND +decision != 'undecided') AS decided_at
    FROM discussions d
);
