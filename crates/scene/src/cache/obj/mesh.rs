//! Everything in one OBJ file.

use std::collections::HashMap;

use vatforge_core::{Error, Result};

use super::text::{color, index, number, statements, vector, words};
use crate::cache::polygons::{Corner, Face, Polygons};
use crate::{Ragged, limits};

const UNITS: [(&str, f64); 5] =
    [("millimeters", 0.001), ("centimeters", 0.01), ("meters", 1.0), ("inches", 0.0254), ("feet", 0.3048)];

#[derive(Default)]
pub(super) struct Mesh {
    pub polygons: Polygons,
    /// Metres in a unit, where the file says.
    pub unit: Option<f64>,
    pub libraries: Vec<String>,
    pub material_names: Vec<String>,
    pub loose_elements: usize,
    pub point_colors: Vec<Option<[f32; 3]>>,
}

struct Indices {
    point: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

struct Parser {
    mesh: Mesh,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    colors: Vec<Option<[f32; 3]>>,
    faces: Ragged<Indices>,
    materials: HashMap<String, usize>,
    current: Face,
}

pub(super) fn parse(text: &str) -> Result<Mesh> {
    let mut parser = Parser {
        mesh: Mesh { unit: declared_unit(text), ..Mesh::default() },
        uvs: Vec::new(),
        normals: Vec::new(),
        colors: Vec::new(),
        faces: Ragged::default(),
        materials: HashMap::new(),
        // Simulation tools often write neither normals nor groups, and mean a smooth surface.
        current: Face { material: None, smoothing: Some(1) },
    };
    statements(text, |keyword, rest| parser.statement(keyword, rest))?;
    parser.finish()
}

/// Maya opens with "# This file uses centimeters as units for non-parametric coordinates."
fn declared_unit(text: &str) -> Option<f64> {
    let word = text.trim_start().strip_prefix("# This file uses ")?.split(' ').next()?;
    UNITS.iter().find(|(name, _)| *name == word).map(|(_, metres)| *metres)
}

impl Parser {
    fn statement(&mut self, keyword: &str, rest: &str) -> Result<()> {
        let mut words = words(rest);
        match keyword {
            "v" => {
                self.mesh.polygons.points.push(vector(&mut words)?);
                self.colors.push(color(words)?);
                limits::check(self.colors.len(), limits::VERTICES, "vertices")?;
            }
            "vt" => {
                let mut next = || words.next().map_or(Ok(0.0), number);
                self.uvs.push([next()?, next()?]);
            }
            // A collapsed face has a normal of NaN, and then one is computed.
            "vn" => self.normals.push(vector(&mut words).unwrap_or_default()),
            "f" | "fo" => {
                let corners = words.map(|word| self.corner(word)).collect::<Result<Vec<_>>>()?;
                self.mesh.loose_elements += usize::from(corners.len() < 3);
                self.faces.push(corners);
                self.mesh.polygons.faces.push(self.current);
                limits::check(self.faces.items().len() / 3, limits::TRIANGLES, "triangles")?;
            }
            "s" => {
                self.current.smoothing = match words.next() {
                    None | Some("off" | "0") => None,
                    Some(group) => group.parse().ok().or(Some(1)),
                }
            }
            "usemtl" if rest.is_empty() => self.current.material = None,
            "usemtl" => {
                let names = &mut self.mesh.material_names;
                self.current.material = Some(*self.materials.entry(rest.to_owned()).or_insert_with(|| {
                    names.push(rest.to_owned());
                    names.len() - 1
                }));
                limits::check(names.len(), limits::PARTS, "materials")?;
            }
            "mtllib" if !rest.is_empty() => self.mesh.libraries.push(rest.to_owned()),
            "l" | "p" | "curv" | "surf" | "bsp" | "bzp" | "cdc" | "cdp" => self.mesh.loose_elements += 1,
            "call" | "csh" => {
                let cause = format!("its {keyword} statement takes geometry from another file or a program");
                return Err(Error::new(cause, "export the whole mesh into one OBJ file"));
            }
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Indices> {
        let mut fields = word.split('/');
        let point = index(fields.next().unwrap_or(word), self.mesh.polygons.points.len())?;
        let mut optional = |known| {
            fields.next().filter(|field| !matches!(*field, "" | "0")).map(|field| index(field, known)).transpose()
        };
        Ok(Indices { point, uv: optional(self.uvs.len())?, normal: optional(self.normals.len())? })
    }

    /// Faces may come before the values that they name, so indices are checked last.
    fn finish(mut self) -> Result<Mesh> {
        for (face, corners) in self.faces.iter().enumerate() {
            let resolve = |corner: &Indices| {
                let color = pick(&self.colors, corner.point, "vertex")?;
                let uv = corner.uv.map(|uv| pick(&self.uvs, uv, "UV")).transpose()?;
                let normal = corner.normal.map(|normal| pick(&self.normals, normal, "normal")).transpose()?;
                Ok(Corner { point: corner.point, uv, normal, color })
            };
            let resolved: Result<Vec<_>> = corners.iter().map(resolve).collect();
            self.mesh.polygons.corners.push(resolved.map_err(|error| error.at(format_args!("face {}", face + 1)))?);
        }
        Ok(Mesh { point_colors: self.colors, ..self.mesh })
    }
}

fn pick<T: Copy>(list: &[T], index: u32, kind: &str) -> Result<T> {
    let missing = || Error::malformed(format!("it names {kind} {}, but the file has {}", index + 1, list.len()));
    list.get(index as usize).copied().ok_or_else(missing)
}
