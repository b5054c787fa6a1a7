-- How a claim, worded as `key` says, stands to a line of a rules file. `line` is a key too, so no text is stored.
CREATE TABLE rule_matches (
    project TEXT NOT NULL, claim TEXT NOT NULL, line INTEGER NOT NULL, contradicts INTEGER NOT NULL, key INTEGER NOT NULL,
    PRIMARY KEY (project, claim, line)
) WITHOUT ROWID;
-- The claims that were queued because something that they name has left the repository.
CREATE TABLE departures (claim TEXT PRIMARY KEY) WITHOUT ROWID;
-- A hash of what a check last saw of a project, so that it is made again only after a change.
CREATE TABLE checks (project TEXT NOT NULL, kind TEXT NOT NULL, seen INTEGER NOT NULL, PRIMARY KEY (project, kind));

-- Whether the agent had been given a rule when the person repeated it. NULL if the log cannot tell.
CREATE TABLE deliveries (
    claim TEXT NOT NULL, observation INTEGER NOT NULL, delivered INTEGER, PRIMARY KEY (claim, observation)
) WITHOUT ROWID;
CREATE INDEX statements_repeated ON statements (claim) WHERE repeat;
-- A transcript shows a claim in the words that it had on that day.
CREATE TABLE served_wordings (claim TEXT NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (claim, key)) WITHOUT ROWID;
INSERT INTO served_wordings SELECT id, key FROM claims WHERE status = 'active';
CREATE TRIGGER wording_served AFTER INSERT ON claims WHEN new.status = 'active' BEGIN
    INSERT OR IGNORE INTO served_wordings VALUES (new.id, new.key);
END;

CREATE TRIGGER kept_up_claim_deleted AFTER DELETE ON claims BEGIN
    DELETE FROM departures WHERE claim = old.id;
    DELETE FROM deliveries WHERE claim = old.id;
    DELETE FROM served_wordings WHERE claim = old.id;
END;
