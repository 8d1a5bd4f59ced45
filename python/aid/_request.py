"""Puts a call's data and keywords into the form that the extension takes."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ._blocks import Block, Columns, column, columns_of, names_of
from ._native import Error
from ._options import Path
from ._targets import label_columns, one_each, per_row


class Notice(UserWarning):
    """Something to know that did not stop the work, with the message of the `aid` command."""


@dataclass
class Request:
    """The data is either paths or tables."""

    paths: list[str]
    tables: list[tuple[list[str], list[Block]]]
    keywords: list[tuple[str, bool | str | list[str]]]
    warn: Callable[[str], None]


class Known(NamedTuple):
    """The names that a model has for the columns of arrays."""

    inputs: list[str]
    labels: list[str]
    #: The group column, if the model reads a log.
    group: str | None


def request(
    data: Any,
    options: Mapping[str, object],
    *,
    y: Any = None,
    groups: Any = None,
    columns: Sequence[str] | None = None,
    known: Known | None = None,
) -> Request:
    """The arguments are those of `aid.train`."""
    options = dict(options)
    data = list(data) if isinstance(data, Iterator) else data
    is_list = _is_list(data)
    sources = list(data) if is_list else [data]
    if not sources:
        raise Error("there are no recordings")
    if all(isinstance(source, str | os.PathLike) for source in sources):
        if any(beside is not None for beside in (y, groups, columns)):
            raise Error("`y`, `groups` and `columns` are for data in memory; name a file's columns")
        return of_files(sources, options)

    tables = [columns_of(source) for source in sources]
    names = [_input_names(table, columns, known) for table in tables]
    blocks = [list(table.blocks) for table in tables]

    def entries(values: Any, name: str, keyword: str) -> list[Any]:
        is_named = isinstance(values, list | tuple) and len(values) != tables[0].rows
        if isinstance(values, str) or (is_named and not is_list and _has_all(names[0], values)):
            raise Error(f"`{name}` takes values; to name columns, use `{keyword}`")
        each = one_each(values, len(tables), name) if is_list else [values]
        return [per_row(entry, table.rows) for entry, table in zip(each, tables, strict=True)]

    def add(k: int, more: Columns, more_names: list[str], name: str) -> None:
        if more.rows != tables[k].rows:
            place = f"[{k}]" if is_list else ""
            raise Error(f"`data{place}` has {tables[k].rows} rows, and `{name}{place}` {more.rows}")
        if more.width != len(more_names):
            raise Error(f"`{name}` has {more.width} columns, for {len(more_names)} names")
        names[k] += more_names
        blocks[k] += more.blocks

    if y is not None:
        asked = known.labels if known else _listed(options.pop("labels", None))
        each = entries(y, "y", "labels")
        if is_list:
            each = [_row_of_labels(it, table.rows) for it, table in zip(each, tables, strict=True)]
        targets = label_columns(each, asked)
        own = targets[0].names or _names_of(y)
        labels = own or asked or [_unused(f"y{k}", names[0]) for k in range(targets[0].width)]
        if not known and own and asked and set(own) != set(asked):
            raise Error("`y` has other names than `labels`; give just the columns to learn")
        for k, target in enumerate(targets):
            add(k, target, target.names or labels, "y")
        if not known:
            options["labels"] = asked or labels
    if groups is not None:
        if options.get("group") is not None:
            raise Error("give `groups` or name a `group` column, but not both")
        options["group"] = name = _unused("group", names[0])
        for k, entry in enumerate(entries(groups, "groups", "group")):
            add(k, columns_of(entry), [name], "groups")
    elif known and known.group:
        # An array is one recording, and has no column that could say so.
        for k, table in enumerate(tables):
            if table.names is None and known.group not in names[k]:
                own_group = Columns([column(np.broadcast_to(k, table.rows))], table.rows, 1)
                add(k, own_group, [known.group], "groups")
    return Request([], list(zip(names, blocks, strict=True)), _keywords(options), _warn)


def of_files(paths: Sequence[Path], options: Mapping[str, object]) -> Request:
    """With no data in memory."""
    return Request([os.fspath(path) for path in paths], [], _keywords(options), _warn)


def default_names(width: int) -> list[str]:
    """Those of an array's columns."""
    return [f"x{k}" for k in range(width)]


def _is_list(data: Any) -> bool:
    """Whether the data is several recordings or paths, and not one table."""
    if not isinstance(data, list | tuple):
        return getattr(data, "ndim", None) == 3
    first = data[0] if data else ""
    if isinstance(first, list | tuple):
        return len(first) > 0 and isinstance(first[0], list | tuple)
    return isinstance(first, str) or not np.isscalar(first)


def _row_of_labels(entry: Any, rows: int) -> Any:
    """A vector that is not as long as its recording has a 0 or 1 for each label."""
    is_row = isinstance(entry, np.ndarray) and entry.ndim == 1 and len(entry) != rows
    if is_row and np.isin(entry, (0, 1)).all():
        return np.broadcast_to(entry, (rows, len(entry)))
    return entry


def _input_names(table: Columns, columns: Sequence[str] | None, known: Known | None) -> list[str]:
    if names := _listed(columns) or table.names:
        if len(names) != table.width:
            raise Error(f"the data has {table.width} columns, and `columns` {len(names)} names")
        return list(names)
    names = default_names(table.width)
    if known is None or set(names) == {*known.inputs, *known.labels}:
        return names
    if table.width != len(known.inputs):
        # Training has left out some of such an array's columns.
        if _has_all(names, known.inputs) and known.inputs != names[: len(known.inputs)]:
            return names
        raise Error(
            f"the array has {table.width} columns, and the model {len(known.inputs)} inputs; "
            "give just those, or name the array's `columns`"
        )
    return list(known.inputs)


def _names_of(y: Any) -> list[str] | None:
    """Those of a data frame's columns, or that of a series."""
    if hasattr(y, "columns"):
        return names_of(y.columns)
    return [y.name] if isinstance(getattr(y, "name", None), str) else None


def _listed(names: Any) -> list[str] | None:
    if names is None:
        return None
    return names.split(",") if isinstance(names, str) else [str(name) for name in names]


def _has_all(names: list[str], values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and value in names for value in values)


def _unused(name: str, taken: list[str]) -> str:
    return next(own for k in count() if (own := name + "_" * k) not in taken)


def _keywords(options: Mapping[str, object]) -> list[tuple[str, bool | str | list[str]]]:
    return [(name, _value(value)) for name, value in options.items() if value is not None]


def _value(value: object) -> bool | str | list[str]:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, Iterable) and np.iterable(value) and not isinstance(value, str):
        return [_word(item) for item in value]
    return _word(value)


def _word(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _warn(message: str) -> None:
    """Blames the nearest caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Notice, stacklevel=level)
