//! Seeded generators of valid inputs.
