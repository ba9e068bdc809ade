use std::time::Duration;
use std::{env, fs};

use foldback_testkit::*;
use similar::TextDiff;

const SNAPSHOT: &str = "tests/api/openapi.json";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_route_or_field_changes_unnoticed(pool: PgPool) {
    let document = App::new(pool).nobody().get("openapi.json").await.is(200);
    let served = format!("{document:#}\n");
    if env::var_os("UPDATE_SNAPSHOT").is_some() {
        fs::write(SNAPSHOT, &served).unwrap();
    }

    let recorded = fs::read_to_string(SNAPSHOT).unwrap();
    assert!(
        served == recorded,
        "The API has changed. If that is meant, run this test with UPDATE_SNAPSHOT=1, \
         and tell users in CHANGELOG.md.\n{}",
        TextDiff::configure()
            .timeout(Duration::from_secs(5))
            .diff_lines(&recorded, &served)
            .unified_diff()
    );
}
