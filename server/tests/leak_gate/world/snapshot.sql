-- Copies every table, and makes `snapshot.restore()`, which puts the copies back.
CREATE SCHEMA snapshot;

DO $$
DECLARE
    saved record;
    -- This turns off triggers and foreign keys.
    steps text := 'SET LOCAL session_replication_role = replica;';
BEGIN
    FOR saved IN
        SELECT tablename AS name, string_agg(quote_ident(attname), ', ') AS columns
        FROM pg_tables JOIN pg_attribute ON attrelid = format('public.%I', tablename)::regclass
        WHERE schemaname = 'public' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        GROUP BY tablename
    LOOP
        EXECUTE format('CREATE TABLE snapshot.%I AS SELECT %s FROM public.%1$I', saved.name, saved.columns);
        steps := steps || format(
            'DELETE FROM public.%I; INSERT INTO public.%1$I (%2$s) OVERRIDING SYSTEM VALUE TABLE snapshot.%1$I;',
            saved.name, saved.columns
        );
    END LOOP;
    EXECUTE format('CREATE PROCEDURE snapshot.restore() LANGUAGE plpgsql AS %L', 'BEGIN ' || steps || ' END');
END
$$;
