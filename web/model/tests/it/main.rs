mod browser;
mod documents;
mod flags;
mod layout;
mod moves;
mod sequences;
