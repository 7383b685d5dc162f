//! Generates the schemas from the types. They are kept as files, so that no user has to compile the generator.

use std::fs;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use vatforge_package::Manifest;

use crate::recipe::file::OwnKeys;
use crate::{BakeOptions, CheckOptions, Report};
use vatforge_core::PLURALS;

#[test]
fn the_schemas_are_those_of_the_types() {
    let (manifest, report) = (SchemaSettings::draft07(), SchemaSettings::draft07().for_serialize());
    for (kind, mut schema) in
        [("recipe", recipe()), ("manifest", of::<Manifest>(manifest)), ("report", of::<Report>(report))]
    {
        schema["title"] = format!("vatforge {kind}").into();
        let (path, text) =
            (format!("{}/schemas/{kind}.schema.json", env!("CARGO_MANIFEST_DIR")), format!("{schema:#}\n"));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_fresh = fs::read_to_string(path).unwrap().replace('\r', "") == text;
        assert!(is_fresh, "run: UPDATE_DOCS=1 cargo test -p vatforge --features schema --lib schema");
    }
}

fn of<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().into()
}

fn keys<T: JsonSchema>() -> Map<String, Value> {
    let schema = of::<T>(SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true));
    schema["properties"].as_object().cloned().unwrap_or_default()
}

fn recipe() -> Value {
    let (mut definitions, mut asset_keys) = (Map::new(), Map::new());
    // Where a check and a bake have the same key, it is the bake's.
    for (key, schema) in [keys::<OwnKeys>(), keys::<CheckOptions>(), keys::<BakeOptions>()].into_iter().flatten() {
        let flags = PLURALS.iter().filter(|(_, plural)| *plural == key).map(|(flag, _)| *flag);
        for name in flags.chain([key.as_str()]) {
            asset_keys.insert(name.into(), json!({"$ref": format!("#/definitions/{key}")}));
        }
        definitions.insert(key.clone(), with_shorthand(&key, schema));
    }
    definitions.insert("settings".into(), json!({"properties": asset_keys, "additionalProperties": false}));
    let settings = json!([{"$ref": "#/definitions/settings"}]);
    let asset = json!({"type": ["string", "object"], "required": ["source"], "allOf": settings});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "required": ["assets"],
        "properties": {
            "output": {"$ref": "#/definitions/output"},
            "defaults": {
                "description": "Settings for every asset that does not give its own.",
                "type": ["object", "null"],
                "properties": {"source": false},
                "allOf": settings,
            },
            "assets": {
                "description": "The models to bake, each a path, a pattern, or a source with settings.",
                "anyOf": [{"type": "array", "minItems": 1, "items": asset}, asset],
            },
        },
        "patternProperties": {r"^(x-|\.|\$schema$)": true},
        "additionalProperties": false,
        "definitions": definitions,
    })
}

/// A recipe may leave a key empty, give one item for a list, and give a clip or a waiver as its flag takes it.
fn with_shorthand(key: &str, mut schema: Value) -> Value {
    let description = schema["description"].clone();
    match key {
        "clips" => schema["items"]["type"] = json!(["object", "string", "integer"]),
        "waivers" => schema["items"]["type"] = json!(["object", "string"]),
        _ => {}
    }
    let forms = [schema.get("items").cloned(), Some(schema), Some(json!({"type": "null"}))];
    json!({"description": description, "anyOf": forms.into_iter().flatten().collect::<Vec<_>>()})
}
