//! Lists of names, decoded one at a time from flash.

/// The names of a model's labels or inputs, in order.
#[derive(Clone, Debug)]
pub struct Names<'a> {
    left: usize,
    bytes: &'a [u8],
}

impl<'a> Names<'a> {
    /// `section` is a postcard sequence of strings.
    pub(super) fn new(section: &'a [u8]) -> Self {
        let (left, bytes) = postcard::take_from_bytes(section).unwrap_or_default();
        Self { left, bytes }
    }
}

impl<'a> Iterator for Names<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.left = self.left.checked_sub(1)?;
        let (name, rest) = postcard::take_from_bytes(self.bytes).ok()?;
        self.bytes = rest;
        Some(name)
    }
}
