//! L2-regularised logistic regression, many problems at once.
