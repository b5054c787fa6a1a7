CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE runs (id INTEGER PRIMARY KEY, summary TEXT NOT NULL);

CREATE TABLE logs (path TEXT PRIMARY KEY, signature TEXT, position BLOB) WITHOUT ROWID;
CREATE TABLE projects (root TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE prompts (key INTEGER PRIMARY KEY, format TEXT NOT NULL);

-- Observations are nearly all noise and rarely read again, so their bodies are compressed together.
CREATE TABLE batches (id INTEGER PRIMARY KEY, keep_all INTEGER NOT NULL, bodies BLOB NOT NULL);
CREATE TABLE observations (
    id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, day INTEGER,
    fate TEXT NOT NULL, reason TEXT NOT NULL, score REAL, channel TEXT
);

CREATE TABLE statements (
    observation INTEGER NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL, key INTEGER NOT NULL,
    score REAL NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL, ts REAL, line INTEGER NOT NULL,
    topic TEXT, tags TEXT NOT NULL, project TEXT, claim TEXT,
    UNIQUE (observation, key)
);
CREATE INDEX statements_by_claim ON statements (claim);

CREATE TABLE claims (
    id TEXT PRIMARY KEY, text TEXT NOT NULL, kind TEXT NOT NULL, project TEXT, status TEXT NOT NULL,
    score REAL NOT NULL, ts REAL, note TEXT, superseded_by TEXT, superseded_at REAL, queued_at REAL,
    decided_by TEXT NOT NULL, pinned INTEGER NOT NULL, placed INTEGER NOT NULL, recalls INTEGER NOT NULL,
    key INTEGER NOT NULL
);
CREATE INDEX claims_by_project ON claims (project, status);
CREATE INDEX claims_by_note ON claims (note, status, pinned);
CREATE INDEX claims_in_review ON claims (status) WHERE status = 'review';
CREATE INDEX claims_replaced ON claims (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX claims_doubted ON claims (decided_by, status) WHERE queued_at IS NOT NULL;
CREATE TABLE conflicts (
    newer TEXT NOT NULL, older TEXT NOT NULL, judged INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (newer, older)
) WITHOUT ROWID;
CREATE INDEX conflicts_by_older ON conflicts (older);
CREATE TABLE events (claim TEXT NOT NULL, at REAL NOT NULL, what TEXT NOT NULL);
CREATE TABLE marks (key INTEGER PRIMARY KEY, mark TEXT NOT NULL);
CREATE TABLE verdicts (claim TEXT PRIMARY KEY, text TEXT NOT NULL, score REAL NOT NULL, kept INTEGER NOT NULL);

CREATE TABLE notes (
    id TEXT PRIMARY KEY, path TEXT NOT NULL, project TEXT, title TEXT NOT NULL, signature TEXT,
    stale INTEGER NOT NULL, refined INTEGER NOT NULL, staging INTEGER NOT NULL,
    claims INTEGER NOT NULL, archived INTEGER NOT NULL, record BLOB NOT NULL
);
CREATE INDEX notes_listing
    ON notes (project, title, path, id, signature, stale, refined, staging, claims, archived);

CREATE TABLE vectors (key INTEGER NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE replies (key INTEGER PRIMARY KEY, reply TEXT NOT NULL);
