//! Checks a table of prices.

use std::collections::HashSet;

use foldback_model::connections::ModelPrice;
use foldback_model::{ApiError, ApiResult, Name, caseless};

const MAX_PRICES: usize = 500;
const MAX_CENTS_PER_MILLION: f64 = 1e9;

/// The table as it is stored, with its names trimmed.
pub(super) fn checked(prices: &[ModelPrice]) -> ApiResult<Vec<ModelPrice>> {
    if prices.len() > MAX_PRICES {
        let problem = format!("must list at most {MAX_PRICES} models");
        return Err(ApiError::invalid("prices", problem));
    }
    let mut names = HashSet::new();
    let mut table = Vec::new();
    for (index, price) in prices.iter().enumerate() {
        let field = format!("prices.{index}.model");
        let parsed = price.model.parse::<Name>();
        let name = parsed.map_err(|problem| ApiError::invalid(&field, problem))?;
        if !names.insert(caseless(&name)) {
            return Err(ApiError::invalid(&field, format!("{name} is listed twice")));
        }
        check_amounts(index, price)?;
        table.push(ModelPrice {
            model: name.to_string(),
            ..price.clone()
        });
    }
    Ok(table)
}

fn check_amounts(index: usize, price: &ModelPrice) -> ApiResult<()> {
    let amounts = [
        ("input", Some(price.input_cents_per_million)),
        ("output", Some(price.output_cents_per_million)),
        ("cachedInput", price.cached_input_cents_per_million),
        ("cacheWrite", price.cache_write_cents_per_million),
    ];
    for (kind, cents) in amounts {
        if cents.is_some_and(|cents| !(0.0..=MAX_CENTS_PER_MILLION).contains(&cents)) {
            let field = format!("prices.{index}.{kind}CentsPerMillion");
            return Err(ApiError::invalid(&field, "must be from 0 to $10 a token"));
        }
    }
    Ok(())
}
