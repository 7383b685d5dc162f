//! A detail's primitives, sorted into faces, packed primitives and the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use vatforge_core::{Context, Result};

use crate::MAX_ELEMENTS;
use crate::value::{Value, damaged};

#[derive(Debug, Default)]
pub(crate) struct Primitives {
    pub count: usize,
    pub faces: Vec<Face>,
    /// The vertices of all the faces, end to end.
    pub corners: Vec<u32>,
    pub packed: Vec<Packed>,
    /// How many there are of each type that is not read.
    pub others: BTreeMap<String, usize>,
}

/// A polygon, or one of the polygons of a soup.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Face {
    pub primitive: u32,
    pub first_corner: u32,
    pub size: u32,
}

#[derive(Debug)]
pub(crate) struct Packed {
    pub primitive: usize,
    pub vertex: usize,
    /// The key of the detail that it draws.
    pub embedded: Arc<str>,
    pub fragment: Option<Fragment>,
    pub pivot: DVec3,
    pub transform: DMat3,
    /// Whether its point's `orient`, `pscale` and the like apply too.
    pub follows_point: bool,
    pub is_hidden: bool,
}

/// A fragment draws only the faces whose `attribute` is `name`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fragment {
    pub attribute: Arc<str>,
    pub name: Arc<str>,
}

/// Looks up one field of one primitive.
type Fields<'a, 'v> = &'a dyn Fn(&str) -> Option<&'v Value>;

impl Primitives {
    pub fn parse(list: &Value, vertex_count: usize) -> Result<Self> {
        let mut all = Self::default();
        for entry in list.items() {
            all.add_entry(entry, vertex_count).map_err(|error| error.at(format_args!("primitive {}", all.count)))?;
        }
        let mut used = all.corners.iter().map(|&vertex| vertex as usize).chain(all.packed.iter().map(|it| it.vertex));
        match used.find(|&vertex| vertex >= vertex_count) {
            Some(vertex) => Err(damaged(format!("a primitive names vertex {vertex}, but there are {vertex_count}"))),
            None => Ok(all),
        }
    }

    fn add_entry(&mut self, entry: &Value, vertex_count: usize) -> Result<()> {
        let [header, body] = entry.items() else { return Err(damaged("it is not a header and a body")) };
        // Binary files abbreviate the names of the runs, and of their fields.
        let field = |long, short| body.get(long).or_else(|| body.get(short));
        match (header.required("type")?.text().unwrap_or_default(), field("nprimitives", "n_p")) {
            ("run", _) => self.add_run(header, body),
            ("Polygon_run" | "p_r", Some(count)) => {
                let first = field("startvertex", "s_v").ok_or_else(|| damaged("a run has no first vertex"))?.count()?;
                let repeats = match (field("nvertices_rle", "r_v"), field("nvertices", "n_v")) {
                    (Some(pairs), _) => pairs.numbers()?,
                    (None, Some(sizes)) => sizes.numbers::<u32>()?.into_iter().flat_map(|size| [size, 1]).collect(),
                    (None, None) => Vec::new(),
                };
                self.add_polygon_run(first, repeats.as_chunks().0, count.count()?, vertex_count)
            }
            (kind, Some(count)) => {
                let is_curves = matches!(kind, "PolygonCurve_run" | "c_r");
                self.skip(if is_curves { "open polygon" } else { kind.trim_end_matches("_run") }, count.count()?);
                Ok(())
            }
            (kind, None) => self.add(kind, &|key| body.get(key)),
        }
    }

    /// The header names the fields that each primitive lists, and holds those that they share.
    fn add_run(&mut self, header: &Value, body: &Value) -> Result<()> {
        let kind = header.required("runtype")?.text().unwrap_or_default();
        let varying = header.required("varyingfields")?.items();
        let uniform = header.get("uniformfields");
        for row in body.items() {
            let row = row.unpacked();
            let field = |key: &str| match varying.iter().position(|name| name.text() == Some(key)) {
                Some(place) => row.get(place),
                None => uniform?.get(key),
            };
            self.add(kind, &field)?;
        }
        Ok(())
    }

    /// Each of `repeats` is a size, and how many polygons in a row have it.
    fn add_polygon_run(&mut self, first: usize, repeats: &[[u32; 2]], count: usize, vertex_count: usize) -> Result<()> {
        let total = |of: fn(u64, u64) -> u64| {
            repeats.iter().map(|&[size, times]| of(size.into(), times.into())).fold(0, u64::saturating_add)
        };
        let corners = total(|size, times| size * times);
        let room = vertex_count.saturating_sub(first.max(self.corners.len()));
        if total(|_, times| times) != count as u64 || corners > room as u64 || self.count + count > MAX_ELEMENTS {
            return Err(damaged(format!("a run of {count} polygons does not fit its sizes or the vertices")));
        }
        let mut first_corner = self.corners.len() as u32;
        self.corners.extend(first as u32..first as u32 + corners as u32);
        for size in repeats.iter().flat_map(|&[size, times]| std::iter::repeat_n(size, times as usize)) {
            self.faces.push(Face { primitive: self.count as u32, first_corner, size });
            first_corner += size;
            self.count += 1;
        }
        Ok(())
    }

    fn add(&mut self, kind: &str, field: Fields<'_, '_>) -> Result<()> {
        let required = |key: &str| field(key).ok_or_else(|| damaged(format!("it has no \"{key}\"")));
        match kind {
            "Poly" if field("closed").and_then(Value::number) == Some(0.0) => self.skip("open polygon", 1),
            "Poly" => {
                self.add_face(&required("vertex")?.numbers()?);
                self.count += 1;
            }
            "PolySoup" => self.add_soup(required("polyinfo")?)?,
            "PackedGeometry" | "PackedFragment" => {
                let parameters = required("parameters")?;
                let text = |key| parameters.required(key).map(|value| value.text().unwrap_or_default().into());
                let fragment = || Ok(Fragment { attribute: text("attribute")?, name: text("name")? });
                let transform = field("transform").map(Value::fixed).transpose().at("transform")?;
                self.packed.push(Packed {
                    primitive: self.count,
                    vertex: required("vertex")?.count()?,
                    embedded: text("embedded")?,
                    fragment: (kind == "PackedFragment").then(fragment).transpose()?,
                    pivot: field("pivot").map(Value::fixed).transpose().at("pivot")?.unwrap_or_default().into(),
                    transform: transform.map_or(DMat3::IDENTITY, |rows| DMat3::from_cols_array(&rows)),
                    follows_point: parameters.get("pointinstancetransform").and_then(Value::number) == Some(1.0),
                    is_hidden: field("viewportlod").and_then(Value::text) == Some("hidden"),
                });
                self.count += 1;
            }
            _ => self.skip(kind, 1),
        }
        Ok(())
    }

    /// A soup lists sizes, how many polygons in a row have each, and then their vertices.
    fn add_soup(&mut self, polygons: &Value) -> Result<()> {
        let [sizes, repeats, vertices] = polygons.items() else { return Err(damaged("a soup lacks its polygons")) };
        let vertices: Vec<u32> = vertices.numbers()?;
        let mut rest = &vertices[..];
        for (size, times) in sizes.numbers::<u32>()?.into_iter().zip(repeats.numbers::<u32>()?) {
            let corners = rest.split_off(..(size as usize).saturating_mul(times as usize));
            let corners = corners.ok_or_else(|| damaged("a soup has too few vertices"))?;
            corners.chunks(size.max(1) as usize).for_each(|face| self.add_face(face));
        }
        self.count += 1;
        Ok(())
    }

    fn add_face(&mut self, vertices: &[u32]) {
        let first_corner = self.corners.len() as u32;
        self.faces.push(Face { primitive: self.count as u32, first_corner, size: vertices.len() as u32 });
        self.corners.extend(vertices);
    }

    fn skip(&mut self, kind: &str, count: usize) {
        *self.others.entry(kind.to_owned()).or_default() += count;
        self.count += count;
    }

    pub fn vertices_of(&self, face: Face) -> &[u32] {
        &self.corners[face.first_corner as usize..][..face.size as usize]
    }
}
