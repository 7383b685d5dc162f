//! Puts a package and its viewer into one HTML page.
//!
//! The viewer's modules go in as they are written, as data URLs in an import map, so building needs no bundler.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::{Map, Value, json};
use vatforge_core::excerpt;
use vatforge_package::Manifest;

use crate::{GLSL_DECODER, embed};

const PAGE: &str = include_str!("../preview/page.html");
const STYLE: &str = include_str!("../preview/page.css");
const SHADERS: &[(&str, &str)] =
    &embed!("preview/shaders": "ground.frag", "ground.vert", "model.frag", "model.vert", "sun.glsl");
const CORE_MODULES: &[(&str, &str)] = &embed!("web/src/core":
    "exr.js", "inflate.js", "manifest.js", "matrix.js", "parts.js", "playback.js", "png.js", "pose.js",
    "root-motion.js", "shader-inputs.js", "sockets.js", "time.js",
);
const VIEWER_MODULES: &[(&str, &str)] = &embed!("preview/src":
    "attributes.js", "camera.js", "clip-list.js", "crowd.js", "dom.js", "findings.js", "gallery.js", "gl.js", "glb.js",
    "half-uv.js", "heat.js", "keys.js", "main.js", "materials.js", "mesh.js", "overlay.js", "panel.js", "part-list.js",
    "payload.js", "renderer.js", "space.js", "timeline.js", "viewer.js",
);

/// What a page shows. `preview/src/payload.js` reads it.
pub struct Preview<'a> {
    pub name: &'a str,
    pub manifest: &'a Manifest,
    /// The package's files by name, with meshes as GLB.
    pub files: &'a [(&'a str, Vec<u8>)],
    /// The `findings`, `metrics`, `worst`, `worstBetweenFrames` and `export` of a check.
    pub report: Value,
    /// One for each clip, if the package was compared with its source.
    pub errors: Option<Vec<ClipPlots>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClipPlots {
    pub on_frames: ErrorPlot,
    pub between_frames: ErrorPlot,
}

/// One clip's distances from its source, as a curve over time and a heat map.
#[derive(Serialize)]
pub struct ErrorPlot {
    worst: Vec<f32>,
    points: String,
}

impl ErrorPlot {
    /// Takes the worst point of each moment, and the worst moment of each point.
    pub fn new(moments: &[f32], points: &[f32]) -> Self {
        let peak = moments.iter().copied().filter(|error| error.is_finite()).fold(f32::MIN_POSITIVE, f32::max);
        // JSON has no infinity, so an error that is not a number is drawn as the worst that is one.
        let worst = moments.iter().map(|error| error.min(peak)).collect();
        let heat: Vec<u8> = points.iter().map(|error| (error.min(peak) / peak * 255.0).round() as u8).collect();
        Self { worst, points: STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&heat, 6)) }
    }
}

impl Preview<'_> {
    pub fn to_html(&self) -> String {
        let shaders = SHADERS.iter().chain(&[("vat.glsl", GLSL_DECODER)]);
        let payload = json!({
            "name": self.name,
            "manifest": self.manifest,
            "files": self.files.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            "report": self.report,
            "quotedClips": self.manifest.clips.iter().map(|clip| excerpt(&clip.name)).collect::<Vec<_>>(),
            "errors": self.errors,
            "shaders": shaders.map(|&(name, text)| (name.to_owned(), text.into())).collect::<Map<_, _>>(),
        });
        let mut html = PAGE.replace("</head>", &format!("<style>\n{STYLE}</style>\n</head>"));
        html += &json_script(r#"type="application/json" id="payload""#, &payload);
        for (_, bytes) in self.files {
            html += r#"<script type="application/octet-stream" data-file>"#;
            STANDARD.encode_string(bytes, &mut html);
            html += "</script>\n";
        }
        html += &json_script(r#"type="importmap""#, &import_map());
        html += "<script type=\"module\">import 'viewer/main.js';</script>\n";
        // The script at the top of the page looks for this, to tell whether the file was cut short.
        html + "<template id=\"end\"></template>\n</body>\n</html>\n"
    }
}

/// Without a `<`, nothing in a user's names can end the element or open a comment in it.
fn json_script(attributes: &str, value: &Value) -> String {
    format!("<script {attributes}>{}</script>\n", value.to_string().replace('<', "\\u003c"))
}

/// A data URL has no folder for relative imports to start from, so those become names in the map.
fn import_map() -> Value {
    let mut imports = Map::new();
    for (folder, modules) in [("core", CORE_MODULES), ("viewer", VIEWER_MODULES)] {
        for (name, source) in modules {
            let source =
                source.replace("from '../../web/src/", "from '").replace("from './", &format!("from '{folder}/"));
            let url = format!("data:text/javascript;charset=utf-8;base64,{}", STANDARD.encode(source));
            imports.insert(format!("{folder}/{name}"), url.into());
        }
    }
    json!({ "imports": imports })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_import_is_in_the_page() {
        let map = import_map();
        let imports = map["imports"].as_object().unwrap();
        let mut found = 0;
        for (name, url) in imports {
            let source = STANDARD.decode(url.as_str().unwrap().split_once(',').unwrap().1).unwrap();
            for line in String::from_utf8(source).unwrap().lines().filter(|line| line.starts_with("import ")) {
                assert!(imports.contains_key(line.split('\'').nth(1).unwrap()), "{name}: {line}");
                found += 1;
            }
        }
        assert!(found >= imports.len());
    }

    #[test]
    fn heat_is_a_share_of_the_worst_error() {
        let heat = |plot: &ErrorPlot| {
            miniz_oxide::inflate::decompress_to_vec_zlib(&STANDARD.decode(&plot.points).unwrap()).unwrap()
        };
        let plot = ErrorPlot::new(&[1.0, 5.0, f32::INFINITY], &[0.0, 1.0, 5.0, f32::INFINITY]);
        assert_eq!((heat(&plot), plot.worst), (vec![0, 51, 255, 255], vec![1.0, 5.0, 5.0]));
        assert_eq!(heat(&ErrorPlot::new(&[], &[0.0])), [0]);
    }
}
