"""Notices lost packets in an H.264 stream. A decoder hides them, and smears its pictures."""

import re

_START_CODE = re.compile(b"\0\0\1")
_SLICE, _KEY_SLICE, _SEQUENCE_PARAMETERS = 1, 5, 7
_BASIC_PROFILES = (66, 77, 88)
_HEADER_BYTES = 1024


class FrameCounter:
    """Follows `frame_num`, which counts the pictures that later ones refer to (H.264, 7.4.3)."""

    def __init__(self) -> None:
        self._number_bits = 0
        self._last: int | None = None

    def follows(self, packet: bytes) -> bool:
        """False if a picture that this packet may build on has not come."""
        for start in _START_CODE.finditer(packet):
            bits = _Bits(packet[start.end() : start.end() + _HEADER_BYTES])
            is_reference, kind = bits.take(3), bits.take(5)
            if kind == _SEQUENCE_PARAMETERS:
                self._number_bits = _frame_number_bits(bits)
            elif kind in (_SLICE, _KEY_SLICE) and self._number_bits:
                bits.skip_codes(3)
                number, last = bits.take(self._number_bits), self._last
                in_turn = last is None or (number - last) % (1 << self._number_bits) <= 1
                if is_reference:
                    self._last = number
                return in_turn or kind == _KEY_SLICE
        return True


class _Bits:
    def __init__(self, unit: bytes) -> None:
        payload = unit.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(payload, "big"), 8 * len(payload)

    def take(self, count: int) -> int:
        if count > min(self._left, 32):
            raise ValueError("its header is cut off or damaged")
        self._left -= count
        return self._value >> self._left & (1 << count) - 1

    def code(self) -> int:
        """An Exp-Golomb code."""
        zeros = 0
        while not self.take(1):
            zeros += 1
        return (1 << zeros) - 1 + self.take(zeros)

    def skip_codes(self, count: int) -> None:
        for _ in range(count):
            self.code()


def _frame_number_bits(bits: _Bits) -> int:
    """From a sequence parameter set (H.264, 7.3.2.1.1)."""
    profile = bits.take(24) >> 16
    bits.skip_codes(1)
    if profile not in _BASIC_PROFILES:
        full_chroma = bits.code() == 3
        bits.take(full_chroma)
        bits.skip_codes(2)
        has_scaling_lists = bits.take(2) & 1
        for index in range((12 if full_chroma else 8) * has_scaling_lists):
            if bits.take(1):
                _skip_scaling_list(bits, 16 if index < 6 else 64)
    return bits.code() + 4


def _skip_scaling_list(bits: _Bits, length: int) -> None:
    scale = 8
    for _ in range(length):
        code = bits.code()
        scale = (scale + ((code + 1) // 2 if code % 2 else -(code // 2))) % 256
        if not scale:
            return
