"""The decorator that compiles a loop with numba.

Importing numba costs more than most small jobs, so this module never does. The first call of a kernel
imports `wekalike.runtime.compiler`, which loads the machine code from disk or compiles it.
"""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from wekalike.runtime import stopwatch

F = TypeVar("F", bound=Callable[..., Any])

_creating_dispatcher = threading.RLock()


@overload
def kernel(function: F, /, *, inline: bool = False, allocates: bool = True) -> F: ...
@overload
def kernel(*, inline: bool = False, allocates: bool = True) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, inline: bool = False, allocates: bool = True) -> Any:
    """Compile a function of numbers, arrays and NamedTuples of them to machine code on its first call.

    The code is cached on disk until the function, a kernel that it calls or a constant that it reads
    changes. It runs without the GIL. As in numpy, dividing by zero gives an infinity or NaN. Indexes
    are not checked. ``inline`` copies a small function's body into the kernels that call it.

    A function that neither makes nor returns an array may declare ``allocates=False``. It then counts no
    references to the arrays that it is given, which makes it quicker to call and to compile.

    >>> @kernel
    ... def triangle(n):
    ...     return n * (n + 1) // 2
    >>> triangle(4)
    10
    """
    if function is None:
        return functools.partial(Kernel, inline=inline, allocates=allocates)
    return Kernel(function, inline, allocates)


def may_compile() -> bool:
    """Tell whether this process has imported any code that numba may have to compile."""
    return Kernel.any_defined or "numba" in sys.modules


class Kernel:
    """Stands in for numba's dispatcher of a function, and creates it on first use.

    Inside another kernel, numba takes this object for that dispatcher, since it has the three
    attributes that numba looks for: ``_numba_type_``, ``py_func`` and ``targetoptions``.
    """

    any_defined = False

    def __init__(self, function: Callable[..., Any], inline: bool, allocates: bool = True):
        Kernel.any_defined = True
        functools.update_wrapper(self, function)
        self.py_func = function
        self.targetoptions = {
            "nogil": True,
            "error_model": "numpy",
            # numba's own inlining is slow to compile. It only pays where it lets reference counts cancel.
            "inline": "always" if inline and allocates else "never",
            "forceinline": inline and not allocates,
            "no_cfunc_wrapper": True,
            "_nrt": allocates,
        }
        self._dispatcher: Any = None
        self._inner_dispatcher: Any = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self._dispatcher or self._create_dispatcher())(*arguments, **keywords)

    @property
    def _numba_type_(self) -> Any:
        """The type of a second dispatcher, whose code only other kernels call."""
        if getattr(self._dispatcher, "is_compiling", False):  # It calls itself.
            return self._dispatcher._numba_type_
        with _creating_dispatcher:
            if self._inner_dispatcher is None:
                from wekalike.runtime.compiler import make_dispatcher

                # The code that unpacks Python's arguments often takes longer to compile than the function.
                options = {**self.targetoptions, "no_cpython_wrapper": True}
                self._inner_dispatcher = make_dispatcher(self.py_func, options)
        return self._inner_dispatcher._numba_type_

    def _create_dispatcher(self) -> Any:
        with stopwatch.paused(), _creating_dispatcher:
            if self._dispatcher is None:
                from wekalike.runtime.compiler import make_dispatcher

                self._dispatcher = make_dispatcher(self.py_func, self.targetoptions)
        return self._dispatcher

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Travel to a worker by name where it can import our module, and otherwise as the function."""
        name = cast(Any, self).__qualname__
        if self.__module__.startswith("wekalike.") and hasattr(sys.modules[self.__module__], name):
            return str(name)
        # The function follows as state, because a recursive one refers back to this object.
        return object.__new__, (Kernel,), {**vars(self), "_dispatcher": None, "_inner_dispatcher": None}
