-- Due dates are days, and a day begins at another moment for each person.

-- As the person's browser last reported it.
ALTER TABLE users ADD COLUMN utc_offset_minutes smallint NOT NULL DEFAULT 0 CHECK (utc_offset_minutes BETWEEN -720 AND 840);
