//! When the first lines of a live stream show enough of its form.

use crate::read::lines::Line;

/// Whether the last line is a row of data: as wide as a line with `wanted` names, or like the
/// rows of numbers before it.
pub(super) fn shows_form(head: &[Line], wanted: &[String]) -> bool {
    let Some((last, earlier)) = head.split_last() else {
        return false;
    };
    let names_columns = |line: &Line| {
        let mut own = cells(line);
        separators(line) == separators(last) && own.any(|cell| wanted.iter().any(|it| it == cell))
            || line.text.trim().eq_ignore_ascii_case("@data")
    };
    if numbers(last).0 > 0 && earlier.iter().any(names_columns) {
        return true;
    }
    match Vec::from_iter(head.iter().rev().take_while(|it| is_row(it)).take(3))[..] {
        [a, b] => numbers(a) == numbers(b),
        ref rows => rows.len() == 3,
    }
}

/// The line from which on a head that `shows_form` is its rows and perhaps their names. A few rows
/// could not outvote all that a board prints as it starts.
pub(super) fn start(head: &[Line], wanted: &[String]) -> Option<u64> {
    let is_wanted = |line: &Line| cells(line).any(|cell| wanted.iter().any(|it| it == cell));
    let rows = head.iter().rev().take_while(|line| is_row(line)).count();
    let banner = head.len().checked_sub(rows + 1)?;
    let is_outvoted = (2..=banner).contains(&rows) && !head.iter().any(is_wanted);
    let is_alike = |line: &Line| numbers(line) == numbers(&head[head.len() - 1]);
    let has_earlier_rows = head[..banner].iter().any(is_alike);
    (is_outvoted && !has_earlier_rows).then(|| head[banner].number)
}

fn is_row(line: &Line) -> bool {
    let (numbers, all) = numbers(line);
    2 * numbers > all
}

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

fn separators(line: &Line) -> usize {
    line.text.matches(SEPARATORS).count()
}

fn cells(line: &Line) -> impl Iterator<Item = &str> {
    let cells = line.text.split(SEPARATORS).chain(line.text.split(' '));
    cells.map(|cell| cell.trim_matches([' ', '"']))
}

/// How many of a line's words are numbers, and how many words it has. A name before a value, as in
/// `temp: 20.5`, does not count.
fn numbers(line: &Line) -> (usize, usize) {
    let words = line.text.split(|c| c == ' ' || SEPARATORS.contains(&c));
    let values = words.filter_map(|word| word.rsplit([':', '=']).next());
    let values = values.filter(|value| !matches!(*value, "" | "->"));
    values.fold((0, 0), |(numbers, all), value| {
        let is_number = value.trim_matches('"').parse::<f64>().is_ok();
        (numbers + usize::from(is_number), all + 1)
    })
}
