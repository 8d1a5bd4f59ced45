"""Writes m2cgen's C for a linear model, whose rows of weights come as JSON on standard input."""

import json
import sys

import m2cgen  # type: ignore[import-untyped,import-not-found,unused-ignore]
import numpy as np
from sklearn.linear_model import (  # type: ignore[import-untyped,unused-ignore]
    LogisticRegression,
)

model = LogisticRegression()
model.coef_ = np.array(json.load(sys.stdin))
model.intercept_ = np.zeros(len(model.coef_))
print(m2cgen.export_to_c(model, function_name="generated_library"))
