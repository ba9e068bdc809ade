-- Small functions that belong to no subject.

-- The trigger function of every append-only table.
CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE '% is append-only', TG_TABLE_NAME;
END
$$;

-- Those of `ids` that are also in `others`.
CREATE OR REPLACE FUNCTION among(ids uuid[], others uuid[]) RETURNS uuid[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT id FROM unnest(ids) id WHERE id = ANY (others));

-- The union of two sets of ids.
CREATE OR REPLACE FUNCTION joined(ids uuid[], more uuid[]) RETURNS uuid[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT unnest(ids) UNION SELECT unnest(more));

CREATE OR REPLACE FUNCTION as_range(number integer) RETURNS int4range LANGUAGE sql IMMUTABLE RETURN int4range(number, number, '[]');

CREATE OR REPLACE FUNCTION month_of(moment timestamptz) RETURNS date
LANGUAGE sql IMMUTABLE RETURN date_trunc('month', moment AT TIME ZONE 'UTC')::date;
