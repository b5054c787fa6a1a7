-- Failed commands that a like command put right. `key` is a hash of the failed command; `claim` is the lesson
-- that the row proves; `weighed` is 0 until a run has looked at it.
CREATE TABLE failures (
    observation INTEGER PRIMARY KEY, key INTEGER NOT NULL, project TEXT, conversation TEXT NOT NULL, ts REAL,
    line INTEGER NOT NULL, command TEXT NOT NULL, error TEXT NOT NULL, fixed_by TEXT NOT NULL,
    stored_at REAL NOT NULL, claim TEXT, weighed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX failures_by_key ON failures (key);
CREATE INDEX failures_unweighed ON failures (key) WHERE NOT weighed;
CREATE INDEX failures_by_claim ON failures (claim, stored_at) WHERE claim IS NOT NULL;
-- When each command last worked. It holds only their hashes.
CREATE TABLE successes (
    key INTEGER NOT NULL, project TEXT NOT NULL, ts REAL NOT NULL, PRIMARY KEY (key, project)
) WITHOUT ROWID;

CREATE TRIGGER lesson_deleted AFTER DELETE ON claims BEGIN
    DELETE FROM failures WHERE claim = old.id;
END;
