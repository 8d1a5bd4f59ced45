//! Undoes the text mode of Windows' C library, in which each LF is written as CR LF.

use std::io::{self, BufRead, BufReader, Read};

/// The bytes that a program wrote, from what its standard output made of them.
pub(crate) struct Untranslated<R>(BufReader<R>);

impl<R: Read> Untranslated<R> {
    pub fn new(translated: R) -> Self {
        Self(BufReader::new(translated))
    }
}

impl<R: Read> Read for Untranslated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let arrived = self.0.fill_buf()?;
        let plain = arrived
            .iter()
            .take(buffer.len())
            .take_while(|&&byte| byte != b'\r');
        let count = plain.count().max(1).min(buffer.len());
        let count = self.0.read(&mut buffer[..count])?;
        if buffer[..count] == *b"\r" && self.0.fill_buf()?.first() == Some(&b'\n') {
            return self.0.read(&mut buffer[..1]);
        }
        Ok(count)
    }
}
