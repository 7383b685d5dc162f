//! Writes a static mesh as binary FBX. No maintained library does.

use vatforge_core::Result;

use super::content::{Content, DOCUMENT, GEOMETRY, MODEL, ROOT};
use super::geometry::{self, Style};
use super::materials;
use super::record::{self, CREATION_TIME, FILE_ID, Record, VERSION, property, record};
use crate::StaticMesh;

/// One mesh object, with a material slot for each material. V is flipped, as FBX counts it from the bottom.
pub fn encode(mesh: &StaticMesh, style: Style) -> Result<Vec<u8>> {
    let mut slots: Vec<_> = mesh.primitives.iter().map(|primitive| primitive.material).collect();
    slots.sort_unstable();
    slots.dedup();
    let mut content = Content::default();
    content.add("Geometry", GEOMETRY, &mesh.name, "Mesh", geometry::records(mesh, &slots, style));
    content.add("Model", MODEL, &mesh.name, "Mesh", model(style));
    content.connect(MODEL, ROOT);
    content.connect(GEOMETRY, MODEL);
    materials::add(&mut content, mesh, &slots);
    let document = record("Document").id(DOCUMENT).text("Scene").text("Scene").with([record("RootNode").id(ROOT)]);
    record::to_file(&[
        header(),
        record("FileId").bytes(&FILE_ID),
        record("CreationTime").text(CREATION_TIME),
        record("Creator").text("vatforge"),
        global_settings(style),
        record("Documents").with([record("Count").int(1), document]),
        record("References"),
        content.definitions(),
        record("Objects").with(content.objects.into_iter().map(|(_, object)| object)),
        record("Connections").with(content.connections),
    ])
}

fn header() -> Record {
    let stamp = [
        ("Version", 1000),
        ("Year", 1970),
        ("Month", 1),
        ("Day", 1),
        ("Hour", 10),
        ("Minute", 0),
        ("Second", 0),
        ("Millisecond", 0),
    ];
    record("FBXHeaderExtension").with([
        record("FBXHeaderVersion").int(1003),
        record("FBXVersion").int(VERSION),
        record("EncryptionType").int(0),
        record("CreationTimeStamp").with(stamp.map(|(name, value)| record(name).int(value))),
        record("Creator").text("vatforge"),
    ])
}

fn global_settings(style: Style) -> Record {
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    let whole = |name: &str, value| property(name, "int", "Integer", "").int(value);
    let axes = axes.into_iter().flat_map(|(name, axis)| [whole(name, axis), whole(&format!("{name}Sign"), 1)]);
    let centimetres = if style == Style::Metres { 100.0 } else { 1.0 };
    let units = ["UnitScaleFactor", "OriginalUnitScaleFactor"];
    let units = units.map(|name| property(name, "double", "Number", "").number(centimetres));
    record("GlobalSettings").with([record("Version").int(1000), record("Properties70").with(axes).with(units)])
}

fn model(style: Style) -> Vec<Record> {
    let mut properties = vec![
        property("DefaultAttributeIndex", "int", "Integer", "").int(0),
        property("InheritType", "enum", "", "").int(1),
    ];
    if style == Style::Blender {
        let vector = |name, [x, y, z]: [f64; 3]| property(name, name, "", "A").number(x).number(y).number(z);
        properties.extend([vector("Lcl Rotation", [-90.0, 0.0, 0.0]), vector("Lcl Scaling", [100.0; 3])]);
    }
    vec![record("Version").int(232), record("Properties70").with(properties), record("Culling").text("CullingOff")]
}
