//! Each label's own debouncing and hysteresis, in place of the window section's two counts.

/// When one label turns on and off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alarm<Logit = u32> {
    /// While the label is on, a window counts as having it if its ranking logit is above this.
    pub release: Logit,
    /// Windows in a row that turn it on.
    pub on_after: u8,
    /// Windows in a row that turn it off.
    pub off_after: u8,
}

/// An [`Alarm`] as it is stored.
pub type AlarmRecord = [u32; 2];

impl Alarm {
    /// Any two words are an alarm.
    #[inline]
    pub const fn parse(&[release, counts]: &AlarmRecord) -> Self {
        let [on_after, off_after, ..] = counts.to_le_bytes();
        Self {
            release,
            on_after,
            off_after,
        }
    }

    /// Its record.
    pub const fn emit(self) -> AlarmRecord {
        let counts = u32::from_le_bytes([self.on_after, self.off_after, 0, 0]);
        [self.release, counts]
    }
}
