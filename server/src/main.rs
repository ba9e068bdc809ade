use std::process::ExitCode;

fn main() -> ExitCode {
    foldback::run()
}
