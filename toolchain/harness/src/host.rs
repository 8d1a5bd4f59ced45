//! Reads and writes plain values through semihosting, so that they take no room on the board.
//!
//! These are the raw calls, as the crate's `File` can panic and would hide whether the runtime can.

use core::mem::MaybeUninit;

use bytemuck::{NoUninit, Pod};
use semihosting::sys::arm_compat::syscall::{OperationNumber as Call, ParamRegW, syscall};

use crate::fail;

/// The modes `rb` and `w` of C's `fopen`.
const READ: usize = 1;
const WRITE: usize = 4;

/// The file whose path is the firmware's own with `.in` added.
pub struct Input(usize);

impl Input {
    /// Opens the file. It is not inlined, so that the path leaves the stack again.
    #[inline(never)]
    pub fn open() -> Self {
        const SUFFIX: [u8; 4] = *b".in\0";
        const LONGEST: usize = 252;
        let mut path = MaybeUninit::<[u8; LONGEST + SUFFIX.len()]>::uninit();
        let path = path.as_mut_ptr().cast::<u8>();
        let mut block = [path.expose_provenance(), LONGEST];
        // SAFETY: the host writes at most `LONGEST` bytes and tells how many, so the suffix fits.
        let handle = unsafe {
            if call(Call::SYS_GET_CMDLINE, &mut block) != 0 {
                fail(c"the firmware's path is too long\n");
            }
            path.add(block[1]).cast::<[u8; 4]>().write(SUFFIX);
            call(
                Call::SYS_OPEN,
                &mut [block[0], READ, block[1] + SUFFIX.len() - 1],
            )
        };
        if handle == usize::MAX {
            fail(c"FIRMWARE.in could not be opened\n");
        }
        Self(handle)
    }

    /// Fills `value` with the next bytes, and tells whether there were enough.
    #[inline(always)]
    pub fn read<T: Pod>(&mut self, value: &mut T) -> bool {
        self.read_slice(core::slice::from_mut(value))
    }

    /// Fills `values` with the next bytes, and tells whether there were enough.
    #[inline(always)]
    pub fn read_slice<T: Pod>(&mut self, values: &mut [T]) -> bool {
        let bytes = size_of_val(values);
        let mut block = [self.0, values.as_mut_ptr().expose_provenance(), bytes];
        // SAFETY: the host writes within `values`, for which any bytes are valid.
        unsafe { call(Call::SYS_READ, &mut block) == 0 }
    }
}

/// QEMU's standard output.
pub struct Output(usize);

impl Output {
    /// Opens it.
    pub fn open() -> Self {
        let name = c":tt";
        let mut block = [name.as_ptr().expose_provenance(), WRITE, name.count_bytes()];
        // SAFETY: the host only reads the name.
        Self(unsafe { call(Call::SYS_OPEN, &mut block) })
    }

    /// Sends the bytes of `values`.
    #[inline(always)]
    pub fn write<T: NoUninit>(&mut self, values: &[T]) {
        let mut rest = size_of_val(values);
        let end = values.as_ptr().expose_provenance() + rest;
        // A full pipe may take only a part.
        while rest > 0 {
            // SAFETY: the host only reads within `values`.
            rest = rest.min(unsafe { call(Call::SYS_WRITE, &mut [self.0, end - rest, rest]) });
        }
    }
}

/// Reads and writes give the number of bytes that are left over.
///
/// # Safety
/// `block` must be valid arguments of `operation`.
#[inline(always)]
unsafe fn call(operation: Call, block: &mut [usize]) -> usize {
    // SAFETY: the caller vouches for the arguments.
    unsafe { syscall(operation, ParamRegW::buf(block)).usize() }
}
