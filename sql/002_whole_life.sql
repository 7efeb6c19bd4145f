-- The second schema: changes in place, particular codes, ticket types, lotteries, seats, erasure,
-- deletion and the change feed. The conventions are those of 001_initial.sql.
--
-- Each ALTER TABLE takes effect whole or not at all, and adds a column, so a repeat can tell that
-- it is done. None copies its table.

-- Every transaction of a version 1 daemon reads headcount_queues. With that table gone first, one
-- that was left running decides nothing more.
DROP TABLE IF EXISTS headcount_queues;

-- Each new holder of a queue's lease raises its epoch, which shuts out the holder before it.
CREATE TABLE IF NOT EXISTS headcount_epochs (
    id     VARBINARY(64) NOT NULL,
    epoch  BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB;

ALTER TABLE headcount_events
    -- Settings.
    ADD COLUMN changes_until_ms  BIGINT,
    ADD COLUMN promote_until_ms  BIGINT,
    ADD COLUMN entries_until_ms  BIGINT,
    ADD COLUMN draw_manual       BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN seats             BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN no_lone_seats     BOOLEAN NOT NULL DEFAULT FALSE,
    -- Tallies.
    ADD COLUMN wishes            BIGINT NOT NULL DEFAULT 0 COMMENT 'Those in line for other options',
    ADD COLUMN entered           BIGINT NOT NULL DEFAULT 0 COMMENT 'Lottery entries',
    ADD COLUMN held_codes        BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN returned_codes    BIGINT NOT NULL DEFAULT 0 COMMENT 'Its rows in headcount_returned_codes',
    ADD COLUMN seat_count        BIGINT NOT NULL DEFAULT 0 COMMENT 'Blocked ones too',
    ADD COLUMN run_count         BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN user_totals       BIGINT NOT NULL DEFAULT 0 COMMENT 'Its rows in headcount_user_totals',
    -- The rest.
    ADD COLUMN last_change       BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN next_code_timer_ms BIGINT COMMENT 'Its earliest row in headcount_code_timers',
    ADD COLUMN kinds_of_ids      TINYINT NOT NULL DEFAULT 15 COMMENT 'Bits for those that it may have used',
    ADD COLUMN cancelled         BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN has_operation     BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'A row in headcount_operations',
    ADD COLUMN old_ids_until_ms  BIGINT COMMENT 'A deleted event of its name is remembered until then';

ALTER TABLE headcount_options
    ADD COLUMN reserved           BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN reserved_until_ms  BIGINT,
    ADD COLUMN opens_ms           BIGINT,
    ADD COLUMN closes_ms          BIGINT,
    ADD COLUMN max_per_user       BIGINT,
    ADD COLUMN entered            BIGINT NOT NULL DEFAULT 0 COMMENT 'Lottery entries',
    ADD COLUMN seat_count         BIGINT NOT NULL DEFAULT 0 COMMENT 'Above 0 for a price class';

ALTER TABLE headcount_registrations
    MODIFY COLUMN state ENUM('confirmed', 'held', 'waiting', 'cancelled', 'expired', 'entered')
                        NOT NULL DEFAULT 'confirmed',
    ADD COLUMN turn           BIGINT COMMENT 'Its seq in headcount_waiters, where that is not its own',
    ADD COLUMN wants          TEXT COMMENT 'The options that it is in line for, as a sorted JSON array',
    ADD COLUMN priority       INT COMMENT 'Set while it is entered, and for good once entries close',
    ADD COLUMN redeemed       INT COMMENT 'The places that were checked in',
    ADD COLUMN redeemed_ms    BIGINT COMMENT 'Its latest check-in',
    ADD COLUMN data_user_key  VARCHAR(400) COMMENT 'Who gave its data, if they have passed it on',
    ADD COLUMN seats          TEXT COMMENT 'The numbers of its seats, separated by commas',
    ADD COLUMN sits_apart     BOOLEAN COMMENT 'Its seats need not be together';

ALTER TABLE headcount_lanes
    ADD COLUMN has_options  TEXT COMMENT 'For wishes: the options that they have now',
    ADD COLUMN sits_apart   BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE headcount_waiters
    ADD COLUMN registration_seq  BIGINT COMMENT 'NULL where it equals seq';

ALTER TABLE headcount_codes
    MODIFY COLUMN state ENUM('free', 'issued', 'redeemed', 'void', 'held', 'expired') NOT NULL,
    ADD COLUMN expires_ms  BIGINT;

ALTER TABLE headcount_outbox
    ADD COLUMN data_user_key  VARCHAR(400) COMMENT 'As in headcount_registrations';

-- The free codes that lie at or below their event's codes_used_to.
CREATE TABLE IF NOT EXISTS headcount_returned_codes (
    event_id  BIGINT NOT NULL,
    ordinal   BIGINT NOT NULL,
    PRIMARY KEY (event_id, ordinal)
) ENGINE = InnoDB;

-- Like headcount_timers, for a run of ordinals that expire together.
CREATE TABLE IF NOT EXISTS headcount_code_timers (
    event_id   BIGINT NOT NULL,
    due_ms     BIGINT NOT NULL,
    first_seq  BIGINT NOT NULL,
    last_seq   BIGINT NOT NULL,
    PRIMARY KEY (event_id, due_ms, first_seq)
) ENGINE = InnoDB;

-- Only for users who have too many registrations to add up for each request, and only in an event
-- that limits its users. A row can be deleted at any time, and is then made again.
CREATE TABLE IF NOT EXISTS headcount_user_totals (
    event_id       BIGINT NOT NULL,
    user_key       VARCHAR(400) NOT NULL,
    places         BIGINT NOT NULL,
    live           BIGINT NOT NULL COMMENT 'Registrations',
    entered        BIGINT NOT NULL,
    option_places  MEDIUMTEXT COMMENT 'Lines of places, a tab and an option',
    oldest         TEXT COMMENT 'Its live registrations up to listed_to: lines of seq, a tab and a name',
    listed_to      BIGINT NOT NULL,
    PRIMARY KEY (event_id, user_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Where else an erasure must look: registrations that a user has passed on, and remembered
-- refusals that show the user or their data.
CREATE TABLE IF NOT EXISTS headcount_mentions (
    event_id   BIGINT NOT NULL,
    user_key   VARCHAR(400) NOT NULL,
    name       VARCHAR(255) NOT NULL COMMENT 'Of the registration, or the id of the refused request',
    forget_ms  BIGINT COMMENT 'NULL for a registration',
    PRIMARY KEY (event_id, user_key, name),
    KEY by_age (forget_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- The refusals of version 1. Only the start of each is read as JSON, because its data may be
-- nested deeper than the server allows.
INSERT IGNORE INTO headcount_mentions (event_id, user_key, name, forget_ms)
SELECT q.event_id, IF(own.case_sensitive, COALESCE(r.user_spelling, r.user_key),
                      IF(e.case_sensitive, LOWER(r.user_key), r.user_key)), q.id, q.forget_ms
FROM headcount_requests q
STRAIGHT_JOIN headcount_events own ON own.id = q.event_id
STRAIGHT_JOIN headcount_events e
  ON e.name = JSON_UNQUOTE(JSON_EXTRACT(
         CONCAT(SUBSTRING_INDEX(q.outcome, ',"user":', 1), '}'), '$.event'))
     /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */
STRAIGHT_JOIN headcount_registrations r
  ON r.event_id = e.id AND r.name = JSON_UNQUOTE(JSON_EXTRACT(
         CONCAT(SUBSTRING_INDEX(q.outcome, ',"user":', 1), '}'), '$.registration'))
     /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */
WHERE q.refused AND LOCATE(',"user":', q.outcome) BETWEEN 1 AND LOCATE(',"quantity":', q.outcome)
  AND r.user_key IS NOT NULL;

-- A cancel_event or an erase that takes several transactions.
CREATE TABLE IF NOT EXISTS headcount_operations (
    event_id     BIGINT NOT NULL,
    op           VARCHAR(32) NOT NULL,
    request_id   VARCHAR(255) NOT NULL,
    fingerprint  BIGINT NOT NULL,
    user_key     VARCHAR(400),
    cancels      BOOLEAN NOT NULL,
    stage        INT NOT NULL,
    done_to      BIGINT NOT NULL COMMENT 'How far its stage has got',
    done_count   BIGINT NOT NULL COMMENT 'Registrations',
    PRIMARY KEY (event_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- A deleted event's other rows are cleared away in small steps. Its ids stay in
-- headcount_requests, under its old id, until forget_ms.
CREATE TABLE IF NOT EXISTS headcount_deleted_events (
    event_id    BIGINT NOT NULL,
    name        VARCHAR(255) NOT NULL,
    request_id  VARCHAR(255) NOT NULL COMMENT 'Of the delete_event',
    forget_ms   BIGINT NOT NULL,
    stage       INT DEFAULT 0 COMMENT 'Of the clearing; NULL once that is done',
    done_to     VARCHAR(255) NOT NULL DEFAULT '' COMMENT 'How far its stage has got',
    PRIMARY KEY (event_id),
    KEY by_name (name),
    KEY by_stage (stage),
    KEY by_age (forget_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- A lottery, from the close of its entries.
CREATE TABLE IF NOT EXISTS headcount_lotteries (
    event_id    BIGINT NOT NULL,
    stage       ENUM('hashing', 'closed', 'ranking', 'lining_up', 'drawn') NOT NULL,
    done_to     VARCHAR(255) NOT NULL COMMENT 'How far its stage has got',
    hash_state  VARCHAR(255) COMMENT 'Of the digest, while it is being made',
    digest      CHAR(64),
    seed        VARCHAR(255),
    PRIMARY KEY (event_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- The order of a draw.
CREATE TABLE IF NOT EXISTS headcount_ranks (
    event_id          BIGINT NOT NULL,
    sort_key          VARBINARY(68) NOT NULL COMMENT '1000 less its priority in 4 digits, and its hash',
    registration_seq  BIGINT NOT NULL,
    PRIMARY KEY (event_id, sort_key)
) ENGINE = InnoDB;

-- A run of adjacent seats. Runs count from 0, best first, and so do positions in a run. A seat's
-- number is 1000 times its run, plus its position.
CREATE TABLE IF NOT EXISTS headcount_runs (
    event_id     BIGINT NOT NULL,
    run          BIGINT NOT NULL,
    row_name     VARCHAR(255) NOT NULL,
    option_name  VARCHAR(255),
    labels       MEDIUMTEXT NOT NULL COMMENT 'Separated by tabs',
    states       VARBINARY(1000) NOT NULL COMMENT 'For each seat: . if free, x if taken, # if blocked',
    PRIMARY KEY (event_id, run)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

CREATE TABLE IF NOT EXISTS headcount_seats (
    event_id  BIGINT NOT NULL,
    name      VARCHAR(255) NOT NULL,
    number    BIGINT NOT NULL,
    PRIMARY KEY (event_id, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Its primary key is a second guard against giving a seat twice.
CREATE TABLE IF NOT EXISTS headcount_taken_seats (
    event_id          BIGINT NOT NULL,
    number            BIGINT NOT NULL,
    registration_seq  BIGINT NOT NULL,
    PRIMARY KEY (event_id, number)
) ENGINE = InnoDB;

-- For each price class, the lengths of the gaps of free seats in each group of 8 runs. This one
-- row says which group has the best block, however large the hall.
CREATE TABLE IF NOT EXISTS headcount_seat_gaps (
    event_id     BIGINT NOT NULL,
    option_name  VARCHAR(255) NOT NULL COMMENT 'Empty for the seats that have none',
    gaps         MEDIUMTEXT NOT NULL,
    PRIMARY KEY (event_id, option_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Changes that are committed, but not yet known to be in Redis. A row is numbered while its events
-- are locked, so the ids are in each event's order.
CREATE TABLE IF NOT EXISTS headcount_feed (
    id       BIGINT NOT NULL AUTO_INCREMENT,
    queue    VARBINARY(128) NOT NULL,
    entries  MEDIUMTEXT NOT NULL COMMENT 'Up to about 256 KiB of JSON objects, each ended by a newline',
    PRIMARY KEY (queue, id),
    KEY by_id (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;
