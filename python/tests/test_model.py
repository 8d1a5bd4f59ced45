import html
import json
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import aid

LOG = dict(labels=["shake", "hot"], group="run", window=32)


@pytest.fixture
def log(log):
    return log.drop(columns="t")


def test_a_model_survives_a_file_and_a_pickle(table):
    model = aid.train(*table, report=True)
    model.save("m.aid")
    assert Path("m.aid").read_bytes() == bytes(model)
    assert aid.load(Path("m.aid")) == aid.Model(bytearray(bytes(model))) == model
    assert model != aid.train(*table, c=0.001)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy, copy.info, copy.report) == (model, model.info, model.report)


def test_saving_replaces_a_model_and_no_other_file(table):
    old, new = (aid.train(*table, c=c) for c in (1, 0.001))
    old.save("m.aid")
    new.save("m.aid")
    assert aid.load("m.aid") == new != old
    Path("log.csv").write_text("a,b\n1,2\n")
    with pytest.raises(aid.Error, match="holds no model"):
        new.save("log.csv")
    assert Path("log.csv").read_text() == "a,b\n1,2\n"


def test_a_damaged_or_missing_model_is_an_error(table):
    model = aid.train(*table, c=1)
    Path("cut.aid").write_bytes(bytes(model)[:-4])
    for name in "cut.aid", "nothing.aid":
        with pytest.raises(aid.Error, match=name):
            aid.load(name)
    with pytest.raises(aid.Error):
        aid.Model(b"")
    with pytest.raises(aid.Error, match="nowhere"):
        model.save("nowhere/m.aid")


def test_named_columns_go_by_name_and_those_of_an_array_by_position(table):
    X, Y = table
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = aid.train(frame, Y)
    tags = pd.DataFrame(model.predict(X))
    assert list(tags) == model.labels and (tags.to_numpy() == Y).mean() > 0.85
    assert tags.equals(pd.DataFrame(model.predict(frame[list("dcba")].assign(more=1))))
    assert tags.equals(pd.DataFrame(model.predict(X[:, ::-1], columns=list("dcba"))))
    assert pd.DataFrame(model.predict(X[:0])).shape == (0, 3)
    with pytest.raises(aid.Error, match="3 columns, and the model 4 inputs"):
        model.predict(X[:, :3])
    with pytest.raises(aid.Error, match="row 1, column `a`: the value is missing"):
        model.predict([[np.nan, 0, 0, 0]])


def test_an_array_may_have_the_columns_that_training_left_out(table):
    X, Y = table
    numbered = np.column_stack([np.arange(len(X)), X])
    with pytest.warns(aid.Notice, match="left out as an identifier: `x0`"):
        model = aid.train(numbered, Y)
    assert pd.DataFrame(model.predict(numbered)).equals(pd.DataFrame(model.predict(X)))


@pytest.mark.parametrize("options", [{}, dict(tags="state"), dict(path="{k}/*.csv", tags="k")])
def test_a_model_of_files_is_scored_on_arrays(options):
    states = ["off", "on"] * 3
    recordings = np.random.default_rng(0).normal(np.arange(6).reshape(6, 1, 1) % 2, 1, (6, 64, 2))
    for k, (state, samples) in enumerate(zip(states, recordings, strict=True)):
        Path("data", state).mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(samples, columns=["a", "b"]).assign(state=state)
        frame.to_csv(f"data/{state}/{k}.csv", index=False)
    data = sorted(Path("data").glob("*/*")) if options.get("tags") == "state" else "data"
    ignore = None if options.get("tags") == "state" else "state"
    model = aid.train(data, window=8, ignore=ignore, **options)
    ours, theirs = aid.evaluate(recordings, states, model=model), aid.evaluate(data, model=model)
    assert ours["results"]["aid"]["labels"] == theirs["results"]["aid"]["labels"]
    assert ours["results"]["aid"]["f1"] > 0.8


def test_an_array_needs_no_group_column(log):
    model, run = aid.train(log, **LOG), log[log.run == 0]
    with warnings.catch_warnings(action="error"):
        tags = pd.DataFrame(model.predict(run[["a", "b"]].to_numpy()))
    assert tags.equals(pd.DataFrame(model.predict(run)))


def test_features_are_those_of_each_window_by_name(log):
    model = aid.train(log, **LOG, features=["mean", "max"])
    features = pd.DataFrame(model.features(log))
    assert list(features) == model.feature_names == model.info["window"]["features"]
    windows = log.groupby(np.arange(len(log)) // 32)
    expected = windows[["a", "b"]].agg(["mean", "max"])
    for channel, kind in expected:
        (name,) = (it for it in features if {channel, kind} <= set(re.split(r"\W|_", it)))
        np.testing.assert_allclose(features[name], expected[channel, kind], atol=1e-5)

    X, Y, groups = model.examples(log)
    np.testing.assert_array_equal(X, features)
    np.testing.assert_array_equal(Y, windows[["shake", "hot"]].max())
    np.testing.assert_array_equal(groups, windows.run.max())


def test_results_are_plain_values_and_the_report_shows_inline(table):
    labels = ["<script>", "b", "c"]
    plain = aid.evaluate(*table, labels=labels, folds=2)
    assert json.loads(json.dumps(plain)) == plain
    assert list(pd.DataFrame(plain["results"]["aid"]["labels"])) == labels
    assert plain.report is None and plain._repr_html_() is None

    evaluation = aid.evaluate(*table, labels=labels, folds=2, report="page.html")
    assert evaluation == plain and evaluation.report == Path("page.html").read_text()
    assert pickle.loads(pickle.dumps(evaluation)).report == evaluation.report
    for shown in evaluation, aid.train(*table, labels=labels, report=True):
        (page,) = re.fullmatch(
            '<iframe [^<]*srcdoc="([^"<]*)"></iframe>', shown._repr_html_()
        ).groups()
        assert html.unescape(page) == shown.report
        assert "&lt;script&gt;" in shown.report and "<script>" not in shown.report
