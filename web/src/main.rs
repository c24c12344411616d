//! The page. It holds what the user chose, asks the worker for what is visible, and draws that.

mod activity;
mod browser;
mod engine;
mod pane;

fn main() {}
