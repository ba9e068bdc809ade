-- Labels and goals, as tasks and projects have them.

-- These labels as the API shows them, in the same order. Callers skip it for a task that has none.
CREATE OR REPLACE FUNCTION label_objects(ids uuid[]) RETURNS jsonb
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
            'id', l.id,
            'companyId', l.company_id,
            'name', l.name,
            'color', l.color,
            'createdAt', l.created_at,
            'updatedAt', l.updated_at
        ) ORDER BY wanted.place), '[]')
        FROM unnest(ids) WITH ORDINALITY wanted (id, place), LATERAL (SELECT * FROM labels WHERE id = wanted.id OFFSET 0) l
    );
END
$$;

-- What a foreign key would do, if an array could have one. It reaches hidden tasks too, and leaves their `updated_at` alone.
CREATE OR REPLACE FUNCTION take_label_off_tasks() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE issues SET label_ids = array_remove(label_ids, OLD.id)
    WHERE label_ids <> '{}' AND label_ids @> ARRAY[OLD.id];
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER labels_leave_their_tasks AFTER DELETE ON labels
    FOR EACH ROW EXECUTE FUNCTION take_label_off_tasks();

-- Foreign keys do the same for tasks and routines.
CREATE OR REPLACE FUNCTION take_goal_off_projects() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE projects SET goal_ids = array_remove(goal_ids, OLD.id)
    WHERE company_id = OLD.company_id AND OLD.id = ANY (goal_ids);
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER goals_leave_their_projects AFTER DELETE ON goals
    FOR EACH ROW EXECUTE FUNCTION take_goal_off_projects();
