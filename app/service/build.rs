fn main() {
    // The migrations and the schema folder inside are embedded by macros that would not notice a new file.
    println!("cargo::rerun-if-changed=../../migrations");
    // Queries are checked against .sqlx, whatever DATABASE_URL says; scripts/prepare-queries refreshes it.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    // The scripts name a new folder for the queries' descriptions when they want them written again.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE_DIR");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
