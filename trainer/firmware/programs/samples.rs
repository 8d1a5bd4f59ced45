//! Pushes each sample that the host sends into a tagger, between two markers.

#![no_std]
#![no_main]

use core::hint::black_box;

use aid_runtime::stream::{Tagged, Tagger};
use aid_runtime::{PredictError, memory_for};
use harness::link::Link;
use harness::{Value, fail, mark};

// The host writes this file, with the model and its sizes.
include!("model.rs");

/// What the word before each sample can say.
const AFTER_A_GAP: u32 = 1;
const NEW_RECORDING: u32 = 2;

#[harness::entry]
fn main() -> ! {
    let mut memory = memory_for!(MODEL);
    let Ok(mut tagger) = Tagger::new(&MODEL, &mut memory) else {
        fail(c"it refused the model's window\n")
    };
    let (mut boundary, mut sample) = (0, [Value::default(); CHANNELS]);
    let mut link = Link::open();
    while link.input.read(&mut boundary) && link.input.read(&mut sample) {
        match boundary {
            AFTER_A_GAP => tagger.restart(),
            NEW_RECORDING => tagger.reset(),
            _ => {}
        }
        mark();
        let outcome = push(&mut tagger, &sample);
        let is_unfamiliar =
            FLAGS_UNFAMILIAR && matches!(&outcome, Ok(Some(window)) if is_unfamiliar(window));
        mark();
        let Ok(window) = &outcome else {
            fail(c"it refused a window that the host accepts\n")
        };
        if let Some(window) = window {
            link.answer(window.prediction.view());
            if FLAGS_UNFAMILIAR {
                link.send(is_unfamiliar.into());
            }
            link.send(window.fault.map_or(0, |fault| 1 + fault.channel as u32));
            link.send(window.fault.map_or(0, |fault| fault.kind as u32));
            (0..black_box(LABELS)).for_each(|label| link.send(window.is_on(label).into()));
        }
    }
    link.close()
}

#[inline(never)]
fn push<'t>(
    tagger: &'t mut Tagger<Value, CHANNELS, FEATURES, LABELS, Weight>,
    sample: &[Value; CHANNELS],
) -> Result<Option<Tagged<'t, LABELS>>, PredictError> {
    tagger.push(sample)
}

#[inline(never)]
fn is_unfamiliar(window: &Tagged<LABELS>) -> bool {
    window.is_unfamiliar()
}
