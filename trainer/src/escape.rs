//! Keeps names from data as plain text wherever they are shown.
