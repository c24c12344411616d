//! Plain data for each picture.
