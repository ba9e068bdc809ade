use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // The macro that embeds the migrations would not notice a new file.
    println!("cargo::rerun-if-changed=../../migrations");
    // Nor would `query_file!` notice an edit of a query that returns nothing.
    println!("cargo::rerun-if-changed=src");
    // Queries are checked against .sqlx, whatever DATABASE_URL says; scripts/prepare-queries refreshes it.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    // The scripts name a new folder for the queries' descriptions when they want them written again.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE_DIR");
    if env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
    join_schema_folder()
}

/// Writes the schema folder's SQL files as one script, in the order of their names.
fn join_schema_folder() -> Result<(), Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("../../migrations/schema")? {
        let path = entry?.path();
        if path.extension() == Some("sql".as_ref()) {
            paths.push(path);
        }
    }
    paths.sort();

    let mut script = String::new();
    for path in paths {
        script += &fs::read_to_string(path)?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("schema.sql"), script)?;
    Ok(())
}
