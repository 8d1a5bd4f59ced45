"""Checks the baselines and all measures against scikit-learn.

Usage: baselines.py DATA.csv TARGET=COMPARISON.json...

The data has a column of groups, then four labels, then the features. Each comparison was made
with one fold for each group, C = 1, two chains in an ensemble, and that target.
"""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale

Array = NDArray[Any]
Answers = tuple[Array, Array]
"""Tags and scores, each examples by labels."""

LABELS = 4
NEIGHBOURS = 10
BIAS_FEATURE = 10.0
"""The constant whose weight gives the bias, outside the paper's protocol."""
SETS = np.array(list(itertools.product([0, 1], repeat=LABELS)))
ORDERS = list(itertools.permutations(range(LABELS)))


def logistic() -> Any:
    """Fitted on features that end in a constant, so that the bias is penalised too."""
    return LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky", tol=1e-9)


def with_constant(x: Array) -> Array:
    return np.column_stack([x, np.full(len(x), BIAS_FEATURE)])


class Fold:
    def __init__(self, x: Array, y: Array, held_out: Array) -> None:
        x = with_constant((x - x[~held_out].mean(0)) / x[~held_out].std(0))
        self.x, self.y, self.test = x[~held_out], y[~held_out], x[held_out]
        self.chains = {
            order: ClassifierChain(logistic(), order=list(order)).fit(self.x, self.y)
            for order in ORDERS
        }

    def chain(self, order: tuple[int, ...]) -> Answers:
        chain = self.chains[order]
        return chain.predict(self.test), chain.predict_proba(self.test)

    def joint(self, order: tuple[int, ...]) -> Array:
        """Examples by label sets, by the product rule."""
        sets = np.tile(SETS[:, order], (len(self.test), 1))
        x = np.repeat(self.test, len(SETS), axis=0)
        joint = np.ones(len(x))
        for place, link in enumerate(self.chains[order].estimators_):
            yes = link.predict_proba(np.column_stack([x, sets[:, :place]]))[:, 1]
            joint *= np.where(sets[:, place], yes, 1 - yes)
        return joint.reshape(len(self.test), len(SETS))

    def powerset(self, labels: tuple[int, ...]) -> Answers:
        sets, classes = np.unique(self.y[:, labels], axis=0, return_inverse=True)
        model = logistic().fit(self.x, classes)
        return sets[model.predict(self.test)], model.predict_proba(self.test) @ sets

    def rakel(self) -> Answers:
        votes = np.zeros((len(self.test), LABELS))
        for labels in itertools.combinations(range(LABELS), 3):
            votes[:, labels] += self.powerset(labels)[0] / 3
        return votes >= 0.5, votes.round(6)

    def votes(self) -> tuple[Array, Array]:
        ranges = np.ptp(self.x[:, :-1], axis=0)
        search = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(minmax_scale(self.x[:, :-1]))
        test = (self.test[:, :-1] - self.x[:, :-1].min(0)) / ranges
        # With no query, scikit-learn leaves each training example out of its own neighbours.
        return search.kneighbors_graph() @ self.y, search.kneighbors_graph(test) @ self.y

    def mlknn(self) -> Answers:
        """ML-kNN is naive Bayes on one categorical feature, with a smoothed prior."""
        train, test = self.votes()
        scores = np.zeros(test.shape)
        for label, y in enumerate(self.y.T):
            prior = (1 + np.bincount(y)) / (2 + len(y))
            bayes = CategoricalNB(alpha=1, class_prior=prior, min_categories=NEIGHBOURS + 1)
            scores[:, label] = bayes.fit(train[:, [label]], y).predict_proba(test[:, [label]])[:, 1]
        return scores > 0.5, scores

    def iblr(self) -> Answers:
        train, test = (with_constant(votes / NEIGHBOURS) for votes in self.votes())
        each = [logistic().fit(train, y).predict_proba(test)[:, 1] for y in self.y.T]
        return np.column_stack(each) > 0.5, np.column_stack(each)


def best_sets(joint: Array, target: str) -> Answers:
    """Tries every answer against every truth."""
    both = SETS @ SETS.T
    sizes = np.add.outer(SETS.sum(1), SETS.sum(1))
    gains = {
        "f1": np.where(sizes > 0, 2 * both / np.maximum(sizes, 1), 1),
        "jaccard": np.where(sizes > 0, both / np.maximum(sizes - both, 1), 1),
        "hamming": 2 * both - sizes,
        "zero_one": sizes == 2 * both,
    }
    return SETS[(joint @ gains[target]).argmax(1)], joint @ SETS


def measures(y: Array, tags: Array, scores: Array) -> dict[str, float]:
    # scikit-learn cannot give 1 to two empty sets and 0 to one, and counts coverage from 1.
    both_empty = np.mean(~y.any(1) & ~tags.any(1))
    by_example = {"average": "samples", "zero_division": 0}
    false_on_top = ((scores == scores.max(1, keepdims=True)) & (y == 0)).any(1)
    return {
        "precision": metrics.precision_score(y, tags, **by_example) + both_empty,
        "recall": metrics.recall_score(y, tags, **by_example) + both_empty,
        "f1": metrics.f1_score(y, tags, **by_example) + both_empty,
        "jaccard": metrics.jaccard_score(y, tags, **by_example) + both_empty,
        "hamming": metrics.hamming_loss(y, tags),
        "zero_one": metrics.zero_one_loss(y, tags),
        "micro_f1": metrics.f1_score(y, tags, average="micro"),
        "macro_f1": metrics.f1_score(y, tags, average="macro"),
        "one_error": float(np.mean(false_on_top & y.any(1))),
        "coverage": metrics.coverage_error(y, scores) - np.mean(y.any(1)),
        "ranking_loss": metrics.label_ranking_loss(y, scores),
        "average_precision": metrics.label_ranking_average_precision_score(y, scores),
    }


class Oracle:
    def __init__(self, path: str) -> None:
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        groups, y, x = table[:, 0], table[:, 1 : 1 + LABELS].astype(int), table[:, 1 + LABELS :]
        self.folds = [Fold(x, y, groups == group) for group in np.unique(groups)]
        self.truth = np.vstack([y[groups == group] for group in np.unique(groups)])
        self.chains = [[fold.chain(order) for fold in self.folds] for order in ORDERS]
        self.joints = [np.vstack([fold.joint(order) for fold in self.folds]) for order in ORDERS]

    def candidates(self, method: str, target: str) -> Iterator[Answers]:
        """What the method may answer. An ensemble may have drawn any two orders."""
        plain: dict[str, Callable[[Fold], Answers]] = {
            "lp": lambda fold: fold.powerset(ORDERS[0]),
            "rakel": Fold.rakel,
            "mlknn": Fold.mlknn,
            "iblr": Fold.iblr,
        }
        if method == "cc":
            yield stacked(self.chains[0])
        elif method == "pcc":
            yield best_sets(self.joints[0], target)
        elif method == "ecc":
            for a, b in itertools.combinations(self.chains, 2):
                votes = (stacked(a)[0] + stacked(b)[0]) / 2
                yield votes >= 0.5, votes
        elif method == "epcc":
            for p, q in itertools.combinations(self.joints, 2):
                yield best_sets((p + q) / 2, target)
        else:
            yield stacked([plain[method](fold) for fold in self.folds])

    def check(self, method: str, target: str, ours: dict[str, float]) -> None:
        theirs: dict[str, float] = {}
        for tags, scores in self.candidates(method, target):
            if not theirs or abs(np.mean(tags != self.truth) - ours["hamming"]) < 1e-9:
                theirs = measures(self.truth, tags.astype(int), scores)
                if all(abs(ours[name] - value) < 1e-9 for name, value in theirs.items()):
                    print(method, target, "agrees")
                    return
        sys.exit(f"{method} for {target}:\nours   {ours}\ntheirs {theirs}")


def stacked(folds: list[Answers]) -> Answers:
    return np.vstack([tags for tags, _ in folds]), np.vstack([scores for _, scores in folds])


def main() -> None:
    oracle = Oracle(sys.argv[1])
    for argument in sys.argv[2:]:
        target, path = argument.split("=")
        comparison = json.loads(Path(path).read_text())
        (data,) = comparison["data"]
        for method in comparison["methods"]:
            tables = comparison["measures"].items()
            oracle.check(method, target, {name: t["scores"][data][method] for name, t in tables})


if __name__ == "__main__":
    main()
