"""Multi-label tagging on microcontrollers: train from arrays, and export to firmware.

`train` and `evaluate` take sensor logs and tables, with the options of the `aid` command as
keywords. `AIDClassifier` is a scikit-learn estimator for tables. Both give a `Model`.
"""

from typing import TYPE_CHECKING

from ._model import Examples, Model, load
from ._native import VERSION, Error
from ._report import Report
from ._request import Notice
from ._training import Evaluation, evaluate, train

__version__ = VERSION
__all__ = [
    "AIDClassifier",
    "Error",
    "Evaluation",
    "Examples",
    "Model",
    "Notice",
    "Report",
    "evaluate",
    "load",
    "train",
]

# Pickles and messages then name them as users do.
for _public in (Evaluation, Examples, Model, Notice, Report):
    _public.__module__ = __name__

if TYPE_CHECKING:
    from ._estimator import AIDClassifier
else:
    # scikit-learn takes a second to import, which the command should not wait for.
    def __getattr__(name: str) -> type:
        if name != "AIDClassifier":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._estimator import AIDClassifier

        return AIDClassifier

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
