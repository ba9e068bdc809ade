use std::process::ExitCode;

// With the system's allocator, requests spend a tenth of their time in it, and pages a quarter.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    foldback::run()
}
