//! The keys that turn labels on and off.

use std::io::{self, IsTerminal, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::terminal;

/// The key of each label. `q` ends the recording.
pub const KEYS: &str = "1234567890abcdefghijklmnoprstuvwxyz";

/// What the user has switched.
pub struct Switches {
    labels: Vec<AtomicBool>,
    pub stop: Arc<AtomicBool>,
}

impl Switches {
    pub fn new(labels: usize) -> Self {
        Self {
            labels: (0..labels).map(|_| AtomicBool::default()).collect(),
            stop: Arc::default(),
        }
    }

    pub fn is_on(&self, label: usize) -> bool {
        self.labels[label].load(Relaxed)
    }

    fn press(&self, key: char) {
        let key = key.to_ascii_lowercase();
        if let Some(label) = KEYS.find(key).and_then(|label| self.labels.get(label)) {
            label.fetch_not(Relaxed);
        }
        self.stop.fetch_or(key == 'q', Relaxed);
    }
}

/// While this lives, each key acts at once. A script may write the keys to standard input.
pub struct Keyboard;

impl Keyboard {
    pub fn listen(switches: &Arc<Switches>) -> io::Result<Self> {
        let switches = Arc::clone(switches);
        if !io::stdin().is_terminal() {
            thread::spawn(move || {
                let keys = io::stdin().lock().bytes().map_while(Result::ok);
                keys.for_each(|key| switches.press(key.into()));
            });
            return Ok(Self);
        }
        terminal::enable_raw_mode()?;
        thread::spawn(move || {
            while let Ok(event) = event::read() {
                match event
                    .as_key_press_event()
                    .map(|key| (key.code, key.modifiers))
                {
                    // A second one is then a signal, which ends even the wait for a silent pipe.
                    Some((KeyCode::Char('c'), KeyModifiers::CONTROL)) => {
                        let _ = terminal::disable_raw_mode();
                        switches.press('q');
                    }
                    Some((KeyCode::Char(key), _)) => switches.press(key),
                    _ => {}
                }
            }
        });
        Ok(Self)
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}
