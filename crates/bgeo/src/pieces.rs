//! Unpacks a file into meshes, each with the transform that places it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DVec3, Vec3};
use vatforge_core::{Error, Result, excerpt};

use crate::detail::Place;
use crate::instancing::Instancing;
use crate::mesh::first_place;
use crate::primitives::{Face, Fragment, Packed};
use crate::value::damaged;
use crate::{Detail, Geometry, MAX_NESTING, MAX_PIECES, Mesh, Numbers, Owner};

/// All that a file draws.
#[derive(Debug, Default)]
pub struct Contents {
    pub pieces: Vec<Piece>,
    /// How many primitives there are of each type that is not read.
    pub skipped: BTreeMap<String, usize>,
}

/// The file's own faces, or those of one packed primitive.
#[derive(Debug, Clone)]
pub struct Piece {
    /// Copies of the same packed geometry share this.
    pub mesh: Arc<Mesh>,
    pub packing: Packing,
}

/// What a mesh gets from the packed primitives that it is inside. The file's own faces have the default.
#[derive(Debug, Clone, Default)]
pub struct Packing {
    /// Tells the piece from the others, and is the same on each frame.
    pub key: String,
    /// Whether the key has to count primitives, because they lack a `name` or `id` of their own.
    pub is_known_by_order: bool,
    /// The innermost name.
    pub name: Option<Arc<str>>,
    /// The names and groups of the packed primitives.
    pub labels: Vec<Arc<str>>,
    /// From the mesh to the world.
    pub transform: DAffine3,
    /// The point of the mesh's space that it turns about.
    pub pivot: DVec3,
    /// Its `w`: the axis that it spins about in the world, as long as its radians a second.
    pub spin: Option<DVec3>,
    pub is_hidden: bool,
    pub color: Option<[f32; 3]>,
    pub alpha: Option<[f32; 3]>,
    pub material: Option<Arc<str>>,
}

impl Geometry {
    pub fn unpack(&self) -> Result<Contents> {
        let mut unpacker = Unpacker::default();
        unpacker.add_detail(self, &self.detail, &Packing::default(), 0)?;
        Ok(unpacker.contents)
    }
}

#[derive(Default)]
struct Unpacker {
    contents: Contents,
    visits: usize,
    /// Each under the address of its detail.
    meshes: HashMap<(usize, Option<Fragment>), Option<Arc<Mesh>>>,
    /// The faces that have each value of an attribute, under the address of the detail and the attribute's name.
    fragments: HashMap<(usize, Arc<str>), FacesByName>,
    scratch: Vec<u32>,
}

type FacesByName = HashMap<Arc<str>, Vec<Face>>;

impl Unpacker {
    fn add_detail(&mut self, file: &Geometry, detail: &Arc<Detail>, outer: &Packing, depth: usize) -> Result<()> {
        self.add_mesh(detail, None, outer)?;
        for (kind, count) in &detail.primitives.others {
            *self.contents.skipped.entry(kind.clone()).or_default() += count;
        }
        let packed = &detail.primitives.packed;
        if packed.is_empty() {
            return Ok(());
        }
        self.visits += packed.len();
        if self.visits > MAX_PIECES || depth >= MAX_NESTING {
            let cause = format!("it has over {MAX_PIECES} packed primitives, or nests them over {MAX_NESTING} deep");
            return Err(Error::new(cause, "unpack or merge the pieces that move together"));
        }
        let mut placer = Placer::new(detail)?;
        for packed in packed {
            let missing = || damaged(format!("packed primitive {} draws geometry that is missing", packed.primitive));
            let inner = file.embedded.get(&packed.embedded).ok_or_else(missing)?;
            let packing = placer.packing(packed, outer);
            match &packed.fragment {
                Some(fragment) => self.add_mesh(inner, Some(fragment), &packing)?,
                None => self.add_detail(file, inner, &packing, depth + 1)?,
            }
        }
        Ok(())
    }

    fn add_mesh(&mut self, detail: &Arc<Detail>, fragment: Option<&Fragment>, packing: &Packing) -> Result<()> {
        let key = (Arc::as_ptr(detail).addr(), fragment.cloned());
        if !self.meshes.contains_key(&key) {
            let faces = match fragment {
                Some(fragment) => self.faces_of(detail, fragment)?,
                None => drawn_faces(detail).collect(),
            };
            if fragment.is_some() && faces.is_empty() {
                *self.contents.skipped.entry("fragment without polygons".into()).or_default() += 1;
            }
            let mesh = (!faces.is_empty()).then(|| Arc::new(Mesh::new(detail, faces, &mut self.scratch)));
            self.meshes.insert(key.clone(), mesh);
        }
        self.contents.pieces.extend(self.meshes[&key].clone().map(|mesh| Piece { mesh, packing: packing.clone() }));
        Ok(())
    }

    fn faces_of(&mut self, detail: &Arc<Detail>, fragment: &Fragment) -> Result<Vec<Face>> {
        let key = (Arc::as_ptr(detail).addr(), fragment.attribute.clone());
        if !self.fragments.contains_key(&key) {
            self.fragments.insert(key.clone(), faces_by_name(detail, &fragment.attribute)?);
        }
        Ok(self.fragments[&key].get(&fragment.name).cloned().unwrap_or_default())
    }
}

fn drawn_faces(detail: &Detail) -> impl Iterator<Item = Face> {
    detail.primitives.faces.iter().copied().filter(|face| face.size >= 3)
}

/// The attribute that tells fragments apart holds text, or whole numbers.
fn faces_by_name(detail: &Detail, attribute: &str) -> Result<FacesByName> {
    let strings = detail.strings(attribute)?;
    let numbers = detail.doubles_on(Owner::Primitive, attribute)?.or(detail.doubles_on(Owner::Point, attribute)?);
    if strings.is_none() && numbers.is_none() {
        return Err(damaged(format!("its fragments go by the attribute {}, which is missing", excerpt(attribute))));
    }
    let mut faces = FacesByName::default();
    for face in drawn_faces(detail) {
        let place = first_place(detail, face);
        let name = match &numbers {
            Some(numbers) => numbers.get(detail.element(numbers.owner, place))[0].to_string().into(),
            None => detail.text_at(strings.as_ref(), place).unwrap_or_default(),
        };
        faces.entry(name).or_default().push(face);
    }
    Ok(faces)
}

/// Works out what each packed primitive of one detail gives to its contents.
struct Placer<'a> {
    detail: &'a Detail,
    instancing: Option<Instancing>,
    ids: Option<Numbers<f64>>,
    spins: Option<Numbers<f32>>,
    /// How many primitives have had each name and id.
    seen: HashMap<String, usize>,
}

impl<'a> Placer<'a> {
    fn new(detail: &'a Detail) -> Result<Self> {
        let follows_points = detail.primitives.packed.iter().any(|packed| packed.follows_point);
        Ok(Self {
            detail,
            instancing: follows_points.then(|| Instancing::of(detail)).transpose()?,
            ids: detail.doubles_on(Owner::Point, "id")?,
            spins: detail.floats_on(Owner::Point, "w")?.filter(|spins| spins.size == 3),
            seen: HashMap::default(),
        })
    }

    fn packing(&mut self, packed: &Packed, outer: &Packing) -> Packing {
        let (detail, look) = (self.detail, &self.detail.look);
        let place = Place { vertex: packed.vertex, primitive: packed.primitive };
        let point = detail.element(Owner::Point, place);
        let triple = |attribute: &Option<Numbers<f32>>| {
            attribute.as_ref().map(|attribute| attribute.triple(detail.element(attribute.owner, place)))
        };
        let name = detail.text_at(look.names.as_ref(), place);
        let name = name.or_else(|| packed.fragment.as_ref().map(|fragment| fragment.name.clone()));
        let id = self.ids.as_ref().map(|ids| ids.get(point)[0] as i64);
        let identity = format!("{name:?}{id:?}");
        let repeats = *self.seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let instancing = self.instancing.as_ref().filter(|_| packed.follows_point);
        let transform = DAffine3::from_translation(Vec3::from(detail.points[point]).as_dvec3())
            * instancing.map_or(DAffine3::IDENTITY, |instancing| instancing.at(point))
            * DAffine3::from_mat3(packed.transform)
            * DAffine3::from_translation(-packed.pivot);
        let spin = triple(&self.spins).map(|spin| outer.transform.matrix3 * Vec3::from(spin).as_dvec3());
        Packing {
            key: format!("{}/{identity}{repeats}", outer.key),
            is_known_by_order: outer.is_known_by_order || repeats > 0,
            labels: outer.labels.iter().cloned().chain(name.clone()).chain(detail.groups_of(place.primitive)).collect(),
            name: name.or_else(|| outer.name.clone()),
            transform: outer.transform * transform,
            pivot: packed.pivot,
            spin: spin.or(outer.spin),
            is_hidden: outer.is_hidden || packed.is_hidden,
            color: triple(&look.colors).or(outer.color),
            alpha: triple(&look.alphas).or(outer.alpha),
            material: detail.text_at(look.materials.as_ref(), place).or_else(|| outer.material.clone()),
        }
    }
}
