"""Simulated data, and the command to compare with."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Command:
    """The `aid` on the PATH."""

    def __call__(self, line, status=0):
        ended = subprocess.run(["aid", *line.split()], capture_output=True, text=True, check=False)
        assert ended.returncode == status, ended.stderr
        return ended

    def json(self, line):
        return json.loads(self(f"{line} --json").stdout)

    def model(self, frame, flags):
        frame.to_csv("data.csv", index=False)
        self(f"train data.csv -o command.aid {flags}")
        with open("command.aid", "rb") as file:
            return file.read()


@pytest.fixture
def command():
    return Command()


@pytest.fixture
def table():
    """200 rows of four features, and three labels that depend on them."""
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 4)).astype(np.float32)
    noisy = X + random.normal(0, 0.3, X.shape)
    Y = np.column_stack([noisy[:, 0] > 0, noisy[:, 1] + noisy[:, 2] > 0.5, noisy[:, 3] < -0.5])
    return X, Y.astype(int)


@pytest.fixture
def frame(table):
    X, Y = table
    return pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y).add_prefix("y"))


@pytest.fixture
def log():
    """Six runs at 100 Hz, in which `shake` widens `a` and `hot` raises `b`."""
    random, row = np.random.default_rng(1), np.arange(3840)
    shake, hot = row // 160 % 2, row // 320 % 2
    return pd.DataFrame(
        {
            "run": row // 640,
            "t": row % 640 / 100,
            "a": random.normal(0, 1 + shake),
            "b": random.normal(hot, 1),
            "shake": shake,
            "hot": hot,
        }
    )
