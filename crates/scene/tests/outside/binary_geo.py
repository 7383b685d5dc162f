"""Reads a `.bgeo.sc` file into the tree that its text twin would have. It shares no code with vatforge."""

import io
import struct

import blosc
import numpy as np

NUMBERS = {0x11: "i1", 0x12: "<i2", 0x13: "<i4", 0x14: "<i8", 0x21: "u1", 0x22: "<u2"}
NUMBERS |= {0x18: "<f2", 0x19: "<f4", 0x1A: "<f8"}
CONSTANTS = {0x00: None, 0x30: False, 0x31: True}
END = object()


def unpacked(data):
    """The chunks lie between a header of 12 bytes and an index, whose length is near the end."""
    end = len(data) - 12 - struct.unpack_from(">Q", data, len(data) - 12)[0]
    chunks, start = [], 12
    while start < end:
        (length,) = struct.unpack_from("<I", data, start + 12)
        chunks.append(blosc.decompress(data[start : start + length]))
        start += length
    return b"".join(chunks)


class Tokens:
    def __init__(self, data):
        self.stream, self.strings = io.BytesIO(data[5:]), {}

    def numbers(self, kind, count):
        return np.frombuffer(self.stream.read(count * np.dtype(kind).itemsize), kind).tolist()

    def length(self):
        (first,) = self.stream.read(1)
        return first if first < 0xF1 else int.from_bytes(self.stream.read(first - 0xF0), "little")

    def string(self):
        return self.stream.read(self.length()).decode()

    def typed_array(self):
        (kind,), count = self.stream.read(1), self.length()
        if kind == 0x10:
            return np.unpackbits(np.array(self.numbers("u1", -(-count // 32) * 4), "u1"), bitorder="little")[:count]
        return self.numbers(NUMBERS[kind], count) if kind in NUMBERS else [self.value(kind) for _ in range(count)]

    def value(self, token=None):
        token = self.stream.read(1)[0] if token is None else token
        if token in NUMBERS:
            return self.numbers(NUMBERS[token], 1)[0]
        if token in CONSTANTS:
            return CONSTANTS[token]
        match token:
            case 0x5B:
                return list(iter(self.value, END))
            case 0x7B:
                return record(list(iter(self.value, END)))
            case 0x5D | 0x7D:
                return END
            case 0x26:
                return self.strings[self.length()]
            case 0x27:
                return self.string()
            case 0x2B:
                number = self.length()
                self.strings[number] = self.string()
                return self.value()
            case 0x40:
                return list(self.typed_array())
        raise ValueError(f"unknown token {token:#x}")


def record(items):
    return dict(zip(items[::2], items[1::2]))


def read(path):
    return record(Tokens(unpacked(path.read_bytes())).value())


def positions(detail):
    attributes = record(detail["attributes"])["pointattributes"]
    (values,) = (record(record(body)["values"]) for header, body in attributes if record(header)["name"] == "P")
    assert "packing" not in values and "constantpageflags" not in values
    return np.reshape(values.get("tuples") or values["rawpagedata"], (-1, 3))


def primitives(detail):
    """The fields of each primitive, whether it stands alone or in a run."""
    for header, body in detail["primitives"]:
        header = record(header)
        if header["type"] == "run":
            yield from (header["uniformfields"] | dict(zip(header["varyingfields"], row)) for row in body)
        else:
            yield record(body)
