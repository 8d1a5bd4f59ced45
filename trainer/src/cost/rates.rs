//! The bytes or cycles of each term on each board. `cargo xtask calibrate` writes the table.

use std::collections::HashMap;
use std::sync::LazyLock;

use aid_toolchain::Board;

use super::Quantity;
use super::terms::Terms;

type Rates = HashMap<&'static str, f64>;

/// A row has a quantity, a term, and a rate or nothing for each board.
static RATES: LazyLock<HashMap<(Quantity, Board), Rates>> = LazyLock::new(|| {
    let mut all: HashMap<_, Rates> = HashMap::new();
    for row in include_str!("rates.tsv").lines().skip(1) {
        let cells = Vec::from_iter(row.split('\t'));
        let quantity = cells[0].parse().expect("the table is generated");
        for (&board, rate) in Board::ALL.iter().zip(&cells[2..]) {
            if let Ok(rate) = rate.parse() {
                all.entry((quantity, board))
                    .or_default()
                    .insert(cells[1], rate);
            }
        }
    }
    all
});

/// A term without a rate was found to cost nothing beside the others.
pub(super) fn estimate(quantity: Quantity, board: Board, terms: &Terms) -> Option<u64> {
    let rates = RATES.get(&(quantity, board))?;
    let cost = |(term, count): (&String, &f64)| Some(count * rates.get(term.as_str())?);
    let fitted: f64 = terms.counts.iter().filter_map(cost).sum();
    Some(terms.exact as u64 + (fitted * rates.get(terms.margin.as_str())?).ceil() as u64)
}
