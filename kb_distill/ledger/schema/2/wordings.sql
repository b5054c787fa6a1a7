CREATE INDEX statements_by_wording ON statements (project, key, claim);
CREATE INDEX claims_by_wording ON claims (key);
CREATE INDEX claims_for_everywhere ON claims (status) WHERE scope = 'everywhere';
