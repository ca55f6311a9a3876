"""Starts a hook or a render, for the launchers that `cockpit install` registers.

Finding and opening forty small modules costs more than everything that they do. So the byte code
of an entry point's modules is kept in one file, and used for as long as no source has changed.
"""

import gc
import marshal
import posix
import sys

PACKAGE = "agent_cockpit"
_PLACES = f"{PACKAGE}.config.places"
# Most runs need none of these modules, so each is unpacked only when something in it is used.
_ON_DEMAND = tuple(
    f"{PACKAGE}.{name}"
    for name in (
        *("hooks.failures", "state.holds"),
        *("text.secrets.assignments", "text.secrets.commands", "text.secrets.prose"),
    )
)
_Namespace: type = type(sys.implementation)  # `types` is slow to import.


def launch(entry: str, cache: str) -> None:
    """Run `entry.main()` and exit 0, whatever happens: Claude Code shows any failure to the user."""
    bundle = f"{cache}/{entry}.{sys.implementation.cache_tag}"
    gc.disable()  # What little garbage there is goes with the process.
    try:
        bundled = _load(bundle)
        if not bundled:
            __import__(_PLACES)
            __import__(entry)
        sys.modules[_PLACES].adopt(sys.argv[0], cache)
        imported = list(sys.modules)  # In the order in which their imports finished.
        sys.modules[entry].main()
        if not bundled:
            _save(bundle, [name for name in imported if name.startswith(f"{PACKAGE}.") and name != __name__])
    finally:
        posix._exit(0)  # pyright: ignore[reportPrivateUsage]  # Tidying up the interpreter takes 2 ms.


def _stamp(path: str) -> tuple[int, int]:
    status = posix.stat(path)
    return status.st_ctime_ns, status.st_size


def _load(bundle: str) -> bool:
    try:
        with open(bundle, "rb", buffering=0) as file:
            maker, modules = marshal.loads(file.readall())
        if maker != (__file__, _stamp(__file__)):
            return False
        for _, path, stamp, _ in modules:
            if _stamp(path) != stamp:
                return False
    except (OSError, EOFError, ValueError, TypeError):
        return False
    for name, path, _, code in modules:
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        module.__package__, _, last = name.rpartition(".")
        setattr(sys.modules[module.__package__], last, module)  # Or `from . import` would go searching.
        if path.endswith("/__init__.py"):
            module.__path__ = [path.rpartition("/")[0]]
        # An import needs only these parts of a spec. Without a spec, it would raise an error and catch it.
        else:
            module.__dict__["__spec__"] = _Namespace(
                name=name, parent=module.__package__, _initializing=False
            )
        if isinstance(code, bytes):
            _run_on_first_use(code, module.__dict__)
        else:
            exec(code, module.__dict__)
    return True


def _run_on_first_use(packed: bytes, names: dict[str, object]) -> None:
    def attribute(name: str) -> object:
        if name.startswith("__"):  # An import asks for `__path__`.
            raise AttributeError(name)
        del names["__getattr__"]
        exec(marshal.loads(packed), names)
        return names[name]

    names["__getattr__"] = attribute


def _save(bundle: str, names: list[str]) -> None:
    import __future__

    from .state.files import read, replace

    flags = __future__.annotations.compiler_flag  # Annotations are not evaluated.
    paths = {name: str(sys.modules[name].__file__) for name in names}
    # Each stamp is taken before its code is read, so an upgrade in between cannot go unnoticed.
    modules = [
        (name, path, stamp, marshal.dumps(code) if name in _ON_DEMAND else code)
        for name, path in paths.items()
        for stamp, code in [(_stamp(path), compile(read(path), path, "exec", flags, optimize=2))]
    ]
    replace(bundle, marshal.dumps(((__file__, _stamp(__file__)), modules)))
