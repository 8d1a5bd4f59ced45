"""The types of the keywords. Each is a flag of the command, whose `--help` explains it."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = str | PathLike[str]
Names: TypeAlias = str | Sequence[str]
Numbers: TypeAlias = float | str | Sequence[float]


class FormatOptions(TypedDict, total=False):
    """How a file is written."""

    separator: str
    decimal: Literal["point", "comma"]
    header: int
    no_header: bool
    sheet: str
    tag_separator: str
    blank_label: Literal["unknown", "no"]
    time_unit: Literal["s", "ms", "us", "ns"]
    time_format: str
    skip_bad_lines: bool


class RowOptions(FormatOptions, total=False):
    """Which rows belong together, and their times."""

    group: str
    recording: str
    time: str
    rate: float


class DataOptions(RowOptions, total=False):
    """Which columns are what."""

    labels: Names
    labels_xml: Path
    tags: str
    path: str
    intervals: Path
    label_when: Names | Mapping[str, str]
    ignore: Names
    numbers: Names
    categories: Names


class LearningOptions(DataOptions, total=False):
    """The windows, the training and the budgets."""

    window: int | str | timedelta
    stride: int | str | timedelta
    clips: bool
    window_labels: str
    features: Names
    segments: int
    bands: int
    band_edges: Numbers
    zero_level: Numbers
    max_step: float
    debounce: int | tuple[int, int]
    hold_on: Names
    auto: bool
    protocol: Literal["tuned", "paper"]
    optimize: Names
    aggregate: Literal["or", "and", "h1", "h2", "blend"]
    max_false_alarms: float | Names | Mapping[str, float | str]
    unfamiliar: float
    c: float
    basis: int
    repeat: bool
    prune: float
    fill_missing: bool
    weights: Literal["f32", "i16", "i8"]
    seed: int
    threads: int
    flash: int | str
    ram: int | str
    cycles: int | str
    board: str
    method: Names
    report: bool | Path


class TrainOptions(LearningOptions, total=False):
    """Those of `aid train`."""

    output: Path
    room: int
    clock: float | str


class EvaluateOptions(LearningOptions, total=False):
    """Those of `aid evaluate`."""

    folds: int
    predictions: Path
    chain_order: Sequence[int]
    chains: int
    vote: float
    subset_size: int
    subsets: int
    neighbours: int
    smoothing: float


class PredictOptions(RowOptions, total=False):
    """Those of `aid predict`."""

    scores: bool
    explain: bool
    events: bool
    baud: int


class ExportOptions(FormatOptions, total=False):
    """Those of `aid export`."""

    name: str
    target: str
    runtime: Path
    cases: int
