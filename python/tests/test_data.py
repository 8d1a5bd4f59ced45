"""Every form of data, and every way in which it can be wrong."""

import re
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import aid


@pytest.fixture
def counts(table):
    """Whole numbers that every type holds."""
    X, Y = table
    return np.clip(np.round(X * 10 + 50), 0, 100), Y


@pytest.mark.parametrize("dtype", [*"bhilqBHILQefdgO", ">f4", ">i2", "U5"])
def test_any_type_of_number_gives_one_model(counts, dtype):
    X, Y = counts
    assert aid.train(X.astype(dtype), Y.astype(dtype), c=1) == aid.train(X, Y.astype(bool), c=1)


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        unaligned,
        lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X.tolist(),
        lambda X: {f"x{k}": column for k, column in enumerate(X.T)},
        lambda X: np.rec.fromarrays(X.T, names="x0,x1,x2,x3"),
        pd.DataFrame,
        sparse.dok_array,
    ],
)
def test_any_layout_gives_one_model(table, arrange):
    X, Y = table
    assert aid.train(arrange(X), Y, c=1) == aid.train(X, Y, c=1)


def test_repeated_sparse_entries_are_summed_and_left_as_they_are(table):
    X, Y = table
    starts, indices = np.arange(len(X) + 1) * 8, np.tile([3, 2, 1, 0], 2 * len(X))
    halves = sparse.csr_array((np.tile(X[:, ::-1] / 2, 2).ravel(), indices, starts), X.shape)
    assert aid.train(halves, Y, c=1) == aid.train(X, Y, c=1)
    assert halves.nnz == 2 * X.size


def test_a_masked_value_is_missing(table):
    X, Y = table
    with pytest.warns(aid.Notice, match="values are missing"):
        assert aid.train(np.ma.masked_greater(X, 2), Y) == aid.train(np.where(X > 2, np.nan, X), Y)


def test_python_makes_no_copy_of_an_array():
    X = np.random.default_rng(0).normal(size=(5000, 100)).astype(np.float32)
    Y, estimator = X[:, :2] > 0, aid.AIDClassifier(c=1).fit(X[:50], X[:50, :2] > 0)
    tracemalloc.start()
    estimator.fit(X, Y).predict(X)
    aid.train([X[:2500], X[2500:]], [Y[:2500], Y[2500:]], c=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory from /proc")
def test_the_trainer_copies_an_array_once_to_score_it():
    def kilobytes(key):
        return int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    X = np.random.default_rng(0).standard_normal((10_000, 1000), np.float32)
    model = aid.train(X[:50], X[:50, 0] > 0, c=1)
    Path("/proc/self/clear_refs").write_text("5")
    before = kilobytes("VmRSS")
    aid.evaluate(X, X[:, 0] > 0, model=model)
    assert (kilobytes("VmHWM") - before) * 1024 < 1.5 * X.nbytes


def test_rows_take_classes_and_tags(table):
    X, Y = table
    names = np.array(["a b", "c,d", 'say "e"'])
    expected = aid.train(X, pd.DataFrame(Y, columns=names), c=1)
    assert expected.labels == list(names)
    tags = [names[row == 1].tolist() for row in Y]
    for y in tags, pd.Series(tags), [set(own) for own in tags]:
        assert aid.train(X, y, c=1) == expected

    classes = np.array([2, 10, 1])[X[:, :3].argmax(axis=1)]
    expected = aid.train(X, classes[:, None] == [1, 2, 10], labels=["1", "2", "10"], c=1)
    for y in classes, classes * 1.0, classes.astype(str).tolist(), pd.Categorical(classes):
        assert aid.train(X, y, c=1) == expected
    assert aid.train(X, pd.Series(Y[:, 0], name="on"), c=1).labels == ["on"]
    assert aid.train(X, Y[:, 0] * 2 - 1, c=1) == aid.train(X, Y[:, :1], c=1)


def test_a_label_beside_the_data_never_becomes_a_feature(table):
    X, Y = table
    assert aid.train(pd.DataFrame(X), pd.DataFrame(Y), c=1) == aid.train(X, Y, c=1)
    with pytest.raises(aid.Error, match="other names than `labels`"):
        aid.train(X, pd.DataFrame(Y, columns=list("uvw")), labels=["u"])


def test_whole_recordings_take_classes_tags_vectors_and_groups():
    classes = np.arange(12) % 2
    recordings = np.random.default_rng(0).normal(classes[:, None, None], 1, (12, 64, 2))
    onehot, people = np.eye(2, dtype=int)[classes], np.arange(12) // 4
    frames = [
        pd.DataFrame(own).add_prefix("x").assign(off=off, on=on, group=person)
        for own, (off, on), person in zip(recordings, onehot, people, strict=True)
    ]
    expected = aid.train(frames, labels="off,on", group="group", window=8)
    words = np.array(["off", "on"])[classes]
    for y in words, [[word] for word in words], pd.DataFrame(onehot, columns=["off", "on"]):
        assert aid.train(recordings, y, groups=people, window=8) == expected
    assert aid.train(iter(recordings), onehot, labels="off,on", groups=people, window=8) == expected
    scores = aid.evaluate(recordings, words, groups=people, model=expected)["results"]["aid"]
    assert list(scores["groups"]) and set(scores["groups"]) == {"0", "1", "2"}
    assert aid.train(list(recordings[:, :, 0]), classes, window=8).info["inputs"] == ["x0"]


def with_cell(X, value):
    X = X.astype(type(value) if isinstance(value, float) else object)
    X[4, 1] = value
    return X


def with_bad_index(X):
    matrix = sparse.csr_array(X)
    matrix.indices[-1] = 99
    return matrix


BAD = {
    "<data>, row 5, column `x1`: `inf` is infinite": lambda X, Y: (with_cell(X, np.inf), Y),
    "row 5, column `x1`: `1e300` is infinite": lambda X, Y: (with_cell(X, 1e300), Y),
    "row 5, column `x1`: `ERR` is not a number": lambda X, Y: (with_cell(X, "ERR"), Y),
    "neither a number nor text": lambda X, Y: (with_cell(X, {}), Y),
    "row 5, column `y1`: `2.0` is not a label's value": lambda X, Y: (X, with_cell(Y, 2.0)),
    "<data[1]>, row 5": lambda X, Y: ([X, with_cell(X, np.inf)], [Y, Y]),
    "`data` has 200 rows, and `y` 199": lambda X, Y: (X, Y[1:]),
    "`data[1]` has 200 rows, and `y[1]` 199": lambda X, Y: ([X, X], [Y, Y[1:]]),
    "there are 2 recordings, and `y` has 1 entries": lambda X, Y: ([X, X], [Y]),
    "there is no column `x3`": lambda X, Y: ([X, X[:, :3]], [Y, Y]),
    "there are no rows of data": lambda X, Y: (X[:0], Y[:0]),
    "no column is left as a feature": lambda X, Y: (X[:, :0], Y),
    "nothing says which columns are the labels": lambda X, Y: (X, None),
    "complex numbers": lambda X, Y: (X * 1j, Y),
    "found 4 dimensions": lambda X, Y: (X[None, None], Y),
    "found NoneType": lambda X, Y: (None, Y),
    "which is no class": lambda X, Y: (X, X[:, 0]),
    "to name columns, use `labels`": lambda X, Y: (X, ["x0", "x1"]),
    "there are no recordings": lambda X, Y: ([], []),
    "the rows differ in length": lambda X, Y: ([[1, 2], [3]], Y),
    "one column has 200 rows, and another has 1": lambda X, Y: ({"a": X[:, 0], "b": [1]}, Y),
    "two columns have this name": lambda X, Y: (pd.DataFrame(X, columns=list("abca")), Y),
    "an index outside its 4 columns": lambda X, Y: (with_bad_index(X), Y),
    "are for data in memory": lambda X, Y: ("data.csv", Y),
    "nothing.csv": lambda X, Y: ("nothing.csv", None),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_data_is_an_error_that_names_its_place(table, message):
    with pytest.raises(aid.Error, match=re.escape(message)):
        aid.train(*BAD[message](*table))


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        (dict(windw=3), TypeError, "unexpected keyword argument 'windw'"),
        (dict(json=True), TypeError, "'json'"),
        (dict(help=True), TypeError, "'help'"),
        (dict(auto="no"), aid.Error, "`auto` takes a boolean"),
        (dict(window=True), aid.Error, "`window` takes a value"),
        (dict(stride=3), aid.Error, "not provided:\n  --window <N>$"),
        (dict(weights="--help"), aid.Error, "invalid value '--help'"),
        (dict(columns=["a"]), aid.Error, "4 columns, and `columns` 1 names"),
        (dict(labels=["a"]), aid.Error, "`y` has 3 columns, for 1 names"),
        (dict(groups="x0"), aid.Error, "to name columns, use `group`"),
        (dict(groups=[0] * 200, group="x0"), aid.Error, "not both"),
    ],
)
def test_a_bad_keyword_is_an_error(table, options, kind, message):
    with pytest.raises(kind, match=message):
        aid.train(*table, **options)
