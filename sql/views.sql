-- The views, which are the promise to applications. Every `headcount migrate` makes them anew, so
-- they read with the rights of the account that ran it last.
--
-- They read the clock, so that a hold or a code is over at its time even while no daemon runs.
-- MySQL works out a view with subqueries for every event, unless it and its readers say MERGE.

-- Not a promise: the stored registrations, with the `status` that the clock gives them.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_live_registrations AS
SELECT r.*,
       COALESCE(r.user_spelling, r.user_key) AS user,
       IF(r.state = 'held'
          AND r.expires_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
          'expired', r.state) AS status,
       IF(r.state IN ('held', 'expired'), r.expires_ms, NULL) AS hold_ends_ms
FROM headcount_registrations r;

-- Not a promise: the holds that no daemon has ended yet, found by their timers.
-- The odd join on event_id keeps the optimizer from seeing an equality. With one it would read all
-- of the event's registrations, and without it reads each timer's range.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_holds AS
SELECT t.event_id, t.due_ms, r.seq, r.quantity, r.options, r.codes
FROM headcount_timers t FORCE INDEX (PRIMARY)
STRAIGHT_JOIN headcount_registrations r FORCE INDEX (PRIMARY)
  ON r.event_id >= t.event_id + 0 * t.first_seq AND r.seq >= t.first_seq
 AND r.event_id <= t.event_id + 0 * t.last_seq AND r.seq <= t.last_seq
WHERE r.state = 'held' AND r.expires_ms = t.due_ms;

-- Not a promise: the holds whose timers are due.
CREATE OR REPLACE VIEW headcount_due_holds AS
SELECT * FROM headcount_holds
WHERE due_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000;

-- Not a promise: an event's tallies as they will be once a daemon has caught up with the clock.
-- An expired code leaves the capacity if it is free, or if the hold that had it is over.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_live_tallies AS
SELECT e.name, e.confirmed, e.waiting,
       e.held - IF(
           e.next_timer_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
           (SELECT CAST(COALESCE(SUM(h.quantity), 0) AS SIGNED)
            FROM headcount_due_holds h WHERE h.event_id = e.id),
           0) AS held,
       e.capacity - IF(
           e.next_code_timer_ms
           <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
           (SELECT COUNT(*)
            FROM headcount_code_timers t FORCE INDEX (PRIMARY)
            STRAIGHT_JOIN headcount_codes c FORCE INDEX (PRIMARY)
              ON c.event_id >= t.event_id + 0 * t.first_seq AND c.ordinal >= t.first_seq
             AND c.event_id <= t.event_id + 0 * t.last_seq AND c.ordinal <= t.last_seq
            WHERE t.event_id = e.id AND c.state = 'free' AND c.expires_ms = t.due_ms AND t.due_ms
                  <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
           0) - IF(
           e.held_codes > 0,
           (SELECT COUNT(*)
            FROM headcount_due_holds h
            STRAIGHT_JOIN headcount_codes c FORCE INDEX (PRIMARY)
              ON c.event_id = h.event_id AND c.ordinal = CAST(h.codes AS SIGNED)
            WHERE h.event_id = e.id AND c.state = 'held' AND c.expires_ms
                  <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
           0) AS capacity
FROM headcount_events e;

CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_availability AS
SELECT name AS event, capacity, confirmed, held, waiting,
       GREATEST(capacity - confirmed - held, 0) AS available
FROM headcount_live_tallies;

-- `room` takes no account of the clock: who gets the places of a hold that is over is for the rules.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_counts AS
SELECT e.name AS event,
       IF(e.cancelled, 0, GREATEST(e.capacity - e.confirmed - e.held - e.withheld, 0)) AS room,
       e.redeemed, l.capacity - e.redeemed - e.incoming AS on_shelf
FROM headcount_events e
JOIN headcount_live_tallies l ON l.name = e.name;

CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_event_list AS
SELECT e.name AS event, l.capacity, e.max_per_user,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.opens_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS opens_at,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.closes_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS closes_at,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.changes_until_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS changes_until,
       e.hold_seconds, e.offer_seconds, e.waitlist,
       IF(e.waitlist_fill, 'fill', 'strict') AS waitlist_order,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.promote_until_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS promote_until,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.entries_until_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS entries_until,
       IF(e.draw_manual, 'manual', 'auto') AS draw,
       e.codes,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL e.codes_expire_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS codes_expire_at,
       e.seats, e.no_lone_seats, e.case_sensitive, e.recount, e.cancelled, e.last_change
FROM headcount_events e
JOIN headcount_live_tallies l ON l.name = e.name;

-- Not a promise: how the sale stands in an event and in each of its options, by the window and the
-- lottery. An option's times replace its event's. The cases are in the order of a request's checks.
-- A lottery's stages below 3 are those before it has a seed.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_sale_times AS
SELECT e.id AS event_id, level.is_option, o.name AS option_name, e.codes_expire_ms,
       CASE WHEN e.cancelled THEN 'cancelled'
            WHEN COALESCE(o.opens_ms, e.opens_ms)
                 > TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000
                 OR e.draw_manual AND e.lottery_stage < 3 AND (e.lottery_stage OR e.entries_until_ms
                    <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)
                 THEN 'not_open'
            WHEN COALESCE(o.closes_ms, e.closes_ms)
                 <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000
                 THEN 'closed'
            ELSE 'open' END AS sale
FROM headcount_events e
JOIN (SELECT FALSE AS is_option UNION ALL SELECT TRUE) level
LEFT JOIN headcount_options o ON level.is_option AND o.event_id = e.id;

-- Not a promise: the same for the reports, which also call a pool of expired codes closed.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_sales AS
SELECT event_id, is_option, option_name,
       IF(sale = 'open' AND codes_expire_ms
          <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
          'closed', sale) AS sale
FROM headcount_sale_times;

CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_event_status AS
SELECT e.name AS event, s.sale, e.min_options, e.incoming,
       COALESCE(GREATEST(l.confirmed + l.held - l.capacity, 0), 0) AS short
FROM headcount_events e
JOIN headcount_live_tallies l ON l.name = e.name
JOIN headcount_sale_times s ON s.event_id = e.id AND NOT s.is_option;

-- Not a promise: headcount_option_list needs the places still held in two of its columns.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_live_options AS
SELECT e.name AS event, o.name, o.capacity, o.reserved, o.reserved_until_ms, o.opens_ms,
       o.closes_ms, o.max_per_user, o.confirmed,
       o.held - IF(
           o.held > 0 AND e.next_timer_ms
           <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
           (SELECT CAST(COALESCE(SUM(h.quantity), 0) AS SIGNED)
            FROM headcount_due_holds h
            WHERE h.event_id = e.id AND JSON_CONTAINS(h.options, JSON_QUOTE(o.name))),
           0) AS held
FROM headcount_events e
JOIN headcount_options o ON o.event_id = e.id;

CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_option_list AS
SELECT event, name AS `option`, capacity, reserved,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL reserved_until_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS reserved_until,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL opens_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS opens_at,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL closes_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS closes_at,
       max_per_user, confirmed, held,
       GREATEST(capacity - confirmed - held, 0) AS available
FROM headcount_live_options;

CREATE OR REPLACE VIEW headcount_roster AS
SELECT e.name AS event,
       r.name AS registration,
       r.user,
       r.user_key,
       r.quantity,
       COALESCE(r.options, '[]') AS options,
       r.status,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL r.created_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS created_at,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL r.hold_ends_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS expires_at,
       r.data
FROM headcount_events e
JOIN headcount_live_registrations r ON r.event_id = e.id;

-- The window is by the event's name, so that the server applies a condition on it first.
CREATE OR REPLACE VIEW headcount_line AS
SELECT e.name AS event, r.name AS registration,
       ROW_NUMBER() OVER (PARTITION BY e.name ORDER BY w.seq) AS position
FROM headcount_events e
STRAIGHT_JOIN headcount_waiters w ON w.event_id = e.id
STRAIGHT_JOIN headcount_registrations r FORCE INDEX (PRIMARY)
  ON r.event_id = w.event_id AND r.seq = COALESCE(w.registration_seq, w.seq);

CREATE OR REPLACE VIEW headcount_check_ins AS
SELECT e.name AS event, r.name AS registration, r.redeemed,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL r.redeemed_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS redeemed_at
FROM headcount_events e
JOIN headcount_registrations r ON r.event_id = e.id
WHERE r.redeemed > 0;

-- Not a promise: the codes in their order. A held code whose hold is over joins no registration.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_live_codes AS
SELECT e.name AS event, c.ordinal, c.code_key, c.spelling AS code,
       CASE WHEN c.state IN ('free', 'issued', 'held')
                 AND LEAST(COALESCE(e.codes_expire_ms, c.expires_ms),
                           COALESCE(c.expires_ms, e.codes_expire_ms))
                     <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000
                 THEN 'expired'
            WHEN c.state = 'held' AND r.seq IS NULL THEN 'free'
            ELSE c.state END AS status,
       r.name AS registration,
       NULLIF(c.redeemed_ms, 0) AS redeemed_ms
FROM headcount_events e
JOIN headcount_codes c ON c.event_id = e.id
LEFT JOIN headcount_live_registrations r
  ON r.event_id = c.event_id AND r.seq = c.registration_seq
 AND (c.state <> 'held' OR r.status = 'held');

CREATE OR REPLACE VIEW headcount_code_list AS
SELECT event, code, status, registration,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL redeemed_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS redeemed_at
FROM headcount_live_codes;

-- Not a promise: the runs of seats. A seat's name is its run's `name_start` and its own label.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_named_runs AS
SELECT u.*, CONCAT(u.row_name, '-') AS name_start FROM headcount_runs u;

-- Not a promise: the names of the taken seats, by the numbers that their registrations store.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_taken_seat_names AS
SELECT t.event_id, t.number,
       CONCAT(u.name_start, SUBSTRING_INDEX(SUBSTRING_INDEX(
           u.labels, CHAR(9 USING utf8mb4), t.number MOD 1000 + 1), CHAR(9 USING utf8mb4), -1))
           AS seat
FROM headcount_taken_seats t
STRAIGHT_JOIN headcount_named_runs u ON u.event_id = t.event_id AND u.run = t.number DIV 1000;

-- A seat whose hold is over joins no registration.
CREATE OR REPLACE VIEW headcount_seat_list AS
SELECT e.name AS event, s.name AS seat, u.row_name AS `row`, u.option_name AS `option`,
       IF(SUBSTRING(u.states, s.number MOD 1000 + 1, 1) = '#', 'blocked',
          COALESCE(r.state, 'free')) AS status,
       r.name AS registration,
       s.number DIV 1000 + 1 AS run,
       s.number MOD 1000 + 1 AS position
FROM headcount_events e
JOIN headcount_seats s ON s.event_id = e.id
STRAIGHT_JOIN headcount_runs u ON u.event_id = s.event_id AND u.run = s.number DIV 1000
LEFT JOIN headcount_taken_seats t ON t.event_id = s.event_id AND t.number = s.number
LEFT JOIN headcount_live_registrations r
  ON r.event_id = t.event_id AND r.seq = t.registration_seq AND r.status <> 'expired';

CREATE OR REPLACE VIEW headcount_supply AS
SELECT e.name AS event, s.producer, s.quantity,
       CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL s.created_ms * 1000 MICROSECOND
            AS DATETIME(3)) AS created_at
FROM headcount_events e
JOIN headcount_restocks s ON s.event_id = e.id;

-- Not a promise: the numbers that pick the entries of an order's row.
CREATE OR REPLACE VIEW headcount_sixteen AS
SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5
UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9 UNION SELECT 10 UNION SELECT 11
UNION SELECT 12 UNION SELECT 13 UNION SELECT 14 UNION SELECT 15;

-- Not a promise: each entry of each order, and then some empty ones. The entries are text and not
-- JSON, since MariaDB wants global rights for a view that has JSON_TABLE.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_order_entries AS
SELECT o.name AS order_name,
       SUBSTRING_INDEX(SUBSTRING_INDEX(o.parts, CHAR(10 USING utf8mb4), high.n * 16 + low.n + 1),
                       CHAR(10 USING utf8mb4), -1) AS entry
FROM headcount_orders o
STRAIGHT_JOIN headcount_sixteen high
  ON SUBSTRING_INDEX(o.parts, CHAR(10 USING utf8mb4), high.n * 16) <> o.parts
STRAIGHT_JOIN headcount_sixteen low;

-- A part that was passed on shows no quantity.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_order_lines AS
SELECT p.order_name AS `order`, r.order_line AS line, e.name AS event, r.name AS registration,
       IF(r.transfers, 'passed_on', r.status) AS status,
       IF(r.transfers, NULL, r.quantity) AS quantity,
       IF(r.transfers, NULL, COALESCE(r.redeemed, 0)) AS redeemed
FROM headcount_order_entries p
STRAIGHT_JOIN headcount_events e
  ON e.name = SUBSTRING_INDEX(SUBSTRING_INDEX(p.entry, CHAR(9 USING utf8mb4), 2),
                              CHAR(9 USING utf8mb4), -1)
STRAIGHT_JOIN headcount_live_registrations r
  ON r.event_id = e.id AND r.order_name = p.order_name
 AND r.name = SUBSTRING_INDEX(SUBSTRING_INDEX(p.entry, CHAR(9 USING utf8mb4), 3),
                              CHAR(9 USING utf8mb4), -1);

-- Not a promise: each order with its status. The states 1 and 2 are confirmed and held.
CREATE OR REPLACE ALGORITHM = MERGE VIEW headcount_live_orders AS
SELECT o.name, o.version,
       CASE o.state
           WHEN 2 THEN IF(o.expires_ms <= TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
                          'expired', 'held')
           WHEN 1 THEN 'confirmed'
           ELSE 'cancelled'
       END AS status,
       IF(o.state = 2
          AND o.expires_ms > TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000,
          o.expires_ms, NULL) AS expires_ms
FROM headcount_orders o
WHERE o.version > 0;
