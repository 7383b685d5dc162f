//! Holds a soft package's attribute texture against the source: the rule `attribute-error`.

use glam::Vec4;
use vatforge_bake::attributes;
use vatforge_bake::colors::ColorMiss;
use vatforge_core::{Finding, Result, Rule};
use vatforge_package::play::{Channels, Holds, Layer, Player};

use crate::images::add_failure;
use crate::matching::Matched;
use crate::standards::Standards;
use crate::words::REBAKE;

pub(crate) fn compare(
    player: &Player<'_>,
    matched: &Matched<'_>,
    standards: &Standards<'_>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let (manifest, plan) = (&player.manifest, &matched.reference.plan);
    let Some(carrying) = &plan.carrying else { return Ok(()) };
    let Some(layer) = Layer::of(manifest)[Holds::Attributes as usize] else {
        let message = "the package was baked with --attribute, but it has no attribute texture";
        findings.push(Finding::new(Rule::AttributeError, 1, message, REBAKE));
        return Ok(());
    };
    let gauge = carrying.gauge();
    // The inner error is the texture's, which is a finding.
    let of_clip = |(): &mut (), index: usize| {
        let (clip, mut worst) = (&manifest.clips[index], ColorMiss::default());
        let Some(planned) = &matched.reference.clips[index] else { return Ok(Ok(worst)) };
        let (mut stream, mut channels) = (player.textures.open(layer), Channels::new());
        for k in 0..clip.stored_frames() {
            let read = stream
                .as_mut()
                .map_err(|error| error.clone())
                .and_then(|stream| stream.read_frame(clip.first_frame + k, &mut channels));
            if let Err(error) = read {
                return Ok(Err(error));
            }
            let wanted = carrying.in_pose(&plan.model, &planned.frame_pose(plan.model.scene, k))?;
            for (vertex, &point) in player.vertices.list.iter().zip(&matched.points) {
                let found = Vec4::from_array(std::array::from_fn(|channel| channels[channel][vertex.texel as usize]));
                worst.raise(gauge(found, wanted[point as usize]), planned.timing().time(k), point);
            }
        }
        Ok(Ok(worst))
    };
    let misses = standards.workers.run("checking attributes", manifest.clips.len(), || (), of_clip)?;
    misses
        .iter()
        .filter_map(|miss| miss.as_ref().err())
        .for_each(|error| add_failure(manifest, layer.texture, error, findings));
    let measured = manifest.clips.iter().zip(misses).filter_map(|(clip, miss)| Some((clip, miss.ok()?)));
    if let Some((clip, miss)) = measured.max_by(|a, b| a.1.gap.total_cmp(&b.1.gap)) {
        findings.extend(attributes::finding(miss.gap, &plan.place(&clip.name, miss.time, miss.point)));
    }
    Ok(())
}
