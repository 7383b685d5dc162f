use std::ops::Index;

/// A list of short lists in one allocation.
#[derive(Debug, Clone, PartialEq)]
pub struct Ragged<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T> Ragged<T> {
    /// Sorts `(row, item)` pairs into `rows` lists, keeping their order within each.
    pub fn grouped(rows: usize, mut pairs: Vec<(u32, T)>) -> Self
    where
        T: Copy,
    {
        pairs.retain(|pair| (pair.0 as usize) < rows);
        let mut ends = vec![0; rows];
        pairs.iter().for_each(|pair| ends[pair.0 as usize] += 1);
        // Each row's count becomes its start, which then moves to its end as the row is filled.
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for (row, item) in pairs {
            items[ends[row as usize]] = item;
            ends[row as usize] += 1;
        }
        Self { items, ends }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.ends.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Every row's items, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.len()).map(|row| &self[row])
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start..self.ends[row]]
    }
}
