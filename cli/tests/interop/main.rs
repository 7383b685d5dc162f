//! Other tools' layouts through the command line: written, played by those tools' formulas, and read back.

mod checks;
mod engine;
mod exports;
mod fbx_mesh;
mod gltf_reader;
mod layouts;
mod model;
mod rigid;
mod shaders;
mod simulated;
mod workshop;
