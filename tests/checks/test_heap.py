"""A change that the reference makes to its copy of some objects arrives as if it were made here."""

import json
import pickle
import random
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.worker.stand_ins.heap import Heap, Packet

MOST = 10**6


def heap():
    return Heap(lambda names: SimpleNamespace, MOST)


def change(rng, things):
    """Add a new object to `things`, and put one of them, or a value, into another."""
    things.append(rng.choice([list, dict, deque, SimpleNamespace, lambda: np.zeros(2)])())
    one, other = rng.choice(things), rng.choice(things)
    item = rng.choice([other, (other, 1), rng.random(), range(3), None])
    if isinstance(one, np.ndarray):
        one += 1
    elif isinstance(one, list | deque):
        one.pop() if one and rng.random() < 0.3 else one.append(item)
    else:
        (one if isinstance(one, dict) else vars(one))[rng.choice("abc")] = item


def picture(things):
    """Describe each object, with places in `things` for those that it holds."""
    places = {id(thing): at for at, thing in enumerate(things)}

    def named(item):
        return [*map(named, item)] if type(item) is tuple else places.get(id(item), repr(item))

    def contents(thing):
        thing = vars(thing) if isinstance(thing, SimpleNamespace) else thing
        return [*map(named, thing.items() if isinstance(thing, dict) else thing)]

    return [(type(thing), contents(thing)) for thing in things]


@pytest.mark.parametrize("seed", range(30))
def test_changes_arrive_with_every_identity(seed):
    rng, things = random.Random(seed), []
    for _ in range(20):
        change(rng, things)
    expected, before = pickle.loads(pickle.dumps(things)), [*things]
    here, there = heap(), heap()
    copies = there.read(here.question(things, things, second_try=False))
    for side in (expected, copies):
        same = random.Random(-seed)
        for _ in range(10):
            change(same, side)
    assert here.read(there.reply(copies, with_views=False)) is things
    assert picture(things) == picture(expected)
    assert all(old is new for old, new in zip(before, things, strict=False))


@pytest.mark.parametrize(
    ("form", "items"),
    [
        (["array", "O", [1], False], []),
        (["eval"], []),
        (["list"], [["numpy", "O", 1]]),
        (["list"], [["type:", "open"]]),
        (["RandomState"], [10**6, 0, 0.0]),
    ],
)
def test_only_the_listed_kinds_are_made(form, items):
    size = 8 if form[0] == "array" else 4 * 624
    packet = Packet(json.dumps([[0], [[0, form, items, size]], []]), np.ones(size, np.uint8))
    with pytest.raises((TypeError, LookupError, ValueError)):
        heap().read(packet)


def some_view(rng, array):
    cuts = [slice(rng.choice([None, 1]), None, rng.choice([1, 2, -1])) for _ in array.shape]
    return rng.choice([array.T, array.reshape(-1), array[None], array[*cuts], array[*cuts]])


@pytest.mark.parametrize("seed", range(30))
def test_views_share_their_memory_on_both_sides(seed):
    def arrays(rng):
        found = [np.arange(24.0).reshape(2, 3, 4).copy(), np.arange(6)]
        for _ in range(6):
            found.append(some_view(rng, rng.choice(found)))
        return rng.sample(found, len(found))

    def helper(rng, given):
        for array in rng.sample(given, 4):
            array += 1
        return [some_view(rng, array) for array in given]

    def through_heaps(rng, given):
        here, there = heap(), heap()
        copies = there.read(here.question(given, given, second_try=False))
        return here.read(there.reply(helper(rng, copies), with_views=True))

    def caller(call):
        given = arrays(rng := random.Random(seed))
        for array in (results := call(rng, given)):
            array *= 2
        return [array.tolist() for array in given + results]

    assert caller(through_heaps) == caller(helper)


@pytest.mark.parametrize(("offset", "stride"), [(8, 8), (-8, 8), (0, -8), (0, 2**62)])
def test_a_view_cannot_reach_outside_its_base(offset, stride):
    entries = [[number, ["array", "f8", [5], False], [], 40] for number in (0, 1)]
    outline = json.dumps([[1], entries, [[1, 0, offset, [stride]]]])
    assert heap().read(Packet(outline, np.ones(80, np.uint8))).base is None
