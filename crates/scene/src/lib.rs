//! Source readers, one validated [`Scene`], and posing. Nothing here knows about VATs.
//!
//! A reader fills a [`SceneData`]; [`Scene::new`] checks it once, so that later code can index without looking.
//! This crate is internal. The stable API is the `vatforge` crate.

mod animation;
mod bvh;
mod cache;
mod cast;
mod colors;
mod columns;
mod constraint;
mod data;
#[cfg(feature = "fbx")]
mod fbx;
mod foreign;
mod formats;
mod geometry;
mod gltf;
mod library;
pub mod limits;
mod merge;
mod motion;
mod node_path;
mod pairing;
mod pose;
mod posing;
mod ragged;
mod read;
mod seam;
pub mod simulation;
mod validate;
mod visibility;

pub use animation::{Animation, Channel, Interpolation, Property, Track};
pub use cache::{
    ArrayClip, AttributeBinding, CacheOptions, PointAttributes, Reading, UpAxis, first_frame, is_houdini_geometry,
    read_arrays, sequence_files, sequence_start, source_name, with_rigid_pieces,
};
pub use cast::{Cast, Casting};
pub use colors::{ColorBinding, ColorCache};
pub use constraint::{Constraint, ConstraintKind};
pub use data::{Faulty, Node, Part, SceneData, Skin, SourceFile, Transform, Trs, Unbaked, Undrawn};
pub use formats::model_extensions;
pub use geometry::{CacheBinding, CacheFrame, Geometry, Influence, Influences, MorphDelta, VertexCache};
pub use library::{CLIP_EXTENSIONS, add_clips};
pub use merge::{NamedAnimation, merge_animations};
pub use node_path::NodePath;
pub use pairing::{JointPair, Pairing, RetargetError};
pub use pose::{CacheSeam, Pose};
pub use ragged::Ragged;
pub use read::{add_caches, has_no_scenes, read, read_bytes, read_gltf_scene, read_with, require_meshes};
pub use seam::Seam;
pub use validate::Scene;
