use serde::Deserialize;
use serde_json::Value;

use super::*;
use crate::lenient;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Shelf {
    #[serde(deserialize_with = "lenient::whole")]
    seed: u32,
    items: Vec<Item>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    file: String,
    #[serde(deserialize_with = "lenient::number")]
    density: f64,
    #[serde(deserialize_with = "lenient::switch")]
    fixed: bool,
}

const CLEAN: &str = "seed: 7\nitems:\n  - file: maps/térrain.png\n    density: 0.5\n    fixed: true\n";

fn parse(text: impl AsRef<[u8]>) -> Result<Yaml> {
    Yaml::parse(text.as_ref(), Path::new("plans/a.yaml"))
}

fn decode(text: impl AsRef<[u8]>) -> Result<Shelf> {
    parse(text)?.decode()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let items = vec![Item { file: "maps/térrain.png".into(), density: 0.5, fixed: true }];
    let expected = Shelf { seed: 7, items };
    let utf16: Vec<_> = format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode(utf16).unwrap(), expected);
    for text in [
        format!("\u{FEFF}{CLEAN}"),
        format!("---\n{CLEAN}\t\n"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace('7', "\"7\"").replace("0.5", "'0.5'").replace("true", "\"True\""),
        CLEAN.replace("true", "yes"),
    ] {
        assert_eq!(decode(&text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_name_that_looks_like_a_number_stays_as_typed() {
    for name in ["007", "'007'"] {
        let shelf = decode(CLEAN.replace('7', "'7'").replace("maps/térrain.png", name)).unwrap();
        assert_eq!((shelf.seed, shelf.items[0].file.as_str()), (7, "007"));
    }
}

#[test]
fn each_slip_gets_its_line_and_cause() {
    let path = "maps/térrain.png";
    let cases = [
        ("density", "densty", r#"line 4, items[0].densty: "densty" is not a key here; did you mean "density"?"#),
        ("0.5", "0,5", r#"line 4, items[0].density: found "0,5"; write a number"#),
        ("0.5", ".nan", "line 4, items[0].density: found \".nan\"; write a number"),
        ("0.5", "[1]", "line 4, items[0].density: found [1]; write a number"),
        ("true", "maybe", r#"line 5, items[0].fixed: found "maybe"; write true or false"#),
        ("7", "-7", "line 1, seed: found -7; write a whole number"),
        ("    fixed: true\n", "", r#"line 3, items[0]: the key "fixed" is missing"#),
        ("fixed: true", "density: 1", r#"line 5, items[0]: the key "density" is given twice"#),
        ("  - file", "    file", "line 3, items: this is the wrong kind of value"),
        ("    density", "\tdensity", "line 4: the line is indented with a tab"),
        ("    density", "\u{A0} \u{A0} density", "line 4: the line has a no-break"),
        (": 0.5", ":\u{A0}0.5", "line 4: the line has a no-break"),
        ("  - ", "  – ", "line 3, items: this is the wrong kind of value"),
        (path, "“a.png”", "line 3: the text is in typographic quotes"),
        (path, r#""maps\terrain.png""#, "line 3: a backslash in double quotes"),
        (path, r#""C:\Users\a.png""#, "line 3, items[0]: this is not valid YAML"),
        (path, "", "line 3, items[0].file: found nothing; write some text"),
        (path, "*.png", "line 3, items[0]: this is not valid YAML"),
        ("seed", "```yaml\nseed", "line 1: this is not valid YAML"),
        (CLEAN, "# later\n", "line 2: the file has no settings"),
    ];
    let wrong = cases.iter().filter_map(|(from, to, expected)| {
        let message = decode(CLEAN.replace(from, to)).map_or_else(|error| error.to_string(), |ok| format!("{ok:?}"));
        (!message.starts_with(&format!("plans/a.yaml: {expected}"))).then(|| format!("{to:?} gave {message}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_later_error_finds_its_key_or_the_parent() {
    let yaml = parse("base: &base\n  a.b: 1\nlist:\n  - x: 1\n  - <<: *base\n    y: [1,\n      2]\n").unwrap();
    let keys = ["base.a.b", "list[0].x", "list[1].y[1]", "list[1].absent", "list[1].a.b", ""];
    assert_eq!(keys.map(|key| yaml.line(key)), [2, 4, 7, 5, 5, 1]);
    let missing = Error::new("it is missing", "add it").in_file(Path::new("x.png"));
    assert_eq!(yaml.locate("list", missing).to_string(), "plans/a.yaml: line 3, list: x.png: it is missing; add it");
    assert_eq!(yaml.path(r"maps\a.png"), Path::new("plans/maps/a.png"));
}

#[test]
fn aliases_cannot_expand_without_limit() {
    let levels = (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    let error = parse(format!("a0: &a0 x\n{}", levels.collect::<String>())).unwrap().decode::<Value>().unwrap_err();
    assert!(error.cause.contains("over the limit"), "{error}");
    parse(format!("a: &a {{x: 1}}\nlist:\n{}", "  - <<: *a\n".repeat(2000))).unwrap().decode::<Value>().unwrap();
}
