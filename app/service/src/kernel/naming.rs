//! Naming many tasks in a short message.

const MAX_NAMED: usize = 20;

/// Such as "ACM-1, ACM-2 and 5 more". `total` may count more than were given.
pub(crate) fn name_the_first(identifiers: &[&str], total: usize) -> String {
    let named = &identifiers[..identifiers.len().min(MAX_NAMED)];
    let mut names = named.join(", ");
    if total > named.len() {
        names += &format!(" and {} more", total - named.len());
    }
    names
}
