//! Checks that share no logic with the passes they judge.
