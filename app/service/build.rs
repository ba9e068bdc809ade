fn main() {
    // `migrate!` embeds these, and would not notice a new file.
    println!("cargo::rerun-if-changed=../../migrations");
}
