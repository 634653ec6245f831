//! Signatures in words, for error messages and for the reference.
