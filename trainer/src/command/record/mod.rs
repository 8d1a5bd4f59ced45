//! `aid record`.

mod keys;
mod meter;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use signal_hook::consts::TERM_SIGNALS;

use self::keys::{KEYS, Keyboard, Switches};
use self::meter::{Meter, Screen};
use crate::command::console;
use crate::command::flags::data::{Names, PortFlags, names};
use crate::command::flags::usage;
use crate::output::escape::terminal;
use crate::read::{ReadOptions, Recorder};

const REFRESH: Duration = Duration::from_millis(100);

/// Write what a board prints on a serial port to a log, and label it with keys
///
/// Each line is one sample: numbers between commas, tabs or spaces, perhaps as `name:value`. The
/// keys 1, 2 and so on turn each label on and off. `q` or Ctrl-C ends the recording.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid record /dev/ttyACM0 -o pump.csv --labels leak,dry
  aid record COM3 -o take2.csv --labels leak,dry --baud 921600")]
pub struct Args {
    /// The serial port
    port: PathBuf,

    /// The log to write. A file that exists is never replaced
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,

    /// The labels, which all start off
    #[arg(long, value_name = "NAMES", value_parser = names)]
    labels: Option<Names>,

    #[command(flatten)]
    line: PortFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let labels = args.labels.map_or(Vec::new(), |names| names.0);
    if labels.len() > KEYS.len() {
        return Err(usage(format!("there are keys for {} labels", KEYS.len())));
    }
    let switches = Arc::new(Switches::new(labels.len()));
    stop_on_signals(&switches.stop)?;
    let mut options = ReadOptions::default();
    options.baud = args.line.baud;
    if io::stderr().is_terminal() {
        writeln!(
            io::stderr(),
            "Waiting for lines of numbers from {}",
            args.port.display()
        )?;
    }
    // Standard input may be the samples, and is then no keyboard.
    let is_piped = args.port.as_os_str() == "-";
    let keyboard = (!is_piped).then(|| Keyboard::listen(&switches));
    let keyboard = keyboard.transpose()?;
    let stop = Arc::clone(&switches.stop);
    let mut recorder = Recorder::open(&args.port, &args.output, &labels, &options, stop)?;

    let meter = Mutex::new(Meter::new(recorder.channels(), &labels));
    let meter = || meter.lock().unwrap_or_else(PoisonError::into_inner);
    let is_over = AtomicBool::new(false);
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            let mut screen = Screen::default();
            while io::stderr().is_terminal() && !is_over.load(Relaxed) {
                let lines = meter().lines(&switches);
                // A terminal that is gone is no reason to stop recording.
                let _ = screen.show(&lines);
                thread::sleep(REFRESH);
            }
        });
        let mut copy = || {
            while let Some(values) = recorder.record(|label| switches.is_on(label))? {
                meter().add(values, &switches);
            }
            anyhow::Ok(())
        };
        let outcome = copy();
        is_over.store(true, Relaxed);
        outcome
    });
    drop(keyboard);
    console::warn(&recorder.notices());
    outcome?;
    if !switches.stop.load(Relaxed) && !is_piped {
        console::warning(format!(
            "{} has closed, as when a cable is pulled",
            args.port.display()
        ));
    }
    let (out, path) = (&mut io::stdout().lock(), args.output.display());
    anyhow::ensure!(
        meter().rows > 0,
        "no row has arrived, so {path} is not written"
    );
    writeln!(out, "Wrote {path}: {}", meter().summary())?;
    if !labels.is_empty() {
        let labels = terminal(&labels.join(",")).into_owned();
        writeln!(
            out,
            "Next: aid train {path} --labels '{labels}' --window 1s --auto -o model.aid"
        )?;
    }
    Ok(())
}

/// The first signal ends the recording in good order. A second one ends the process, as a silent
/// pipe would keep it waiting.
fn stop_on_signals(stop: &Arc<AtomicBool>) -> io::Result<()> {
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(stop))?;
        signal_hook::flag::register(signal, Arc::clone(stop))?;
    }
    Ok(())
}
