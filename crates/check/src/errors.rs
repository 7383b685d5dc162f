//! Every frame's and every point's error, for drawing.

use vatforge_package::Manifest;
use vatforge_package::play::UniqueVertices;

use crate::pass::Tally;
use crate::tally::Measure;

/// Distances from the source, in metres. One that was not measured is 0, and one that is not a number is infinite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Errors {
    /// The worst vertex at each moment.
    pub worst: Vec<f32>,
    /// For each of the layout's points, the worst moment of any vertex that fetches it.
    pub points: Vec<f32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClipErrors {
    pub on_frames: Errors,
    /// This has one moment fewer.
    pub between_frames: Errors,
}

pub(crate) fn by_clip(manifest: &Manifest, vertices: &UniqueVertices, tally: &Tally) -> Vec<ClipErrors> {
    let of_clip = |(index, clip): (usize, &vatforge_package::manifest::Clip)| {
        let first = tally.moments.partition_point(|moment| moment.clip < index);
        let errors = |measure: Measure, moments: u32| {
            let mut errors =
                Errors { worst: vec![0.0; moments as usize], points: vec![0.0; manifest.layout.points as usize] };
            let own = tally.moments[first..].iter().take_while(|moment| moment.clip == index);
            for (worst, moment) in errors.worst.iter_mut().zip(own) {
                *worst = moment.peaks[measure as usize].map_or(0.0, |peak| peak.squared.sqrt());
            }
            let squares = tally.worst_by_clip.get(&index).map_or(&[][..], |worst| worst.of(measure));
            for (vertex, square) in vertices.list.iter().zip(squares) {
                let point = &mut errors.points[vertex.texel as usize];
                *point = point.max(square.sqrt());
            }
            errors
        };
        ClipErrors {
            on_frames: errors(Measure::Position, clip.frame_count),
            between_frames: errors(Measure::Between, clip.frame_count - 1),
        }
    };
    manifest.clips.iter().enumerate().map(of_clip).collect()
}
