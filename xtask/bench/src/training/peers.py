"""Times a peer on the paper's protocol, for `cargo xtask bench training`.

Each label has two models: one on the features, and one on the features and the other labels. Each
model tries seven values of C on five repeats of stratified halves, and is then fitted once more.
Prints the processor seconds spent inside the peer's training call, on one thread.
"""

import argparse
import json
import re
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import arff
import numpy as np
from liblinear import liblinear
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegressionCV
from threadpoolctl import threadpool_limits

Matrix = NDArray[np.float64]
Rows = NDArray[np.intp]
Splits = list[tuple[Rows, Rows]]

GRID = np.logspace(-3, 3, 7)


def read(path: Path) -> tuple[Matrix, Matrix]:
    """The features and labels of an ARFF file that has Mulan's label list beside it."""
    # liac-arff refuses a comment after the relation's name.
    text = re.sub(
        r"(?im)^@relation.*$", "@relation data", path.read_text(encoding="utf-8")
    )
    contents = arff.loads(text, encode_nominal=True)
    labels = {
        label.get("name")
        for label in ElementTree.parse(path.with_suffix(".xml")).iter()
    }
    is_label = np.array([name in labels for name, _ in contents["attributes"]])
    table = np.array(contents["data"], dtype=np.float64)
    return table[:, ~is_label], table[:, is_label]


def stratified_halves(y: Matrix, random: np.random.Generator) -> Splits:
    splits: Splits = []
    for _ in range(5):
        dealt = np.concatenate(
            [random.permutation(np.flatnonzero(y == k)) for k in (0, 1)]
        )
        first, second = np.sort(dealt[0::2]), np.sort(dealt[1::2])
        splits += [(first, second), (second, first)]
    return splits


def time_liblinear(x: Matrix, y: Matrix, splits: Splits) -> float:
    """Counts only the C function `train`: not building its input, nor scoring its models."""
    rows, seconds = sparse.csr_matrix(x), 0.0

    def train(problem: liblinear.problem, c: float) -> tuple[Matrix, float]:
        nonlocal seconds
        options = liblinear.parameter(f"-s 0 -B 1 -c {c} -q")
        start = time.process_time()
        pointer = liblinear.liblinear.train(problem, options)
        seconds += time.process_time() - start
        model = liblinear.toPyModel(pointer)
        weights, bias = model.get_decfun(model.get_labels().index(1))
        return np.array(weights + [0.0] * (x.shape[1] - len(weights))), bias

    errors = np.zeros(len(GRID))
    for training, held_out in splits:
        if np.ptp(y[training]) > 0:
            problem = liblinear.problem(2 * y[training] - 1, rows[training], bias=1)
            held_out_rows = rows[held_out]
            for step, c in enumerate(GRID):
                weights, bias = train(problem, c)
                errors[step] += np.sum(
                    (held_out_rows @ weights + bias > 0) != y[held_out]
                )
    train(liblinear.problem(2 * y - 1, rows, bias=1), GRID[errors.argmin()])
    return seconds


def time_scikit_learn(x: Matrix, y: Matrix, splits: Splits) -> float:
    """Counts `fit`, with the default solver, tolerance and limit of iterations."""
    usable = [split for split in splits if np.ptp(y[split[0]]) > 0]
    rows = sparse.csr_matrix(x) if np.count_nonzero(x) < x.size / 4 else x
    search = LogisticRegressionCV(Cs=GRID, cv=usable, scoring="accuracy")
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        search.fit(rows, y)
    return time.process_time() - start


PEERS: dict[str, Callable[[Matrix, Matrix, Splits], float]] = {
    "liblinear": time_liblinear,
    "scikit-learn": time_scikit_learn,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--labels", type=int, help="estimate from this many evenly spaced labels"
    )
    arguments = parser.parse_args()
    features, labels = read(arguments.data)
    # A label of one class needs no solver. Sorting by frequency makes a sample representative.
    varied = [
        j
        for j in np.argsort(labels.sum(axis=0), kind="stable")
        if np.ptp(labels[:, j]) > 0
    ]
    count = min(arguments.labels or len(varied), len(varied))
    random, seconds = np.random.default_rng(0), 0.0
    with threadpool_limits(limits=1):
        for place in range(count):
            label = varied[(2 * place + 1) * len(varied) // (2 * count)]
            y = labels[:, label]
            splits = stratified_halves(y, random)
            for x in (
                features,
                np.hstack([features, np.delete(labels, label, axis=1)]),
            ):
                seconds += PEERS[arguments.peer](x, y, splits)
    print(
        json.dumps(
            {"seconds": seconds * len(varied) / count, "estimated": count < len(varied)}
        )
    )


if __name__ == "__main__":
    main()
