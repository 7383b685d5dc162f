//! Reads BVH, in which motion capture libraries come: a skeleton, and one line of numbers for each frame.
//!
//! The format states no unit. That does no harm, since a clip is scaled to the model that plays it.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use vatforge_core::{Error, Result, SideFiles, decode_text, excerpt, hash_bytes};

use crate::{Animation, Channel, Interpolation, Node, Property, SceneData, SourceFile, Track, Transform, Trs, limits};

/// One number in each frame.
#[derive(Debug, Clone, Copy)]
struct Column {
    node: usize,
    property: Property,
    axis: usize,
}

struct Words<'a> {
    lines: std::str::Lines<'a>,
    waiting: std::str::SplitWhitespace<'a>,
    line: usize,
}

pub(crate) fn read(name: &str, bytes: &[u8], _: &dyn SideFiles) -> Result<SceneData> {
    // Writers differ in whether they put spaces around these.
    let text = decode_text(bytes)?.replace('{', " { ").replace('}', " } ");
    let mut words = Words { lines: text.lines(), waiting: "".split_whitespace(), line: 0 };
    let read_all = |words: &mut Words| {
        let (nodes, columns) = read_skeleton(words)?;
        Ok((read_motion(words, &nodes, &columns)?, nodes))
    };
    let (animation, nodes) =
        read_all(&mut words).map_err(|error: Error| error.at(format_args!("line {}", words.line)))?;
    let sources = vec![SourceFile { name: name.to_owned(), hash: hash_bytes(bytes), side_files: Vec::new() }];
    Ok(SceneData { nodes, animations: vec![animation], sources, ..SceneData::default() })
}

fn read_skeleton(words: &mut Words) -> Result<(Vec<Node>, Vec<Column>)> {
    words.expect("HIERARCHY")?;
    let (mut nodes, mut columns): (Vec<Node>, _) = (Vec::new(), Vec::new());
    let mut open: Option<usize> = None;
    loop {
        let word = words.take("MOTION")?;
        match (word.to_ascii_uppercase().as_str(), open) {
            (kind @ ("ROOT" | "JOINT" | "END"), _) => {
                let own = words.name()?;
                let name =
                    open.filter(|_| kind == "END").map_or(own, |parent| format!("{:.200}_end", nodes[parent].name));
                nodes.push(Node { name, parent: open, ..Node::default() });
                limits::check(nodes.len(), limits::NODES, "nodes")?;
                open = Some(nodes.len() - 1);
            }
            ("OFFSET", Some(node)) => {
                let translation = DVec3::new(words.number()?, words.number()?, words.number()?);
                nodes[node].transform = Transform::Trs(Trs { translation, ..Trs::default() });
            }
            ("CHANNELS", Some(node)) => {
                for _ in 0..words.count()? {
                    columns.push(column(node, words.take("a channel")?)?);
                }
            }
            ("}", Some(node)) => open = nodes[node].parent,
            ("MOTION", None) => return Ok((nodes, columns)),
            _ => return Err(Error::malformed(format!("{} has no place in a BVH skeleton here", excerpt(word)))),
        }
    }
}

fn column(node: usize, word: &str) -> Result<Column> {
    let lower = word.to_ascii_lowercase();
    let with_axis =
        ["x", "y", "z"].iter().enumerate().find_map(|(axis, letter)| Some((axis, lower.strip_prefix(letter)?)));
    match with_axis {
        Some((axis, "position")) => Ok(Column { node, property: Property::Translation, axis }),
        Some((axis, "rotation")) => Ok(Column { node, property: Property::Rotation, axis }),
        Some((axis, "scale")) => Ok(Column { node, property: Property::Scale, axis }),
        _ => Err(Error::malformed(format!("{} is not a channel, such as Xrotation", excerpt(word)))),
    }
}

fn read_motion(words: &mut Words, nodes: &[Node], columns: &[Column]) -> Result<Animation> {
    words.expect("Frames")?;
    let frames = words.count()?;
    words.expect("Frame")?;
    words.expect("Time")?;
    let seconds = words.number()?;
    if frames == 0 || columns.is_empty() || seconds <= 0.0 {
        return Err(Error::new(
            "it has no motion: its frames, their time or its channels are zero",
            "export it with its clip",
        ));
    }
    // Files round 1/30 to 0.033333.
    let rate =
        Some(seconds.recip().round()).filter(|rate| (rate * seconds - 1.0).abs() < 5e-4).unwrap_or(seconds.recip());

    let joints: Vec<&[Column]> = columns.chunk_by(|a, b| a.node == b.node).collect();
    let mut values = vec![[const { Vec::new() }; 3]; joints.len()];
    for frame in 0..frames {
        let cut_short = |error: Error| Error::malformed(format!("in frame {} of {frames}, {}", frame + 1, error.cause));
        for (joint, values) in joints.iter().zip(&mut values) {
            let pose = read_pose(words, joint, nodes[joint[0].node].transform).map_err(cut_short)?;
            for (property, values) in Property::OF_TRANSFORM.into_iter().zip(values) {
                let is_keyed = joint.iter().any(|column| column.property == property);
                values.extend(pose.components(property).filter(|_| is_keyed).map(|value| value as f32));
            }
        }
    }
    if words.next().is_some() {
        return Err(Error::malformed(format!(
            "it has more numbers than {frames} frames of {} channels",
            columns.len()
        )));
    }
    for (joint, [places, ..]) in joints.iter().zip(&mut values) {
        add_omitted_offset(&nodes[joint[0].node], places);
    }
    let times: Arc<[f32]> = (0..frames).map(|frame| (frame as f64 / rate) as f32).collect();
    let mut channels = Vec::new();
    for (joint, values) in joints.iter().zip(values) {
        for (property, values) in
            Property::OF_TRANSFORM.into_iter().zip(values).filter(|(_, values)| !values.is_empty())
        {
            let track = Track::compact(Interpolation::Linear, Arc::clone(&times), values);
            channels.push(Channel { node: joint[0].node, property, track });
        }
    }
    Ok(Animation { end: times[frames - 1].into(), channels, ..Animation::default() })
}

/// Some writers count a root's position from its offset. Such hips would start at the floor, or under it.
fn add_omitted_offset(node: &Node, places: &mut [f32]) {
    let offset = node.transform.matrix().translation.as_vec3();
    let up = offset.abs().max_position();
    let starts_low = places.get(up).is_some_and(|height| height.abs() < 0.05 * offset[up]);
    if node.parent.is_none() && starts_low {
        places.iter_mut().zip(offset.to_array().into_iter().cycle()).for_each(|(value, offset)| *value += offset);
    }
}

/// A position replaces the joint's offset. Rotations are about the joint's own axes, in the order of its channels.
fn read_pose(words: &mut Words, columns: &[Column], rest: Transform) -> Result<Trs> {
    let mut pose = Trs { translation: rest.matrix().translation, ..Trs::default() };
    for column in columns {
        let value = words.number()?;
        match column.property {
            Property::Rotation => pose.rotation *= DQuat::from_axis_angle(DVec3::AXES[column.axis], value.to_radians()),
            Property::Scale => pose.scale[column.axis] = value,
            _ => pose.translation[column.axis] = value,
        }
    }
    Ok(pose)
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            // A colon on its own is only what is left of `Frames : 2`.
            if let Some(word) = self.waiting.find(|&word| word != ":") {
                return Some(word);
            }
            self.waiting = self.lines.next()?.split_whitespace();
            self.line += 1;
        }
    }
}

impl<'a> Words<'a> {
    fn take(&mut self, wanted: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| Error::malformed(format!("the file ends where {wanted} should be")))
    }

    fn expect(&mut self, keyword: &str) -> Result<()> {
        let word = self.take(keyword)?;
        let is_there = word.trim_end_matches(':').eq_ignore_ascii_case(keyword);
        if is_there {
            Ok(())
        } else {
            Err(Error::malformed(format!("it has {} where {keyword} should be", excerpt(word))))
        }
    }

    /// A joint's name may have spaces, and ends at its brace.
    fn name(&mut self) -> Result<String> {
        let mut words = Vec::new();
        while let word = self.take("a brace")?
            && word != "{"
        {
            words.push(word);
        }
        Ok(words.join(" "))
    }

    fn number(&mut self) -> Result<f64> {
        let word = self.take("a number")?;
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Error::malformed(format!("{} is not a number", excerpt(word))))
    }

    fn count(&mut self) -> Result<usize> {
        let word = self.take("a count")?;
        word.parse().map_err(|_| Error::malformed(format!("{} is not a count", excerpt(word))))
    }
}

#[cfg(test)]
mod tests {
    use vatforge_core::Folder;

    use super::*;
    use crate::Scene;

    const ARM: &str = "HIERARCHY\nROOT Upper arm\n{\n OFFSET 0 5 0\n CHANNELS 5 Xposition Yposition Zposition Zrotation Xrotation\n \
                       End Site\n {\n  OFFSET 0 2 0\n }\n}\nMOTION\nFrames: 2\nFrame Time: 0.033333\n0 5 0 0 0\n1 2 3 90 90\n";

    fn scene(text: &str) -> Result<Scene> {
        Scene::new(read("arm.bvh", text.as_bytes(), &Folder::beside("arm.bvh".as_ref()))?)
    }

    #[test]
    fn a_position_replaces_the_offset_and_the_last_rotation_is_applied_first() {
        let as_saved =
            [ARM.to_owned(), format!("\u{feff}{}", ARM.replace('\n', "\r\n").replace("Frames: ", "frames :\t"))];
        for scene in as_saved.map(|text| scene(&text).unwrap()) {
            assert_eq!((&*scene.nodes[0].name, scene.animations[0].end as f32), ("Upper arm", 1.0 / 30.0));
            // The turn about X takes the bone from Y to Z, which the turn about Z then leaves alone.
            let tip = scene.pose(Some(0), 1.0).world[1].translation;
            assert!(tip.abs_diff_eq(DVec3::new(1.0, 2.0, 5.0), 1e-6), "{tip}");
        }
    }

    #[test]
    fn a_root_that_starts_at_zero_is_counted_from_its_offset() {
        let scene = scene(&ARM.replace("\n0 5 0 0 0", "\n0 0.1 0 0 0")).unwrap();
        assert_eq!(scene.pose(Some(0), 1.0).world[0].translation, DVec3::new(1.0, 7.0, 3.0));
    }

    #[test]
    fn damage_is_named_with_its_line() {
        for (from, to, said) in [
            ("Frames: 2", "Frames: 99999999999", "line 15: in frame 3 of 99999999999, the file ends"),
            ("Frames: 2", "Frames: 1", "line 15: it has more numbers than 1 frames of 5 channels"),
            ("90 90", "90 NaN", "line 15: in frame 2 of 2, \"NaN\" is not a number"),
            ("Xrotation", "Wrotation", "line 5: \"Wrotation\" is not a channel"),
            ("}\nMOTION", "MOTION", "line 10: \"MOTION\" has no place"),
        ] {
            let error = scene(&ARM.replace(from, to)).unwrap_err().to_string();
            assert!(error.starts_with(said), "{error}");
        }
        assert!((0..ARM.len() - 3).all(|length| scene(&ARM[..length]).is_err()));
    }
}
