"""Prints the features of each window of a log as JSON, by NumPy and SciPy in double precision.

Usage: window_features.py LOG CHANNELS WINDOW STRIDE SEGMENTS ZERO_LEVEL FRAME BANDS
"""

import json
import sys

import numpy as np
from scipy.signal import welch  # type: ignore[import-untyped]


def main() -> None:
    channels, n, stride, segments, level, frame, bands = map(int, sys.argv[2:])
    log = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, dtype=np.float32)
    samples = log[:, :channels].astype(np.float64)
    windows = []
    for start in range(0, len(samples) - n + 1, stride):
        x = samples[start : start + n]
        features = [
            x.mean(axis=0),
            x.std(axis=0),
            x.min(axis=0),
            x.max(axis=0),
            np.sqrt((x**2).mean(axis=0)),
            np.polyfit(np.arange(n) / n, x, 1)[0],
            np.count_nonzero(np.diff(x < level, axis=0), axis=0),
        ]
        for j in range(segments):
            features.append(x[j * n // segments : (j + 1) * n // segments].mean(axis=0))
        frequencies, density = welch(x, nperseg=frame, axis=0)
        for band in range(bands):
            inside = (frequencies > 0) & (np.floor(2 * bands * frequencies) == band)
            features.append(np.log2(density[inside].sum(axis=0) / frame))
        windows.append(np.concatenate(features).tolist())
    json.dump(windows, sys.stdout)


if __name__ == "__main__":
    main()
