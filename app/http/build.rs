fn main() {
    // Cargo knows included files outside the package by their absolute paths, which another checkout
    // does not share.
    println!("cargo::rerun-if-changed=../../skills");
    println!("cargo::rerun-if-changed=../api/src/operations");
}
