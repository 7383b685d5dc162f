//! A sample of the vertices that fetch from one row of the position texture, and what their texels look like.

use std::collections::{BTreeMap, HashSet};

use glam::{Vec3, Vec4};

use crate::read::{Mesh, TextureAnimation, piece_of};

const SAMPLED_POINTS: usize = 64;
const SAMPLED_EDGES: usize = 128;
/// Fewer texels than these can be alike, or unlike, by chance.
const FEWEST_ALIKE: usize = 3;
const FEWEST_RANDOM: usize = 8;
/// Noise moves the two ends of an edge apart by 1 to 2 times the variance of the moves, and a surface by far less.
const SCATTER: f32 = 0.6;
/// About half of what noise does to an edge changes its length. None of what a turn or a uniform scale does.
const STRAIN: f32 = 0.2;
/// Noise has a deviation of 0.29 in each channel.
const LEAST_DEVIATION: f32 = 0.1;

pub(super) struct Row<'a> {
    /// Its place in the texture on the first frame.
    pub number: usize,
    motion: &'a TextureAnimation,
    rest: &'a [Vec3],
    /// One vertex for each of some of its texels.
    vertices: Vec<usize>,
    /// Some of the edges that have an end among its vertices.
    edges: Vec<[usize; 2]>,
}

fn sample<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    all.iter().step_by(all.len().div_ceil(most).max(1)).copied().collect()
}

fn mean(values: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = values.len() as f32;
    values.sum::<Vec3>() / count
}

/// The variance of each component.
fn variance(values: &[Vec3]) -> Vec3 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|&value| (value - centre) * (value - centre)))
}

impl<'a> Row<'a> {
    pub fn all(mesh: &Mesh, motion: &'a TextureAnimation, rest: &'a [Vec3]) -> Vec<Self> {
        let grid = motion.grid();
        let row_of = |vertex: usize| grid.texels[vertex] / grid.width;
        let mut vertex_of_texel = vec![0; grid.distinct.len()];
        (0..rest.len()).for_each(|vertex| vertex_of_texel[piece_of(grid, vertex)] = vertex);
        let mut edges = BTreeMap::<usize, Vec<[usize; 2]>>::new();
        for [a, b, c] in mesh.triangles() {
            for edge in [[a, b], [b, c], [c, a]].into_iter().filter(|&[a, b]| grid.texels[a] != grid.texels[b]) {
                edges.entry(row_of(edge[0])).or_default().push(edge);
            }
        }
        let row = |vertices: &[usize]| {
            let number = row_of(vertices[0]);
            let edges = edges.get(&number).map_or(Vec::new(), |edges| sample(edges, SAMPLED_EDGES));
            Self { number, motion, rest, vertices: sample(vertices, SAMPLED_POINTS), edges }
        };
        let rows = vertex_of_texel.chunk_by(|&a, &b| row_of(a) == row_of(b));
        rows.filter(|vertices| vertices.len() >= FEWEST_ALIKE).map(row).collect()
    }

    pub fn is_rigid(&self) -> bool {
        matches!(self.motion, TextureAnimation::Rigid(..))
    }

    fn position(&self, vertex: usize, frame: usize) -> Vec3 {
        self.motion.position(vertex, self.rest[vertex], frame)
    }

    /// A soft body's texel as it is stored, or a piece's place and scale.
    fn texel(&self, vertex: usize, frame: usize) -> Vec4 {
        match self.motion {
            TextureAnimation::Soft(textures, _) => textures.position.get(textures.grid.at(vertex, frame)),
            TextureAnimation::Rigid(grid, pieces) => {
                let pose = pieces[piece_of(grid, vertex)].poses[frame];
                pose.place.extend(pose.scale)
            }
        }
    }

    fn values(&self, frame: usize) -> impl ExactSizeIterator<Item = Vec3> {
        self.vertices.iter().map(move |&vertex| self.texel(vertex, frame).truncate())
    }

    /// A distance that the texture's rounding can explain, in metres.
    pub fn rounding(&self) -> f32 {
        let TextureAnimation::Soft(textures, reading) = self.motion else { return 0.0 };
        3.0 * textures.step * reading.range.extent().length() / reading.units
    }

    /// How far its vertices move from one frame to another, on average.
    pub fn distance(&self, from: usize, to: usize) -> f32 {
        let distances =
            self.vertices.iter().map(|&vertex| self.position(vertex, from).distance(self.position(vertex, to)));
        distances.sum::<f32>() / self.vertices.len() as f32
    }

    /// The value that all its texels have on a frame, if they are alike.
    pub fn one_value(&self, frame: usize) -> Option<Vec3> {
        let mut values = self.values(frame);
        values.next().filter(|&first| values.all(|value| value == first))
    }

    /// How far a texel of this value moves a soft body's vertex from its rest.
    pub fn offset(&self, value: Vec3) -> Option<f32> {
        let TextureAnimation::Soft(_, reading) = self.motion else { return None };
        (!reading.absolute).then(|| reading.vector(value).length())
    }

    /// Whether a frame with one value only puts a soft body at rest, or hides pieces. Texels that have lost the opaque
    /// alpha of a `sound` frame do more than that.
    pub fn is_neutral(&self, frame: usize, sound: usize, slack: f32) -> bool {
        let alphas = |frame: usize| self.vertices.iter().map(move |&vertex| self.texel(vertex, frame).w);
        let TextureAnimation::Soft(_, reading) = self.motion else { return alphas(frame).all(|scale| scale < 1e-3) };
        let has_lost_alpha = alphas(frame).all(|alpha| alpha == 0.0) && alphas(sound).all(|alpha| alpha == 1.0);
        !has_lost_alpha && reading.vector(mean(self.values(frame))).length() <= slack
    }

    /// How many of red, green and blue differ between two frames by a fair share of the one that differs most.
    pub fn changed_channels(&self, from: usize, to: usize) -> usize {
        let change = mean(
            self.vertices.iter().map(|&vertex| (self.texel(vertex, from) - self.texel(vertex, to)).truncate().abs()),
        );
        change.cmpgt(Vec3::splat(0.05 * change.max_element())).bitmask().count_ones() as usize
    }

    /// Whether a frame's texels differ from each other as noise does. The vertices of a real mesh often share a value.
    pub fn is_varied(&self, frame: usize) -> bool {
        let values: Vec<Vec3> = self.values(frame).collect();
        let distinct: HashSet<[u32; 3]> = values.iter().map(|value| value.to_array().map(f32::to_bits)).collect();
        values.len() >= FEWEST_RANDOM
            && 10 * distinct.len() >= 9 * values.len()
            && (self.is_rigid() || variance(&values).min_element() > LEAST_DEVIATION * LEAST_DEVIATION)
    }

    /// Whether the step from a frame to the next moves neighbouring vertices in unrelated ways.
    pub fn scatters(&self, from: usize) -> bool {
        let moved = |vertex: usize| self.position(vertex, from + 1) - self.position(vertex, from);
        let moves: Vec<Vec3> = self.vertices.iter().map(|&vertex| moved(vertex)).collect();
        let spread = variance(&moves).element_sum();
        if self.is_rigid() {
            return spread > 0.25 * mean(moves.into_iter()).length_squared();
        }
        let partings: Vec<f32> = self.edges.iter().map(|&[a, b]| moved(a).distance(moved(b))).collect();
        if partings.iter().map(|parting| parting * parting).sum::<f32>() <= SCATTER * spread * partings.len() as f32 {
            return false;
        }
        let lengths = |frame: usize| -> Vec<f32> {
            self.edges.iter().map(|&[a, b]| self.position(a, frame).distance(self.position(b, frame))).collect()
        };
        let total = |values: &[f32]| values.iter().sum::<f32>();
        let mut both = [lengths(from), lengths(from + 1)];
        both.sort_by(|a, b| total(a).total_cmp(&total(b)));
        let [shorter, longer] = both;
        let growth = total(&longer) / total(&shorter).max(f32::MIN_POSITIVE);
        let strain: f32 = shorter.iter().zip(&longer).map(|(shorter, longer)| (longer - growth * shorter).abs()).sum();
        strain > STRAIN * total(&partings)
    }
}
