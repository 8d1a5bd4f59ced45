"""The labels and groups that are given beside the data, as more columns of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._blocks import (
    COLLECTIONS,
    Array,
    Columns,
    as_array,
    columns_of,
    distinct,
    is_sparse,
    named_columns,
    text,
)
from ._native import Error


def one_each(values: Any, count: int, name: str) -> list[Any]:
    """The entry of each of so many recordings."""
    if is_sparse(values):
        values = values.toarray()
    if hasattr(values, "columns"):
        values = np.asarray(values)
    entries = [values] if not np.iterable(values) else list(values)
    if len(entries) != count:
        raise Error(f"there are {count} recordings, and `{name}` has {len(entries)} entries")
    return entries


def per_row(entry: Any, rows: int) -> Any:
    """What is said of a whole recording, repeated for its rows without a copy."""
    if is_sparse(entry) or named_columns(entry) is not None:
        return entry
    if _is_tags(entry) and (isinstance(entry, set | frozenset) or len(entry) != rows):
        return np.broadcast_to(np.fromiter([entry], object), rows)
    if isinstance(entry, list | tuple) and all(map(_is_tags, entry)):
        return np.fromiter(entry, object)
    array = as_array(entry)
    return np.broadcast_to(array, rows) if array.ndim == 0 else array


def label_columns(entries: list[Any], known: Sequence[str] | None) -> list[Columns]:
    """Each recording's labels as 0/1 columns. `known` are the labels of a model."""
    is_vector = [
        isinstance(it, np.ndarray) and it.ndim == 1 and not it.dtype.names for it in entries
    ]
    if not all(is_vector) or (all(map(_is_binary, entries)) and len(known or "1") == 1):
        return [columns_of(entry) for entry in entries]
    recordings = [distinct(entry) for entry in entries]
    found = {name for _, cells in recordings for cell in cells for name in _names(cell) or ()}
    names = list(known or sorted(found, key=lambda name: (name.isdigit() * len(name), name)))
    if strangers := found.difference(names):
        raise Error(f"`y` names `{min(strangers)}`, and the labels are {', '.join(names)}")
    return [_indicators(codes, cells, names) for codes, cells in recordings]


def _is_tags(entry: Any) -> bool:
    is_collection = isinstance(entry, list | tuple | set | frozenset)
    return is_collection and all(isinstance(tag, str) for tag in entry)


def _is_binary(vector: Array) -> bool:
    return vector.dtype.kind in "biuf" and not np.any((abs(vector) > 0) & (abs(vector) != 1))


def _names(cell: Any) -> list[str] | None:
    """The labels that a cell names, unless they are unknown."""
    if isinstance(cell, COLLECTIONS):
        return [text(tag) for tag in cell]
    if isinstance(cell, float) and not np.isnan(cell):
        if not cell.is_integer():
            raise Error(f"`y` holds {cell}, which is no class")
        cell = int(cell)
    return [text(cell)] if text(cell) else ([] if isinstance(cell, str) else None)


def _indicators(codes: Array, cells: list[Any], names: list[str]) -> Columns:
    sets = [_names(cell) for cell in cells]
    rows = [[np.nan if own is None else name in own for name in names] for own in sets]
    table = np.array(rows, np.float32 if None in sets else np.int8).reshape(len(sets), len(names))
    shape = len(codes), len(names)
    matrix = np.broadcast_to(table, shape) if len(sets) == 1 else table[codes]
    return Columns([matrix], *shape, names)
