"""The built-in operations with Python's arguments. Each takes the client, then its inputs, and `into`."""

import ctypes as c

import numpy as np

from .abi import K, keel, struct, to_c, types
from .client import CODES, Array, argument
from .declared import DECLARED


def code(dtype):
    return dtype if isinstance(dtype, int) else CODES[np.dtype(dtype)]


def options_for(kind, fields):
    return struct(f"{kind}_options", **{key: code(value) if key == "dtype" else value for key, value in fields.items()})


def operate(gpu, name, *arguments, into=0, **options):
    """keel_<name>, which returns its result or its target. NumPy arguments go as pointers to their elements.

    Several results, and their destinations, are dictionaries.
    """
    row, function = DECLARED[f"keel_{name}"], getattr(keel, name)
    kept = [np.ascontiguousarray(value) if isinstance(value, np.ndarray) else value for value in arguments]
    arguments = [value.ctypes.data if isinstance(value, np.ndarray) else value for value in kept]
    if row["options"]:
        kind = row["options"].removeprefix("keel_").removesuffix("_options")
        arguments.append(options_for(kind, options) if options else None)
    if row["results"]:
        results = types[row["results"]]()
        function(gpu.handle, *arguments, c.byref(type(results)(**into)) if into else None, results)
        return {member: Array(getattr(results, member)) for member, _ in results._fields_}
    kinds = [kind for _, kind in row["parameters"]]
    if "Target" not in kinds:
        return gpu.make(function, *arguments, into)
    function(gpu.handle, *arguments)
    return arguments[kinds.index("Target")]


def image(gpu, name, *arguments, **options):
    return operate(gpu, f"image_{name}", *arguments, **options)


def evaluate(gpu, expression, dtype, into=0, conversion=K.CONVERT_SATURATE, preamble=None, **named):
    """A number's type can be stated as (number, dtype)."""
    typed = {name: value if isinstance(value, tuple) else (value, 0) for name, value in named.items()}
    fields = [(name.encode(), argument(value), code(kind)) for name, (value, kind) in typed.items()]
    operands = (types["keel_operand"] * len(fields))(*fields)
    options = struct("map_options", conversion=conversion, preamble=to_c(preamble))
    return gpu.make(keel.map, expression, operands, len(fields), code(dtype), options, into)


def apply(gpu, function, *operands):
    """An expression, which is given as an array is."""
    return gpu.make(
        keel.expression_apply, function, (types["keel_arg"] * len(operands))(*map(argument, operands)), len(operands)
    )


def reduce(gpu, source, name, axes=(), into=0, **options):
    fields = options | {"axes": sum(1 << axis for axis in axes)}
    return gpu.make(keel.reduce, source, getattr(K, f"REDUCE_{name.upper()}"), options_for("reduce", fields), into)


def reduced(gpu, expression, name, axes=0):
    options = options_for("reduce", {"axes": axes})
    return gpu.make(keel.expression_reduce, expression, getattr(K, f"REDUCE_{name.upper()}"), options, 0)


def components(gpu, mask, into=None, **options):
    results = types["keel_components"]()
    destinations = into and c.byref(types["keel_components"](**into))
    keel.image_components(gpu.handle, mask, options_for("components", options), destinations, results)
    return results


def counted(values, dtype="f8"):
    """A list and its length, as two arguments."""
    return np.array(values, dtype), np.size(values)
