//! One set of points, primitives and attributes: a file's own, or one that its packed primitives draw.

use std::sync::Arc;

use vatforge_core::{Context, Error, Result};

use crate::attribute::Stored;
use crate::groups::Group;
use crate::primitives::Primitives;
use crate::value::{Value, damaged};
use crate::{MAX_ELEMENTS, Numbers, Owner, Strings};

/// Every index in it is in range.
#[derive(Debug)]
pub struct Detail {
    pub points: Vec<[f32; 3]>,
    pub(crate) vertex_points: Vec<u32>,
    pub(crate) primitives: Primitives,
    pub(crate) groups: Vec<Group>,
    pub(crate) look: Look,
    attributes: Vec<Stored>,
}

/// The attributes that say how faces are drawn and what they are called.
#[derive(Debug, Default)]
pub(crate) struct Look {
    pub normals: Option<Numbers<f32>>,
    pub uvs: Option<Numbers<f32>>,
    pub colors: Option<Numbers<f32>>,
    pub alphas: Option<Numbers<f32>>,
    pub names: Option<Strings>,
    pub materials: Option<Strings>,
}

/// One vertex, and the primitive that it is in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub vertex: usize,
    pub primitive: usize,
}

impl Detail {
    /// Takes what it needs out of the record.
    pub(crate) fn parse(record: &mut Value) -> Result<Self> {
        let count = |key: &str| {
            let count = record.required(key)?.count()?;
            let cause = || format!("its {key} of {count} is over the limit of {MAX_ELEMENTS}");
            if count > MAX_ELEMENTS { Err(Error::new(cause(), "split or simplify the model")) } else { Ok(count) }
        };
        let [point_count, vertex_count, primitive_count] =
            [count("pointcount")?, count("vertexcount")?, count("primitivecount")?];
        let vertex_points: Vec<u32> = match vertex_count {
            0 => Vec::new(),
            _ => record.required("topology")?.required("pointref")?.required("indices")?.numbers()?,
        };
        if vertex_points.len() != vertex_count || vertex_points.iter().any(|&point| point as usize >= point_count) {
            return Err(damaged(format!("its {vertex_count} vertices do not each name one of {point_count} points")));
        }
        let primitives = Primitives::parse(&record.take("primitives"), vertex_count)?;
        if primitives.count != primitive_count {
            return Err(damaged(format!("it declares {primitive_count} primitives, and holds {}", primitives.count)));
        }
        let groups = record.take("primitivegroups").items().iter().map(Group::parse).collect::<Result<_>>()?;
        let attributes = stored_attributes(record.take("attributes"), [vertex_count, point_count, primitive_count])?;
        let mut detail =
            Self { points: Vec::new(), vertex_points, primitives, groups, look: Look::default(), attributes };
        detail.points = match detail.floats_on(Owner::Point, "P")? {
            Some(positions) => (0..point_count).map(|point| positions.triple(point)).collect(),
            None if point_count == 0 => Vec::new(),
            None => return Err(damaged("its points have no P")),
        };
        detail.look = Look {
            normals: detail.floats("N")?.filter(|normals| normals.size == 3),
            uvs: detail.floats("uv")?,
            colors: detail.floats("Cd")?.filter(|colors| colors.size >= 3),
            alphas: detail.floats("Alpha")?,
            names: detail.strings("name")?,
            materials: detail.strings("shop_materialpath")?,
        };
        Ok(detail)
    }

    /// An attribute such as `v`, `pscale` or `orient`, on whichever owner Houdini would take it from.
    pub fn floats(&self, name: &str) -> Result<Option<Numbers<f32>>> {
        let found = self.attributes.iter().find(|stored| stored.is(name, "numeric"));
        found.map_or(Ok(None), |stored| self.floats_on(stored.owner, name))
    }

    pub fn floats_on(&self, owner: Owner, name: &str) -> Result<Option<Numbers<f32>>> {
        self.numeric(owner, name).map(|stored| stored.numbers("values").at(name)).transpose()
    }

    /// An attribute of whole numbers such as `id`, which a float32 would round.
    pub fn doubles_on(&self, owner: Owner, name: &str) -> Result<Option<Numbers<f64>>> {
        self.numeric(owner, name).map(|stored| stored.numbers("values").at(name)).transpose()
    }

    /// The names of the attributes that hold numbers.
    pub fn numeric_names(&self) -> impl Iterator<Item = &str> {
        self.attributes
            .iter()
            .filter_map(|stored| stored.header.get("name")?.text().filter(|name| stored.is(name, "numeric")))
    }

    fn numeric(&self, owner: Owner, name: &str) -> Option<&Stored> {
        self.attributes.iter().find(|stored| stored.owner == owner && stored.is(name, "numeric"))
    }

    /// Text says what a primitive is, so the primitives' attribute comes before any other of that name.
    pub fn strings(&self, name: &str) -> Result<Option<Strings>> {
        let named = self.attributes.iter().filter(|stored| stored.is(name, "string"));
        named.min_by_key(|stored| stored.owner != Owner::Primitive).map(|stored| stored.strings().at(name)).transpose()
    }

    /// The points that no primitive uses, such as particles.
    pub fn loose_points(&self) -> Vec<u32> {
        let mut is_used = vec![false; self.points.len()];
        self.vertex_points.iter().for_each(|&point| is_used[point as usize] = true);
        (0..).zip(is_used).filter(|(_, is_used)| !is_used).map(|(point, _)| point).collect()
    }

    /// Which of an owner's elements is at a place.
    pub(crate) fn element(&self, owner: Owner, place: Place) -> usize {
        match owner {
            Owner::Vertex => place.vertex,
            Owner::Point => self.vertex_points[place.vertex] as usize,
            Owner::Primitive => place.primitive,
            Owner::Detail => 0,
        }
    }

    pub(crate) fn text_at(&self, strings: Option<&Strings>, place: Place) -> Option<Arc<str>> {
        strings.and_then(|strings| strings.get(self.element(strings.owner, place))).cloned()
    }

    /// The names of the groups that a primitive is in.
    pub(crate) fn groups_of(&self, primitive: usize) -> impl Iterator<Item = Arc<str>> {
        self.groups.iter().filter(move |group| group.contains(primitive)).map(|group| group.name.clone())
    }
}

/// In the order of [`Owner`].
fn stored_attributes(mut lists: Value, [vertices, points, primitives]: [usize; 3]) -> Result<Vec<Stored>> {
    let owners = [
        ("vertexattributes", Owner::Vertex, vertices),
        ("pointattributes", Owner::Point, points),
        ("primitiveattributes", Owner::Primitive, primitives),
        ("globalattributes", Owner::Detail, 1),
    ];
    let mut attributes = Vec::new();
    for (key, owner, count) in owners {
        for entry in lists.take(key).into_items() {
            let parts = <[Value; 2]>::try_from(entry.into_items());
            let [header, body] = parts.map_err(|_| damaged("an attribute is not a header and a body"))?;
            attributes.push(Stored { owner, count, header, body });
        }
    }
    Ok(attributes)
}
