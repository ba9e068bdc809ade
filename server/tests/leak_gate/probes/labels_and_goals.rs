use super::Probe;

pub fn probes(_operation: &str) -> Vec<Probe> {
    Vec::new()
}
