mod browser;
mod documents;
mod flags;
mod layout;
mod lessons;
mod moves;
mod sequences;
