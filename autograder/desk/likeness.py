"""Puts texts in an order in which each is like the one before it."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

_BLOCK = 1_500  # texts that are compared with each other, so that time grows with the class alone
_WIDTH = 512  # words are hashed into this many columns


def like_order(texts: Sequence[str]) -> list[int]:
    """Give the positions of the texts in that order. It decides no mark."""
    by_text = sorted(range(len(texts)), key=texts.__getitem__)
    blocks = (by_text[start : start + _BLOCK] for start in range(0, len(texts), _BLOCK))
    return [block[at] for block in blocks for at in _chain([texts[i] for i in block])]


def _chain(texts: list[str]) -> list[int]:
    """Start at the most typical text, and go on to the nearest that is left, by TF-IDF."""
    words = np.zeros((len(texts), _WIDTH), np.float32)
    for row, text in zip(words, texts, strict=True):
        own = set(re.findall(r"\w+", text.casefold()))
        row[[zlib.crc32(word.encode(errors="replace")) % _WIDTH for word in own]] = 1
    words *= np.log((2 + len(texts)) / (1 + words.sum(axis=0)))
    words /= np.linalg.norm(words, axis=1, keepdims=True) + 1e-9
    alike = words @ words.T
    order = [int(alike.sum(axis=1).argmax())]
    for _ in texts[1:]:
        alike[:, order[-1]] = -1
        order.append(int(alike[order[-1]].argmax()))
    return order
