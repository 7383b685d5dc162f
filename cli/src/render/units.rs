//! Numbers as people read them.

/// With commas between thousands.
pub fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A count and its noun, which takes an s unless there is one.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn bytes(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(3);
    let (value, unit) = (bytes as f64 / f64::from(1 << (10 * power)), ["bytes", "KiB", "MiB", "GiB"][power as usize]);
    format!("{value:.*} {unit}", usize::from(power > 0))
}

pub fn millimetres(metres: f64) -> String {
    format!("{:.3} mm", metres * 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_scaled() {
        assert_eq!([0, 999, 1_234_567].map(count), ["0", "999", "1,234,567"]);
        assert_eq!(
            [0, 1023, 1536, 3 << 20, 5 << 40].map(bytes),
            ["0 bytes", "1023 bytes", "1.5 KiB", "3.0 MiB", "5120.0 GiB"]
        );
    }
}
