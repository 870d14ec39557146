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

-- See chips/core/records/secrets.py. Each of these UUIDs has 122 random bits.
INSERT INTO records (id, kind, version, position, body)
VALUES ('masking_key', 'masking_key', 1, 0, json_build_object(
    'id', 'masking_key', 'key', gen_random_uuid()::text || gen_random_uuid()::text)::text);

CREATE INDEX erasures ON events (seq) WHERE type = 'log.erased';
