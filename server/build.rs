fn main() {
    // The site is embedded, and a file that was not there at the last build would go unnoticed.
    println!("cargo::rerun-if-changed=../target/site");
}
