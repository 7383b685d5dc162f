//! Finds the nearest of many keys, in a k-d tree.

const LEAF: usize = 8;
/// A key that is far from all others would otherwise be compared with most of them.
const MOST_LEAVES: usize = 32;

pub struct KdTree<'a, const N: usize> {
    keys: &'a [[f32; N]],
    /// Each range of it is split at its middle, along the axis that `axes` has there.
    order: Vec<u32>,
    axes: Vec<u8>,
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

impl<'a, const N: usize> KdTree<'a, N> {
    /// All keys must be finite.
    pub fn new(keys: &'a [[f32; N]]) -> Self {
        Self::of_some(keys, (0..keys.len() as u32).collect())
    }

    /// A tree of only the keys with these indices.
    pub fn of_some(keys: &'a [[f32; N]], indices: Vec<u32>) -> Self {
        let mut tree = Self { keys, axes: vec![0; indices.len()], order: indices };
        tree.split(0, tree.order.len());
        tree
    }

    fn split(&mut self, start: usize, end: usize) {
        if end - start <= LEAF {
            return;
        }
        let (keys, order, middle) = (self.keys, &mut self.order[start..end], (start + end) / 2);
        let (mut low, mut high) = ([f32::MAX; N], [f32::MIN; N]);
        for key in order.iter().map(|&index| &keys[index as usize]) {
            (0..N).for_each(|axis| (low[axis], high[axis]) = (low[axis].min(key[axis]), high[axis].max(key[axis])));
        }
        let axis = (0..N).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
        order
            .select_nth_unstable_by(middle - start, |&a, &b| keys[a as usize][axis].total_cmp(&keys[b as usize][axis]));
        self.axes[middle] = axis as u8;
        self.split(start, middle);
        self.split(middle + 1, end);
    }

    /// The index of the nearest key. The search is cut short, so it is exact only when some key is close.
    pub fn nearest(&self, wanted: &[f32; N]) -> u32 {
        self.search(wanted, f32::INFINITY, MOST_LEAVES).unwrap_or(0)
    }

    /// The index of the very nearest key, if one is within `reach`.
    pub fn nearest_within(&self, wanted: &[f32; N], reach: f32) -> Option<u32> {
        self.search(wanted, reach, usize::MAX)
    }

    fn search(&self, wanted: &[f32; N], reach: f32, most_leaves: usize) -> Option<u32> {
        let mut best = (reach * reach, None);
        let (mut pending, mut leaves) = (vec![(0, self.order.len(), 0.0)], 0);
        while let Some((start, end, gap)) = pending.pop().filter(|_| leaves < most_leaves) {
            if gap >= best.0 {
                continue;
            }
            let (middle, is_leaf) = ((start + end) / 2, end - start <= LEAF);
            for &index in &self.order[if is_leaf { start..end } else { middle..middle + 1 }] {
                let distance = squared_distance(&self.keys[index as usize], wanted);
                best = if distance < best.0 { (distance, Some(index)) } else { best };
            }
            leaves += usize::from(is_leaf);
            if !is_leaf {
                let axis = usize::from(self.axes[middle]);
                let across = wanted[axis] - self.keys[self.order[middle] as usize][axis];
                let [near, far] = if across < 0.0 {
                    [(start, middle), (middle + 1, end)]
                } else {
                    [(middle + 1, end), (start, middle)]
                };
                pending.extend([(far.0, far.1, f32::max(gap, across * across)), (near.0, near.1, gap)]);
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_node_of_a_grid_is_found_from_beside_it() {
        let keys: Vec<[f32; 3]> =
            (0..1000).map(|at| [at % 10, at / 10 % 10, at / 100].map(|step| step as f32)).collect();
        let tree = KdTree::new(&keys);
        for (index, [x, y, z]) in (0..).zip(&keys) {
            assert_eq!(tree.nearest(&[x + 0.2, y - 0.2, z + 0.1]), index);
            assert_eq!(tree.nearest_within(&[x + 0.3, y - 0.4, *z], 0.51), Some(index));
            assert_eq!(tree.nearest_within(&[x + 0.3, y - 0.4, *z], 0.49), None);
        }
    }
}
