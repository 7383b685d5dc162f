//! The axis systems in which other tools store vectors. "Source" axes are glTF's and Houdini's.

use glam::{Quat, Vec3};

vatforge_core::choice! {
    /// The axes in which an export's textures hold vectors.
    #[non_exhaustive]
    Axes {
        /// Right-handed, Y up, like glTF.
        Houdini,
        /// Left-handed, Y up.
        Unity,
        /// Left-handed, Z up.
        Unreal,
        /// Right-handed, Z up.
        Blender,
    }
}

impl Axes {
    pub(crate) const ALL: [Self; 4] = [Self::Unreal, Self::Unity, Self::Houdini, Self::Blender];

    /// As Labs names them in its JSON.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Houdini => "Right-Handed Y-Up",
            Self::Unity => "Left-Handed Y-Up",
            Self::Unreal => "Left-Handed Z-Up",
            Self::Blender => "Right-Handed Z-Up",
        }
    }

    /// Units per metre in the Labs preset that uses these axes.
    pub(crate) fn preset_units(self) -> f32 {
        if self == Self::Unreal { 100.0 } else { 1.0 }
    }

    pub(crate) fn store(self, v: Vec3) -> Vec3 {
        match self {
            Self::Houdini => v,
            Self::Unity => Vec3::new(-v.x, v.y, v.z),
            Self::Unreal => Vec3::new(v.x, v.z, v.y),
            Self::Blender => Vec3::new(v.x, -v.z, v.y),
        }
    }

    pub(crate) fn load(self, v: Vec3) -> Vec3 {
        if self == Self::Blender { Vec3::new(v.x, v.z, -v.y) } else { self.store(v) }
    }

    /// A mirror negates the vector part. What Labs does for right-handed Z-up is not a change of basis, but it is what
    /// the files hold.
    pub(crate) fn store_rotation(self, q: Quat) -> Quat {
        match self {
            Self::Houdini => q,
            Self::Unity | Self::Unreal => Quat::from_vec4((-self.store(q.xyz())).extend(q.w)),
            Self::Blender => Quat::from_xyzw(q.x, q.z, -q.y, q.w),
        }
    }

    pub(crate) fn load_rotation(self, q: Quat) -> Quat {
        if self == Self::Blender { Quat::from_xyzw(q.x, -q.z, q.y, q.w) } else { self.store_rotation(q) }
    }
}

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const UNIT: Self = Self { min: Vec3::ZERO, max: Vec3::ONE };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    pub fn cube(min: f32, max: f32) -> Self {
        Self { min: Vec3::splat(min), max: Vec3::splat(max) }
    }

    pub fn with(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// For changes of axes and units; a negated axis swaps its ends.
    pub fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self::around([self.min, self.max].map(change))
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn extent(self) -> Vec3 {
        self.max - self.min
    }

    pub fn holds(self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn encloses(self, other: Self) -> bool {
        self.holds(other.min) && self.holds(other.max)
    }

    /// The point at these shares of the box.
    pub fn at(self, shares: Vec3) -> Vec3 {
        self.min + shares * self.extent()
    }

    pub fn shares_of(self, point: Vec3) -> Vec3 {
        (point - self.min) / self.extent()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_stores_what_its_preset_does_and_loads_it_back() {
        let (v, q) = (Vec3::new(1.0, 2.0, 3.0), Quat::from_xyzw(1.0, 2.0, 3.0, 4.0));
        for (axes, vector, rotation) in [
            (Axes::Houdini, [1.0, 2.0, 3.0], [1.0, 2.0, 3.0, 4.0]),
            (Axes::Unity, [-1.0, 2.0, 3.0], [1.0, -2.0, -3.0, 4.0]),
            (Axes::Unreal, [1.0, 3.0, 2.0], [-1.0, -3.0, -2.0, 4.0]),
            (Axes::Blender, [1.0, -3.0, 2.0], [1.0, 3.0, -2.0, 4.0]),
        ] {
            assert_eq!((axes.store(v).to_array(), axes.store_rotation(q).to_array()), (vector, rotation));
        }
        for axes in Axes::ALL {
            assert_eq!((axes.load(axes.store(v)), axes.load_rotation(axes.store_rotation(q))), (v, q));
        }
    }
}
