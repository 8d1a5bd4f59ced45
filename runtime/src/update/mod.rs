//! Replaces a model in the field, safely across a loss of power.
