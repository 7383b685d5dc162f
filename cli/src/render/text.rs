//! The report for people at a terminal.

use vatforge::{Asset, Finding, PairingInfo, Report, Waived};

use super::facts::has_news;
use super::units::{bytes, count, counted, millimetres};
use super::{Detail, plain};

pub fn render(report: &Report, detail: Detail) -> String {
    let text = |asset: &Asset| {
        let mut lines = description(asset, detail);
        lines.extend(trade_offs(asset));
        lines.extend(asset.findings.iter().filter(|one| has_news(one)).flat_map(finding));
        lines.extend(asset.waived.iter().flat_map(waived));
        joined(&lines)
    };
    report.assets.iter().map(text).collect::<Vec<_>>().join("\n")
}

/// The start of an inspection's text, up to the table of other ways to bake.
pub fn contents(asset: &Asset) -> String {
    joined(&description(asset, Detail::Contents))
}

fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| plain(line) + "\n").collect()
}

fn description(asset: &Asset, detail: Detail) -> Vec<String> {
    let mut lines = vec![asset.path.clone()];
    lines.extend(summary(asset));
    lines.extend(asset.scatter.iter().flat_map(super::scatter::lines));
    if detail == Detail::Contents || asset.metrics.dimensions.is_some() {
        lines.extend(clips(asset));
    }
    if detail == Detail::Contents {
        lines.extend(parts(asset));
        lines.extend(asset.pairings.iter().flat_map(pairing));
    }
    lines
}

pub(super) fn summary(asset: &Asset) -> Vec<String> {
    let metrics = &asset.metrics;
    let mut lines = Vec::new();
    let mut line = |label: &str, facts: &[Option<String>]| {
        let known: Vec<&str> = facts.iter().flatten().map(String::as_str).collect();
        lines.extend((!known.is_empty()).then(|| format!("  {label:<8} {}", known.join(", "))));
    };
    let in_play =
        metrics.error_limit_between_frames.map_or(String::new(), |limit| format!(" (limit {})", millimetres(limit)));
    line(
        "error",
        &[
            metrics.max_error_between_frames.map(|error| format!("{} at worst in play{in_play}", millimetres(error))),
            asset.worst_between_frames.as_ref().map(|place| format!("in {place}")),
        ],
    );
    line(
        "retarget",
        &[
            metrics.retarget_limb_degrees.map(|degrees| format!("limbs within {degrees:.1} degrees")),
            metrics.retarget_foot_height.map(|share| format!("feet within {:.2}% of its height", 100.0 * share)),
            metrics.retarget_foot_slide.map(|share| format!("sliding {:.2}%", 100.0 * share)),
        ],
    );
    line("export", std::slice::from_ref(&asset.export));
    let skipped = asset.parts.iter().filter(|part| !part.baked).count();
    line(
        "mesh",
        &[
            metrics.vertices.map(|vertices| format!("{} vertices", count(vertices))),
            metrics.triangles.map(|triangles| counted(triangles, "triangle")),
            metrics.dimensions.map(|[x, y, z]| format!("{x:.2} x {y:.2} x {z:.2} m")),
            (skipped > 0).then(|| format!("{} skipped", counted(skipped, "node"))),
        ],
    );
    let switchable: Vec<_> = asset.switchable_parts.iter().map(|part| Some(part.name.clone())).collect();
    line("parts", &switchable);
    line("untinted", &asset.untinted.iter().cloned().map(Some).collect::<Vec<_>>());
    for (lod, number) in asset.lods.iter().zip(1..) {
        let error = format!("{} off at worst", millimetres(lod.error));
        let influences = lod.influences.map(|most| format!("at most {}", counted(most as usize, "influence")));
        line(
            &format!("lod {number}"),
            &[
                Some(counted(lod.triangles, "triangle")),
                influences,
                Some(error),
                Some(format!("from {:.1} m", lod.distance)),
            ],
        );
    }
    line(
        "mode",
        &[
            asset.mode.map(|mode| mode.to_string()),
            metrics.joints.map(|joints| counted(joints, "joint")),
            metrics.fetches_per_vertex.map(|fetches| format!("at most {fetches} texture fetches a vertex")),
        ],
    );
    let span = if asset.mode == Some(vatforge::Mode::Fluid) { "all frames together" } else { "each frame" };
    line(
        "points",
        &[
            metrics.points.filter(|_| metrics.joints.is_none()).map(|points| format!("{} in {span}", count(points))),
            metrics.splits.map(|splits| format!("with {} at hard edges", counted(splits, "split"))),
        ],
    );
    line(
        "frames",
        &[metrics.frames.map(|frames| format!("{} in {}", count(frames), counted(asset.clips.len(), "clip")))],
    );
    for texture in &asset.textures {
        line(
            "texture",
            &[texture.files.join(" + "), texture.format.clone(), format!("{} x {}", texture.width, texture.height)]
                .map(Some),
        );
    }
    line(
        "size",
        &[
            metrics.gpu_bytes.map(|size| format!("{} on the GPU", bytes(size))),
            metrics.file_bytes.map(|size| format!("{} on disk", bytes(size))),
        ],
    );
    let on_frames = if asset.scatter.is_some() { "" } else { " on the frames" };
    let limit = metrics.error_limit.map_or(String::new(), |limit| format!(" (limit {})", millimetres(limit)));
    line(
        if metrics.max_error_between_frames.is_some() { "stored" } else { "error" },
        &[
            metrics.max_error.map(|error| format!("{} at worst{on_frames}{limit}", millimetres(error))),
            metrics.p99_error.map(|error| format!("99% within {}", millimetres(error))),
            metrics.rms_error.map(|error| format!("RMS {}", millimetres(error))),
            metrics.max_normal_degrees.map(|degrees| format!("normals {degrees:.2} degrees")),
            metrics.max_tangent_degrees.map(|degrees| format!("tangents {degrees:.2} degrees")),
        ],
    );
    line("worst", &[asset.worst.as_ref().map(|place| format!("in {place}"))]);
    let half_floats = asset.findings.iter().find(|finding| !has_news(finding));
    line("uvs", &[half_floats.map(|_| "safe as half floats".into())]);
    lines
}

fn clips(asset: &Asset) -> Vec<String> {
    let rows = asset.clips.iter().enumerate().map(|(index, clip)| {
        let plays = clip.looping.map_or("", |looping| if looping { "loop" } else { "once" });
        let plays = clip.speed.map_or(plays.into(), |speed| format!("{plays}, {speed:.2} m/s"));
        let fps = clip.fps.map_or(String::new(), |fps| format!("{fps:.*}", if fps < 9.5 { 1 } else { 0 }));
        [index.to_string(), clip.name.clone(), format!("{:.3}", clip.duration), count(clip.frames), fps, plays]
    });
    table([">clip", "name", ">seconds", ">frames", ">fps", "plays"], rows)
}

fn parts(asset: &Asset) -> Vec<String> {
    let rows = asset.parts.iter().map(|part| {
        let verdict = format!("{}: {}", if part.baked { "baked" } else { "skipped" }, part.reason);
        [part.node.to_string(), part.name.clone(), count(part.vertices), count(part.triangles), verdict]
    });
    table([">node", "name", ">vertices", ">triangles", ""], rows)
}

fn pairing(pairing: &PairingInfo) -> Vec<String> {
    let others = pairing.files.len().checked_sub(1).filter(|&others| others > 0);
    let others = others.map_or(String::new(), |others| format!(" and {}", counted(others, "other file")));
    let way = if pairing.retargeted { "retargeted" } else { "copied" };
    let heading = format!("  {way} from {}{others}:", pairing.files.first().map_or("", String::as_str));
    let rows = pairing
        .joints
        .iter()
        .map(|joint| [joint.model.clone(), joint.clip.clone(), joint.role.clone().unwrap_or_default()]);
    [String::new(), heading].into_iter().chain(table(["joint", "follows", "as"], rows).into_iter().skip(1)).collect()
}

fn trade_offs(asset: &Asset) -> Vec<String> {
    let rows = asset.trade_offs.iter().map(|way| {
        let (error, between) = (millimetres(way.max_error), way.max_error_between_frames.map(millimetres));
        let (size, fetches) = (bytes(way.gpu_bytes), count(way.fetches_per_vertex));
        [way.mode.to_string(), way.format.clone(), count(way.frames), size, fetches, error, between.unwrap_or_default()]
    });
    table(["mode", "format", ">frames", ">GPU size", ">fetches", ">error", ">in play"], rows)
}

/// A heading that starts with `>` aligns its column to the right. Without rows there is no table.
pub fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    /// One very long name should not push every row across the screen.
    const WIDEST: usize = 48;
    let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let rows: Vec<[String; N]> = [titles].into_iter().chain(rows.map(|row| row.map(|cell| plain(&cell)))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cell = |column: usize| match (&row[column], widths[column].min(WIDEST)) {
            (text, width) if headings[column].starts_with('>') => format!("  {text:>width$}"),
            (text, width) => format!("  {text:<width$}"),
        };
        (0..N).map(cell).collect::<String>().trim_end().to_owned()
    };
    if rows.len() == 1 { Vec::new() } else { [String::new()].into_iter().chain(rows.iter().map(line)).collect() }
}

pub fn finding(finding: &Finding) -> [String; 3] {
    let heading = format!("  {} [{}] ({}): {}", finding.severity, finding.rule, count(finding.count), finding.message);
    [String::new(), heading, format!("    fix: {}", finding.fix)]
}

pub fn waived(Waived { finding, reason, .. }: &Waived) -> [String; 3] {
    [String::new(), format!("  waived [{}]: {}", finding.rule, finding.message), format!("    because: {reason}")]
}
