"""A ctypes binding read from keel.h, so that the tests use exactly what a C program sees."""

import ctypes as c
import os
import re
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
HEADER = re.sub(r"/\*.*?\*/|^KEEL_ONLY_NOTES_DATA\s", "", (ROOT / "include/keel.h").read_text(), flags=re.S | re.M)
IS_WINDOWS = os.name == "nt"
LIBRARY = ROOT / ("target/x86_64-pc-windows-gnu/release/keel.dll" if IS_WINDOWS else "target/release/libkeel.so")
library = c.CDLL(os.environ.get("KEEL_TEST_LIBRARY", str(LIBRARY)))

K = SimpleNamespace(**{name: int(value) for name, value in re.findall(r"#define KEEL_(\w+) (-?\d+)", HEADER)})
types = {"void": None, "char": c.c_char, "double": c.c_double, "size_t": c.c_size_t}
types |= {f"{sign}int{bits}_t": getattr(c, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 32, 64)}
signatures = {}


class KeelError(Exception):
    def __init__(self, status, message):
        super().__init__(f"{library.keel_status_name(status).decode()}: {message}")
        self.status = status


def declared(declaration):
    """The name and the ctypes type in a C declaration."""
    pattern = r"(\w+)\s*([*\s]*)(\w+)(?:\[(\w+)\])?"
    base, stars, name, length = re.fullmatch(
        pattern, re.sub(r"\b(const|struct|union)\b", "", declaration).strip()
    ).groups()
    depth = stars.count("*")
    kind = c.c_char_p if (base, depth) == ("char", 1) else c.c_void_p if depth else types[base]
    if length:
        kind *= int(length) if length.isdigit() else getattr(K, length.removeprefix("KEEL_"))
    return name, kind


for keyword, name, body, alias in re.findall(r"typedef (?:(struct|union) (\w+) \{(.*?)\} \w+|([\w ]+));", HEADER, re.S):
    if alias:
        types.update([declared(alias)])
    else:
        fields = [declared(field) for field in body.split(";")[:-1]]
        types[name] = type(name, (c.Structure if keyword == "struct" else c.Union,), {"_fields_": fields})

for head, parameters in re.findall(r"^([\w *]+keel_\w+)\(([^)]*)\);", HEADER, re.M):
    name, result = declared(head)
    parameters = [] if parameters == "void" else [" ".join(parameter.split()) for parameter in parameters.split(",")]
    function = getattr(library, name)
    function.restype, function.argtypes = result, [declared(parameter)[1] for parameter in parameters]
    signatures[name] = SimpleNamespace(returns_status=head.startswith("keel_status "), parameters=parameters)


def to_c(value):
    if isinstance(value, (str, Path)):
        return str(value).encode()
    return value


class Functions:
    """keel.open(...) calls keel_open, and raises when it fails. Structs go by reference where a pointer is due."""

    def __getattr__(self, name):
        function, signature = getattr(library, f"keel_{name}"), signatures[f"keel_{name}"]

        def call(*arguments):
            by_reference = (c.Structure, c._SimpleCData)
            converted = [
                c.byref(value) if kind is c.c_void_p and isinstance(value, by_reference) else to_c(value)
                for value, kind in zip(arguments, function.argtypes, strict=True)
            ]
            result = function(*converted)
            if signature.returns_status and result != K.OK:
                raise KeelError(result, library.keel_last_error().decode())
            return result

        setattr(self, name, call)
        return call


keel = Functions()


def struct(name, **fields):
    kind = types[f"keel_{name}"]
    return kind(**({"size": c.sizeof(kind)} | fields))


def returned(function, *arguments, kind=c.c_uint64):
    """Calls a function whose last parameter is its output."""
    output = kind()
    function(*arguments, output)
    return output.value


def described(function, name, *arguments):
    info = struct(name)
    function(*arguments, info)
    return info


def counter(name):
    return returned(keel.counter, name)


def int64s(values):
    return (c.c_int64 * len(values))(*values)
