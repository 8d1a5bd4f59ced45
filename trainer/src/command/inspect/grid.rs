//! Names and facts in aligned columns.

use std::io::{self, Write};

use crate::output::table;

pub fn write_facts(out: &mut impl Write, facts: &[(&str, String)]) -> io::Result<()> {
    let rows = facts.iter().map(|(name, fact)| [*name, fact]);
    write!(out, "{}", table(rows, 2))
}

/// How much of a long list is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    Full,
}

/// Whether a row is like the many around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    Routine,
    Notable,
}

/// Writes a heading and the rows under it. A long list shows only the first of its routine rows.
pub fn write_list<const N: usize>(
    out: &mut impl Write,
    heading: [&str; N],
    rows: impl Iterator<Item = (Interest, [String; N])>,
    length: Length,
) -> io::Result<()> {
    const ROUTINE_ROWS: usize = 40;
    let (mut shown, mut routine) = (vec![heading.map(String::from)], 0_usize);
    for (interest, row) in rows {
        routine += usize::from(interest == Interest::Routine);
        if length == Length::Full || interest == Interest::Notable || routine <= ROUTINE_ROWS {
            shown.push(row);
        }
    }
    if shown.len() == 1 {
        return Ok(());
    }
    write!(out, "\n{}", table(shown, N))?;
    match routine.saturating_sub(ROUTINE_ROWS) {
        more @ 1.. if length == Length::Short => writeln!(out, "and {more} more; --all lists them"),
        _ => Ok(()),
    }
}
