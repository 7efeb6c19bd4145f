-- A cart of four lines that claims a row for each, so that no carts wait for a hot item.

CREATE PROCEDURE claim_cart(p_request VARBINARY(255), p_user VARBINARY(255),
                            p_1 INT, p_2 INT, p_3 INT, p_4 INT,
                            p_start_1 INT, p_start_2 INT, p_start_3 INT, p_start_4 INT)
BEGIN
    DECLARE place INT;
    CALL claim(p_1, 0, p_start_1, place);
    IF place IS NOT NULL THEN
        CALL claim(p_2, 0, p_start_2, place);
    END IF;
    IF place IS NOT NULL THEN
        CALL claim(p_3, 0, p_start_3, place);
    END IF;
    IF place IS NOT NULL THEN
        CALL claim(p_4, 0, p_start_4, place);
    END IF;
    IF place IS NOT NULL THEN
        INSERT INTO registrations (event, registration, user) VALUES
            (p_1, CONCAT(p_request, '.1'), p_user), (p_2, CONCAT(p_request, '.2'), p_user),
            (p_3, CONCAT(p_request, '.3'), p_user), (p_4, CONCAT(p_request, '.4'), p_user);
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END
