"""What an import binds when the grader does not have the package."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, Self

_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor"
_USES = "call getitem setitem neg abs invert lt le gt ge eq ne enter"
_CONVERSIONS = "float int len iter array"


class Absent:
    """Lets top-level code pass over a missing package, and fails the answer that really uses it.

    In a numpy exercise, this class still gives its `eps`:

        class Config:
            device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
            eps = 1e-5

    While the statements run, using an Absent gives it back. During a check, any use raises the
    import's own error.
    """

    def __init__(self, error: BaseException, loading: Callable[[], bool]) -> None:
        self._error = error
        self._loading = loading

    def _use(self, *_: Any, **__: Any) -> "Absent":
        return self if self._loading() else self._fail()

    def _fail(self, *_: Any, **__: Any) -> Any:
        raise self._error.with_traceback(None)

    def __getattr__(self, name: str) -> "Absent":
        # Libraries look for private names to learn what an object is.
        if name.startswith("_") and name != "__version__":
            raise AttributeError(name)
        return self._use()

    def __bool__(self) -> bool:
        self._use()
        return False

    def __index__(self) -> int:
        """Count nothing, as in `range(torch.cuda.device_count())`."""
        self._use()
        return 0

    def __format__(self, _: str) -> str:
        self._use()
        return ""

    def __exit__(self, *_: Any) -> None:
        pass

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        """Make a class that derives from an absent one fail only when it is used."""
        return (type("Absent", (AbsentBase,), {"import_error_": self._error}),)


class AbsentBase:
    """Refuses to make objects, unless a stand-in takes the place of their `__init__`."""

    import_error_: BaseException
    _is_stood_in = False

    def __new__(cls, *_: Any, **__: Any) -> Self:
        if not cls._is_stood_in:
            raise cls.import_error_.with_traceback(None)
        return super().__new__(cls)

    @classmethod
    def allow_objects_(cls) -> None:
        """Let a stand-in build the objects. With torch, the absent class may have been a model."""
        cls._is_stood_in = True
        if (torch := sys.modules.get("torch")) and not issubclass(cls, torch.nn.Module):
            with contextlib.suppress(TypeError):  # its other bases do not go with that
                cls.__bases__ += (torch.nn.Module,)


for _name in (*_USES.split(), *_OPERATORS.split(), *(f"r{name}" for name in _OPERATORS.split())):
    setattr(Absent, f"__{_name}__", Absent._use)
for _name in _CONVERSIONS.split():
    setattr(Absent, f"__{_name}__", Absent._fail)
