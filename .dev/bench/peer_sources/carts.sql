-- A cart of four lines in one CALL. The inserts come first, so that the items' rows are locked for
-- as short a time as can be, and one UPDATE locks those in order, so that no carts deadlock.

CREATE PROCEDURE take_cart(p_request VARBINARY(255), p_user VARBINARY(255),
                           p_1 INT, p_2 INT, p_3 INT, p_4 INT)
BEGIN
    INSERT INTO registrations (event, registration, user) VALUES
        (p_1, CONCAT(p_request, '.1'), p_user), (p_2, CONCAT(p_request, '.2'), p_user),
        (p_3, CONCAT(p_request, '.3'), p_user), (p_4, CONCAT(p_request, '.4'), p_user);
    UPDATE events SET taken = taken + 1 WHERE id IN (p_1, p_2, p_3, p_4) AND taken < capacity;
    IF ROW_COUNT() = 4 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END
