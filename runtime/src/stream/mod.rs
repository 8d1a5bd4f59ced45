//! From samples to tags: windows, features and debouncing.
//!
//! A model that was trained with `--window` holds its whole plan, so firmware only pushes samples:
//!
//! ```
//! use aid_runtime::stream::{Event, Tagger};
//! use aid_runtime::{Model, include_model, memory_for};
//!
//! // Windows of four temperatures. `hot` turns on after two windows in a row.
//! static MODEL: Model<1, 1> = include_model!("../../tests/models/oven.aid");
//!
//! let mut memory = memory_for!(MODEL);
//! let mut tagger = Tagger::new(&MODEL, &mut memory)?;
//!
//! let mut events = Vec::new();
//! for temperature in [21.0, 22.0, 21.0, 23.0, 81.0, 82.0, 80.0, 83.0, 82.0, 81.0, 84.0, 82.0] {
//!     if let Some(window) = tagger.push(&[temperature])? {
//!         assert_eq!(window.fault, None);
//!         events.extend(window.events());
//!     }
//! }
//! assert_eq!(events, [Event::On(0)]);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! A sample of the wrong length or type does not compile:
//!
//! ```compile_fail,E0308
//! # use aid_runtime::{Model, include_model, memory_for, stream::Tagger};
//! # static MODEL: Model<1, 1> = include_model!("../../tests/models/oven.aid");
//! let mut memory = memory_for!(MODEL);
//! Tagger::new(&MODEL, &mut memory).unwrap().push(&[21.0, 0.4]);
//! ```
//!
//! [`Plan`], [`Stream`] and [`Debouncer`] are the same without sizes in their types.

mod arena;
mod arithmetic;
mod debounce;
mod float;
mod integer;
#[doc(hidden)]
pub mod layout;
mod memory;
mod plan;
mod spectrum;
mod summary;
mod tagger;
mod windows;

use core::fmt;

pub use arithmetic::Sample;
pub use debounce::{Debouncer, Event};
pub use integer::whole;
pub use memory::Memory;
pub use plan::{Plan, Trigger};
pub use summary::{Fault, FaultKind};
pub use tagger::{Feeds, Tagged, Tagger};
pub use windows::{Stream, Window};

/// What `memory_for!` expands to. Unstable.
#[doc(hidden)]
pub mod internal {
    pub use super::memory::{Named, Needs};
}

/// Why a stream cannot start, or cannot take a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StreamError {
    /// The model was trained on a table of features, without `--window`.
    NoWindow,
    /// The window section is no plan, or does not fit the rest of the model.
    BadPlan,
    /// The memory is too small for the plan.
    Memory,
    /// The samples are f32 and the plan is integer, or the other way round.
    SampleType,
    /// The sample does not have one value for each of the plan's channels.
    Channels,
    /// The plan has frequency bands, and the stream was built without them.
    Bands,
}

impl StreamError {
    const fn message(self) -> &'static str {
        match self {
            Self::NoWindow => "the model takes features, not samples; train it with --window",
            Self::BadPlan => "the model's window section is damaged",
            Self::Memory => "the stream's memory is too small for the model",
            Self::SampleType => "the model takes the other type of sample, f32 or i32",
            Self::Channels => "the model takes another number of channels",
            Self::Bands => "the model needs frequency bands, which this stream lacks",
        }
    }
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for StreamError {}
