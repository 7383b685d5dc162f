//! A transform, which is a stack of operations.

use glam::{DAffine3, DMat4, DVec3};
use vatforge_core::{Error, Result};

use crate::ogawa::damaged;
use crate::{Object, Property};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operation {
    Scale,
    Translate,
    AxisAngle,
    Matrix,
    /// A turn about X, Y or Z.
    Rotate(usize),
}

impl Operation {
    /// The low four bits only say what the operation was for in its tool, such as a pivot.
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code >> 4 {
            0 => Self::Scale,
            1 => Self::Translate,
            2 => Self::AxisAngle,
            3 => Self::Matrix,
            kind @ 4..=6 => Self::Rotate(kind as usize - 4),
            kind => return Err(damaged(format!("{kind} is not a transform operation"))),
        })
    }

    fn value_count(self) -> usize {
        match self {
            Self::Scale | Self::Translate => 3,
            Self::AxisAngle => 4,
            Self::Matrix => 16,
            Self::Rotate(_) => 1,
        }
    }

    fn matrix(self, values: &[f64]) -> DAffine3 {
        match self {
            Self::Scale => DAffine3::from_scale(DVec3::from_slice(values)),
            Self::Translate => DAffine3::from_translation(DVec3::from_slice(values)),
            Self::AxisAngle => (DVec3::from_slice(values).try_normalize())
                .map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, values[3].to_radians())),
            Self::Matrix => DAffine3::from_mat4(DMat4::from_cols_slice(values)),
            Self::Rotate(axis) => DAffine3::from_axis_angle(DVec3::AXES[axis], values[0].to_radians()),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Xform {
    /// Without this, it is in world space whatever is above it.
    pub inherits: bool,
    /// The outermost comes first.
    operations: Vec<Operation>,
    values: Option<Property>,
}

impl Xform {
    pub fn of(object: &Object) -> Result<Self> {
        let mut xform = Self { inherits: true, operations: Vec::new(), values: None };
        let Some(schema) = object.properties()?.compound(".xform")? else { return Ok(xform) };
        if let Some(inherits) = schema.property(".inherits")? {
            let at = |sample| inherits.indices(sample).map(|flags| flags != [0]);
            xform.inherits = at(0)?;
            for sample in inherits.changes() {
                if at(sample)? != xform.inherits {
                    return Err(Error::new(
                        format!("the transform starts or stops following its parent at sample {}", sample + 1),
                        "export it in world space, or with the hierarchy flattened",
                    ));
                }
            }
        }
        if let (Some(codes), Some(values)) = (schema.property(".ops")?, schema.property(".vals")?) {
            xform.operations = codes.indices(0)?.into_iter().map(Operation::from_code).collect::<Result<_>>()?;
            xform.values = Some(values);
        }
        Ok(xform)
    }

    /// Each sample's time in seconds. A transform that never changes has none.
    pub fn times(&self) -> Result<Vec<f64>> {
        self.values.as_ref().filter(|values| !values.is_constant()).map_or(Ok(Vec::new()), Property::times)
    }

    /// The numbers of all the operations, end to end.
    pub fn values(&self, sample: usize) -> Result<Vec<f64>> {
        let values = self.values.as_ref().map_or(Ok(Vec::new()), |values| values.doubles(sample))?;
        let needed: usize = self.operations.iter().map(|operation| operation.value_count()).sum();
        if values.len() != needed {
            return Err(damaged(format!("a transform needs {needed} numbers, and has {}", values.len())));
        }
        Ok(values)
    }

    /// Which of the values are angles, in degrees.
    pub fn angles(&self) -> impl Iterator<Item = usize> {
        let mut end = 0;
        self.operations.iter().filter_map(move |operation| {
            end += operation.value_count();
            matches!(operation, Operation::AxisAngle | Operation::Rotate(_)).then(|| end - 1)
        })
    }

    /// `values` are those of a sample, or a blend of two.
    pub fn matrix(&self, mut values: &[f64]) -> DAffine3 {
        self.operations.iter().fold(DAffine3::IDENTITY, |outer, operation| {
            let own;
            (own, values) = values.split_at(operation.value_count());
            outer * operation.matrix(own)
        })
    }
}
