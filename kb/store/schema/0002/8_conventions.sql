-- What reviewers' sentences ask for, from which conventions are found. Not public. `message` is a
-- `messages.position`, and `code` the line that the thread was on.
CREATE TABLE requests (
    discussion TEXT NOT NULL,
    message INTEGER NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    qualifier TEXT NOT NULL,
    sentence TEXT NOT NULL,
    thread TEXT,
    path TEXT,
    code TEXT,
    PRIMARY KEY (discussion, message, action, subject, qualifier)
) WITHOUT ROWID;
