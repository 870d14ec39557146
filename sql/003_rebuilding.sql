-- Which code projected the records. Any other code rebuilds them from the log before it serves.
CREATE TABLE projections (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version text NOT NULL
);
INSERT INTO projections (version) VALUES ('');

-- A rebuild rewrites the columns that are derived from a body, and an erasure rewrites the body.
-- Each says so for its own transaction.
DROP TRIGGER append_only ON events;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON events FOR EACH STATEMENT
    WHEN (current_setting('chips.rewriting', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION refuse_to_rewrite();
