"""Cross-validates `AIDClassifier` and a peer, for `cargo xtask bench training python`.

Both have their defaults, the same five folds and one thread. For each, this prints the mean processor
seconds of `fit`, and the example-based, micro and macro F1 of all its held-out predictions.
"""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from aid import AIDClassifier
from peers import Matrix, read
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

FOLDS = KFold(5, shuffle=True, random_state=0)


def measure(estimator: Any, x: Matrix, y: Matrix) -> tuple[float, list[float]]:
    predicted, seconds = np.zeros_like(y), []
    for training, held_out in FOLDS.split(x):
        data = x[training], y[training]
        start = time.process_time()
        estimator.fit(*data)
        seconds.append(time.process_time() - start)
        predicted[held_out] = estimator.predict(x[held_out])
    averages = "samples", "micro", "macro"
    return float(np.mean(seconds)), [f1_score(y, predicted, average=it) for it in averages]


def main() -> None:
    x, y = read(Path(sys.argv[1]))
    estimators = AIDClassifier(n_jobs=1), OneVsRestClassifier(LogisticRegressionCV())
    with threadpool_limits(limits=1), warnings.catch_warnings(action="ignore"):
        print(json.dumps([measure(estimator, x, y) for estimator in estimators]))


if __name__ == "__main__":
    main()
