//! The models that vatforge's tests and examples use, made from code.

pub mod figure;
pub mod rig;
pub mod scout;
