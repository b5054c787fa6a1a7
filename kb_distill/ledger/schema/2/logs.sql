-- The readers keep more than they did, so every log is read again. What is known by its id does not count twice.
DELETE FROM logs;

-- Where each message of a conversation was met. The text, the sessions and the project are hashes.
DROP TABLE prompts;
CREATE TABLE sightings (
    key INTEGER NOT NULL, observation INTEGER NOT NULL, format TEXT NOT NULL, ts REAL,
    session INTEGER, parent INTEGER, project INTEGER,
    PRIMARY KEY (observation, key)
) WITHOUT ROWID;
CREATE INDEX sightings_by_session ON sightings (key, session);
CREATE INDEX sightings_by_time ON sightings (key, ts);
CREATE INDEX sightings_in_forks ON sightings (key, parent) WHERE parent IS NOT NULL;

-- The latest version of each row, for the logs whose rows change in place. `log` is a hash of the log's path.
CREATE TABLE revisions (
    key INTEGER PRIMARY KEY, observation INTEGER NOT NULL, revised_at REAL NOT NULL, log INTEGER NOT NULL
);

-- What reading has left for the holder of the writer's lock.
CREATE TABLE lost_evidence (claim TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE project_joins (old TEXT NOT NULL, new TEXT NOT NULL);
