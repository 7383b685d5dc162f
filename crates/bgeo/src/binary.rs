//! The binary encoding: JSON as tokens, with shared strings and arrays of one type.

use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::{Error, Result};

use crate::value::{NumberType, Value, damaged};

pub const BINARY_MAGIC: &[u8] = b"\x7FNSJb";

/// As deep as the parser of the text encoding goes.
const MAX_DEPTH: usize = 128;
/// A value takes 32 bytes in memory, however few it takes in the file. An array of numbers counts as one.
const MAX_VALUES: usize = 1 << 26;

const NULL: u8 = 0x00;
const BOOLEAN: u8 = 0x10;
const SHARED_STRING: u8 = 0x26;
const STRING: u8 = 0x27;
const DEFINE_STRING: u8 = 0x2B;
const FORGET_STRING: u8 = 0x2D;
const FALSE: u8 = 0x30;
const TRUE: u8 = 0x31;
const ARRAY: u8 = 0x40;

fn number_type(token: u8) -> Option<NumberType> {
    Some(match token {
        0x11 => NumberType::I8,
        0x12 => NumberType::I16,
        0x13 => NumberType::I32,
        0x14 => NumberType::I64,
        0x18 => NumberType::F16,
        0x19 => NumberType::F32,
        0x1A => NumberType::F64,
        0x21 | BOOLEAN => NumberType::U8,
        0x22 => NumberType::U16,
        _ => return None,
    })
}

/// `bytes` follow the magic number.
pub(crate) fn parse(bytes: &[u8]) -> Result<Value> {
    let mut parser = Parser { rest: bytes, strings: HashMap::default(), values: 0 };
    let value = parser.token().and_then(|token| parser.value(token, 0));
    value.map_err(|error| error.at(format_args!("byte {}", BINARY_MAGIC.len() + bytes.len() - parser.rest.len())))
}

struct Parser<'a> {
    rest: &'a [u8],
    strings: HashMap<usize, Arc<str>>,
    values: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| damaged("the file ends too soon"))
    }

    fn length(&mut self) -> Result<usize> {
        let bytes = match self.take(1)?[0] {
            short @ ..=0xF0 => return Ok(short.into()),
            long @ (0xF2 | 0xF4 | 0xF8) => self.take(usize::from(long - 0xF0))?,
            other => return Err(damaged(format!("{other:#04x} does not start a length"))),
        };
        let length = bytes.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
        Ok(length.try_into().unwrap_or(usize::MAX))
    }

    fn string(&mut self) -> Result<Arc<str>> {
        let length = self.length()?;
        Ok(String::from_utf8_lossy(self.take(length)?).into())
    }

    /// The next token that is a value or a bracket.
    fn token(&mut self) -> Result<u8> {
        loop {
            match self.take(1)?[0] {
                DEFINE_STRING => {
                    let number = self.length()?;
                    let text = self.string()?;
                    self.strings.insert(number, text);
                }
                FORGET_STRING => {
                    let number = self.length()?;
                    self.strings.remove(&number);
                }
                b',' | b':' => {}
                token => return Ok(token),
            }
        }
    }

    fn value(&mut self, token: u8, depth: usize) -> Result<Value> {
        self.values += 1;
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            let cause = format!("the file has over {MAX_VALUES} values, or nests them over {MAX_DEPTH} deep");
            return Err(Error::new(cause, "delete the attributes that are not needed, or split the model"));
        }
        Ok(match token {
            NULL => Value::Null,
            FALSE | TRUE => Value::Number((token == TRUE).into()),
            STRING => Value::Text(self.string()?),
            SHARED_STRING => {
                let number = self.length()?;
                Value::Text(self.strings.get(&number).ok_or_else(|| damaged("a string was never defined"))?.clone())
            }
            b'[' => self.list(b']', depth)?,
            b'{' => self.list(b'}', depth)?,
            ARRAY => self.array(depth)?,
            _ => {
                let number_type = number_type(token).ok_or_else(|| damaged(format!("{token:#04x} is not a token")))?;
                Value::Number(number_type.decode(self.take(number_type.bytes())?)[0])
            }
        })
    }

    fn list(&mut self, end: u8, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.token()? {
                token if token == end => return Ok(Value::List(items)),
                token => items.push(self.value(token, depth + 1)?),
            }
        }
    }

    fn array(&mut self, depth: usize) -> Result<Value> {
        let token = self.take(1)?[0];
        let count = self.length()?;
        match (token, number_type(token)) {
            (BOOLEAN, _) => {
                let words = self.take(count.div_ceil(32) * 4)?;
                Ok(Value::Array(NumberType::U8, (0..count).map(|bit| words[bit / 8] >> (bit % 8) & 1).collect()))
            }
            (_, Some(number_type)) => {
                Ok(Value::Array(number_type, self.take(count.saturating_mul(number_type.bytes()))?.into()))
            }
            (STRING | SHARED_STRING, _) => {
                (0..count).map(|_| self.value(token, depth)).collect::<Result<_>>().map(Value::List)
            }
            _ => Err(damaged(format!("{token:#04x} is not the type of an array"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_shared_and_booleans_are_packed_from_the_lowest_bit() {
        let bytes = b"[\x2B\x07\x02on\x26\x07\x40\x10\x03\x05\0\0\0\x27\x01n\x12\xFE\xFF\x27\x01h\x40\x18\x01\0\x3E]";
        let record = parse(bytes).unwrap();
        assert_eq!(record.get("on").unwrap().numbers::<u32>().unwrap(), [1, 0, 1]);
        assert_eq!(record.get("n").unwrap().number(), Some(-2.0));
        assert_eq!(record.get("h").unwrap().numbers::<f32>().unwrap(), [1.5]);
        for end in 0..bytes.len() {
            assert!(parse(&bytes[..end]).unwrap_err().cause().contains("ends too soon"), "{end}");
        }
    }

    #[test]
    fn a_huge_array_or_endless_nesting_is_an_error() {
        assert!(parse(b"\x40\x1A\xF8\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F").is_err());
        assert!(parse(&[b'['; 100_000]).unwrap_err().cause().contains("deep"));
    }
}
