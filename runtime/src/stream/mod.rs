//! From samples to tags: windows, features and debouncing.
//!
//! A model that was trained on a log holds its whole plan, so firmware only pushes samples:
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

mod backlog;
mod debounce;
mod memory;
mod stage;
mod tagger;
mod view;
mod windows;

pub use debounce::{Debouncer, Event};
pub use memory::Memory;
pub use tagger::{Feeds, Tagged, Tagger};
pub use windows::{Stream, Window};

pub use crate::features::{AnyPlan, Fault, FaultKind, Plan, Sample, StreamError, Trigger, whole};

/// What `memory_for!` expands to, and the tagger that the host shares. Unstable.
#[doc(hidden)]
pub mod internal {
    pub use super::memory::{Named, Needs};
    pub use super::view::{TaggerView, memory_words, words_with_room};
    pub use crate::features::{Linked, Linking};
}
