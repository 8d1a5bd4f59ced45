"""Python and the command give the same bytes, results and messages."""

import io
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import aid
from aid import _options

LOG = dict(labels=["shake", "hot"], group="run", time="t")
LOG_FLAGS = "--labels shake,hot --group run --time t"


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        (dict(auto=True, seed=7, threads=2), "--auto --seed 7 --threads 1"),
        (dict(protocol="paper", repeat=False, c=None), "--protocol paper"),
        (dict(weights="i8", c=0.5, method="br"), "--weights i8 --c 0.5 --method br"),
        (dict(max_false_alarms={"y0": 0.01}), "--max-false-alarms y0=0.01"),
    ],
)
def test_a_table_gives_the_commands_bytes(command, table, frame, options, flags):
    expected = command.model(frame, f"--labels last:3 {flags}")
    assert bytes(aid.train(*table, **options)) == expected
    assert bytes(aid.train(frame, labels="last:3", **options)) == expected
    assert bytes(aid.train(Path("data.csv"), labels="last:3", **options)) == expected


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        (dict(window=32, stride=8, debounce=(2, 3)), "--window 32 --stride 8 --debounce 2,3"),
        (
            dict(window=timedelta(seconds=0.32), features=["rms", "crossings"], zero_level=[-1, 0]),
            "--window 320ms --features rms,crossings --zero-level -1,0",
        ),
        (
            dict(window=64, features="rms,mean", flash="12K", ram=4096, board="microbit"),
            "--window 64 --features rms,mean --flash 12K --ram 4K --board microbit",
        ),
    ],
)
def test_a_log_gives_the_commands_bytes_and_json(command, log, options, flags):
    log.to_csv("log.csv", index=False)
    info = command.json(f"train log.csv -o command.aid {LOG_FLAGS} {flags}")
    model = aid.train(log, **LOG, **options)
    assert bytes(model) == Path("command.aid").read_bytes()
    assert model.info == info
    assert aid.load("command.aid").info == command.json("inspect command.aid")


def test_a_list_of_arrays_is_a_list_of_files(command, log):
    runs = [run for _, run in log.groupby("run")]
    for k, run in enumerate(runs):
        run[["a", "b", "shake", "hot"]].to_csv(f"{k}.csv", index=False)
    command("train 0.csv 1.csv 2.csv 3.csv 4.csv 5.csv --labels last:2 --window 32 -o m.aid")
    samples = [run[["a", "b"]].to_numpy() for run in runs]
    labels = [run[["shake", "hot"]].to_numpy() for run in runs]
    options = dict(columns=["a", "b"], labels=["shake", "hot"], window=32)
    assert aid.train(samples, labels, **options) == aid.load("m.aid")
    assert aid.train(np.stack(samples), np.stack(labels), **options) == aid.load("m.aid")


def test_a_frame_of_every_type_is_read_as_its_csv_file(command, frame):
    row = np.arange(len(frame))
    frame = frame.assign(
        id=row,
        mode=np.array(["idle", "run", "stop, now"])[row % 3],
        size=pd.Categorical(np.array(["S", "L"])[row % 2]),
        on=row % 5 == 0,
        count=pd.array(np.where(row % 7 == 0, None, row % 4), dtype="Int64"),
        gear=row % 3 * 1.0,
        when=pd.date_range("2024-01-01", periods=len(row), freq="s", tz="Europe/Oslo"),
        day=pd.date_range("2024-01-01", periods=len(row)),
        note=[None if k % 9 == 0 else "ab"[k % 2] for k in row],
    )
    frame.loc[3, "x1"] = frame.loc[4, "y1"] = np.nan
    expected = command.model(frame, "--labels y0,y1,y2 --categories gear --time when")
    model = aid.train(frame, labels="y0,y1,y2", categories=["gear"], time="when")
    assert bytes(model) == expected
    assert {"mode=stop, now", "on", "gear=2.0"} <= set(model.feature_names)
    assert "id" not in model.feature_names
    indexed = frame.set_index("when")
    assert aid.train(indexed, labels="y0,y1,y2", categories=["gear"], time="when") == model


def test_the_estimator_gives_the_commands_bytes(command, table, frame):
    X, Y = table
    groups = np.arange(len(X)) // 20
    expected = command.model(frame.assign(group=groups), "--labels last:3 --group group --seed 3")
    assert bytes(aid.AIDClassifier(random_state=3).fit(X, Y, groups).model_) == expected

    X[np.abs(X) < 1.3] = 0
    frame.iloc[:, :4] = X
    expected = command.model(frame, "--labels last:3")
    for form in sparse.csr_array, sparse.csc_matrix, sparse.coo_array:
        assert bytes(aid.AIDClassifier().fit(form(X), form(Y)).model_) == expected
        assert bytes(aid.train(form(X), form(Y))) == expected


def test_an_evaluation_is_the_commands_json(command, log):
    log.to_csv("log.csv", index=False)
    flags = f"{LOG_FLAGS} --window 32 --folds 3 --method aid,cc --optimize f1,hamming"
    options = dict(window=32, folds=3, method=["aid", "cc"], optimize=["f1", "hamming"])
    expected = command.json(f"evaluate log.csv {flags} --predictions theirs.csv")
    assert aid.evaluate(log, **LOG, **options, predictions="ours.csv") == expected
    ours, theirs = (pd.read_csv(name).filter(like="hot") for name in ("ours.csv", "theirs.csv"))
    assert ours.size > 0 and ours.equals(theirs)

    model = aid.train(log, **LOG, window=32, output="m.aid")
    expected = command.json("evaluate log.csv --model m.aid")
    assert aid.evaluate(log, model=model) == aid.evaluate(log, model="m.aid") == expected


@pytest.mark.parametrize("switches", [[], ["scores", "explain"], ["events"]])
def test_predictions_are_the_commands_table(command, log, switches):
    log.to_csv("log.csv", index=False)
    model = aid.train(log, **LOG, window=32, output="m.aid")
    printed = command("predict m.aid log.csv " + " ".join(f"--{it}" for it in switches)).stdout
    expected = pd.read_csv(io.StringIO(printed), dtype={"run": str}, keep_default_na=False)
    found = pd.DataFrame(model.predict(log, **dict.fromkeys(switches, True)))
    pd.testing.assert_frame_equal(found, expected.astype(found.dtypes), check_exact=True)
    assert len(found) > 10 and found["t"].dtype == float


def test_an_export_is_the_commands(command, log):
    log.to_csv("log.csv", index=False)
    model = aid.train(log, **LOG, window=32, output="model.aid")
    for lang in "c99", "rust":
        command(f"export model.aid --lang {lang} --out theirs --self-test log.csv --cases 2")
        paths = model.export("ours", lang, self_test=log, cases=2)
        assert len(paths) > 1
        for path in paths:
            assert path.read_bytes() == Path("theirs", *path.parts[1:]).read_bytes()


def test_an_update_is_the_commands(command, table, frame):
    X, Y = table
    old = aid.train(X[:100], Y[:100], labels=["y0", "y1", "y2"], weights="i16", output="old.aid")
    assert bytes(aid.train(X, Y, replaces=old)) == command.model(frame, "--replaces old.aid")


@pytest.mark.parametrize(
    ("options", "flags", "status"),
    [
        (dict(labels="y9"), "--labels y9", 1),
        (dict(labels="y0", flash=64), "--labels y0 --flash 64", 1),
        (dict(labels="y0", c=-1), "--labels y0 --c=-1", 2),
        (dict(labels="y0", window=0), "--labels y0 --window 0", 2),
    ],
)
def test_an_error_has_the_commands_message(command, frame, options, flags, status):
    frame.to_csv("data.csv", index=False)
    printed = command(f"train data.csv -o m.aid {flags}", status).stderr
    with pytest.raises(aid.Error) as caught:
        aid.train("data.csv", **options)
    assert f"error: {caught.value}" == printed.splitlines()[0]


def test_a_notice_is_a_warning_with_the_commands_message(command, frame, capfd):
    frame.assign(id=range(len(frame))).to_csv("data.csv", index=False)
    printed = command("train data.csv -o m.aid --labels y0").stderr
    with pytest.warns(aid.Notice) as caught:
        aid.train("data.csv", labels="y0")
    assert [f"warning: {it.message}" for it in caught] == printed.splitlines()
    assert caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "typed", "arguments"),
    [
        ("train", _options.TrainOptions, {"replaces", "json"}),
        ("evaluate", _options.EvaluateOptions, {"model", "json"}),
        ("predict", _options.PredictOptions, {"format"}),
        ("export", _options.ExportOptions, {"lang", "out", "self_test"}),
    ],
)
def test_each_flag_has_a_typed_keyword(command, name, typed, arguments):
    flags = re.findall(r"(?m)^ {2,6}(?:-\w, )?--([\w-]+)", command(f"{name} -h").stdout)
    assert {it.replace("-", "_") for it in flags} == {*typed.__annotations__, *arguments, "help"}


def test_the_package_is_the_command_too(command, frame):
    expected = command.model(frame, "--labels last:3")

    def run(line):
        words = [sys.executable, "-m", "aid", *line.split()]
        return subprocess.run(words, capture_output=True, text=True, check=False)

    assert run("train data.csv --labels last:3 -o m.aid").returncode == 0
    assert Path("m.aid").read_bytes() == expected
    for line, status in ("train", 2), ("inspect nothing.csv", 1), ("--version", 0):
        ours, theirs = run(line), command(line, status)
        assert (ours.returncode, ours.stdout, ours.stderr) == (status, theirs.stdout, theirs.stderr)
    assert theirs.stdout == f"aid {aid.__version__}\n"
