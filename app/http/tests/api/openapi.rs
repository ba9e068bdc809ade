use foldback_testkit::*;

/// If a change is meant, run this test with `INSTA_UPDATE=always`, and tell users in `CHANGELOG.md`.
#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_route_or_field_changes_unnoticed(pool: PgPool) {
    let document = App::new(pool).nobody().get("openapi.json").await.is(200);

    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("openapi", format!("{document:#}"));
    });
}
