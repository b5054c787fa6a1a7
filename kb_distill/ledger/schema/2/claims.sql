ALTER TABLE claims ADD created_at REAL NOT NULL DEFAULT 0;
ALTER TABLE claims ADD speaker TEXT NOT NULL DEFAULT 'agent';
ALTER TABLE claims ADD question TEXT NOT NULL DEFAULT '';
ALTER TABLE claims ADD importance TEXT NOT NULL DEFAULT 'normal';
ALTER TABLE claims ADD scope TEXT NOT NULL DEFAULT 'project';
ALTER TABLE claims ADD merged_into TEXT;
ALTER TABLE claims ADD worded_by TEXT NOT NULL DEFAULT 'model';
ALTER TABLE claims ADD vouched INTEGER NOT NULL DEFAULT 1;
ALTER TABLE claims ADD synthesized INTEGER NOT NULL DEFAULT 0;
UPDATE claims SET worded_by = 'user' WHERE pinned AND decided_by = 'user';
UPDATE claims SET speaker = 'person'
    WHERE decided_by = 'user' AND pinned OR id IN (SELECT claim FROM statements WHERE source = 'prompt');
DROP INDEX claims_doubted;
CREATE INDEX claims_unsynthesized ON claims (note) WHERE status = 'active' AND NOT synthesized;
CREATE INDEX claims_everywhere ON claims (status) WHERE scope = 'everywhere';
CREATE INDEX events_by_claim ON events (claim);
DROP TABLE verdicts;
ALTER TABLE conflicts DROP judged;

ALTER TABLE statements RENAME TO old_statements;
CREATE TABLE statements (
    observation INTEGER NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL, key INTEGER NOT NULL,
    score REAL NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL, speaker TEXT NOT NULL,
    conversation TEXT NOT NULL DEFAULT '', ts REAL, line INTEGER NOT NULL, topic TEXT, tags TEXT NOT NULL,
    project TEXT, scope TEXT NOT NULL DEFAULT 'project', curated INTEGER NOT NULL, vouched INTEGER NOT NULL,
    quoted INTEGER NOT NULL DEFAULT 0, claim TEXT, reason TEXT, merged_from TEXT, repeat INTEGER NOT NULL DEFAULT 0,
    primed INTEGER NOT NULL DEFAULT 0
);
-- Format 1 gave a curated log's statements a score of exactly 1.
INSERT INTO statements (
    observation, position, text, key, score, kind, source, ts, line, topic, tags, project, claim,
    speaker, curated, vouched
) SELECT
    *, CASE source WHEN 'prompt' THEN 'person' WHEN 'tool' THEN 'tool' ELSE 'agent' END,
    score = 1, source != 'tool' OR score >= 0.9 AND kind != 'preference'
FROM old_statements;
DROP TABLE old_statements;
-- A sentence supports one claim, but one quote may prove several.
CREATE UNIQUE INDEX statements_by_observation ON statements (observation, key, iif(quoted, claim, ''));
CREATE INDEX statements_by_claim ON statements (claim);
