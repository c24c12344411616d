//! Runs a pipeline, and seeks to any step.
