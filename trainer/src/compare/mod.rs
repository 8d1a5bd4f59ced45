//! Methods side by side over data sets, with tests of significance.
