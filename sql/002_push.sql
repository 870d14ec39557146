-- Where notifications go, and which are owed. None of this is in the log: it holds secrets.

CREATE TABLE push_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    collected bigint NOT NULL,        -- the notices for the log up to this seq have been made
    vapid_key text                    -- the private half, made when it is first needed
);
INSERT INTO push_state (collected) VALUES (0);

CREATE TABLE push_routes (
    id text COLLATE "C" PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('webpush', 'ntfy', 'webhook')),
    person_id text COLLATE "C" NOT NULL,
    device_id text COLLATE "C" NOT NULL,  -- the device that added it
    label text NOT NULL,
    url text NOT NULL,
    token text,
    p256dh bytea,
    auth bytea,
    since bigint NOT NULL,            -- the head's seq when it was added
    gone boolean NOT NULL DEFAULT false,  -- the push service has forgotten this subscription
    failures integer NOT NULL DEFAULT 0,  -- in a row
    busy_until timestamptz NOT NULL DEFAULT 'epoch',  -- see chips/push/pace.py
    not_before timestamptz NOT NULL DEFAULT 'epoch',
    leased_until timestamptz,         -- one node is sending to it, and this names its claim
    last_delivery text,
    CONSTRAINT web_push_has_keys CHECK ((kind = 'webpush') = (p256dh IS NOT NULL AND auth IS NOT NULL))
);
CREATE UNIQUE INDEX one_subscription_a_device ON push_routes (device_id) WHERE kind = 'webpush';
CREATE UNIQUE INDEX an_address_is_added_once ON push_routes (person_id, kind, md5(url))
    WHERE kind <> 'webpush';

-- An ask or a failed run that a route may need to hear of.
CREATE TABLE push_notices (
    route_id text COLLATE "C" REFERENCES push_routes ON DELETE CASCADE,
    subject_id text COLLATE "C",
    kind text COLLATE "C" NOT NULL,   -- of the subject's record
    version bigint NOT NULL,          -- the seq at which the subject last changed
    due boolean NOT NULL DEFAULT true,    -- this version has yet to be dealt with
    told boolean NOT NULL DEFAULT false,  -- kept while the ask is open, so that it is told once
    PRIMARY KEY (route_id, subject_id)
);
CREATE INDEX push_notices_due ON push_notices (route_id, version) WHERE due;

-- The first answer to each idempotency key.
CREATE TABLE push_receipts (
    receipt text COLLATE "C" PRIMARY KEY,
    at timestamptz NOT NULL,
    answer text NOT NULL
);
