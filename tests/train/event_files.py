"""Writes TensorBoard's event files byte by byte, so that the tests need no TensorBoard."""

import struct


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, body):
    if isinstance(body, int):
        return varint(number << 3) + varint(body)
    if isinstance(body, float):
        return varint(number << 3 | 1) + struct.pack("<d", body)
    return varint(number << 3 | 2) + varint(len(body)) + body


def checked(body):
    crc = 0xFFFFFFFF
    for byte in body:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return body + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def record(step, tag, content, plugin=None):
    metadata = field(9, field(1, field(1, plugin.encode()))) if plugin else b""
    value = field(1, tag.encode()) + content + metadata
    event = field(1, 1.7e9) + field(2, step) + field(5, field(1, value))
    return checked(struct.pack("<Q", len(event))) + checked(event)


def scalar(step, tag, number):
    return record(step, tag, b"\x15" + struct.pack("<f", number))


def doubles(numbers):
    return struct.pack(f"<{len(numbers)}d", *numbers)


def tensor(step, tag, dtype, number, body, plugin=None):
    return record(step, tag, field(8, field(1, dtype) + field(number, body)), plugin)


def histogram(step, tag, least, most, limits, counts):
    body = field(1, least) + field(2, most) + field(6, doubles(limits)) + field(7, doubles(counts))
    return record(step, tag, field(5, body))
