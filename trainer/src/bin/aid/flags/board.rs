//! The flag that names an emulated board.

use aid_trainer::device::Board;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct BoardFlag {
    /// The board that QEMU emulates
    #[arg(long, value_parser = parser())]
    board: Board,
}

impl BoardFlag {
    pub fn get(&self) -> Board {
        self.board
    }
}

fn parser() -> impl TypedValueParser<Value = Board> {
    let value = |board: &Board| PossibleValue::new(board.name()).help(board.core());
    PossibleValuesParser::new(Board::ALL.iter().map(value)).try_map(|name| name.parse::<Board>())
}
