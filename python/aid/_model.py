"""A trained model."""

import json
import pathlib
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._options import DataOptions, ExportOptions, Path, PredictOptions, RowOptions
from ._report import Report
from ._request import Known, of_files, request


class Examples(NamedTuple):
    """Labelled examples as a model sees them, for any other learner."""

    X: NDArray[np.float32]
    """Examples by `Model.feature_names`."""
    Y: NDArray[np.int8]
    """Examples by `Model.labels`."""
    groups: NDArray[np.uint32] | None
    """A number for each example's group, if there are several groups."""


class Model:
    """A trained model, from `aid.train` or `aid.load`, or `Model(bytes)`.

    `bytes(model)` is its file: the very bytes that go into flash. It predicts with the device's own
    code, and it pickles.

    Its methods take data as `aid.train` does. Named columns are matched with the model's by name,
    and those of an array by position.
    """

    info: dict[str, Any]
    """What `aid inspect --json` prints, and after training what `aid train --json` does."""
    labels: list[str]
    """The labels' names."""
    feature_names: list[str]
    """The names of an example's features: those of a window, or the encoded columns of a table."""
    report: Report | None = None
    """The page that `aid.train(..., report=True)` has made."""

    def __init__(self, data: bytes) -> None:
        self._native = _native.Model(bytes(memoryview(data)))
        info, self.feature_names, group = self._native.describe()
        self.info = json.loads(info)
        self.labels = list(self.info["labels"])
        self._known = Known(
            list(self.info["inputs"]), list(self.labels), group if self.info["window"] else None
        )

    def predict(
        self, data: Any, *, columns: Sequence[str] | None = None, **options: Unpack[PredictOptions]
    ) -> dict[str, NDArray[Any] | list[str]]:
        """Tags each row of a table, or each window of a log.

        Returns the columns that `aid predict` prints, which `pandas.DataFrame` takes as they are: a
        0/1 array for each label, and for a log each window's place. `scores=True` adds the
        probabilities, and `events=True` gives a row only where a label turns on or off.
        """
        asked = request(data, options, columns=columns, known=self._known)
        return dict(self._native.predict(asked))

    def features(
        self, data: Any, *, columns: Sequence[str] | None = None, **options: Unpack[RowOptions]
    ) -> dict[str, NDArray[np.float32]]:
        """The features as the device computes them, by name, with the rows of `predict`."""
        flat = self._native.features(request(data, options, columns=columns, known=self._known))
        matrix = flat.reshape(-1, len(self.feature_names))
        return dict(zip(self.feature_names, matrix.T, strict=True))

    def examples(
        self,
        data: Any,
        y: Any = None,
        *,
        groups: Any = None,
        columns: Sequence[str] | None = None,
        **options: Unpack[DataOptions],
    ) -> Examples:
        """The features, labels and groups of those windows or rows whose labels are known."""
        asked = request(data, options, y=y, groups=groups, columns=columns, known=self._known)
        features, labels, numbers = self._native.examples(asked)
        labels = labels.reshape(-1, len(self.labels))
        return Examples(features.reshape(len(labels), -1), labels, numbers)

    def save(self, path: Path) -> None:
        """Writes the model file, whole or not at all. It replaces no other kind of file."""
        self._native.save(path)

    def export(
        self,
        out: Path,
        lang: Literal["c99", "rust", "c"] = "c99",
        *,
        self_test: Any = None,
        columns: Sequence[str] | None = None,
        **options: Unpack[ExportOptions],
    ) -> list[pathlib.Path]:
        """Writes the model as source code into the folder `out`, and returns the files.

        `c99` is plain C for any chip, and only `c` needs Cargo. With data as `self_test`, the code
        carries a few of its examples and the host's answers, to check on the chip. The files and
        symbols are called `model`, unless a `name` is given.
        """
        keywords = {"name": "model", **options, "out": out, "lang": lang}
        if self_test is None:
            return self._native.export(of_files([], keywords))
        return self._native.export(request(self_test, keywords, columns=columns, known=self._known))

    def __bytes__(self) -> bytes:
        return self._native.to_bytes()

    def __eq__(self, other: object) -> bool:
        return bytes(self) == bytes(other) if isinstance(other, Model) else NotImplemented

    def __hash__(self) -> int:
        return hash(bytes(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (bytes(self),), {"info": self.info, "report": self.report}

    def __repr__(self) -> str:
        features, size = len(self.feature_names), self.info["bytes"]
        return f"<aid.Model of {features} features and {len(self.labels)} labels, {size} bytes>"

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report else None


def load(path: Path) -> Model:
    """Reads and checks a model file."""
    return Model(_native.Model.open(path).to_bytes())
