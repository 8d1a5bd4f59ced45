"""Arrays and data frames as the blocks of columns that the extension reads in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import Error

Array: TypeAlias = NDArray[Any]
#: Numbers; or codes and their texts; or a CSR matrix's starts, indices, values and width.
Block: TypeAlias = Array | tuple[Array, list[str]] | tuple[Array, Array, Array, int]

#: What holds several tags in one cell.
COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


@dataclass
class Columns:
    """Some columns of one length. Those of an array have no names."""

    blocks: list[Block]
    rows: int
    width: int
    names: list[str] | None = None


def is_sparse(data: object) -> bool:
    return hasattr(data, "tocsr")


def named_columns(data: Any) -> list[tuple[Any, Any]] | None:
    """The names and columns of a data frame, a dict or a structured array."""
    if isinstance(data, np.ndarray):
        return [(name, data[name]) for name in data.dtype.names or ()] or None
    if isinstance(data, dict) and not is_sparse(data):
        return list(data.items())
    if not hasattr(data, "columns"):
        return None
    if not hasattr(data, "index"):
        return [(name, data[name]) for name in getattr(data, "column_names", data.columns)]
    levels = [name for name in data.index.names if name is not None and name not in data.columns]
    return [*((name, data.index.get_level_values(name)) for name in levels), *data.items()]


def names_of(headings: Sequence[object]) -> list[str] | None:
    """As text, unless they only count the columns, as those of `DataFrame(array)` do."""
    names = [str(heading) for heading in headings]
    has_text = any(isinstance(heading, str) for heading in headings)
    return names if has_text or names != [str(k) for k in range(len(names))] else None


def columns_of(data: Any) -> Columns:
    """Those of a table. A vector is one column."""
    if is_sparse(data):
        return _sparse(data)
    if (named := named_columns(data)) is not None:
        blocks = [column(values) for _, values in named]
        rows = len(named[0][1]) if named else 0
        return Columns(blocks, rows, len(named), names_of([name for name, _ in named]))
    array = as_array(data)
    if array.ndim not in (1, 2):
        found = f"{array.ndim} dimensions" if array.ndim else type(data).__name__
        raise Error(f"expected a table of rows and columns, found {found}")
    array = array[:, np.newaxis] if array.ndim == 1 else array
    is_numeric = array.dtype.kind in "biuf"
    blocks = [_numbers(array)] if is_numeric else [column(values) for values in array.T]
    return Columns(blocks, *array.shape)


def as_array(values: Any) -> Array:
    """Without a copy, unless values are masked. Those become missing."""
    if np.ma.is_masked(values) and isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise Error(f"the rows differ in length ({error})") from None


def column(values: Any) -> Block:
    """One column of any type."""
    if isinstance(values, list) and any(isinstance(cell, COLLECTIONS) for cell in values):
        values = np.fromiter(values, object)
    array = as_array(values)
    if array.ndim != 1:
        raise Error(f"expected a column of one value a row, found {array.ndim} dimensions")
    match array.dtype.kind:
        case "b" | "i" | "u" | "f":
            return _numbers(array)
        case "m":
            return array / np.timedelta64(1, "s")
        case "M":
            return _texts(np.where(np.isnat(array), "", np.datetime_as_string(array)))
        case "c":
            raise Error("complex numbers are no features; give their parts or their magnitudes")
    return _texts(array)


def distinct(array: Array) -> tuple[Array, list[Any]]:
    """Each cell's place among the distinct values, and those. A collection becomes a tuple."""
    if len(array) > 1 and array.strides == (0,):
        return np.broadcast_to(0, len(array)), distinct(array[:1])[1]
    places: dict[Any, int] = {}
    cells = (tuple(it) if isinstance(it, COLLECTIONS) else it for it in array.tolist())
    try:
        codes = np.fromiter((places.setdefault(it, len(places)) for it in cells), np.intp)
    except TypeError as error:
        raise Error(f"a cell holds neither a number nor text ({error})") from None
    return codes, list(places)


def text(cell: Any) -> str:
    """As a CSV file would spell it. A missing value is empty."""
    if isinstance(cell, tuple):
        return f"[{', '.join(map(text, cell))}]"
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    spelled = str(cell)
    is_missing = not isinstance(cell, str) and spelled in ("None", "nan", "<NA>", "NaT")
    return "" if is_missing else spelled


def _texts(array: Array) -> Block:
    codes, values = distinct(array)
    return codes, [text(value) for value in values]


def _numbers(array: Array) -> Array:
    if array.dtype.kind == "f" and array.dtype.char not in "fd":
        return array.astype(np.float32 if array.itemsize < 4 else np.float64)
    if array.dtype.byteorder in "<>":
        native = array.dtype.newbyteorder("=")
        return array.view(native) if array.dtype.isnative else array.astype(native)
    return array


def _sparse(data: Any) -> Columns:
    if data.ndim != 2 or data.dtype.kind not in "biuf":
        raise Error("expected a sparse matrix of real numbers in two dimensions")
    matrix = data.tocsr()
    rows, width = matrix.shape
    indices = matrix.indices[: matrix.nnz]
    if len(indices) and not 0 <= indices.min() <= indices.max() < width:
        raise Error(f"the sparse matrix has an index outside its {width} columns")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    values = matrix.data.view(np.uint8) if matrix.dtype == bool else _numbers(matrix.data)
    return Columns([(matrix.indptr, matrix.indices, values, width)], rows, width)
