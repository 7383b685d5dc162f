//! What the texture files say of themselves: the rules `texture` and `budget`, short of reading a texel.

use vatforge_core::{ByteSize, Error, Finding, Rule, Severity, excerpt};
use vatforge_package::manifest::Texture;
use vatforge_package::texture::{ImageInfo, ImageReader};
use vatforge_package::{Layout, Manifest, Package};
use vatforge_targets::Profile;

use crate::standards::Standards;

const KEEP_AWAY: &str = "bake the package again, and keep image tools away from its textures";

pub(crate) fn fault(file: &str, count: usize, cause: &str) -> Finding {
    Finding::new(Rule::Texture, count, format!("{}: {cause}", excerpt(file)), KEEP_AWAY)
}

/// How large the textures are. A file that cannot be opened counts as the manifest describes it.
pub(crate) struct Sizes {
    pub gpu_bytes: u64,
    longest_side: u32,
}

pub(crate) fn examine(package: &Package, findings: &mut Vec<Finding>) -> Sizes {
    let mut gpu_bytes = 0;
    let mut longest_side = 0;
    for (texture, layout) in package.manifest.textures() {
        for file in &texture.files {
            let (width, height, sample) = match ImageReader::open(&package.file(file)) {
                Ok(ImageReader { info, .. }) => {
                    findings.extend(mismatches(&info, texture, &layout).map(|cause| fault(file, 1, &cause)));
                    (info.width as u32, info.height as u32, info.sample)
                }
                Err(error) => {
                    findings.push(fault(file, 1, &error.cause));
                    (layout.width, layout.height, texture.format.sample())
                }
            };
            gpu_bytes += u64::from(width) * u64::from(height) * 4 * sample.bytes() as u64;
            longest_side = longest_side.max(width).max(height);
        }
    }
    Sizes { gpu_bytes, longest_side }
}

impl Sizes {
    /// Finds the formats and sizes that the engine, or the user's limit, does not take.
    pub fn unloadable(&self, manifest: &Manifest, standards: &Standards<'_>) -> Vec<Finding> {
        let profile = standards.profile.as_ref();
        let cut = manifest.textures().filter_map(|(texture, _)| {
            let title = profile.filter(|profile| !profile.keeps(texture.format))?.title;
            let message =
                format!("{}: loaders for {title} cut {} to 8 bits", excerpt(&texture.files[0]), texture.format);
            Some(Finding::new(Rule::Texture, 1, message, "bake with --target, or with --position-format png8x2"))
        });
        let is_news =
            |finding: &Finding| finding.severity == Severity::Error || standards.chosen_side < Some(self.longest_side);
        cut.chain(too_large(self.longest_side, standards.limits.texture, profile).filter(is_news)).collect()
    }
}

fn mismatches(info: &ImageInfo, texture: &Texture, layout: &Layout) -> impl Iterator<Item = String> {
    let (baked, ImageInfo { width, height, sample, .. }) = (texture.format.sample(), *info);
    let resized = ((width, height) != (layout.width as usize, layout.height as usize))
        .then(|| format!("the image is {width} x {height}, but was baked at {} x {}", layout.width, layout.height));
    let converted = (sample != baked)
        .then(|| format!("the image holds {}, but was baked as {}", sample.describe(), baked.describe()));
    let tagged = info
        .color_tagged
        .then(|| "it is tagged as sRGB, or with a gamma or profile, so loaders will convert its values".into());
    [resized, converted, tagged].into_iter().flatten()
}

pub fn too_large(side: u32, limit: Option<u32>, profile: Option<&Profile>) -> Option<Finding> {
    let (most, whose, severity) = match (limit, profile) {
        (Some(limit), _) => (limit, "that is allowed".to_owned(), Severity::Error),
        (_, Some(profile)) if side > profile.max_size => {
            (profile.max_size, format!("that {} loads", profile.title), Severity::Error)
        }
        (_, Some(profile)) => {
            (profile.default_max_size, format!("that {} loads on every device", profile.title), Severity::Warning)
        }
        (None, None) => return None,
    };
    let message = format!("a texture has a side of {side} texels, over the {most} {whose}");
    (side > most).then(|| {
        Finding::new(Rule::Texture, 1, message, format!("bake with --max-size {most}")).with_severity(severity)
    })
}

pub fn over_budget(gpu_bytes: u64, budget: Option<ByteSize>) -> Option<Finding> {
    let budget = budget.filter(|budget| gpu_bytes > budget.bytes())?;
    let (taken, excess) = (ByteSize::from(gpu_bytes).rounded(), gpu_bytes - budget.bytes());
    let message = format!("the textures take {taken} on the GPU, {excess} bytes over the budget of {budget}");
    let fix = "bake with --budget, a lower --fps, fewer clips or --normals packed, or simplify the mesh";
    Some(Finding::new(Rule::Budget, 1, message, fix))
}

/// Reports a texture that could not be read, unless its header has already said why.
pub(crate) fn add_failure(manifest: &Manifest, suspect: &Texture, error: &Error, findings: &mut Vec<Finding>) {
    let is_culprit = |name: &&String| error.file.as_ref().is_some_and(|path| path.ends_with(*name));
    let finding = fault(manifest.files().find(is_culprit).unwrap_or(&suspect.files[0]), 1, &error.cause);
    if !findings.contains(&finding) {
        findings.push(finding);
    }
}
