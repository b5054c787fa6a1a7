CREATE TABLE entries (
    id INTEGER PRIMARY KEY, observation INTEGER NOT NULL, position INTEGER NOT NULL, conversation TEXT NOT NULL,
    project TEXT, source TEXT NOT NULL, speaker TEXT NOT NULL, role TEXT, text TEXT NOT NULL, ts REAL,
    line INTEGER NOT NULL, saved INTEGER NOT NULL, extracted INTEGER NOT NULL, stored_at REAL NOT NULL,
    UNIQUE (observation, position)
);
CREATE INDEX entries_by_conversation ON entries (conversation, project);
CREATE INDEX entries_unread ON entries (project, conversation) WHERE NOT extracted;

-- What the LLM wrote and the verifier refused.
CREATE TABLE refusals (
    id TEXT NOT NULL, observation INTEGER NOT NULL, text TEXT NOT NULL, reason TEXT NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (id, observation)
) WITHOUT ROWID;
DELETE FROM replies;
