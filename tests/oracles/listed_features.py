"""Prints the listed features of each window of a log as JSON, by NumPy and SciPy in double precision.

It reads the list from the model file as docs/window-format.md says. Each feature is its formula's
name, its value as the runtime would give it, and what the runtime counts as 1.

Usage: listed_features.py MODEL LOG
"""

import json
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal, stats  # type: ignore[import-untyped]

Series = NDArray[np.float64]
WINDOW_SECTION = 11
ENVELOPE = 4


def window_section(file: bytes) -> bytes:
    at = 25
    while True:
        section, at = file[at], at + 2 + file[at + 1]
        length = shift = 0
        while True:
            length, shift, at = length | (file[at] & 127) << shift, shift + 7, at + 1
            if file[at - 1] < 128:
                break
        if section == WINDOW_SECTION:
            return file[at : at + length]
        at += length


def source(code: int, a: Series, b: Series, c: Series) -> Series:
    steps = np.abs(np.diff(a, prepend=a[0]))
    length: Series = np.sqrt(a**2 + b**2 + c**2)
    sources = [a, length / 2, (a + b) / 2, (a - b) / 2, steps / steps.mean()]
    return np.asarray(sources[code], np.float64)


@dataclass
class Feature:
    """All that a formula may read."""

    x: Series
    channels: Series
    floor: float
    level: float
    counts: tuple[int, int]
    frame: int
    mel_bands: list[tuple[int, int]]

    def log(self, power: float) -> float:
        return float(np.log2(power + self.floor**2))

    def band(self, first: int, end: int) -> float:
        spare = len(self.x) - self.frame
        hops = -(-2 * spare // self.frame)
        starts = [hop * spare // max(hops, 1) for hop in range(hops + 1)]
        frames = [self.x[start : start + self.frame] for start in starts]
        density = signal.periodogram(np.array(frames), window="hann")[1].mean(axis=0)
        return self.log(density[first:end].sum() / self.frame)

    def octave(self) -> float:
        block = self.counts[0]
        whole = self.x[: len(self.x) // (2 * block) * 2 * block]
        means = whole.reshape(-1, 2, block).mean(axis=2)
        return self.log(np.mean((np.diff(means) / 2) ** 2))

    def autocorrelation(self) -> float:
        z, lag = stats.zscore(self.x), self.counts[0]
        return float(np.mean(z[lag:] * z[:-lag]))

    def cepstrum(self) -> float:
        levels = [self.band(*bins) for bins in self.mel_bands]
        return float(fft.dct(levels)[self.counts[0]] / 2)


# In the order of their codes, each with the unit of its value.
FORMULAS: list[tuple[str, str, Callable[[Feature], float]]] = [
    ("mean", "level", lambda f: f.x.mean()),
    ("deviation", "level", lambda f: f.x.std()),
    ("minimum", "level", lambda f: f.x.min()),
    ("maximum", "level", lambda f: f.x.max()),
    ("rms", "level", lambda f: np.sqrt((f.x**2).mean())),
    ("slope", "level", lambda f: np.polyfit(np.arange(len(f.x)) / len(f.x), f.x, 1)[0]),
    ("crossings", "count", lambda f: np.diff(f.x < f.level).sum()),
    ("log variance", "log", lambda f: f.log(f.x.var())),
    ("skewness", "ratio", lambda f: stats.skew(f.x)),
    ("kurtosis", "log ratio", lambda f: np.log2(stats.kurtosis(f.x, fisher=False))),
    ("mean crossings", "count", lambda f: np.diff(f.x < f.x.mean()).sum()),
    ("above", "count", lambda f: (f.x > f.level).sum()),
    ("autocorrelation", "ratio", Feature.autocorrelation),
    ("correlation", "ratio", lambda f: np.corrcoef(f.x, f.channels[f.counts[0]])[0, 1]),
    ("octave", "log", Feature.octave),
    ("band", "log", lambda f: f.band(*f.counts)),
    ("cepstrum", "cepstrum", Feature.cepstrum),
]


def in_integers(unit: str, bits: int, coefficient: int) -> tuple[int, int]:
    """What is added to a value, and what it is then multiplied by."""
    return {
        "level": (0, 1 << bits),
        "count": (0, 1),
        "ratio": (0, 1 << 12),
        "log": (2 * bits, 256),
        "log ratio": (24, 256),
        "cepstrum": (0 if coefficient else 16 * 2 * bits, 256),
    }[unit]


def features(plan: bytes, samples: Series) -> list[tuple[str, float, int]]:
    n, channels, frame, _, bands, _, integer = struct.unpack_from("<HHHBBBB", plan, 16)
    at = 32 + 16 * channels
    mel_bands = [struct.unpack_from("<HH", plan, at + 4 * k) for k in range(bands)]
    at += 4 * bands + 4 * frame + 8
    number, found = "<i" if integer else "<f", []
    while at < len(plan):
        code, index, of, count, *read = struct.unpack_from("<BBBBHHH", plan, at)
        part = samples[:, index * n // of : (index + 1) * n // of]
        x = source(code, *part[read])
        record = 32 + 16 * read[0]
        bits = plan[record + 12] if integer else 0
        floor = struct.unpack_from(number, plan, record)[0] / 2**bits
        if code == ENVELOPE:
            floor, bits = 1 / 256, 12
        for entry in range(at + 12, at + 12 + 8 * count, 8):
            formula, _, frame, first, second = struct.unpack_from("<BBHHH", plan, entry)
            level = struct.unpack_from(number, plan, entry + 4)[0] / 2**bits
            name, unit, compute = FORMULAS[formula]
            feature = Feature(x, part, floor, level, (first, second), frame, mel_bands)
            offset, one = in_integers(unit, bits, first) if integer else (0, 1)
            found.append((name, float(compute(feature) + offset) * one, one))
        at += 12 + 8 * count
    return found


def main() -> None:
    plan = window_section(Path(sys.argv[1]).read_bytes())
    stride, n, channels = struct.unpack_from("<IHH", plan, 12)
    log = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1, dtype=np.float32)
    samples = log[:, :channels].astype(np.float64).T
    starts = range(0, len(log) - n + 1, stride)
    json.dump([features(plan, samples[:, at : at + n]) for at in starts], sys.stdout)


if __name__ == "__main__":
    main()
