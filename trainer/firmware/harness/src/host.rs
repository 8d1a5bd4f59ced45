//! Reads and writes plain values through semihosting, so that they take no room on the board.

use core::ffi::CStr;
use core::mem::MaybeUninit;

use bytemuck::{NoUninit, Pod};
use semihosting::fd::AsFd;
use semihosting::fs::File;
use semihosting::io::{self, Stdout};
use semihosting::sys::{self, arm_compat};

use crate::fail;

/// The file whose path is the firmware's own with `.in` added.
pub struct Input(File);

impl Input {
    /// Opens the file. It is not inlined, so that the path leaves the stack again.
    #[inline(never)]
    pub fn open() -> Self {
        Self::beside_firmware().unwrap_or_else(|| fail(c"FIRMWARE.in could not be opened\n"))
    }

    fn beside_firmware() -> Option<Self> {
        const SUFFIX: &[u8; 4] = b".in\0";
        let mut path = [MaybeUninit::uninit(); 256];
        let length = arm_compat::sys_get_cmdline_uninit(&mut path).ok()?.len();
        let path = path.get_mut(..length.checked_add(SUFFIX.len())?)?;
        *path.last_chunk_mut()? = SUFFIX.map(MaybeUninit::new);
        // SAFETY: the host has written the first `length` bytes, and the suffix ends in a zero.
        let path = unsafe { CStr::from_ptr(path.as_ptr().cast()) };
        File::open(path).ok().map(Self)
    }

    /// Fills `value` with the next bytes, and tells whether there were enough.
    #[inline(always)]
    pub fn read<T: Pod>(&mut self, value: &mut T) -> bool {
        self.read_slice(core::slice::from_mut(value))
    }

    /// Fills `values` with the next bytes, and tells whether there were enough.
    #[inline(always)]
    pub fn read_slice<T: Pod>(&mut self, values: &mut [T]) -> bool {
        let bytes = bytemuck::must_cast_slice_mut(values);
        let wanted = bytes.len();
        sys::read(self.0.as_fd(), bytes).is_ok_and(|count| count == wanted)
    }
}

/// QEMU's standard output.
pub struct Output(Stdout);

impl Output {
    /// Opens it.
    pub fn open() -> Self {
        Self(io::stdout().unwrap_or_else(|_| fail(c"standard output could not be opened\n")))
    }

    /// Sends the bytes of `values`.
    #[inline(always)]
    pub fn write<T: NoUninit>(&mut self, values: &[T]) {
        let mut rest: &[u8] = bytemuck::must_cast_slice(values);
        while !rest.is_empty() {
            let sent = sys::write(self.0.as_fd(), rest).ok().filter(|&n| n > 0);
            rest = match sent.and_then(|count| rest.get(count..)) {
                Some(rest) => rest,
                None => fail(c"standard output could not be written\n"),
            };
        }
    }
}
