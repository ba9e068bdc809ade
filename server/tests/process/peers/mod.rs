//! Tests that need another maker's program. `scripts/test` skips them, and `scripts/test-peers`
//! runs them.

mod bucket;
mod seaweedfs;
