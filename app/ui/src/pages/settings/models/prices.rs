//! A connection's prices as a table of dollars, to read and to edit.

use foldback_model::connections::ModelPrice;
use foldback_model::{ApiError, ApiResult};
use icondata_lu::{LuPlus, LuX};
use leptos::prelude::*;

use super::form::{fault, problem_line};
use crate::components::{Button, Icon, IconButton};
use crate::data::Save;

/// Each column's heading, its name in the request, and what stands in it while it is empty.
const COLUMNS: [(&str, &str, &str); 5] = [
    ("Model", "model", "Its id"),
    ("Input", "inputCentsPerMillion", "0.00"),
    ("Output", "outputCentsPerMillion", "0.00"),
    ("Cached input", "cachedInputCentsPerMillion", "As input"),
    ("Cache write", "cacheWriteCentsPerMillion", "As input"),
];

fn amounts(price: &ModelPrice) -> [Option<f64>; 4] {
    [
        Some(price.input_cents_per_million),
        Some(price.output_cents_per_million),
        price.cached_input_cents_per_million,
        price.cache_write_cents_per_million,
    ]
}

/// With two decimals, or as many more as it takes, up to eight.
fn in_dollars(cents: f64) -> String {
    let exact = format!("{:.8}", cents / 100.0);
    let length = exact.trim_end_matches('0').len();
    exact[..length.max(exact.len() - 6)].into()
}

/// None unless it is an amount. Rounding keeps 0.07 from becoming 7.000000000000001.
fn in_cents(dollars: &str) -> Option<f64> {
    let dollars: f64 = dollars.trim_start_matches('$').trim().parse().ok()?;
    let cents = (dollars * 1e8).round() / 1e6;
    (cents.is_finite() && cents >= 0.0).then_some(cents)
}

#[component]
pub(super) fn PriceTable(prices: Signal<Vec<ModelPrice>>) -> impl IntoView {
    let heading = |&(name, _, _): &(&'static str, &str, &str)| {
        view! { <th class="not-first:text-right">{name}</th> }
    };
    let cell = |cents: Option<f64>| {
        let text = cents.map_or("As input".into(), |cents| format!("${}", in_dollars(cents)));
        view! {
            <td class="text-right tabular-nums" class:text-soft=cents.is_none()>
                {text}
            </td>
        }
    };
    let row = move |price: ModelPrice| {
        let cells = amounts(&price).into_iter().map(cell).collect_view();
        view! {
            <tr>
                <td class="max-w-72 truncate">{price.model}</td>
                {cells}
            </tr>
        }
    };
    view! {
        <div class="table-frame" tabindex="0">
            <table aria-label="Prices">
                <thead>
                    <tr>{COLUMNS.iter().map(heading).collect_view()}</tr>
                </thead>
                <tbody>{move || prices.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}

#[derive(Clone)]
struct TypedRow {
    key: usize,
    cells: [String; 5],
}

impl TypedRow {
    fn is_blank(&self) -> bool {
        self.cells.iter().all(|text| text.trim().is_empty())
    }

    /// `index` is its place in the request.
    fn price(&self, index: usize) -> ApiResult<ModelPrice> {
        let invalid = |column: usize, problem: &str| {
            ApiError::invalid(&format!("prices.{index}.{}", COLUMNS[column].1), problem)
        };
        let optional = |column: usize| match self.cells[column].trim() {
            "" => Ok(None),
            text => in_cents(text)
                .map(Some)
                .ok_or_else(|| invalid(column, "must be dollars such as 3 or 0.25, with no comma")),
        };
        let required = |column: usize| -> ApiResult<f64> {
            optional(column)?.ok_or_else(|| invalid(column, "is required"))
        };
        Ok(ModelPrice {
            model: self.cells[0].clone(),
            input_cents_per_million: required(1)?,
            output_cents_per_million: required(2)?,
            cached_input_cents_per_million: optional(3)?,
            cache_write_cents_per_million: optional(4)?,
        })
    }
}

/// A table as it is being typed.
#[derive(Clone, Copy)]
pub(super) struct TypedPrices {
    rows: RwSignal<Vec<TypedRow>>,
    /// The keys of the rows that were last sent, by which an error finds its row.
    sent: StoredValue<Vec<usize>>,
}

impl TypedPrices {
    pub fn holding(prices: &[ModelPrice]) -> Self {
        let mut rows = Vec::new();
        for (key, price) in prices.iter().enumerate() {
            let [input, output, cached, written] =
                amounts(price).map(|cents| cents.map(in_dollars).unwrap_or_default());
            let cells = [price.model.clone(), input, output, cached, written];
            rows.push(TypedRow { key, cells });
        }
        let typed = Self {
            rows: RwSignal::new(rows),
            sent: StoredValue::new(Vec::new()),
        };
        if prices.is_empty() {
            typed.add_row();
        }
        typed
    }

    /// Blank rows are left out.
    pub fn prices(self) -> ApiResult<Vec<ModelPrice>> {
        let mut rows = self.rows.get_untracked();
        rows.retain(|row| !row.is_blank());
        self.sent
            .set_value(rows.iter().map(|row| row.key).collect());
        let numbered = rows.iter().enumerate();
        numbered.map(|(index, row)| row.price(index)).collect()
    }

    fn add_row(self) {
        self.rows.update(|rows| {
            let key = rows.last().map_or(0, |last| last.key + 1);
            let cells = Default::default();
            rows.push(TypedRow { key, cells });
        });
    }

    fn set_cell(self, key: usize, column: usize, text: String) {
        self.rows.update_untracked(|rows| {
            if let Some(row) = rows.iter_mut().find(|row| row.key == key) {
                row.cells[column] = text;
            }
        });
    }

    fn problem_in(self, key: usize, save: Save) -> Option<String> {
        let (path, problem) = fault(save)?;
        let index = self
            .sent
            .read_value()
            .iter()
            .position(|sent| *sent == key)?;
        let field = path.strip_prefix(&format!("prices.{index}."))?;
        let (heading, _, _) = COLUMNS.iter().find(|(_, name, _)| *name == field)?;
        Some(format!("{heading}: {problem}."))
    }
}

#[component]
pub(super) fn PriceEditor(typed: TypedPrices, save: Save) -> impl IntoView {
    let row = move |row: TypedRow| view! { <PriceRow typed row save /> };
    view! {
        <fieldset class="price-editor">
            <legend class="font-medium">"Prices"</legend>
            <p class="hint">"In dollars for a million tokens. Earlier calls keep their cost."</p>
            <For each=move || typed.rows.get() key=|row| row.key children=row />
            <Button class="quiet justify-self-start" on:click=move |_| typed.add_row()>
                <Icon glyph=LuPlus class="size-3.5" />
                "Add a model"
            </Button>
        </fieldset>
    }
}

#[component]
fn PriceRow(typed: TypedPrices, row: TypedRow, save: Save) -> impl IntoView {
    let key = row.key;
    let cell = move |(column, text): (usize, String)| {
        let (heading, _, placeholder) = COLUMNS[column];
        view! {
            <label>
                <span class="hint">{heading}</span>
                <input
                    class="control"
                    autocomplete="off"
                    inputmode=(column > 0).then_some("decimal")
                    placeholder=placeholder
                    value=text
                    on:input:target=move |event| typed.set_cell(key, column, event.target().value())
                />
            </label>
        }
    };
    let cells = row.cells.into_iter().enumerate().map(cell).collect_view();
    let remove = move |_| typed.rows.update(|rows| rows.retain(|row| row.key != key));
    view! {
        <div role="group" aria-label="Price" class="price-row">
            {cells}
            <IconButton glyph=LuX label="Remove this model" on:click=remove />
            {move || typed.problem_in(key, save).map(problem_line)}
        </div>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_survives_the_way_there_and_back() {
        for (dollars, cents) in [
            ("3.00", 300.0),
            ("0.07", 7.0),
            ("0.125", 12.5),
            ("0.00", 0.0),
        ] {
            assert_eq!(in_cents(dollars), Some(cents));
            assert_eq!(in_dollars(cents), dollars);
        }
        for wrong in ["1,5", "-1", "inf", "NaN", "$"] {
            assert_eq!(in_cents(wrong), None, "{wrong}");
        }
    }
}
