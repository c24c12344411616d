//! What a function's YAML says, apart from its body and registers.

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub name: String,
    pub tracks_liveness: bool,
}
