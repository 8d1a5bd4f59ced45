# Written by `aid export`, which replaces any change.
name: GIVEN_LIBRARY
build:
  cmake: .
