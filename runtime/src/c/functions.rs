//! The entry points. Each block is safe for one reason: the caller keeps the contract of `aid.h`,
//! which is that of the functions in [`pointer`](super::pointer).

use core::ffi::{c_char, c_void};
use core::iter::once;

use super::engine::{Engine, Input};
use super::info::{Info, model_in, work_words};
use super::pointer::{self, Model, fill, input, output, state, state_mut};
use super::state::{State, Streamed, Window};
use super::status::{self, Error, Status, status};
use crate::{ModelFile, Names};

#[unsafe(no_mangle)]
pub extern "C" fn aid_status_text(status: Status) -> *const c_char {
    status::text(status).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_describe(
    bytes: *const c_void,
    size: usize,
    info: *mut Info,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (bytes, info) = unsafe { (input(bytes.cast(), size)?, output(info, 1)?) };
        fill(info, once(Info::of(model_in(bytes)?)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_load(
    model: *mut Model,
    engine: *const Engine,
    bytes: *const c_void,
    size: usize,
    work: *mut u32,
    words: usize,
) -> Status {
    let open = || {
        // SAFETY: the contract of `aid.h`.
        let (engine, bytes) = unsafe { (input(engine, 1)?, input(bytes.cast(), size)?) };
        let (engine, file) = (engine.first().ok_or(Error::Null)?, model_in(bytes)?);
        // SAFETY: the contract of `aid.h`, by which `work` is the model's from here on.
        State::new(engine, file, unsafe {
            pointer::memory(work, words, work_words(file))?
        })
    };
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { pointer::load(model, open) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_label_name(
    model: *const Model,
    label: usize,
    name: *mut c_char,
    capacity: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { copy_name(model, ModelFile::label_names, label, name, capacity) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_input_name(
    model: *const Model,
    input: usize,
    name: *mut c_char,
    capacity: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { copy_name(model, ModelFile::input_names, input, name, capacity) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_self_test(
    model: *mut Model,
    cases: *const u32,
    words: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { state_mut(model)?.self_test(input(cases, words)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_predict(
    model: *mut Model,
    features: *const f32,
    count: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { state_mut(model)?.predict(values(features, count)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_predict_integers(
    model: *mut Model,
    features: *const i32,
    count: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { state_mut(model)?.predict(values(features, count)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_tags(model: *const Model, tags: *mut bool, capacity: usize) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, tags) = unsafe { (state(model)?, output(tags, capacity)?) };
        fill(tags, state.latest()?.tags())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_probabilities(
    model: *const Model,
    probabilities: *mut f32,
    capacity: usize,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, probabilities) = unsafe { (state(model)?, output(probabilities, capacity)?) };
        let latest = state.latest()?;
        let labels = 0..latest.labels();
        fill(probabilities, labels.map(|label| latest.probability(label)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_sum_bits(
    model: *const Model,
    bits: *mut u32,
    capacity: usize,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, bits) = unsafe { (state(model)?, output(bits, capacity)?) };
        fill(bits, state.latest()?.sum_bits().iter().copied())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_unfamiliar(
    model: *const Model,
    features: *const f32,
    count: usize,
    unfamiliar: *mut bool,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe {
        ask(model, unfamiliar, |state| {
            state.is_unfamiliar(values(features, count)?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_unfamiliar_integers(
    model: *const Model,
    features: *const i32,
    count: usize,
    unfamiliar: *mut bool,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe {
        ask(model, unfamiliar, |state| {
            state.is_unfamiliar(values(features, count)?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_window_unfamiliar(
    model: *const Model,
    unfamiliar: *mut bool,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { ask(model, unfamiliar, State::is_window_unfamiliar) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_start(model: *mut Model, memory: *mut u64, words: usize) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { start::<f32>(model, memory, words) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_start_integers(
    model: *mut Model,
    memory: *mut u64,
    words: usize,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { start::<i32>(model, memory, words) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_push(
    model: *mut Model,
    sample: *const f32,
    count: usize,
    window: *mut Window,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { push(model, sample, count, window) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_push_integers(
    model: *mut Model,
    sample: *const i32,
    count: usize,
    window: *mut Window,
) -> Status {
    // SAFETY: the contract of `aid.h`.
    unsafe { push(model, sample, count, window) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_states(
    model: *const Model,
    states: *mut u8,
    capacity: usize,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, states) = unsafe { (state(model)?, output(states, capacity)?) };
        fill(states, state.states()?.map(|state| state as u8))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_restart(model: *mut Model) -> Status {
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { state_mut(model)?.restart() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aid_reset(model: *mut Model) -> Status {
    // SAFETY: the contract of `aid.h`.
    status(|| unsafe { state_mut(model)?.reset() })
}

unsafe fn values<'a, S: Streamed>(start: *const S, count: usize) -> Result<Input<'a>, Error> {
    // SAFETY: the contract of `aid.h`; both types of sample have the layout of a `u32`.
    Ok(Input(S::NUMBER, unsafe { input(start.cast(), count)? }))
}

unsafe fn ask(
    model: *const Model,
    answer: *mut bool,
    question: impl FnOnce(&State) -> Result<bool, Error>,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, answer) = unsafe { (state(model)?, output(answer, 1)?) };
        fill(answer, once(question(state)?))
    })
}

unsafe fn start<S: Streamed>(model: *mut Model, memory: *mut u64, words: usize) -> Status {
    // SAFETY: the contract of `aid.h`, by which `memory` is the model's from here on.
    status(|| unsafe {
        state_mut(model)?.start::<S>(|needed| pointer::memory(memory, words, needed))
    })
}

unsafe fn push<S: Streamed>(
    model: *mut Model,
    sample: *const S,
    count: usize,
    window: *mut Window,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let window = unsafe { output(window, 1)? };
        // A caller that overlooks an error must not see the window before.
        fill(window, once(Window::default()))?;
        // SAFETY: the contract of `aid.h`.
        let (state, sample) = unsafe { (state_mut(model)?, values(sample, count)?) };
        fill(window, once(state.push(sample)?))
    })
}

unsafe fn copy_name(
    model: *const Model,
    names: fn(&ModelFile<'static>) -> Names<'static>,
    index: usize,
    name: *mut c_char,
    capacity: usize,
) -> Status {
    status(|| {
        // SAFETY: the contract of `aid.h`.
        let (state, buffer) = unsafe { (state(model)?, output(name.cast::<u8>(), capacity)?) };
        let name = names(&state.file)
            .nth(index)
            .ok_or(Error::Index)?
            .as_bytes();
        let terminated = (0..name.len() + 1).map(|at| name.get(at).copied().unwrap_or(0));
        fill(buffer, terminated)
    })
}
