//! Small versions of the headers that users' `.cu` files include and NVRTC lacks. Both devices use them.

const BUILT_IN: &str = "// What this header declares is built in.\n";

const HEADERS: &[(&[&str], &str)] = &[
    (&["stdint.h", "cstdint", "inttypes.h", "stddef.h", "cstddef"], "#include <keel/stdint.h>\n"),
    (&["keel/stdint.h"], include_str!("headers/stdint.h")),
    (&["limits.h", "climits", "float.h", "cfloat"], include_str!("headers/limits.h")),
    (&["math.h", "cmath", "math_constants.h", "math_functions.h"], "#include <keel/math.h>\n"),
    (&["keel/math.h"], include_str!("headers/math.h")),
    (&["tmwtypes.h"], include_str!("headers/tmwtypes.h")),
    (&["cuComplex.h"], include_str!("headers/cuComplex.h")),
    (&["cuda_fp16.h"], include_str!("headers/cuda_fp16.h")),
    (
        &["cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"],
        "#include <stddef.h>\n#include <limits.h>\n#include <math.h>\n",
    ),
    (&["device_launch_parameters.h", "device_functions.h", "vector_types.h", "vector_functions.h"], BUILT_IN),
    (&["stdio.h", "cstdio", "stdlib.h", "cstdlib", "string.h", "cstring"], "#include <stddef.h>\n"),
    (&["assert.h", "cassert", "stdbool.h", "initializer_list"], BUILT_IN),
];

/// Each header's name and text.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    HEADERS.iter().flat_map(|(names, text)| names.iter().map(move |name| (*name, *text)))
}

/// The toolkit's own versions of these work under NVRTC, and offer more.
pub fn yields_to_toolkit(name: &str) -> bool {
    matches!(name, "cuComplex.h" | "cuda_fp16.h")
}
