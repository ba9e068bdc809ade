-- no-transaction
CREATE INDEX CONCURRENTLY IF NOT EXISTS assets_by_other_id ON assets (other_id) WHERE other_id IS NOT NULL;
