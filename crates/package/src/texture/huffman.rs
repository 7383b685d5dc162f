//! Length-limited Huffman codes in deflate's canonical form.

/// Four codes and a partly filled byte fit one 64-bit store.
pub(super) const MAX_LENGTH: u8 = 14;

/// A code for every symbol, even one with a count of 0, because the counts come from a sample.
pub(super) fn code_lengths<const N: usize>(counts: &[u32; N]) -> [u8; N] {
    let mut floor = counts.iter().sum::<u32>() / 8192 + 1;
    loop {
        let lengths = unlimited_lengths(&counts.map(|count| count.max(floor)));
        if lengths.iter().all(|&length| length <= MAX_LENGTH) {
            return lengths;
        }
        floor *= 2;
    }
}

/// Merges the two lightest nodes again and again. Sorted leaves and new parents form two ordered queues.
fn unlimited_lengths<const N: usize>(counts: &[u32; N]) -> [u8; N] {
    let mut leaves: [u64; N] = std::array::from_fn(|symbol| u64::from(counts[symbol]) << 16 | symbol as u64);
    leaves.sort_unstable();
    let (mut weights, mut leaf_parent, mut inner_parent) = ([0u64; N], [0usize; N], [0usize; N]);
    let (mut leaf, mut inner) = (0, 0);
    for parent in 0..N - 1 {
        for _ in 0..2 {
            if leaf < N && (inner == parent || leaves[leaf] >> 16 <= weights[inner]) {
                weights[parent] += leaves[leaf] >> 16;
                leaf_parent[leaf] = parent;
                leaf += 1;
            } else {
                weights[parent] += weights[inner];
                inner_parent[inner] = parent;
                inner += 1;
            }
        }
    }
    let mut depths = [0u8; N];
    for node in (0..N - 2).rev() {
        depths[node] = depths[inner_parent[node]] + 1;
    }
    let mut lengths = [0; N];
    for (leaf, parent) in leaves.iter().zip(leaf_parent) {
        lengths[(leaf & 0xFFFF) as usize] = depths[parent] + 1;
    }
    lengths
}

/// Each symbol's bits in the order in which they are written (RFC 1951, 3.2.2).
pub(super) fn codes<const N: usize>(lengths: &[u8; N]) -> [u16; N] {
    let mut per_length = [0u16; MAX_LENGTH as usize + 1];
    lengths.iter().for_each(|&length| per_length[usize::from(length)] += 1);
    let mut next = [0u16; MAX_LENGTH as usize + 1];
    for length in 2..next.len() {
        next[length] = (next[length - 1] + per_length[length - 1]) << 1;
    }
    lengths.map(|length| {
        let code = &mut next[usize::from(length)];
        *code += 1;
        (*code - 1).reverse_bits() >> (16 - length)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_rfc_1951_gets_its_codes() {
        let lengths = [3, 3, 3, 3, 3, 2, 4, 4];
        let reversed = [0b010, 0b110, 0b001, 0b101, 0b011, 0b00, 0b0111, 0b1111];
        assert_eq!(codes(&lengths), reversed);
    }

    #[test]
    fn steep_counts_give_a_complete_code_within_the_limit() {
        let lengths = code_lengths::<24>(&std::array::from_fn(|symbol| 1 << symbol));
        assert_eq!(lengths[23], 1);
        assert_eq!(lengths.iter().map(|length| 1u32 << (MAX_LENGTH - length)).sum::<u32>(), 1 << MAX_LENGTH);
    }
}
