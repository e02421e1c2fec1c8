"""Feeds seeded, damaged replies to all that reads one, under caps on memory and CPU time."""

import json
import os
import random
import resource
import struct

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from autograder.checks.compare import Mismatch, Tolerance, as_array, difference
from autograder.checks.conversation import Garbled, Raised, read_reply
from autograder.feedback.diagnose import Behaviour, WrongOutput
from autograder.feedback.example import show
from autograder.worker import wire
from autograder.worker.arguments import as_argument

ATOMS = [None, True, 0, -1, 2, 3, 2**31, 10**400, 1e308, float("nan"), "", "a", "T", "h", "m", "f8"]
ATOMS += ["t", "l", "d", "c16", "b1", "O", {}, [], ["a", "f8", 2], ["a", "c16"], ["h", 0, "X"]]
ATOMS += [["l", 1, 2], ["a", "f8", 0, 3], ["m", 1], ["d", "k", 1.5], "\ud800", ["b", "u1", 2]]
EXPECTED = [1.5, 7, np.ones(2), (np.ones(2), 3), [1, 2], {"k": 1.5}, "a", None, [np.ones(2)]]


def framed(outline, tail=b""):
    return b"V" + struct.pack("<I", len(outline)) + outline + tail


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.35:
        return rng.choice(ATOMS)
    return [rng.choice("tlldabThm"), *(tree(rng, depth - 1) for _ in range(rng.randrange(4)))]


def replies(rng):
    yield framed(b"[" * 10**6)
    yield framed(b"9" * 10**6)
    yield framed(b'["t",["a","f8",0,4000000,4000000],["l"]]')
    yield framed(b'["t",["l",' + b'["a","b1",0,200000],' * 150_000 + b'1],["l"]]')
    yield framed(b'["t",["l",' + b'["a","b1",200000,0],' * 20_000 + b'1],["l"]]')
    yield framed(b'["t",["l","' + b"x" * 10**6 + b'"' + b",1" * 50_000 + b'],["l"]]')
    alike = b"".join(b",%d,0" % (n * (2**61 - 1)) for n in range(99_000))
    yield framed(b'["t",["d"' + alike + b'],["l"]]')
    yield framed(b'["t",' + b'["l",' * 39 + b"1" + b"]" * 39 + b',["l"]]')
    whole = b"V" + wire.encode(((np.ones((2, 3)), [1, 2.5, "a"]), [0]), as_argument)
    for _ in range(3000):
        damaged = bytearray(whole[: rng.randrange(len(whole) // 2, len(whole) * 2)])
        for _ in range(rng.randrange(3)):
            damaged[rng.randrange(len(damaged))] = rng.choice(b'[]",0129aEVR\0\xff')
        yield bytes(damaged)
        yield framed(json.dumps(["t", tree(rng, 3), ["l"]]).encode(), rng.randbytes(64))


def main():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    rng = random.Random(0)
    accepted = refused = 0
    for reply in replies(rng):
        try:
            result, *_ = read_reply(reply)
        except (Garbled, Raised):
            refused += 1
            continue
        accepted += 1
        for expected in rng.sample(EXPECTED, 3):
            difference(result, expected, Tolerance())
        try:
            as_array(result, (2,))
        except Mismatch as mismatch:
            assert len(str(mismatch)) < 300
        output = {"check": WrongOutput(1, result, Tolerance())}
        Behaviour(output, frozenset(), frozenset()).fingerprint()
        assert len(show(result)) < 1000
    print(accepted, refused)


if __name__ == "__main__":
    main()
