-- An order of four lines that claims a row for each.

CREATE PROCEDURE claim_order(p_name VARBINARY(255), p_request VARBINARY(255), p_user VARBINARY(255),
                             p_1 INT, p_2 INT, p_3 INT, p_4 INT,
                             p_start_1 INT, p_start_2 INT, p_start_3 INT, p_start_4 INT)
BEGIN
    DECLARE place_1, place_2, place_3, place_4 INT;
    CALL claim(p_1, 0, p_start_1, place_1);
    CALL claim(p_2, 0, p_start_2, place_2);
    CALL claim(p_3, 0, p_start_3, place_3);
    CALL claim(p_4, 0, p_start_4, place_4);
    IF place_1 + place_2 + place_3 + place_4 IS NOT NULL THEN
        INSERT INTO orders (name, request, user) VALUES (p_name, p_request, p_user);
        INSERT INTO order_lines (order_id, line, event) VALUES
            (LAST_INSERT_ID(), 1, p_1), (LAST_INSERT_ID(), 2, p_2),
            (LAST_INSERT_ID(), 3, p_3), (LAST_INSERT_ID(), 4, p_4);
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END
