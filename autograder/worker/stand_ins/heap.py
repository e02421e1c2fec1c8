"""Copies the objects of a call to another worker, and copies back what the call did to them.

Each object that can change gets a number, and is written once, with numbers for those that it
holds. So two names for one array are still that on the other side, and a reply lists only what is
new or has changed. What cannot cross, such as a function, has just its number: see `Token`.

The reference's worker reads what a student's code wrote, so this is no pickle: it makes only the
kinds of value that values.py and objects.py list.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from autograder.worker import wire
from autograder.worker.stand_ins import objects, values, views
from autograder.worker.stand_ins.objects import TOKEN, State, Token
from autograder.worker.stand_ins.values import OwnClass

_SIMPLE = {int, float, str, bool, type(None)}


class Packet(NamedTuple):
    """JSON for a value, the states of objects and the new views, and the bytes of those states."""

    outline: str
    data: np.ndarray


class Heap:
    """One side's objects for one call. Both sides begin with the same ones in `shared`.

    `most` bounds a packet's bytes.
    """

    def __init__(self, own_class: OwnClass, most: int, shared: Iterable[Any] = ()) -> None:
        self.objects = list(shared)
        self.has_other_form = False  # whether a `second_try` would write something else
        self._own_class = own_class
        self._most = most
        self._numbers: dict[int, int] = {}  # by id
        self._read: dict[int, tuple[list[Any], bytes]] = {}  # each state as it arrived
        self._second_try = False
        self._replaced: list[Any] = []  # these must stay alive, since their ids are in use

    def question(self, value: Any, arguments: Iterable[Any], second_try: bool) -> Packet:
        """Write a call. A first try leaves behind the large collections that `arguments` hold.

        A second try has those, and plain lists for what the reference may not expect.
        """
        self._second_try, needed = second_try, {*map(id, arguments)}

        def state_of(item: Any) -> State:
            if id(item) not in needed and not second_try and objects.is_heavy(item):
                self.has_other_form = True
                return TOKEN
            return objects.state_of(item, self._most)

        return self._write(value, state_of, with_views=True)

    def reply(self, value: Any, with_views: bool) -> Packet:
        """Write a result. Raise TypeError if the caller would get something that cannot cross."""

        def state_of(item: Any) -> State:
            state = objects.state_of(item, self._most)
            is_subclass = objects.own_names(item) and state.form[0] != "object"
            if is_subclass or (state is TOKEN and not isinstance(item, Token)):
                raise TypeError(type(item).__name__)
            return state

        return self._write(value, state_of, with_views)

    def read(self, packet: Packet) -> Any:
        """Give a packet's value, and bring the objects to its states."""
        value, entries, places = json.loads(packet[0])
        data, start, states = packet[1].tobytes(), 0, {}
        for number, form, items, size in entries:
            self._read[number] = items, data[start : start + size]
            states[number] = State(form, *self._read[number])
            start += size
            if number == len(self.objects):
                self.objects.append(objects.made(states[number], self._own_class))
        for place in places:
            views.join(self.objects, views.View(*place))
        # An object may be a key, whose hash needs its attributes.
        for number, state in sorted(states.items(), key=lambda pair: pair[1].form[0] != "object"):
            states[number] = state._replace(items=self._values(state.items))
            objects.fill(self.objects[number], states[number])
        for number, state in states.items():
            objects.finish(self.objects[number], state)
        return self._values([value])[0]

    def _write(self, value: Any, state_of: Callable[[Any], State], with_views: bool) -> Packet:
        self._numbers = {id(item): number for number, item in enumerate(self.objects)}
        first_new, arrays = len(self.objects), []
        (outline,), entries, data, size, count = self._outlines([value]), [], [], 0, 0
        for number, item in enumerate(self.objects):  # which grows as more of them are met
            form, items, content = state_of(item)
            if with_views and form[0] in ("array", "tensor"):
                arrays.append(number)
            if len(items) > wire.MAX_ITEMS:
                raise wire.TooLarge
            if (items := self._outlines(items), content) != self._read.get(number):
                entries.append((number, form, items, len(content)))
                data.append(content)
                size, count = size + len(content), count + len(items) + 1
                if size > self._most or count > wire.MAX_ITEMS:
                    raise wire.TooLarge
        places = [*views.found(self.objects, arrays, first_new)]
        text = json.dumps((outline, entries, places), separators=(",", ":"))
        return Packet(text, np.frombuffer(b"".join(data), np.uint8))

    def _outlines(self, items: Iterable[Any]) -> list[Any]:
        return [item if type(item) in _SIMPLE else self._outline(item) for item in items]

    def _outline(self, value: Any) -> list[Any]:
        """Give an object's number, or a value's kind and its parts."""
        if id(value) in self._numbers:
            return [self._numbers[id(value)]]
        plain = values.plainer(value)
        self.has_other_form |= plain is not None
        if plain and self._second_try:
            self._replaced.append(value)
            self.objects.append(plain())
        elif parts := values.parts_of(value):
            return self._outlines(parts)
        else:
            self.objects.append(value)
        return [self._numbers.setdefault(id(value), len(self.objects) - 1)]

    def _values(self, outlines: Iterable[Any]) -> list[Any]:
        return [self._value(item) if type(item) is list else item for item in outlines]

    def _value(self, outline: list[Any]) -> Any:
        if type(outline[0]) is int:
            return self.objects[outline[0]]
        return values.made(self._values(outline), self._own_class)
