//! A prim's stack of transform operations.

use glam::{DAffine3, DQuat, DVec3};
use vatforge_core::{Context, Error, Result, excerpt};

use super::attribute::Attribute;
use super::clock::{Clock, merged};
use super::motion::{Motion, Placement};
use super::prim::Prim;
use super::values::{Numbers, affine};
use crate::animation::unit;
use crate::limits;

const RESET: &str = "!resetXformStack!";
/// USD ignores the transform of a prim that has no type, or one of these.
const NOT_PLACED: [&str; 2] = ["", "Scope"];

pub(super) struct Stack {
    operations: Vec<Operation>,
    /// Whether the parent's transform is ignored.
    pub resets: bool,
}

struct Operation {
    kind: String,
    is_inverted: bool,
    attribute: Attribute,
}

impl Stack {
    pub fn read(prim: &Prim) -> Result<Self> {
        let is_placed = !NOT_PLACED.contains(&&*prim.kind);
        let order = if is_placed { prim.constant::<Vec<String>>("xformOpOrder")? } else { None }.unwrap_or_default();
        let reset = order.iter().rposition(|name| name == RESET);
        let operation = |name: &String| {
            let attribute = name.trim_start_matches("!invert!");
            let kind = attribute.split(':').nth(1).unwrap_or_default().to_owned();
            Ok(Operation { kind, is_inverted: attribute != name, attribute: prim.attribute(attribute)? })
        };
        let operations = order[reset.map_or(0, |at| at + 1)..].iter().map(operation);
        Ok(Self { operations: operations.collect::<Result<_>>()?, resets: reset.is_some() })
    }

    pub fn placement(&self, clock: Clock) -> Result<Placement> {
        let keyed = || self.operations.iter().filter(|operation| operation.attribute.is_keyed());
        // An angle can go all the way round between two samples, so every frame gets a key.
        let times = clock.with_frames(&merged(keyed().flat_map(|operation| operation.attribute.times.clone())))?;
        let first = self.matrix(times.first().copied().unwrap_or(0.0))?;
        let matrices = times.iter().map(|&time| self.matrix(time)).collect::<Result<Vec<_>>>()?;
        limits::check_magnitude(matrices.iter().chain([&first]).flat_map(DAffine3::to_cols_array), "its transform")?;
        let is_curved = keyed().any(|operation| operation.attribute.is_spline());
        if matrices.iter().all(|matrix| *matrix == first) && !is_curved {
            return Ok(Placement::Still(first));
        }
        // USD blends matrices number by number, which shrinks a part that turns. Between frames, it stays rigid here.
        let is_recorded = keyed().any(|operation| operation.kind == "transform");
        let mut motion = Motion::default();
        for (time, matrix) in times.into_iter().zip(matrices) {
            if is_recorded {
                motion.push(time, &matrix);
            } else {
                motion.follow(time, &matrix, &|time| self.matrix(time))?;
            }
        }
        Ok(Placement::Moving(motion))
    }

    fn matrix(&self, time: f64) -> Result<DAffine3> {
        self.operations.iter().try_fold(DAffine3::IDENTITY, |outer, operation| {
            let Some(Numbers(parts)) = operation.attribute.at(time)? else { return Ok(outer) };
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
        ("orient", [], &[x, y, z, w]) => DAffine3::from_quat(unit(DQuat::from_xyzw(x, y, z, w))),
        ("transform", [], _) => affine(parts.try_into().ok()?),
        _ => return None,
    })
}
