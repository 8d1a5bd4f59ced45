//! Writes the header, the sections and the checksum, through postcard.

use aid_runtime::internal::{HEADER_BYTES, MAGIC, Section, VERSION, checksum};
use serde::{Serialize, Serializer};

use super::{ModelError, Weights};

/// A model file in the making.
pub(super) struct Envelope {
    pub weights: Weights,
    pub features: usize,
    pub labels: usize,
    pub schema_hash: u32,
    pub sections: Vec<(Section, Vec<u8>)>,
}

/// All of a file but its checksum. The header's numbers are arrays, which postcard does not shorten.
#[derive(Serialize)]
struct File<'a> {
    magic: [u8; 4],
    version: [u8; 2],
    weights: [u8; 2],
    length: [u8; 4],
    features: [u8; 4],
    labels: [u8; 4],
    schema_hash: [u8; 4],
    sections: Vec<Entry<'a>>,
    padding: &'a [u8],
}

#[derive(Serialize)]
struct Entry<'a> {
    id: u8,
    padding: &'a [u8],
    #[serde(serialize_with = "in_one_piece")]
    body: &'a [u8],
}

/// The same bytes as a sequence of `u8`, many times as fast.
fn in_one_piece<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Envelope {
    /// Adds a section of words.
    pub fn add(&mut self, section: Section, words: &[u32]) {
        self.sections
            .push((section, bytemuck::cast_slice(words).to_vec()));
    }

    /// The words of the finished file.
    pub fn seal(mut self) -> Result<Vec<u32>, ModelError> {
        self.sections.sort_by_key(|&(section, _)| section as u8);
        let mut length = HEADER_BYTES + serialise(&self.sections.len()).len();
        // Counts in some bytes, then the zeros that bring what follows to a multiple of four.
        let mut pad = |before: usize, after: usize| {
            let zeros = (length + before).wrapping_neg() % 4;
            length += before + zeros + after;
            &[0; 3][..zeros]
        };
        let entries = self.sections.iter().map(|(section, body)| Entry {
            id: *section as u8,
            padding: pad(2 + serialise(&body.len()).len(), body.len()),
            body,
        });
        let sections = entries.collect();
        let padding = pad(1, size_of::<u32>());
        let word = |n: usize| {
            u32::try_from(n)
                .map(u32::to_le_bytes)
                .map_err(|_| ModelError::TooLarge)
        };
        let mut bytes = serialise(&File {
            magic: MAGIC,
            version: VERSION.to_le_bytes(),
            weights: (self.weights.in_runtime() as u16).to_le_bytes(),
            length: word(length)?,
            features: word(self.features)?,
            labels: word(self.labels)?,
            schema_hash: self.schema_hash.to_le_bytes(),
            sections,
            padding,
        });
        bytes.extend(checksum(&bytes).to_le_bytes());
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect())
    }
}

pub(super) fn serialise(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every length is known, and a Vec takes any")
}
