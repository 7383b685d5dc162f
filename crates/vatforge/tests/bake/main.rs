//! Bakes tiny models that are built in code, and holds the decoded poses against values worked out by hand.

mod animation;
mod bones;
mod broken;
mod caches;
mod casts;
mod check;
mod choices;
mod harness;
mod library;
mod lod_influences;
mod lods;
mod motion;
mod packed_joints;
mod parts;
mod pieces;
mod properties;
mod reading;
mod released;
mod scenes;
mod searches;
mod shading;
mod simulations;
mod skinning;
mod storage;
mod targets;
mod usd;
