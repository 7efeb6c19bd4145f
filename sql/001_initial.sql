-- The first schema. Only the views are a promise to applications.
--
-- Every statement can be repeated, because DDL commits on its own and a migration may be cut
-- short. A statement ends at a semicolon that ends its line.
--
-- Names compare byte for byte, trailing spaces included. MariaDB and MySQL call that collation
-- differently, so each table names both in comments that only one of the two reads.
-- Columns that end in _ms hold milliseconds since 1970, UTC.
-- There are no foreign keys: they would take locks besides the event's.

-- An event's row is its lock, and guards every other row that carries its id.
CREATE TABLE IF NOT EXISTS headcount_events (
    name             VARCHAR(255) NOT NULL,
    id               BIGINT NOT NULL AUTO_INCREMENT,
    -- Settings. NULL is no limit, or no time.
    capacity         BIGINT,
    max_per_user     BIGINT,
    opens_ms         BIGINT,
    closes_ms        BIGINT,
    codes_expire_ms  BIGINT,
    hold_seconds     BIGINT NOT NULL DEFAULT 600,
    offer_seconds    BIGINT NOT NULL DEFAULT 86400,
    waitlist         BOOLEAN NOT NULL DEFAULT FALSE,
    waitlist_fill    BOOLEAN NOT NULL DEFAULT FALSE,
    codes            BOOLEAN NOT NULL DEFAULT FALSE,
    case_sensitive   BOOLEAN NOT NULL DEFAULT FALSE,
    recount          BOOLEAN NOT NULL DEFAULT FALSE,
    -- Tallies.
    confirmed        BIGINT NOT NULL DEFAULT 0,
    held             BIGINT NOT NULL DEFAULT 0,
    waiting          BIGINT NOT NULL DEFAULT 0,
    option_count     BIGINT NOT NULL DEFAULT 0,
    -- Counters that only rise.
    version          BIGINT NOT NULL DEFAULT 0 COMMENT 'Raised by every change, for Galera to certify',
    last_seq         BIGINT NOT NULL DEFAULT 0 COMMENT 'Numbers registrations, lanes and restocks',
    last_notice      BIGINT NOT NULL DEFAULT 0,
    last_code        BIGINT NOT NULL DEFAULT 0,
    codes_used_to    BIGINT NOT NULL DEFAULT 0 COMMENT 'No code up to this ordinal is free',
    records_made     BIGINT NOT NULL DEFAULT 0 COMMENT 'At least its rows in headcount_requests',
    next_timer_ms    BIGINT COMMENT 'Its earliest row in headcount_timers',
    due_ms           BIGINT COMMENT 'When a sweep must visit it',
    queue            VARCHAR(128) NOT NULL DEFAULT '' COMMENT 'The prefix that gets its notices',
    PRIMARY KEY (name),
    UNIQUE KEY by_id (id),
    KEY by_due (due_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

CREATE TABLE IF NOT EXISTS headcount_options (
    event_id   BIGINT NOT NULL,
    name       VARCHAR(255) NOT NULL,
    capacity   BIGINT,
    confirmed  BIGINT NOT NULL,
    held       BIGINT NOT NULL,
    PRIMARY KEY (event_id, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- A registration's row is also the record of the request that made it. Every index here is paid
-- for by every grant, so holds and waiters are found through tables of their own.
-- The daemon leaves out a column where it knows that the default is right.
CREATE TABLE IF NOT EXISTS headcount_registrations (
    event_id       BIGINT NOT NULL,
    seq            BIGINT NOT NULL,
    name           VARCHAR(255) NOT NULL,
    fingerprint    BIGINT COMMENT 'Of its request; NULL for a step of an all',
    state          ENUM('confirmed', 'held', 'waiting', 'cancelled', 'expired') NOT NULL
                   DEFAULT 'confirmed',
    quantity       INT NOT NULL DEFAULT 1,
    created_ms     BIGINT NOT NULL,
    user_key       VARCHAR(400) COMMENT 'Case folding can lengthen a name',
    user_spelling  VARCHAR(255) COMMENT 'NULL where it equals user_key',
    options        TEXT COMMENT 'A sorted JSON array',
    data           TEXT,
    is_hold        BOOLEAN NOT NULL DEFAULT FALSE,
    expires_ms     BIGINT COMMENT 'Stays once set: a row that keeps its size is updated in place',
    codes          TEXT COMMENT 'The ordinals of its codes, separated by commas',
    PRIMARY KEY (event_id, seq),
    UNIQUE KEY by_name (event_id, name),
    KEY by_user (user_key, event_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Every other remembered request.
CREATE TABLE IF NOT EXISTS headcount_requests (
    event_id     BIGINT NOT NULL,
    id           VARCHAR(255) NOT NULL,
    fingerprint  BIGINT NOT NULL,
    refused      BOOLEAN NOT NULL,
    outcome      TEXT COMMENT 'A JSON object: the fields of its reply that a replay repeats',
    forget_ms    BIGINT COMMENT 'NULL for an all that made registrations',
    PRIMARY KEY (event_id, id),
    KEY by_age (forget_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- A reminder to look at a run of registrations that were held until due_ms. It stays when they
-- are confirmed or extended, so neither has an index to update.
CREATE TABLE IF NOT EXISTS headcount_timers (
    event_id   BIGINT NOT NULL,
    due_ms     BIGINT NOT NULL,
    first_seq  BIGINT NOT NULL,
    last_seq   BIGINT NOT NULL,
    PRIMARY KEY (event_id, due_ms, first_seq)
) ENGINE = InnoDB;

-- A lane is the waiters who ask for the same options and quantity: if its head does not fit,
-- none of them does.
CREATE TABLE IF NOT EXISTS headcount_lanes (
    event_id  BIGINT NOT NULL,
    lane      BIGINT NOT NULL,
    options   TEXT,
    quantity  INT NOT NULL,
    head_seq  BIGINT NOT NULL,
    PRIMARY KEY (event_id, lane)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

CREATE TABLE IF NOT EXISTS headcount_waiters (
    event_id  BIGINT NOT NULL,
    seq       BIGINT NOT NULL,
    lane      BIGINT NOT NULL,
    PRIMARY KEY (event_id, seq),
    KEY by_lane (event_id, lane, seq)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS headcount_codes (
    event_id          BIGINT NOT NULL,
    ordinal           BIGINT NOT NULL COMMENT 'The order in which codes were added',
    code_key          VARCHAR(400) NOT NULL,
    spelling          VARCHAR(255) NOT NULL,
    state             ENUM('free', 'issued', 'redeemed', 'void') NOT NULL,
    -- Zero, not NULL, for none: a row that keeps its size is updated in place.
    registration_seq  BIGINT NOT NULL,
    redeemed_ms       BIGINT NOT NULL,
    PRIMARY KEY (event_id, ordinal),
    UNIQUE KEY by_key (event_id, code_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

CREATE TABLE IF NOT EXISTS headcount_restocks (
    event_id    BIGINT NOT NULL,
    seq         BIGINT NOT NULL,
    producer    VARCHAR(255),
    quantity    BIGINT NOT NULL,
    created_ms  BIGINT NOT NULL,
    PRIMARY KEY (event_id, seq)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Notices that are committed, but not yet known to be in Redis.
CREATE TABLE IF NOT EXISTS headcount_outbox (
    queue     VARBINARY(128) NOT NULL,
    event_id  BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    notice    MEDIUMTEXT NOT NULL,
    PRIMARY KEY (queue, event_id, number)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Each new holder of a queue's lease raises its epoch, which shuts out the holder before it.
CREATE TABLE IF NOT EXISTS headcount_queues (
    id     VARBINARY(64) NOT NULL,
    epoch  BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB;

-- The views read the clock, so that a hold is over at its time even while no daemon runs.
CREATE OR REPLACE VIEW headcount_roster AS
SELECT e.name AS event,
       r.name AS registration,
       COALESCE(r.user_spelling, r.user_key) AS user,
       r.user_key,
       r.quantity,
       COALESCE(r.options, '[]') AS options,
       IF(r.state = 'held'
          AND r.expires_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
          'expired', r.state) AS status,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL r.created_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS created_at,
       CAST(TIMESTAMP '1970-01-01 00:00:00'
            + INTERVAL IF(r.state IN ('held', 'expired'), r.expires_ms, NULL) * 1000 MICROSECOND
            AS DATETIME(3)) AS expires_at,
       r.data
FROM headcount_events e
JOIN headcount_registrations r ON r.event_id = e.id;

-- Not a promise: headcount_availability needs the places still held in two of its columns.
-- The odd join on event_id keeps the optimizer from seeing an equality. With one it would read all
-- of the event's registrations, and without it reads each due timer's range.
CREATE OR REPLACE VIEW headcount_live_tallies AS
SELECT e.name, e.capacity, e.confirmed, e.waiting,
       e.held - IF(
           e.next_timer_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
           (SELECT CAST(COALESCE(SUM(r.quantity), 0) AS SIGNED)
            FROM headcount_timers t FORCE INDEX (PRIMARY)
            STRAIGHT_JOIN headcount_registrations r FORCE INDEX (PRIMARY)
              ON r.event_id >= t.event_id + 0 * t.first_seq AND r.seq >= t.first_seq
             AND r.event_id <= t.event_id + 0 * t.last_seq AND r.seq <= t.last_seq
            WHERE t.event_id = e.id AND r.state = 'held' AND r.expires_ms = t.due_ms AND t.due_ms
                  <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
           0) AS held
FROM headcount_events e;

CREATE OR REPLACE VIEW headcount_availability AS
SELECT name AS event, capacity, confirmed, held, waiting,
       GREATEST(capacity - confirmed - held, 0) AS available
FROM headcount_live_tallies;

CREATE OR REPLACE VIEW headcount_code_list AS
SELECT e.name AS event,
       c.spelling AS code,
       IF(c.state IN ('free', 'issued') AND e.codes_expire_ms
          <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
          'expired', c.state) AS status,
       r.name AS registration,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF(c.redeemed_ms, 0) * 1000 MICROSECOND
            AS DATETIME(3)) AS redeemed_at
FROM headcount_events e
JOIN headcount_codes c ON c.event_id = e.id
LEFT JOIN headcount_registrations r ON r.event_id = c.event_id AND r.seq = c.registration_seq;

CREATE OR REPLACE VIEW headcount_supply AS
SELECT e.name AS event, s.producer, s.quantity,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL s.created_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS created_at
FROM headcount_events e
JOIN headcount_restocks s ON s.event_id = e.id;
