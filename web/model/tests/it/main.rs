mod browser;
mod documents;
mod flags;
mod moves;
mod sequences;
