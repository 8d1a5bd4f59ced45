//! Turns C's pointers into references, refusing those that can be seen to be wrong.

use core::mem::MaybeUninit;
use core::slice;

use super::state::State;
use super::status::Error;

/// The length of `aid_model`'s array. What the state does not take is room for later releases.
pub const MODEL_WORDS: usize = 128;
const _: () = assert!(size_of::<Model>() <= size_of::<[usize; MODEL_WORDS]>());
const _: () = assert!(align_of::<Model>() <= align_of::<usize>());

/// `aid_model`.
#[repr(C)]
pub struct Model {
    /// `LOADED` once the state is valid, which tells it from zeroed memory and from a failed load.
    mark: usize,
    state: MaybeUninit<State>,
}

const LOADED: usize = 0xA1D0_C0DE;

fn check<T>(pointer: *const T) -> Result<(), Error> {
    if pointer.is_null() {
        Err(Error::Null)
    } else if pointer.is_aligned() {
        Ok(())
    } else {
        Err(Error::Misaligned)
    }
}

/// No object is larger than this, whatever count a caller gives to mean "enough".
fn bounded<T>(count: usize) -> usize {
    count.min(isize::MAX as usize / size_of::<T>())
}

/// # Safety
/// `start` is null, misaligned, or valid for `count` reads of unchanging values during `'a`.
pub unsafe fn input<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Error> {
    check(start)?;
    // SAFETY: the caller vouches for all that `check` cannot see.
    Ok(unsafe { slice::from_raw_parts(start, bounded::<T>(count)) })
}

/// # Safety
/// `start` is null, misaligned, or valid for `count` writes, and for nobody else's, during `'a`.
pub unsafe fn output<'a, T>(
    start: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>], Error> {
    check(start)?;
    // SAFETY: as for `input`; the values need not be initialised.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), bounded::<T>(count)) })
}

/// The first `needed` of `count` words, cleared, as C may hand over memory that holds no value.
///
/// # Safety
/// As for [`output`].
pub unsafe fn memory<'a, T: bytemuck::Pod>(
    start: *mut T,
    count: usize,
    needed: usize,
) -> Result<&'a mut [T], Error> {
    check(start)?;
    if count < needed {
        return Err(Error::ShortBuffer);
    }
    // SAFETY: the caller vouches for the room, and zeros are a valid `T`.
    unsafe {
        start.write_bytes(0, needed);
        Ok(slice::from_raw_parts_mut(start, needed))
    }
}

/// Writes `values` to the start of `buffer`, or nothing if they do not all fit.
pub fn fill<T>(
    buffer: &mut [MaybeUninit<T>],
    values: impl ExactSizeIterator<Item = T>,
) -> Result<(), Error> {
    let places = buffer.get_mut(..values.len()).ok_or(Error::ShortBuffer)?;
    for (place, value) in places.iter_mut().zip(values) {
        place.write(value);
    }
    Ok(())
}

/// Replaces whatever `model` held with the outcome of `open`.
///
/// # Safety
/// As for [`output`], with a count of one.
pub unsafe fn load(
    model: *mut Model,
    open: impl FnOnce() -> Result<State, Error>,
) -> Result<(), Error> {
    check(model)?;
    // SAFETY: the caller vouches for the room. Nothing is read, so it may be uninitialised.
    unsafe {
        (*model).mark = 0;
        (*model).state = MaybeUninit::new(open()?);
        (*model).mark = LOADED;
    }
    Ok(())
}

/// # Safety
/// `model` is null, misaligned, zeroed or has been through [`load`], and nobody changes it.
pub unsafe fn state<'a>(model: *const Model) -> Result<&'a State, Error> {
    check(model)?;
    // SAFETY: the mark is set only after the state.
    unsafe {
        match (*model).mark {
            LOADED => Ok((*model).state.assume_init_ref()),
            _ => Err(Error::NotLoaded),
        }
    }
}

/// # Safety
/// As for [`state`], and nobody else reads it.
pub unsafe fn state_mut<'a>(model: *mut Model) -> Result<&'a mut State, Error> {
    // SAFETY: `state` has found a valid one, and the caller vouches that it is ours alone.
    unsafe {
        state(model)?;
        Ok((*model).state.assume_init_mut())
    }
}
