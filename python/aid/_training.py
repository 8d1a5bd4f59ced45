"""`aid train` and `aid evaluate`."""

import json
from collections.abc import Sequence
from typing import Any, Unpack

from . import _native
from ._model import Model, load
from ._options import EvaluateOptions, Path, TrainOptions
from ._report import Report
from ._request import request


class Evaluation(dict[str, Any]):
    """What `aid evaluate --json` prints. With a report, a notebook shows that."""

    report: Report | None = None
    """The page that `aid.evaluate(..., report=True)` has made."""

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report else None


def train(
    data: Any,
    y: Any = None,
    *,
    groups: Any = None,
    columns: Sequence[str] | None = None,
    replaces: Model | Path | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains a model on a sensor log or a table, as `aid train` does.

    Parameters
    ----------
    data
        A path, a data frame, a dict of columns, an array or a sparse matrix of rows by columns; or
        a list of recordings, each of which is one of those; or an array of recordings by samples by
        channels. No window spans two recordings, and no fold splits one.
    y
        The labels, unless they are columns of the data: a 0/1 matrix of rows by labels, or each
        row's class or list of tags. For several recordings it has an entry for each, which is that,
        or else the class, tags or 0/1 vector of the whole recording.
    groups
        What a fold must keep together, such as a person or a machine: a value for each row, or
        for each recording.
    columns
        The names of an array's columns; by default `x0`, `x1` and so on.
    replaces
        The model whose firmware must accept the new one as an update.
    **options
        The flags of `aid train --help`, with `_` for `-`: `labels=["valve", "pump"]`, `window=60`,
        `auto=True`, `flash="16K"`. Beside `y`, `labels` names its columns. `report=True` also
        cross-validates, for `Model.report`.

    Raises
    ------
    aid.Error
        For bad data or options.
    """
    old = _opened(replaces)
    known = old._known if old else None
    asked = request(data, options, y=y, groups=groups, columns=columns, known=known)
    native, (info, page) = _native.train(asked, old._native if old else None)
    model = Model(native.to_bytes())
    model.info, model.report = json.loads(info), Report(page) if page else None
    return model


def evaluate(
    data: Any,
    y: Any = None,
    *,
    groups: Any = None,
    columns: Sequence[str] | None = None,
    model: Model | Path | None = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Cross-validates, or scores a `model` on held-out data, as `aid evaluate` does.

    The arguments are those of `aid.train`, with the flags of `aid evaluate --help`. The scores of
    each method are in `evaluation["results"]`.
    """
    scored = _opened(model)
    known = scored._known if scored else None
    asked = request(data, options, y=y, groups=groups, columns=columns, known=known)
    scores, page = _native.evaluate(asked, scored._native if scored else None)
    evaluation = Evaluation(json.loads(scores))
    evaluation.report = Report(page) if page else None
    return evaluation


def _opened(model: Model | Path | None) -> Model | None:
    return model if model is None or isinstance(model, Model) else load(model)
