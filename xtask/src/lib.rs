//! Builds, serves and tests the product. This does not depend on the engine, which a first run would then
//! compile twice.

mod prebuilt;
pub mod project;
pub mod site;
pub mod test;
pub mod tools;
