//! What a call used, and what that costs.

use foldback_model::connections::ModelPrice;

const MILLION: f64 = 1_000_000.0;
/// Anthropic charges this many times the price of input for what it caches for an hour.
const HOUR_CACHE_FACTOR: f64 = 2.0;

/// No token is in two of these counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    pub input: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub hour_cache_write: u32,
    /// It includes the model's thinking.
    pub output: u32,
}

impl Tokens {
    /// The input that was not read from a cache.
    pub fn fresh_input(&self) -> i64 {
        i64::from(self.input) + i64::from(self.cache_write) + i64::from(self.hour_cache_write)
    }

    pub(super) fn cents(&self, price: &ModelPrice) -> f64 {
        let input = price.input_cents_per_million;
        let cache_read = price.cached_input_cents_per_million.unwrap_or(input);
        let cache_write = price.cache_write_cents_per_million.unwrap_or(input);
        let hour_cache_write = cache_write.max(input * HOUR_CACHE_FACTOR);
        let total = f64::from(self.input) * input
            + f64::from(self.cache_read) * cache_read
            + f64::from(self.cache_write) * cache_write
            + f64::from(self.hour_cache_write) * hour_cache_write
            + f64::from(self.output) * price.output_cents_per_million;
        total / MILLION
    }
}
