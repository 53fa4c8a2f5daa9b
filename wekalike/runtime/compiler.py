"""numba's dispatchers for our kernels, with a disk cache of our own. Importing this imports numba.

numba's cache has three faults for us. It watches only the file that defines a function, so it goes
stale when a kernel or constant in another file changes. Its index is shared by all signatures, so two
processes that compile at once can leave an entry that points at the wrong code. And before it loads
anything, it imports the whole compiler and scipy.linalg, which doubles the start of a small job.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from wekalike.runtime import stopwatch
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import replacing
from wekalike.runtime.hashing import Hasher

# Code that hashes text needs these symbols, which numba defines only when it imports its whole compiler.
_NEEDS_COMPILER = b"_numba_hashsecret"


def make_dispatcher(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """Return numba's dispatcher for a function. ``options`` are those of ``numba.njit``."""
    stopwatch.watch_numba()
    dispatcher = numba.njit(**options)(function)
    if dispatcher is not function:  # NUMBA_DISABLE_JIT=1 leaves plain Python, for a debugger.
        # numba picks __pycache__ or, if that is read-only, the user's cache folder. It raises this error
        # where there is no folder or no source file, and then each process compiles for itself.
        with suppress(RuntimeError, OSError):
            dispatcher._cache = _DiskCache(function, options, caching.FunctionCache(function).cache_path)
    return dispatcher


class _DiskCache(caching.NullCache):  # type: ignore[misc]
    """One file for each signature of a kernel: the hash of its source, and then its machine code."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any], folder: str):
        self._function, self._options, self._folder = function, options, folder

    @functools.cached_property
    def _source_hash(self) -> bytes:
        settings = self._options, numba.__version__, numba.config.BOUNDSCHECK, sys.version
        return Hasher().hexdigest([self._function, settings]).encode()

    def _path(self, argument_types: Any, codegen: Any) -> Path:
        function, processor = self._function, codegen.magic_tuple()
        signature = [_describe(each) for each in argument_types]
        which = function.__module__, function.__qualname__, self._options.get("no_cpython_wrapper")
        key = repr([*which, signature, processor, sys.version_info[:2]])
        name = f"{function.__name__.strip('<>')}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.kernel"
        return Path(self._folder, name)

    def load_overload(self, argument_types: Any, context: Any) -> Any:
        """Return the stored code for these types of arguments, or None if it must be compiled."""
        path, source_hash = self._path(argument_types, context.codegen()), self._source_hash
        try:
            stored = path.read_bytes()
            if not stored.startswith(source_hash):
                return None
            if _NEEDS_COMPILER in stored:
                context.refresh()
            rtsys.initialize(context)
            return CompileResult._rebuild(context, *pickle.loads(stored[len(source_hash) :]))
        except Exception:  # Whatever is wrong with the file, compiling replaces it.
            return None

    def save_overload(self, argument_types: Any, compiled: Any) -> None:
        """Store compiled code, unless it holds addresses that only this process can use."""
        takes_function = "Dispatcher" in str(argument_types)
        if takes_function or compiled.lifted or compiled.library.has_dynamic_globals:
            return
        with suppress(DataError, OSError):  # A full disk costs only the next compile.
            os.makedirs(self._folder, exist_ok=True)
            with replacing(self._path(argument_types, compiled.codegen)) as stream:
                stream.write(self._source_hash + serialize.dumps(compiled._reduce()))


def _describe(numba_type: Any) -> Any:
    """Spell out a type. numba's name for a NamedTuple leaves out its module and the order of its fields."""
    if not isinstance(numba_type, numba.types.BaseTuple):
        return str(numba_type)
    members = [_describe(member) for member in numba_type.types]
    if isinstance(numba_type, numba.types.BaseNamedTuple):
        return numba_type.instance_class.__module__, str(numba_type), numba_type.fields, members
    return members
