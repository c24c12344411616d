//! Shrinks an input while a failure stays.
