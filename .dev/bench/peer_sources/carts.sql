-- A cart of four lines in one CALL. The inserts come first, so that the items' rows are locked for
-- as short a time as can be, and one UPDATE locks those in order, so that no carts deadlock.

-- A real shop would also pay for an index on this, to find the holds that are over.
ALTER TABLE registrations ADD COLUMN held_until TIMESTAMP(3) NULL

CREATE PROCEDURE take_cart(p_request VARBINARY(255), p_user VARBINARY(255),
                           p_1 INT, p_2 INT, p_3 INT, p_4 INT, p_hold_seconds INT)
BEGIN
    DECLARE ends TIMESTAMP(3) DEFAULT NOW(3) + INTERVAL NULLIF(p_hold_seconds, 0) SECOND;
    INSERT INTO registrations (event, registration, user, held_until) VALUES
        (p_1, CONCAT(p_request, '.1'), p_user, ends), (p_2, CONCAT(p_request, '.2'), p_user, ends),
        (p_3, CONCAT(p_request, '.3'), p_user, ends), (p_4, CONCAT(p_request, '.4'), p_user, ends);
    UPDATE events SET taken = taken + 1 WHERE id IN (p_1, p_2, p_3, p_4) AND taken < capacity;
    IF ROW_COUNT() = 4 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END

-- The counters already include the holds, so this locks no item.
CREATE PROCEDURE confirm_cart(p_request VARBINARY(255), p_1 INT, p_2 INT, p_3 INT, p_4 INT)
BEGIN
    UPDATE registrations FORCE INDEX (by_request) SET held_until = NULL
        WHERE held_until > NOW(3) AND (
            event = p_1 AND registration = CONCAT(p_request, '.1') OR
            event = p_2 AND registration = CONCAT(p_request, '.2') OR
            event = p_3 AND registration = CONCAT(p_request, '.3') OR
            event = p_4 AND registration = CONCAT(p_request, '.4'));
    IF ROW_COUNT() = 4 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'expired';
    END IF;
END
