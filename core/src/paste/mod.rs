//! Recognises pasted text, and lists what it repaired.
