//! What a model costs, and which price a call gets.

use macro_rules_attribute::apply;

/// How the name of a snapshot ends. `#` stands for a digit.
const DATE_ENDINGS: [&str; 2] = ["-20######", "-20##-##-##"];

/// What a model costs, in cents for a million tokens.
#[apply(Input!)]
pub struct ModelPrice {
    pub model: String,
    pub input_cents_per_million: f64,
    pub output_cents_per_million: f64,
    /// For input that is read from the provider's cache. Defaults to the price of input.
    pub cached_input_cents_per_million: Option<f64>,
    /// For input that is written to the provider's cache. Defaults to the price of input.
    pub cache_write_cents_per_million: Option<f64>,
}

/// A dated snapshot with no price of its own has that of its model. No other prefix counts, because `name-pro` may
/// cost many times what `name` does.
pub fn price_of<'a>(prices: &'a [ModelPrice], model: &str) -> Option<&'a ModelPrice> {
    let wanted = model.trim().to_lowercase();
    let find = |name: &str| {
        prices
            .iter()
            .find(|price| price.model.to_lowercase() == name)
    };
    find(&wanted).or_else(|| find(without_date(&wanted)?))
}

fn without_date(model: &str) -> Option<&str> {
    DATE_ENDINGS.iter().find_map(|shape| {
        let (name, ending) = model.split_at_checked(model.len().checked_sub(shape.len())?)?;
        let fits = |(wanted, found): (u8, u8)| match wanted {
            b'#' => found.is_ascii_digit(),
            _ => found == wanted,
        };
        shape.bytes().zip(ending.bytes()).all(fits).then_some(name)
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
