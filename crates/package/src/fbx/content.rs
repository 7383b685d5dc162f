//! The objects of an FBX file that is being written.

use super::record::{Record, record};

pub(super) const ROOT: i64 = 0;
pub(super) const DOCUMENT: i64 = 1;
pub(super) const MODEL: i64 = 2;
pub(super) const GEOMETRY: i64 = 3;

/// The objects of a file and the links between them.
#[derive(Default)]
pub(super) struct Content {
    /// Each object is listed with its class.
    pub objects: Vec<(&'static str, Record)>,
    pub connections: Vec<Record>,
}

impl Content {
    pub fn add(&mut self, class: &'static str, id: i64, name: &str, kind: &str, children: Vec<Record>) {
        let name: String = name.chars().filter(|letter| !letter.is_control()).collect();
        let object = record(class).id(id).text(&format!("{name}\0\x01{class}")).text(kind);
        self.objects.push((class, object.with(children)));
    }

    pub fn next_id(&self) -> i64 {
        GEOMETRY + 1 + self.objects.len() as i64
    }

    pub fn connect(&mut self, child: i64, parent: i64) {
        self.connections.push(record("C").text("OO").id(child).id(parent));
    }

    pub fn definitions(&self) -> Record {
        let count = |class: &str| self.objects.iter().filter(|object| object.0 == class).count() as i32;
        let counts = ["Model", "Geometry", "Material", "Texture", "Video"].map(|class| (class, count(class)));
        let counts = [("GlobalSettings", 1)].into_iter().chain(counts).filter(|(_, count)| *count > 0);
        record("Definitions")
            .with([record("Version").int(100), record("Count").int(1 + self.objects.len() as i32)])
            .with(counts.map(|(class, count)| record("ObjectType").text(class).with([record("Count").int(count)])))
    }
}
