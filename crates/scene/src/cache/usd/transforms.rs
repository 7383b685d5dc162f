//! A prim's stack of transform operations, as a node's transform and channels.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::sdf::Value;
use openusd::usd::Prim;
use vatforge_core::{Context, Error, Result, excerpt};

use super::values::{Sampled, constant};
use crate::{Channel, Interpolation, Property, Track, Transform, Trs, limits};

const RESET: &str = "!resetXformStack!";

/// A matrix further than this share of its size from its own translation, rotation and scale has shear.
const SHEAR_TOLERANCE: f64 = 1e-3;

pub(super) struct Stack {
    operations: Vec<Operation>,
    /// Whether the parent's transform is ignored.
    pub resets: bool,
}

struct Operation {
    kind: String,
    is_inverted: bool,
    attribute: Sampled,
}

/// The transform at each of some time codes.
pub(super) struct Keys {
    pub times: Vec<f64>,
    poses: Vec<Trs>,
    pub has_shear: bool,
}

impl Stack {
    pub fn read(prim: &Prim) -> Result<Self> {
        let tokens = |value| if let Value::TokenVec(tokens) = value { Some(tokens) } else { None };
        let order = constant(prim, "xformOpOrder", tokens)?.unwrap_or_default();
        let reset = order.iter().rposition(|name| name.as_str() == RESET);
        let operation = |name: &str| {
            let attribute = name.trim_start_matches("!invert!");
            let kind = attribute.split(':').nth(1).unwrap_or_default().to_owned();
            Ok(Operation { kind, is_inverted: attribute != name, attribute: Sampled::new(prim, attribute)? })
        };
        let operations = order[reset.map_or(0, |at| at + 1)..].iter().map(|name| operation(name.as_str()));
        Ok(Self { operations: operations.collect::<Result<_>>()?, resets: reset.is_some() })
    }

    /// The rest transform, and keys if it changes.
    pub fn evaluate(&self) -> Result<(Transform, Option<Keys>)> {
        let times = self.key_times()?;
        let first = self.matrix(times.first().copied().unwrap_or(0.0))?;
        let matrices = times.iter().map(|&time| self.matrix(time)).collect::<Result<Vec<_>>>()?;
        if matrices.iter().all(|matrix| *matrix == first) {
            return Ok((Transform::Matrix(first), None));
        }
        let poses: Vec<Trs> = matrices.iter().map(decompose).collect();
        let has_shear = matrices.iter().zip(&poses).any(|(matrix, pose)| {
            let size = matrix.matrix3.to_cols_array().into_iter().fold(0.0, |most, part| part.abs().max(most));
            !Transform::Trs(*pose).matrix().abs_diff_eq(*matrix, SHEAR_TOLERANCE * size)
        });
        Ok((Transform::Trs(poses[0]), Some(Keys { times, poses, has_shear })))
    }

    /// Every sample, and every whole time code between them: an angle can go all the way round between two samples.
    fn key_times(&self) -> Result<Vec<f64>> {
        let mut times: Vec<f64> =
            self.operations.iter().flat_map(|operation| &operation.attribute.times).copied().collect();
        times.sort_by(f64::total_cmp);
        if let [first, .., last] = times[..] {
            limits::check((last - first) as usize, limits::CACHE_FRAMES, "frames")?;
            times.extend((first.ceil() as i64..=last.floor() as i64).map(|time| time as f64));
            times.sort_by(f64::total_cmp);
        }
        times.dedup();
        Ok(times)
    }

    fn matrix(&self, time: f64) -> Result<DAffine3> {
        self.operations.iter().try_fold(DAffine3::IDENTITY, |outer, operation| {
            let Some(parts) = operation.attribute.numbers(time)? else { return Ok(outer) };
            let matrix = operation_matrix(&operation.kind, &parts)
                .ok_or_else(|| Error::malformed("this is not a transform operation, or its value does not suit it"))
                .at(excerpt(&operation.kind))?;
            Ok(outer * if operation.is_inverted { matrix.inverse() } else { matrix })
        })
    }
}

fn operation_matrix(kind: &str, parts: &[f64]) -> Option<DAffine3> {
    let axis = |letter: u8| b"XYZ".iter().position(|&name| name == letter);
    let turn = |axis: usize, degrees: f64| DAffine3::from_axis_angle(DVec3::AXES[axis], degrees.to_radians());
    let (verb, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    Some(match (verb, axes.as_bytes(), parts) {
        ("translate", [], &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z)),
        ("translate", &[letter], &[length]) => DAffine3::from_translation(DVec3::AXES[axis(letter)?] * length),
        ("scale", [], &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
        ("scale", &[letter], &[size]) => DAffine3::from_scale(1.0 + DVec3::AXES[axis(letter)?] * (size - 1.0)),
        ("rotate", &[letter], &[degrees]) => turn(axis(letter)?, degrees),
        // The angles are always in X, Y, Z order; the name says which applies first.
        ("rotate", letters @ [_, _, _], angles @ [_, _, _]) => (letters.iter())
            .try_fold(DAffine3::IDENTITY, |inner, &letter| axis(letter).map(|axis| turn(axis, angles[axis]) * inner))?,
        ("orient", [], &[x, y, z, w]) => DAffine3::from_quat(crate::animation::unit(DQuat::from_xyzw(x, y, z, w))),
        ("transform", [], _) => DAffine3::from_mat4(DMat4::from_cols_array(parts.try_into().ok()?)),
        _ => return None,
    })
}

/// A part that is hidden by a scale of zero has no rotation to find.
fn decompose(matrix: &DAffine3) -> Trs {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    Trs { translation, rotation: if rotation.is_finite() { rotation } else { DQuat::IDENTITY }, scale }
}

impl Keys {
    pub fn channels(&self, node: usize, codes_per_second: f64) -> [Channel; 3] {
        let times: Arc<[f32]> = self.times.iter().map(|time| (time / codes_per_second) as f32).collect();
        let channel = |property, values: Arc<[f32]>| Channel {
            node,
            property,
            track: Track { interpolation: Interpolation::Linear, times: times.clone(), values },
        };
        let poses = || self.poses.iter();
        [
            channel(Property::Translation, poses().flat_map(|pose| pose.translation.as_vec3().to_array()).collect()),
            channel(Property::Rotation, poses().flat_map(|pose| pose.rotation.as_quat().to_array()).collect()),
            channel(Property::Scale, poses().flat_map(|pose| pose.scale.as_vec3().to_array()).collect()),
        ]
    }
}
