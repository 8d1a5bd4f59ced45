//! The methods that AID is compared with.
