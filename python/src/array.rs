//! Reads a NumPy array in place, whatever its layout and type of number.

use aid_trainer::command::embedded::Cell;
use pyo3::buffer::{ElementType, PyUntypedBuffer};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// A matrix, or a vector as one column. While this lives, Python neither frees nor resizes it.
pub struct Array {
    buffer: PyUntypedBuffer,
    element: Element,
    pub rows: usize,
    pub columns: usize,
    /// In bytes, for a row and for a column.
    strides: [isize; 2],
}

#[derive(Clone, Copy)]
#[rustfmt::skip]
enum Element { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 }

impl Element {
    fn of(buffer: &PyUntypedBuffer) -> Option<Self> {
        use ElementType::{Bool, Float, SignedInteger, UnsignedInteger};
        // Any other prefix is an order of bytes.
        let ([_] | [b'@' | b'=', _]) = buffer.format().to_bytes() else {
            return None;
        };
        let kind = ElementType::from_format(buffer.format());
        Some(match (kind, buffer.item_size()) {
            (Bool, 1) => Self::Bool,
            (SignedInteger { .. }, 1) => Self::I8,
            (SignedInteger { .. }, 2) => Self::I16,
            (SignedInteger { .. }, 4) => Self::I32,
            (SignedInteger { .. }, 8) => Self::I64,
            (UnsignedInteger { .. }, 1) => Self::U8,
            (UnsignedInteger { .. }, 2) => Self::U16,
            (UnsignedInteger { .. }, 4) => Self::U32,
            (UnsignedInteger { .. }, 8) => Self::U64,
            (Float { .. }, 4) => Self::F32,
            (Float { .. }, 8) => Self::F64,
            _ => return None,
        })
    }
}

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(&object)?;
        let refusal = || PyTypeError::new_err("expected a vector or a matrix of native numbers");
        let (rows, columns, strides) = match (buffer.shape(), buffer.strides()) {
            _ if buffer.suboffsets().is_some() => return Err(refusal()),
            (&[rows], &[stride]) => (rows, 1, [stride, 0]),
            (&[rows, columns], &[down, across]) => (rows, columns, [down, across]),
            _ => return Err(refusal()),
        };
        Ok(Self {
            element: Element::of(&buffer).ok_or_else(refusal)?,
            buffer,
            rows,
            columns,
            strides,
        })
    }
}

impl Array {
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'static> {
        macro_rules! read {
            ($type:ty) => {
                <$type>::from_ne_bytes(self.bytes(row, column))
            };
        }
        match self.element {
            Element::Bool => Cell::Text(if read!(u8) == 0 { "False" } else { "True" }),
            Element::I8 => Cell::Whole(read!(i8).into()),
            Element::I16 => Cell::Whole(read!(i16).into()),
            Element::I32 => Cell::Whole(read!(i32).into()),
            Element::I64 => Cell::Whole(read!(i64).into()),
            Element::U8 => Cell::Whole(read!(u8).into()),
            Element::U16 => Cell::Whole(read!(u16).into()),
            Element::U32 => Cell::Whole(read!(u32).into()),
            Element::U64 => Cell::Whole(read!(u64).into()),
            Element::F32 => Cell::Single(read!(f32)),
            Element::F64 => Cell::Double(read!(f64)),
        }
    }

    /// An item of a vector, if there is one and it can be an index.
    #[inline]
    pub fn index(&self, row: usize) -> Option<usize> {
        match (row < self.rows).then(|| self.cell(row, 0))? {
            Cell::Whole(index) => index.try_into().ok(),
            _ => None,
        }
    }

    #[inline]
    fn bytes<const N: usize>(&self, row: usize, column: usize) -> [u8; N] {
        assert!(row < self.rows && column < self.columns && N == self.buffer.item_size());
        let offset = row.cast_signed() * self.strides[0] + column.cast_signed() * self.strides[1];
        let start = self.buffer.buf_ptr().cast::<[u8; N]>();
        // SAFETY: The buffer protocol puts an item of N bytes at this offset for as long as the
        // buffer is held, and bytes have no alignment and no invalid values. As with NumPy's own
        // functions, no other thread may write to the array meanwhile.
        unsafe { start.byte_offset(offset).read() }
    }
}
