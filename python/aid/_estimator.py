"""The scikit-learn estimator."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._native import Error
from ._request import default_names
from ._training import train

_INPUT = {
    "accept_sparse": "csr",
    "dtype": [np.float64, np.float32],
    "ensure_all_finite": "allow-nan",
}


class AIDClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Multi-label classification by aggregating independent and dependent models (AID).

    Each label has one logistic regression on the features and one that also sees the other labels,
    and is given when either says yes. `fit` scales the features, and chooses each C and the
    thresholds in inner folds. The parameters are the flags of `aid train --help`.

    Parameters
    ----------
    method : {"aid", "aid-p", "br"}
        `br` is binary relevance: the independent models alone.
    auto : bool
        Also try trees and a hidden layer, and choose the decision.
    protocol : {"tuned", "paper"}
        `paper` has no scaling, C by accuracy and thresholds of zero.
    optimize : {"f1", "jaccard", "hamming", "zero_one", "macro_f1"}, optional
        The measure that the thresholds and the aggregation are chosen for.
    aggregate : {"or", "and", "h1", "h2", "blend"}, optional
        How the two models of a label are joined.
    max_false_alarms : float or dict, optional
        The most false positives as a share of the negatives, for all labels or by name.
    unfamiliar : float, optional
        Let `model_` flag unfamiliar examples, and about this share of familiar ones.
    c : float, optional
        A fixed C, in place of the search.
    basis : int
        The number of prototypes in a radial basis.
    repeat : bool
        Apply the dependent models until they add no label.
    prune : float
        The least phi coefficient at which a dependent model sees another label.
    fill_missing : bool
        Impute NaN in any column, and not only in those that had one in training.
    weights : {"f32", "i16", "i8"}, optional
        The type of the stored weights.
    flash, ram, cycles : int or str, optional
        Budgets on the chip, such as "16K". Each implies `auto`.
    board : str, optional
        The core that the budgets are for.
    random_state : int, RandomState or None
        The command's seed.
    n_jobs : int, optional
        The number of threads: one by default, and -1 for all cores. It never changes the model.

    Attributes
    ----------
    model_ : aid.Model
        The model, to save or export.
    classes_ : ndarray
        The classes of a vector `Y`; for a matrix, a row `[0, 1]` for each label.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only after fitting on a data frame.
    """

    def __init__(
        self,
        *,
        method: str = "aid",
        auto: bool = False,
        protocol: str = "tuned",
        optimize: str | None = None,
        aggregate: str | None = None,
        max_false_alarms: float | Mapping[str, float] | None = None,
        unfamiliar: float | None = None,
        c: float | None = None,
        basis: int = 0,
        repeat: bool = False,
        prune: float = 0.0,
        fill_missing: bool = False,
        weights: str | None = None,
        flash: int | str | None = None,
        ram: int | str | None = None,
        cycles: int | str | None = None,
        board: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.auto = auto
        self.protocol = protocol
        self.optimize = optimize
        self.aggregate = aggregate
        self.max_false_alarms = max_false_alarms
        self.unfamiliar = unfamiliar
        self.c = c
        self.basis = basis
        self.repeat = repeat
        self.prune = prune
        self.fill_missing = fill_missing
        self.weights = weights
        self.flash = flash
        self.ram = ram
        self.cycles = cycles
        self.board = board
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Trains on the dense or sparse `X`, in which NaN is a missing value.

        `Y` is a 0/1 matrix of examples by labels, or a vector of classes, each of which becomes a
        label. No inner fold splits one of the `groups`. Data frames name the model's inputs and
        labels.
        """
        labels = [str(name) for name in getattr(Y, "columns", ())] or None
        X, Y = validate_data(self, X, Y, multi_output=True, **_INPUT)
        Y = Y.toarray() if sparse.issparse(Y) else Y
        check_classification_targets(Y)
        if Y.ndim == 2 and np.isin(Y, (0, 1)).all():
            self.classes_: NDArray[Any] = np.tile(np.array([0, 1], Y.dtype), (Y.shape[1], 1))
        elif Y.ndim == 1 or Y.shape[1] == 1:
            self.classes_, codes = np.unique(Y, return_inverse=True)
            Y = codes.reshape(-1, 1) == np.arange(len(self.classes_))
            labels = [str(name) for name in self.classes_]
        else:
            raise Error("a matrix `Y` must hold only 0 and 1, with a column for each label")

        options = self.get_params()
        seed = options.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        threads, columns = effective_n_jobs(options.pop("n_jobs")), self._columns()
        options |= {"seed": seed, "threads": threads}
        options["labels"] = labels if set(columns).isdisjoint(labels or ()) else None
        # The command would leave out a column that looks like an identifier.
        options["numbers"] = [name for name in columns if name and not name.startswith("Unnamed: ")]
        self.model_ = train(X, Y, groups=groups, columns=columns, **options)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The device's 0/1 tags, examples by labels; or for a vector `Y` the likeliest class.

        The thresholds are tuned, so a tag may be on at a probability below 0.5.
        """
        tags, scores = self._answers(X)
        if self.classes_.ndim == 2:
            return tags.astype(self.classes_.dtype)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each label's probability, examples by labels. For a vector `Y`, each row sums to 1."""
        scores = self._answers(X)[1].astype(np.float64)
        if self.classes_.ndim == 1:
            scores += np.finfo(np.float64).tiny
            scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = True
        return tags

    def _columns(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", default_names(self.n_features_in_)))

    def _answers(self, X: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_INPUT)
        table = list(self.model_.predict(X, columns=self._columns(), scores=True).values())
        count = len(self.model_.labels)
        return np.column_stack(table[:count]), np.column_stack(table[count : 2 * count])
