//! Checks a table of prices, and finds a model in one.

use std::collections::HashSet;

use chrono::NaiveDate;
use foldback_model::connections::ModelPrice;
use foldback_model::{ApiError, ApiResult, Name, caseless};

const MAX_PRICES: usize = 500;
const MAX_CENTS_PER_MILLION: f64 = 1e9;

/// How the name of a snapshot ends, and in how many bytes.
const SNAPSHOT_ENDINGS: [(&str, usize); 2] = [("-%Y%m%d", 9), ("-%Y-%m-%d", 11)];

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

/// A dated snapshot with no price of its own has that of its model. No other prefix counts, because `name-pro` may
/// cost many times what `name` does.
pub(crate) fn price_of<'a>(prices: &'a [ModelPrice], model: &str) -> Option<&'a ModelPrice> {
    let wanted = caseless(model.trim());
    let find = |name: &str| prices.iter().find(|price| caseless(&price.model) == name);
    find(&wanted).or_else(|| find(without_date(&wanted)?))
}

fn without_date(model: &str) -> Option<&str> {
    SNAPSHOT_ENDINGS.iter().find_map(|&(format, length)| {
        let (name, ending) = model.split_at_checked(model.len().checked_sub(length)?)?;
        NaiveDate::parse_from_str(ending, format).ok()?;
        Some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(model: &str) -> Option<String> {
        let prices = ["Sonnet", "sonnet-20250101"].map(|model| ModelPrice {
            model: model.into(),
            input_cents_per_million: 1.0,
            output_cents_per_million: 1.0,
            cached_input_cents_per_million: None,
            cache_write_cents_per_million: None,
        });
        price_of(&prices, model).map(|price| price.model.clone())
    }

    #[test]
    fn a_snapshot_has_its_own_price_or_that_of_its_model() {
        for model in [" SONNET ", "sonnet-20260101", "sonnet-2026-01-01"] {
            assert_eq!(found(model).as_deref(), Some("Sonnet"), "{model}");
        }
        assert_eq!(found("sonnet-20250101").unwrap(), "sonnet-20250101");
    }

    #[test]
    fn no_looser_prefix_has_a_price() {
        for model in [
            "",
            "sonnet-pro",
            "sonnet-4",
            "sonnet-99999999",
            "sonnet-pro-20260101",
            "sonnet-ééééé",
        ] {
            assert_eq!(found(model), None, "{model}");
        }
    }
}
