# Written by `aid export`, which replaces any change.
version: "1.0.0"
description: Multi-label tagging by a trained model
