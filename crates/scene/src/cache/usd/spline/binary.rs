//! A spline as a binary layer packs it.

use openusd::gf::f16;
use vatforge_core::{Error, Result};

use super::{Beyond, InnerLoop, Knot, Segment, Spline, Tangent, unsupported};

const HAS_INNER_LOOP: u8 = 0x40;

pub fn parse(bytes: &[u8]) -> Result<Option<Spline>> {
    let Some((&[header, modes], rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let version = header & 0x0F;
    if !(1..=2).contains(&version) {
        return Err(unsupported("a loop boundary, or something newer"));
    }
    let mut reader = Reader { rest, precision: header >> 4 & 3, is_hermite: header >> 7 == 1, version };
    reader.spline(modes).ok_or_else(|| Error::malformed("its spline is damaged"))?.finish()
}

struct Reader<'a> {
    rest: &'a [u8],
    /// 1 is double, 2 is float and 3 is half. Times and widths are always doubles.
    precision: u8,
    is_hermite: bool,
    version: u8,
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    fn double(&mut self) -> Option<f64> {
        self.take().map(f64::from_le_bytes)
    }

    fn integer(&mut self) -> Option<i32> {
        self.take().map(i32::from_le_bytes)
    }

    fn value(&mut self) -> Option<f64> {
        match self.precision {
            2 => self.take().map(|bytes| f32::from_le_bytes(bytes).into()),
            3 => self.take().map(|bytes| f16::from_le_bytes(bytes).into()),
            _ => self.double(),
        }
    }

    fn spline(&mut self, modes: u8) -> Option<Spline> {
        let (before, after) = (self.beyond(modes & 7)?, self.beyond(modes >> 3 & 7)?);
        let inner_loop = if modes & HAS_INNER_LOOP == 0 { None } else { Some(self.inner_loop()?) };
        let count = if self.rest.is_empty() { 0 } else { self.integer()? };
        let knots = (0..count).map(|_| self.knot()).collect::<Option<_>>()?;
        Some(Spline { is_hermite: self.is_hermite, before, after, inner_loop, knots })
    }

    fn beyond(&mut self, mode: u8) -> Option<Beyond> {
        use Beyond::{Held, Linear, Nothing, Oscillate, Repeat, Reset, Sloped};
        let slope = if mode == 3 { self.double()? } else { 0.0 };
        [Nothing, Held, Linear, Sloped(slope), Repeat, Reset, Oscillate].get(usize::from(mode)).copied()
    }

    fn inner_loop(&mut self) -> Option<InnerLoop> {
        Some(InnerLoop {
            start: self.double()?,
            end: self.double()?,
            copies_before: self.integer()?,
            copies_after: self.integer()?,
            rise: self.double()?,
        })
    }

    fn knot(&mut self) -> Option<Knot> {
        let [flags] = self.take()?;
        let onward = [Segment::Nothing, Segment::Held, Segment::Linear, Segment::Curve][usize::from(flags >> 1 & 3)];
        let (time, value) = (self.double()?, self.value()?);
        let arriving_value = if flags & 1 == 0 { None } else { Some(self.value()?) };
        let widths = if self.is_hermite { [0.0; 2] } else { [self.double()?, self.double()?] };
        let arriving = Tangent { width: widths[0], slope: self.value()? };
        let leaving = Tangent { width: widths[1], slope: self.value()? };
        if self.version > 1 {
            // This byte names the algorithms that made the tangents, whose results were just read.
            self.take::<1>()?;
        }
        Some(Knot { time, value, arriving_value, arriving, leaving, onward })
    }
}
