-- A run can be news in two ways at once, so a notice's kind is now part of its key.
ALTER TABLE push_notices DROP CONSTRAINT push_notices_pkey, ADD PRIMARY KEY (route_id, subject_id, kind);
-- It went as a message of its own, which ntfy can take back once the ask is answered.
ALTER TABLE push_notices ADD COLUMN alone boolean NOT NULL DEFAULT false;

-- A run with a lease has a deadline too.
ALTER TABLE records DROP CONSTRAINT a_pending_ask_has_a_deadline,
    ADD CONSTRAINT a_pending_ask_has_a_deadline CHECK (state <> 'pending' OR due IS NOT NULL);
