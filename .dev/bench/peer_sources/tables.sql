-- What the hand-written peers share. In these files a blank line ends a statement.
--
-- Sessions run with autocommit off under READ COMMITTED. A peer that refuses a request selects the
-- reason; one that grants it selects nothing, which saves a result set.

CREATE TABLE events (
    id        INT PRIMARY KEY,
    capacity  INT NOT NULL,
    taken     INT NOT NULL DEFAULT 0
)

CREATE TABLE options (
    event     INT NOT NULL,
    id        INT NOT NULL,
    capacity  INT NOT NULL,
    taken     INT NOT NULL DEFAULT 0,
    PRIMARY KEY (event, id)
)

-- As many indexes as headcount_registrations has, for the same purposes. Having no foreign key
-- spares every insert a shared lock on its event.
CREATE TABLE registrations (
    id            BIGINT AUTO_INCREMENT PRIMARY KEY,
    event         INT NOT NULL,
    registration  VARBINARY(255) NOT NULL,
    user          VARBINARY(255) NOT NULL,
    option_a      INT,
    option_b      INT,
    created_at    TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    UNIQUE KEY by_request (event, registration),
    KEY by_user (user, event)
)
