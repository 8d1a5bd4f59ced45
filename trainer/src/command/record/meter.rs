//! The rate, the levels and the labels of a recording, as it goes on.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::Instant;

use crossterm::cursor::MoveToPreviousLine;
use crossterm::queue;
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType, DisableLineWrap, EnableLineWrap};

use super::keys::{KEYS, Switches};
use crate::output::escape;

/// The rate on the screen is that of so many refreshes.
const RECENT: usize = 20;
const BAR_WIDTH: usize = 32;

pub struct Meter {
    pub rows: usize,
    channels: Vec<Level>,
    /// Each label, and the rows that have it.
    labels: Vec<(String, usize)>,
    /// When the first and the latest row arrived.
    times: Option<(Instant, Instant)>,
    /// The rows at each of the latest refreshes.
    history: VecDeque<(Instant, usize)>,
}

struct Level {
    name: String,
    latest: f64,
    /// The least and the greatest value of the whole recording, and since the last refresh.
    range: [f64; 2],
    recent: [f64; 2],
}

impl Level {
    /// Where the recent values lie within all so far.
    fn bar(&mut self) -> String {
        let [least, greatest] = self.range;
        let cell =
            |value: f64| ((value - least) / (greatest - least) * (BAR_WIDTH - 1) as f64) as usize;
        let [from, to] = std::mem::replace(&mut self.recent, [self.latest; 2]).map(cell);
        (0..BAR_WIDTH)
            .map(|it| if (from..=to).contains(&it) { '#' } else { '.' })
            .collect()
    }
}

impl Meter {
    pub fn new(channels: &[String], labels: &[String]) -> Self {
        let level = |name: &String| Level {
            name: escape::terminal(name).into(),
            latest: f64::NAN,
            range: [f64::NAN; 2],
            recent: [f64::NAN; 2],
        };
        Self {
            rows: 0,
            channels: channels.iter().map(level).collect(),
            labels: labels
                .iter()
                .map(|it| (escape::terminal(it).into(), 0))
                .collect(),
            times: None,
            history: VecDeque::new(),
        }
    }

    pub fn add(&mut self, values: &[f64], switches: &Switches) {
        let now = Instant::now();
        self.times.get_or_insert((now, now)).1 = now;
        self.rows += 1;
        for (level, &value) in self.channels.iter_mut().zip(values) {
            level.latest = value;
            for [least, greatest] in [&mut level.range, &mut level.recent] {
                (*least, *greatest) = (least.min(value), greatest.max(value));
            }
        }
        for (label, (_, rows)) in self.labels.iter_mut().enumerate() {
            *rows += usize::from(switches.is_on(label));
        }
    }

    /// What to show now. The channels come last, as they may not all fit.
    pub fn lines(&mut self, switches: &Switches) -> Vec<String> {
        self.history.push_front((Instant::now(), self.rows));
        self.history.truncate(RECENT);
        let (since, rows) = self.history[self.history.len() - 1];
        let rate = (self.rows - rows) as f64 / since.elapsed().as_secs_f64().max(1e-3);
        let mut lines = vec![format!(
            "{} rows, {rate:.1} Hz. Press q to stop.",
            self.rows
        )];
        for ((label, (name, rows)), key) in self.labels.iter().enumerate().zip(KEYS.chars()) {
            let state = if switches.is_on(label) { "ON " } else { "off" };
            lines.push(format!("[{key}] {state} {name} ({rows} rows)"));
        }
        let width = self
            .channels
            .iter()
            .map(|it| it.name.chars().count())
            .max()
            .unwrap_or(0);
        for level in &mut self.channels {
            let bar = level.bar();
            lines.push(format!("{:width$} {bar} {}", level.name, level.latest));
        }
        lines
    }

    pub fn summary(&self) -> String {
        let seconds = self
            .times
            .map_or(0.0, |(first, last)| (last - first).as_secs_f64());
        let mut summary = format!("{} rows in {seconds:.1} s", self.rows);
        for (name, rows) in &self.labels {
            summary += &format!(", {rows} with {name}");
        }
        summary
    }
}

/// Lines on standard error, each time in the place of the last.
#[derive(Default)]
pub struct Screen {
    shown: u16,
}

impl Screen {
    pub fn show(&mut self, lines: &[String]) -> io::Result<()> {
        let height = terminal::size()
            .map_or(0, |(_, rows)| rows)
            .checked_sub(1)
            .unwrap_or(23);
        let mut out = Vec::new();
        if self.shown > 0 {
            queue!(out, MoveToPreviousLine(self.shown))?;
        }
        queue!(out, DisableLineWrap)?;
        for line in lines.iter().take(height.into()) {
            queue!(
                out,
                Print(line),
                Clear(ClearType::UntilNewLine),
                Print("\r\n")
            )?;
        }
        queue!(out, EnableLineWrap)?;
        self.shown = lines.len().min(height.into()) as u16;
        io::stderr().write_all(&out)
    }
}
