"""Checks a comparison's ranks and tests against SciPy, and Bergmann-Hommel against its definition.

Usage: significance.py COMPARISON.json

The scores have no ties, for which SciPy would correct Friedman's statistic.
"""

import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

Pair = frozenset[str]


def exhaustive_sets(methods: list[str]) -> Iterator[set[Pair]]:
    """Every set of pairs that can be equal while all other pairs differ."""
    if not methods:
        yield set()
        return
    first, *rest = methods
    for size in range(len(methods)):
        for equals in itertools.combinations(rest, size):
            inside = set(map(frozenset, itertools.combinations([first, *equals], 2)))
            for outside in exhaustive_sets([method for method in rest if method not in equals]):
                yield inside | outside


def main() -> None:
    comparison = json.loads(Path(sys.argv[1]).read_text())
    methods = comparison["methods"]
    for name, table in comparison["measures"].items():
        scores = np.array([list(row.values()) for row in table["scores"].values()])
        (n, k), tests = scores.shape, table["tests"]
        ranks = stats.rankdata(scores if table["lower_is_better"] else -scores, axis=1).mean(0)
        assert_allclose(list(table["mean_ranks"].values()), ranks)

        chi_square, p = stats.friedmanchisquare(*scores.T)
        assert_allclose([tests["friedman"][key] for key in ["chi_square", "p"]], [chi_square, p])
        f = (n - 1) * chi_square / (n * (k - 1) - chi_square)
        f_p = stats.f.sf(f, k - 1, (k - 1) * (n - 1))
        assert_allclose([tests["iman_davenport"][key] for key in ["f", "p"]], [f, f_p])

        error = np.sqrt(k * (k + 1) / (6 * n))
        ranges = stats.studentized_range(k, np.inf)
        critical = ranges.isf(comparison["alpha"]) / np.sqrt(2) * error
        assert_allclose(tests["critical_difference"], critical)

        rank = dict(zip(methods, ranks, strict=True))
        pairs = {frozenset([pair["better"], pair["worse"]]): pair for pair in tests["pairs"]}
        z = {key: (rank[row["worse"]] - rank[row["better"]]) / error for key, row in pairs.items()}
        raw = {key: 2 * stats.norm.sf(z[key]) for key in pairs}
        sets = filter(None, exhaustive_sets(methods))
        bounds = [(one, len(one) * min(raw[key] for key in one)) for one in sets]
        for key, pair in pairs.items():
            # No pair is rejected before one whose p-value is as small as its own.
            before = {other for other in pairs if z[other] > z[key] - 1e-9}
            adjusted = min(1, max(bound for one, bound in bounds if one & before))
            ours = [pair[field] for field in ["p", "adjusted_p", "nemenyi_p"]]
            assert_allclose(ours, [raw[key], adjusted, ranges.sf(z[key] * np.sqrt(2))], atol=1e-10)
        print(name, len(pairs), "pairs agree")


if __name__ == "__main__":
    main()
