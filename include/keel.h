/* Keel: CUDA for long-lived hosts. MIT OR Apache-2.0.
 *
 * These rules hold for every function:
 * - It returns KEEL_OK, or an error with a message in keel_last_error(). Outputs are written only on success.
 * - It may be called from any thread, whatever its stack, and leaves that thread's current CUDA context as it was.
 * - A pointer need only be valid until it returns. NULL is an error unless the description allows it, or the
 *   length that goes with it is 0. Text and paths are UTF-8, and end with a zero byte.
 * - Behind a pointer there must be all that its type, its length or its `size` says, and an input must be
 *   initialised. No other thread may write that memory during the call, and no output may overlap an input.
 * - A struct whose first field is `size` may grow in later releases. Zero it, then set size to its sizeof.
 *   In options, zero means the default, and NULL all defaults.
 * - Any client may use any handle of its device. Work on an array is ordered for you, across clients too.
 * - The ABI only ever grows.
 */

#ifndef KEEL_H
#define KEEL_H

/* Generated from src/ffi by the build. Do not edit. */

#include <stddef.h>
#include <stdint.h>

/* Tells GCC that a function only notes an address, so the memory may still be uninitialised. */
#if defined(__GNUC__) && __GNUC__ >= 11
#define KEEL_ONLY_NOTES_DATA __attribute__((access(none, 1)))
#else
#define KEEL_ONLY_NOTES_DATA
#endif

/**
 * The version of this header: major * 1000000 + minor * 1000 + patch.
 */
#define KEEL_VERSION 2000

/**
 * For keel_open_options.flags: keep warnings for keel_warning_next, in place of logging them.
 */
#define KEEL_QUEUE_WARNINGS 1

/**
 * In keel_device_info.capabilities: it shares pointers, streams and its context with other code.
 */
#define KEEL_CAN_TAKE_RAW_POINTERS 1

/**
 * In keel_device_info.capabilities: it runs PTX, cubin and fatbin.
 */
#define KEEL_CAN_LOAD_BINARIES 2

/**
 * In keel_device_info.capabilities: it is isolated, so a kernel's fault loses its arrays but leaves the process
 * working.
 */
#define KEEL_CAN_SURVIVE_FAULTS 4

#define KEEL_MAX_RANK 8

/**
 * In keel_array_info.flags: it has no gaps, and is in row-major order. A vector is dense both ways.
 */
#define KEEL_DENSE_ROW_MAJOR 1

/**
 * In keel_array_info.flags: it has no gaps, and is in column-major order.
 */
#define KEEL_DENSE_COLUMN_MAJOR 2

/**
 * In keel_array_info.flags: it came from a workspace, and is freed when that workspace's cycle ends.
 */
#define KEEL_ATTACHED 4

/**
 * In keel_array_info.flags: keel_array_freeze has made it constant.
 */
#define KEEL_CONSTANT 8

/**
 * In keel_array_info.flags: it has a host mirror. If neither of the next two flags is set, the mirror and the device
 * hold the same values.
 */
#define KEEL_MIRRORED 16

#define KEEL_HOST_NEWER 32

#define KEEL_DEVICE_NEWER 64

/**
 * In keel_components_options.flags: no image of labels is made.
 */
#define KEEL_NO_LABELS 1

/**
 * In keel_components_options.flags: no table of blobs is made.
 */
#define KEEL_NO_BLOBS 2

/**
 * For keel_image_flip: exchanges left and right.
 */
#define KEEL_FLIP_HORIZONTAL 1

/**
 * For keel_image_flip: exchanges top and bottom.
 */
#define KEEL_FLIP_VERTICAL 2

/**
 * In keel_warp_options.flags: the matrix takes the result's pixels to the source's.
 */
#define KEEL_INVERSE_MAP 1

/**
 * In keel_letterbox_options.flags: the first and third channels change places, so BGR becomes RGB.
 */
#define KEEL_SWAP_RED_AND_BLUE 1

/**
 * In keel_filter_options.flags: the weights apply as they are, as in OpenCV's filter2D and MATLAB's imfilter. Without
 * it they are flipped in both directions, as a convolution does.
 */
#define KEEL_CORRELATE 1

/**
 * The columns of a table of regions. The first has the region's label in the source, and the rest are numbered by
 * keel_region_measure.
 */
#define KEEL_REGION_COLUMNS 21

/**
 * A solve's status: the matrix is so nearly singular that its result may have no correct digit.
 */
#define KEEL_MATRIX_ILL_CONDITIONED 1

/**
 * A solve's status: the matrix is singular, or has an element that is not finite. Its result is NaN.
 */
#define KEEL_MATRIX_SINGULAR 2

/**
 * In keel_reduce_options.flags: the reduced axes stay, with length 1.
 */
#define KEEL_KEEP_AXES 1

/**
 * In keel_reduce_options.flags: NaN elements are left out. Otherwise one makes the result NaN, or is its position.
 */
#define KEEL_SKIP_NAN 2

/**
 * In keel_reduce_options.flags: the deviation divides by n - 1, and not by n.
 */
#define KEEL_SAMPLE_DEVIATION 4

/**
 * In keel_unique_options.flags: give the first position of each value.
 */
#define KEEL_UNIQUE_POSITIONS 1

/**
 * In keel_unique_options.flags: give each element's place among the values.
 */
#define KEEL_UNIQUE_INVERSE 2

/**
 * In keel_unique_options.flags: each NaN is a value of its own, as in MATLAB. Otherwise they are all one, as in NumPy.
 */
#define KEEL_UNIQUE_DISTINCT_NAN 4

/**
 * In keel_parameter_info.flags: it is a pointer, and the other fields describe what it points to.
 */
#define KEEL_PARAMETER_POINTER 1

/**
 * In keel_parameter_info.flags: it points to const.
 */
#define KEEL_PARAMETER_CONST 2

/**
 * For keel_grid.unit: the size counts threads, and Keel works out the blocks.
 */
#define KEEL_GRID_THREADS 0

/**
 * For keel_grid.unit: the size counts blocks.
 */
#define KEEL_GRID_BLOCKS 1

/**
 * For keel_texture_options.flags: interpolate between texels, in place of taking the nearest.
 */
#define KEEL_TEXTURE_LINEAR 1

/**
 * For keel_texture_options.flags: coordinates go from 0 to 1, in place of counting texels.
 */
#define KEEL_TEXTURE_NORMALIZED_COORDINATES 2

/**
 * For keel_texture_options.flags: integers of 8 or 16 bits are read as floats, with the largest as 1.
 */
#define KEEL_TEXTURE_NORMALIZED_VALUES 4

/**
 * For keel_texture_options.flags: it is for tex1Dfetch, which counts through all of the texels.
 */
#define KEEL_TEXTURE_INDEXED 8

/**
 * For keel_workspace_options.overallocation: add nothing. (0 is the default, 0.3.)
 */
#define KEEL_STRICT -1

/**
 * For keel_workspace_options.learning: take the size from the first cycle that allocates.
 */
#define KEEL_LEARN_FIRST_CYCLE 0

/**
 * Take it from the first `learning_cycles` of them; with 0, only at keel_workspace_initialize.
 */
#define KEEL_LEARN_OVER_CYCLES 1

#define KEEL_LEARN_NOTHING 2

/**
 * For keel_workspace_options.spill: an array that does not fit is allocated separately, and freed at the end of its
 * cycle.
 */
#define KEEL_SPILL_EXTERNAL 0

/**
 * Like KEEL_SPILL_EXTERNAL, and the workspace also grows when the cycle closes.
 */
#define KEEL_SPILL_REALLOCATE 1

/**
 * An array that does not fit is an error.
 */
#define KEEL_SPILL_FAIL 2

/**
 * For keel_workspace_options.placement: device memory.
 */
#define KEEL_PLACE_DEVICE 0

/**
 * Device memory, with a pinned arena for the arrays' host mirrors.
 */
#define KEEL_PLACE_MIRRORED 1

/**
 * Pinned host memory, which kernels reach over the bus.
 */
#define KEEL_PLACE_HOST 2

/**
 * For keel_workspace_options.debug.
 */
#define KEEL_DEBUG_OFF 0

/**
 * Log every allocation.
 */
#define KEEL_DEBUG_LOG 1

/**
 * Allocate every array separately, so that a memory checker sees each.
 */
#define KEEL_DEBUG_SPILL_EVERYTHING 2

/**
 * For keel_record_output: it is not downloaded. Get it with keel_ticket_array.
 */
#define KEEL_STAY_ON_DEVICE 1

/**
 * A timeout that never expires.
 */
#define KEEL_FOREVER -1

/**
 * From keel_plugin_open: this call opened it, so its caller must arrange for keel_plugin_close to be called.
 */
#define KEEL_PLUGIN_IS_NEW 1

/**
 * From keel_plugin_open: the "device" setting is cpu, so the plug-in's memory is the host's.
 */
#define KEEL_PLUGIN_ON_CPU 2

/**
 * The kind of object that keel_plugin_allocate makes. Other kinds are numbers of the plug-in's own choosing.
 */
#define KEEL_PLUGIN_MEMORY 0

/**
 * For keel_plugin_reset.
 */
#define KEEL_PLUGIN_EVERY_GPU -1

/**
 * In the flags of keel_toolbox_open: the host is Octave, and not MATLAB.
 */
#define KEEL_TOOLBOX_OCTAVE 1

/**
 * In the flags of keel_toolbox_open: single(0.1) == 0.1 is true on the host.
 */
#define KEEL_TOOLBOX_COMPARES_IN_SINGLE 2

/**
 * KEEL_OK or a KEEL_ERROR_* value. Later releases may add errors.
 */
typedef int32_t keel_status;

/**
 * A language that Keel has a shim for: a KEEL_LANGUAGE_* value.
 */
typedef int32_t keel_language;

/**
 * A reference to an object; 0 is none. It is never a pointer, and means nothing in another process.
 */
typedef uint64_t keel_handle;

/**
 * One user of a device, with a queue of its own. It owns every handle made through it.
 */
typedef keel_handle keel_client;

typedef struct keel_open_options {
    uint32_t size;
    uint32_t flags;
    /**
     * "auto", "cpu", "cuda", "cuda:N", "isolated:cpu", "isolated:cuda" or "isolated:cuda:N". NULL takes the "device" setting.
     */
    const char *device;
    /**
     * The client's name in memory reports. With NULL it gets a number.
     */
    const char *label;
} keel_open_options;

typedef struct keel_device_info {
    uint32_t size;
    uint32_t capabilities;
    /**
     * The name that keel_open takes, such as "cuda:0" or "cpu".
     */
    char id[32];
    /**
     * The product's name, such as "NVIDIA H100 80GB HBM3".
     */
    char name[256];
    uint64_t memory_bytes;
    /**
     * 90 for sm_90; 0 on cpu.
     */
    uint32_t compute_capability;
    /**
     * 13000 for a CUDA 13.0 driver; 0 on cpu.
     */
    uint32_t driver_version;
    /**
     * On the cpu device, this is the number of cores.
     */
    uint32_t multiprocessors;
    uint32_t warp_size;
    uint32_t max_threads_per_block;
    /**
     * The limit on one block's shared memory, static and dynamic together.
     */
    uint32_t max_shared_bytes;
    uint32_t max_block[3];
    uint32_t max_grid[3];
} keel_device_info;

/**
 * An element type: KEEL_BOOL to KEEL_COMPLEX_F64.
 */
typedef int32_t keel_dtype;

/**
 * KEEL_ROW_MAJOR or KEEL_COLUMN_MAJOR.
 */
typedef int32_t keel_order;

/**
 * A typed, strided view of device memory.
 */
typedef keel_handle keel_array;

typedef struct keel_array_info {
    uint32_t size;
    keel_dtype dtype;
    int32_t rank;
    uint32_t flags;
    /**
     * The number of elements.
     */
    int64_t count;
    int64_t shape[KEEL_MAX_RANK];
    /**
     * In bytes.
     */
    int64_t strides[KEEL_MAX_RANK];
} keel_array_info;

/**
 * An array in the caller's memory. keel_host fills one in.
 */
typedef struct keel_host_array {
    /**
     * The element whose indices are all 0. With a negative stride, that is not the lowest address.
     */
    void *data;
    keel_dtype dtype;
    int32_t rank;
    int64_t shape[KEEL_MAX_RANK];
    /**
     * In bytes, of either sign. Bytes between the elements are never touched.
     */
    int64_t strides[KEEL_MAX_RANK];
} keel_host_array;

/**
 * Host memory that the device reaches directly.
 */
typedef keel_handle keel_pinned;

/**
 * Which member of a keel_arg_value is set: a KEEL_ARG_* value.
 */
typedef int32_t keel_arg_kind;

/**
 * Which way a host array is copied: KEEL_IN, KEEL_OUT or KEEL_INOUT. 0 copies it in, and also back unless the
 * parameter is const.
 */
typedef int32_t keel_hint;

typedef struct keel_bytes {
    const void *data;
    size_t size;
} keel_bytes;

/**
 * A copy of an array that kernels sample.
 */
typedef keel_handle keel_texture;

typedef union keel_arg_value {
    keel_array array;
    const struct keel_host_array *host;
    int64_t as_int;
    uint64_t as_uint;
    double as_float;
    double as_complex[2];
    struct keel_bytes bytes;
    uint64_t pointer;
    keel_texture texture;
} keel_arg_value;

/**
 * An argument of a kernel, or a number for an operation. Make one with a keel_arg_* function.
 */
typedef struct keel_arg {
    keel_arg_kind kind;
    keel_hint hint;
    union keel_arg_value value;
} keel_arg;

/**
 * A name in an expression, and what it stands for.
 */
typedef struct keel_operand {
    const char *name;
    /**
     * An array, a number, or keel_arg_index.
     */
    struct keel_arg value;
    /**
     * A number's type in the expression. 0 gives it 32 bits, or 64 when an array or the result calls for them.
     */
    keel_dtype dtype;
} keel_operand;

/**
 * How a value becomes an integer of the result: a KEEL_CONVERT_* value.
 */
typedef int32_t keel_conversion;

typedef struct keel_map_options {
    uint32_t size;
    keel_conversion conversion;
    /**
     * CUDA C that comes before the expression, such as __device__ functions for it to call.
     */
    const char *preamble;
} keel_map_options;

/**
 * How a reduction combines its elements.
 */
typedef int32_t keel_reduction;

typedef struct keel_accumulate_options {
    uint32_t size;
    /**
     * The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
     * reduction's own.
     */
    keel_dtype dtype;
    /**
     * 0 or KEEL_SKIP_NAN.
     */
    uint32_t flags;
} keel_accumulate_options;

/**
 * What an image's channels mean.
 */
typedef int32_t keel_color_format;

/**
 * How an image is fitted into a letterbox.
 */
typedef int32_t keel_fit;

/**
 * How an image is read between its pixels, or an array between its elements.
 */
typedef int32_t keel_interpolation;

/**
 * Plane p of the result is (value * scale - mean[p]) / deviation[p].
 */
typedef struct keel_letterbox_options {
    uint32_t size;
    /**
     * The result's type, f32 or f16. With 0 it is the destination's, or else f32.
     */
    keel_dtype dtype;
    keel_fit fit;
    keel_interpolation interpolation;
    uint32_t flags;
    /**
     * Must be 0.
     */
    uint32_t reserved;
    /**
     * With 0 the scale is 1 over an integer type's largest value, such as 1 / 255 for u8, and 1 for floats.
     */
    double scale;
    double mean[4];
    /**
     * 0 means 1.
     */
    double deviation[4];
    /**
     * The value of the padding, in the source's levels.
     */
    double padding[4];
} keel_letterbox_options;

/**
 * The colours of the image's first two pixels in its first two rows.
 */
typedef int32_t keel_bayer_pattern;

/**
 * How the missing colours are found.
 */
typedef int32_t keel_demosaic_method;

typedef struct keel_demosaic_options {
    uint32_t size;
    keel_demosaic_method method;
    /**
     * The result's format: RGB, BGR, RGBA or BGRA.
     */
    keel_color_format format;
} keel_demosaic_options;

typedef struct keel_pen_options {
    uint32_t size;
    /**
     * The pen's thickness in pixels. 0 means 1.
     */
    int32_t thickness;
    /**
     * The level of each of the image's channels.
     */
    double color[4];
} keel_pen_options;

typedef struct keel_flat_field_options {
    uint32_t size;
    /**
     * The result's type, which is real and has up to 32 bits. With 0 it is the destination's, or else the source's
     * (f32 for bool).
     */
    keel_dtype dtype;
    /**
     * With 0, every call computes the gain as the mean of flat's finite pixels minus that of dark's. With no flat
     * field it is 1.
     */
    double gain;
} keel_flat_field_options;

/**
 * Which edges a caliper takes, by how the image changes in the direction that it scans.
 */
typedef int32_t keel_polarity;

/**
 * Which of its edges a caliper across a line or an arc gives.
 */
typedef int32_t keel_edge_choice;

typedef struct keel_caliper_options {
    uint32_t size;
    keel_polarity polarity;
    /**
     * The calipers that run along a path ignore it.
     */
    keel_edge_choice choice;
    /**
     * The number of pixels that are averaged across the scan. 0 means 5.
     */
    int32_t width;
    /**
     * The standard deviation of the Gaussian that smooths along the scan, from 0.5 to 64 pixels. 0 means 1.
     */
    double sigma;
} keel_caliper_options;

/**
 * What lies beyond the edge of an image or a region.
 */
typedef int32_t keel_border;

typedef struct keel_warp_options {
    uint32_t size;
    keel_interpolation interpolation;
    /**
     * The default is KEEL_BORDER_CONSTANT.
     */
    keel_border border;
    uint32_t flags;
    double border_value;
} keel_warp_options;

typedef struct keel_histogram_options {
    uint32_t size;
    /**
     * The number of bins. With 0 it is 2 for bool, 256 for floats and 8-bit integers, and 65536 for wider
     * integers.
     */
    int32_t bins;
    /**
     * The bins divide [low, high) evenly; for floats the last takes `high` too. Other values are not counted. If
     * both are 0, the range is the whole of a type of up to 16 bits, 0 to `bins` for wider integers, and 0 to 1
     * for floats.
     */
    double low;
    double high;
    /**
     * The data's bit depth, such as 12 in u16, which sets the default range and bins. 0 means all of the type's
     * bits.
     */
    int32_t bits;
    /**
     * Must be 0.
     */
    uint32_t reserved;
} keel_histogram_options;

typedef struct keel_filter_options {
    uint32_t size;
    /**
     * The default is KEEL_BORDER_REFLECT_101.
     */
    keel_border border;
    double border_value;
    /**
     * The result's type, which is real and has up to 32 bits. With 0 it is the destination's, or else the source's
     * (f32 for bool).
     */
    keel_dtype dtype;
    uint32_t flags;
    /**
     * Multiplies each sum; 0 means 1.
     */
    double scale;
    /**
     * A number that is added to each sum after the scaling.
     */
    double offset;
} keel_filter_options;

/**
 * How the size of a gradient is measured.
 */
typedef int32_t keel_gradient_norm;

typedef struct keel_locate_options {
    uint32_t size;
    /**
     * The number of levels in the pyramid, counting the image itself. With 0, Keel chooses it from the pattern's
     * size. Use fewer for a pattern whose detail is all fine. Each one fewer takes about eight times as long to
     * search.
     */
    int32_t levels;
    /**
     * The least score that counts as found, up to 1. 0 means 0.5.
     */
    double min_score;
    /**
     * The least distance between two results. 0 means half of the pattern's shorter side.
     */
    double min_distance;
    /**
     * The range of angles to try, in radians. If both ends are 0, every angle is tried.
     */
    double min_angle;
    double max_angle;
} keel_locate_options;

typedef struct keel_border_options {
    uint32_t size;
    keel_border border;
    double border_value;
} keel_border_options;

/**
 * What an image of regions holds.
 */
typedef int32_t keel_region_source;

typedef struct keel_region_options {
    uint32_t size;
    keel_region_source kind;
    /**
     * 4, or 8 to join pixels that touch at a corner. 0 means 8.
     */
    int32_t connectivity;
    /**
     * A mask's regions are numbered in this scan order.
     */
    keel_order order;
    /**
     * The number of rows in the table. With 0 it is the destination's number, or else 4096.
     */
    int32_t max_regions;
    /**
     * The greatest label that the source may have. With 0 it is half of the number of pixels, and at least 65535.
     */
    int32_t max_label;
    /**
     * A region is kept only if each of these keel_region_measure values lies from its `low` to its `high`.
     */
    int32_t measures[8];
    double low[8];
    double high[8];
} keel_region_options;

/**
 * The arrays of keel_image_measure_regions. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_regions {
    /**
     * i32, with no axes: how many are kept, which may be more than the table has rows. It is -1, and none is kept,
     * if a label is over max_label.
     */
    keel_array count;
    /**
     * i32, with the source's shape: the regions that are kept, numbered from 1 in their old order.
     */
    keel_array labels;
    /**
     * f64, max_regions x KEEL_REGION_COLUMNS. Row i is that of the new label i + 1, and rows beyond the count are NaN.
     */
    keel_array table;
} keel_regions;

/**
 * The arrays of keel_image_select_regions. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_selection {
    /**
     * i32, with no axes: how many are kept, or -1 if a label is over max_label.
     */
    keel_array count;
    /**
     * bool, with the source's shape.
     */
    keel_array mask;
} keel_selection;

/**
 * Which way a reconstruction moves its marker.
 */
typedef int32_t keel_reconstruction;

/**
 * What lies between two basins of a watershed.
 */
typedef int32_t keel_boundaries;

/**
 * What a threshold makes of a pixel above the level, and of any other.
 */
typedef int32_t keel_threshold_mode;

typedef struct keel_threshold_options {
    uint32_t size;
    keel_threshold_mode mode;
    /**
     * With 0 the maximum is the largest value of an integer result, such as 255 for u8, and 1 for floats and bool.
     */
    double maximum;
    /**
     * The result's type, which may be any real one. With 0 it is the destination's, or else the source's.
     */
    keel_dtype dtype;
    /**
     * Must be 0.
     */
    uint32_t reserved;
    /**
     * The result's bit depth. For example, 12 in u16 makes the default maximum 4095. 0 means all of the type's
     * bits.
     */
    int32_t bits;
    /**
     * Must be 0.
     */
    uint32_t reserved_2;
} keel_threshold_options;

/**
 * How an adaptive threshold weighs a pixel's neighbours.
 */
typedef int32_t keel_adaptive_method;

/**
 * A camera's packed pixel format, by its GenICam name.
 */
typedef int32_t keel_packing;

/**
 * The order of the bytes in a YUV image.
 */
typedef int32_t keel_yuv_packing;

/**
 * What the levels of a YUV image mean.
 */
typedef int32_t keel_yuv_standard;

/**
 * The arrays of keel_lu. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_lu_arrays {
    /**
     * Lower triangular, with ones on its diagonal.
     */
    keel_array lower;
    /**
     * Upper triangular.
     */
    keel_array upper;
    /**
     * i64, counted from 0.
     */
    keel_array rows;
} keel_lu_arrays;

/**
 * One side of a matrix's diagonal, with the diagonal itself.
 */
typedef int32_t keel_triangle_side;

/**
 * How many columns an orthogonal factor has, for a matrix of m rows and n columns.
 */
typedef int32_t keel_factor_size;

/**
 * The arrays of keel_qr. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_qr_arrays {
    /**
     * Its columns are orthonormal.
     */
    keel_array q;
    /**
     * Upper triangular.
     */
    keel_array r;
} keel_qr_arrays;

/**
 * What is done to an operand's matrices before they are multiplied.
 */
typedef int32_t keel_matrix_form;

/**
 * How precisely f32 and its complex type are multiplied.
 */
typedef int32_t keel_product_precision;

typedef struct keel_matmul_options {
    uint32_t size;
    keel_matrix_form source_form;
    keel_matrix_form other_form;
    keel_product_precision precision;
} keel_matmul_options;

/**
 * The arrays of keel_svd. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_svd_arrays {
    /**
     * Its columns are orthonormal.
     */
    keel_array u;
    /**
     * They are real, and in descending order.
     */
    keel_array values;
    /**
     * Its rows are orthonormal.
     */
    keel_array vh;
} keel_svd_arrays;

/**
 * The arrays of keel_hermitian_eigen. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_hermitian_eigen_arrays {
    /**
     * They are real, and in ascending order.
     */
    keel_array values;
    /**
     * Orthonormal columns, one for each value.
     */
    keel_array vectors;
} keel_hermitian_eigen_arrays;

/**
 * The arrays of keel_eigen. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_eigen_arrays {
    /**
     * Complex. A real matrix's are real, or come in exactly conjugate pairs.
     */
    keel_array values;
    /**
     * Complex columns of length 1, one for each value.
     */
    keel_array vectors;
} keel_eigen_arrays;

/**
 * What lies beyond the ends of an array's axis.
 */
typedef int32_t keel_pad_mode;

typedef struct keel_pad_options {
    uint32_t size;
    keel_pad_mode mode;
    double value;
} keel_pad_options;

typedef struct keel_reduce_options {
    uint32_t size;
    /**
     * Bit i reduces axis i. 0 reduces them all.
     */
    uint32_t axes;
    /**
     * The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
     * reduction's own.
     */
    keel_dtype dtype;
    uint32_t flags;
} keel_reduce_options;

/**
 * What an element of the target becomes when values go to it.
 */
typedef int32_t keel_put_mode;

/**
 * Where a search puts a value among elements that equal it.
 */
typedef int32_t keel_search_side;

typedef struct keel_search_options {
    uint32_t size;
    keel_search_side side;
} keel_search_options;

/**
 * Where the quantile of probability p lies among n sorted elements, which are counted from 0.
 */
typedef int32_t keel_quantile_method;

typedef struct keel_unique_options {
    uint32_t size;
    uint32_t flags;
} keel_unique_options;

/**
 * The arrays of keel_unique. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
 * handle for each array that there is, and may be NULL if none is new.
 */
typedef struct keel_unique_arrays {
    /**
     * i64, with no axes: how many distinct values there are.
     */
    keel_array count;
    /**
     * Those values in ascending order, followed by zeros.
     */
    keel_array values;
    /**
     * i64, if it is asked for: each value's first position in the source, and then -1.
     */
    keel_array positions;
    /**
     * i64, if it is asked for: each element's place among the values.
     */
    keel_array inverse;
} keel_unique_arrays;

/**
 * How much of a convolution is kept, along an axis of n elements with m weights.
 */
typedef int32_t keel_convolution_extent;

/**
 * How a convolution is computed.
 */
typedef int32_t keel_convolution_method;

/**
 * Which of a transform and its inverse divides by n, the number of elements in a signal.
 */
typedef int32_t keel_fft_scaling;

typedef struct keel_fft_options {
    uint32_t size;
    /**
     * Bit i transforms axis i. 0 transforms them all.
     */
    uint32_t axes;
    keel_fft_scaling scaling;
    /**
     * The result's type, which sets the precision. With 0 it is the destination's type, or else as precise as the
     * source needs.
     */
    keel_dtype dtype;
    /**
     * A real signal's spectrum is halved along the last of the axes for KEEL_ROW_MAJOR, and otherwise the first.
     */
    keel_order order;
    uint32_t reserved;
    /**
     * The signal's length along each transformed axis, by the axis's number. The source is cut, or padded with
     * zeros, to suit. 0 leaves it as it is.
     */
    int64_t lengths[8];
} keel_fft_options;

typedef struct keel_interpolate_options {
    uint32_t size;
    keel_interpolation interpolation;
    /**
     * The result at a point that is outside the grid, or NaN.
     */
    double outside;
    /**
     * The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else f32 or
     * f64 as the source needs.
     */
    keel_dtype dtype;
    uint32_t reserved;
} keel_interpolate_options;

typedef struct keel_separable_options {
    uint32_t size;
    /**
     * What lies beyond an axis's ends. The default is KEEL_PAD_REFLECT.
     */
    keel_pad_mode mode;
    /**
     * For KEEL_PAD_CONSTANT.
     */
    double value;
    /**
     * The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
     * source's.
     */
    keel_dtype dtype;
    uint32_t reserved;
} keel_separable_options;

/**
 * The order of a sort. Equal elements keep the order that they had, in both.
 */
typedef int32_t keel_sort_order;

typedef struct keel_sort_options {
    uint32_t size;
    keel_sort_order order;
} keel_sort_options;

/**
 * Element-wise work on arrays, which has not been done yet.
 */
typedef keel_handle keel_expression;

typedef struct keel_components_options {
    uint32_t size;
    /**
     * 4, or 8 to join pixels that touch at a corner. 0 means 8.
     */
    int32_t connectivity;
    /**
     * Components are numbered in this scan order, whatever the mask's layout. MATLAB's bwlabel uses the
     * column-major order.
     */
    keel_order order;
    /**
     * The number of rows in the table. With 0 it is the destination's number, or else 4096.
     */
    int32_t max_blobs;
    uint32_t flags;
} keel_components_options;

/**
 * The arrays of keel_image_components.
 */
typedef struct keel_components {
    /**
     * i32, with no axes: how many components there are, which may be more than the table has rows.
     */
    keel_array count;
    /**
     * i32, with the mask's shape: 0 for the background, and 1 to count.
     */
    keel_array labels;
    /**
     * f64, max_blobs x 7: row i is the keel_blob of label i + 1, and rows beyond the count are zeros.
     */
    keel_array blobs;
} keel_components;

typedef struct keel_rectangle {
    int32_t left;
    int32_t top;
    int32_t width;
    int32_t height;
} keel_rectangle;

/**
 * Each list ends with NULL, and may itself be NULL.
 */
typedef struct keel_compile_options {
    uint32_t size;
    /**
     * Folders to search for #include files.
     */
    const char *const *include_paths;
    /**
     * "NAME" or "NAME=VALUE".
     */
    const char *const *defines;
    /**
     * NVRTC's options, such as "--use_fast_math". The cpu device heeds only -std, -D and -I.
     */
    const char *const *flags;
} keel_compile_options;

/**
 * An entry point with a known signature.
 */
typedef keel_handle keel_kernel;

typedef struct keel_kernel_info {
    uint32_t size;
    int32_t parameter_count;
    uint32_t max_threads_per_block;
    uint32_t static_shared_bytes;
    /**
     * The kernel's name, truncated if it does not fit.
     */
    char name[256];
} keel_kernel_info;

typedef struct keel_parameter_info {
    uint32_t size;
    uint32_t flags;
    /**
     * KEEL_F32 for float and for float4; 0 for a struct or void.
     */
    keel_dtype dtype;
    /**
     * 4 for float4; 1 for anything but a vector.
     */
    uint32_t lanes;
    /**
     * Its sizeof; 0 for void.
     */
    uint32_t bytes;
    /**
     * Empty when it is not known.
     */
    char name[108];
} keel_parameter_info;

/**
 * The shape of a launch, x first. Make one with keel_grid_cover or keel_grid_exact.
 */
typedef struct keel_grid {
    int64_t size[3];
    /**
     * The number of threads in a block. In a covering grid, all zeros lets Keel choose by occupancy.
     */
    int64_t block[3];
    /**
     * The bytes of each block's `extern __shared__` array.
     */
    int64_t shared_bytes;
    int32_t unit;
    /**
     * Must be 0.
     */
    int32_t reserved;
} keel_grid;

/**
 * What a texture gives outside its texels: a KEEL_ADDRESS_* value.
 */
typedef int32_t keel_address_mode;

typedef struct keel_texture_options {
    uint32_t size;
    uint32_t flags;
    /**
     * The address modes for x, y and z.
     */
    keel_address_mode address_modes[3];
    /**
     * With KEEL_ROW_MAJOR the array's last axis is x, and with KEEL_COLUMN_MAJOR its first, whatever its layout in
     * memory.
     */
    keel_order order;
    /**
     * 2 or 4 takes that axis as the channels of a float2, uchar4 or the like, and the next as x.
     */
    int32_t channels;
    uint32_t reserved;
} keel_texture_options;

/**
 * A moment in a client's queue, for timing.
 */
typedef keel_handle keel_event;

/**
 * A size is the number of bytes for one cycle, and 0 leaves it unset.
 */
typedef struct keel_workspace_options {
    uint32_t size;
    /**
     * A power of two from 8; the default is 256.
     */
    uint32_t alignment;
    uint64_t initial_size;
    uint64_t minimum_size;
    uint64_t maximum_size;
    /**
     * The fraction added to the initial size and to every learned one, or KEEL_STRICT.
     */
    double overallocation;
    int32_t learning;
    uint32_t learning_cycles;
    int32_t spill;
    /**
     * With 0, the arena is reused as soon as a cycle closes. With N, an array lasts until the Nth cycle after its own
     * opens.
     */
    uint32_t ring_slots;
    int32_t placement;
    int32_t debug;
} keel_workspace_options;

/**
 * A stretch of a program in which new arrays come from one workspace, or from none. A client has a stack of them.
 */
typedef keel_handle keel_scope;

typedef struct keel_workspace_info {
    uint32_t size;
    /**
     * The bytes that one cycle can take from the arena.
     */
    uint64_t capacity;
    /**
     * The bytes that the open cycle has taken from it.
     */
    uint64_t offset;
    /**
     * The most that one cycle has asked for.
     */
    uint64_t peak;
    /**
     * The number of cycles that have closed.
     */
    uint64_t cycles;
    /**
     * All of the workspace's memory now: the arena with every slot, and any live arrays that were allocated
     * separately.
     */
    uint64_t reserved_bytes;
    /**
     * This field and the next three are running totals. An array that does not fit counts as held in a ring, and as
     * spilled in any other workspace.
     */
    uint64_t spilled_count;
    uint64_t spilled_bytes;
    uint64_t held_count;
    uint64_t held_bytes;
} keel_workspace_info;

/**
 * A pipeline that is being recorded.
 */
typedef keel_handle keel_recording;

/**
 * What a submit does when every slot is busy: a KEEL_BUSY_* value.
 */
typedef int32_t keel_when_busy;

typedef struct keel_pipeline_options {
    uint32_t size;
    /**
     * How many frames may be in flight or have a ticket, up to 64. 0 means 4.
     */
    int32_t slots;
    keel_when_busy when_busy;
    uint32_t timeout_ms;
} keel_pipeline_options;

/**
 * A frame's work, ready to be run on frame after frame.
 */
typedef keel_handle keel_pipeline;

/**
 * One frame in a pipeline, and its outputs.
 */
typedef keel_handle keel_ticket;

/**
 * Rates and latencies are of the last 1024 frames. Times are 0 until a frame is done.
 */
typedef struct keel_pipeline_info {
    uint32_t size;
    int32_t slots;
    /**
     * All of the pipeline's device memory. The next field is the part of it that holds temporaries.
     */
    uint64_t device_bytes;
    uint64_t temporary_bytes;
    /**
     * The number of frames that got a ticket. The next field counts those that are done or have failed.
     */
    uint64_t submitted;
    uint64_t completed;
    uint64_t failed;
    /**
     * Frames that found every slot busy.
     */
    uint64_t dropped;
    uint64_t timed_out;
    double frames_per_second;
    /**
     * From the call of submit until Keel sees the frame done, in a wait, a poll or a later submit.
     */
    double latency_p50_ms;
    double latency_p90_ms;
    double latency_p99_ms;
    double latency_max_ms;
    /**
     * A frame's median time in each stage. Stages overlap, so the longest bounds the rate.
     */
    double upload_ms;
    double compute_ms;
    double download_ms;
} keel_pipeline_info;

/**
 * How far a frame has come: a KEEL_STAGE_* value.
 */
typedef int32_t keel_stage;

typedef struct keel_ticket_info {
    uint32_t size;
    uint32_t reserved;
    /**
     * The frame's sequence number in its pipeline, from 0.
     */
    uint64_t number;
    /**
     * The stamp that was passed to the submit.
     */
    uint64_t stamp;
} keel_ticket_info;

/**
 * KEEL_READ or KEEL_WRITE.
 */
typedef int32_t keel_mode;

/**
 * The host's access to an array's mirror, from keel_array_map.
 */
typedef keel_handle keel_mapping;

/**
 * Other code's use of an array on the device.
 */
typedef keel_handle keel_access;

/**
 * Chooses one of DLPack's two structs: KEEL_DLPACK_VERSIONED or KEEL_DLPACK_LEGACY.
 */
typedef int32_t keel_dlpack_kind;

/**
 * Something that the CUDA runtime or a library has made for a plug-in, such as a stream or a cuFFT plan.
 */
typedef struct keel_plugin_object {
    uint32_t size;
    uint32_t kind;
    uint64_t handle;
    /**
     * The plug-in's own note of how to destroy it. It is not 0.
     */
    uint64_t destructor;
    uint64_t device_bytes;
    uint64_t pinned_bytes;
    int32_t gpu;
    uint32_t reserved;
} keel_plugin_object;

/**
 * One host's use of the MATLAB toolbox.
 */
typedef keel_handle keel_toolbox;

/**
 * What a keel_toolbox_value holds: a KEEL_TOOLBOX_* value.
 */
typedef int32_t keel_toolbox_kind;

/**
 * An input or output of a MATLAB function.
 */
typedef struct keel_toolbox_value {
    keel_toolbox_kind kind;
    keel_handle handle;
    const char *text;
    struct keel_host_array host;
} keel_toolbox_value;

/**
 * A measure of a region. Its value is its column in the table. Lengths are in pixels.
 */
typedef int32_t keel_region_measure;

/**
 * A row of the table of blobs, in pixels.
 */
typedef struct keel_blob {
    double area;
    double left;
    double top;
    double width;
    double height;
    double centroid_x;
    double centroid_y;
} keel_blob;

#define KEEL_OK 0

/**
 * An argument is NULL, out of range, or does not go with the others.
 */
#define KEEL_ERROR_INVALID_ARGUMENT 1

/**
 * A handle is 0, released, of the wrong kind, or not from this process.
 */
#define KEEL_ERROR_INVALID_HANDLE 2

/**
 * The device or the host has too little memory.
 */
#define KEEL_ERROR_OUT_OF_MEMORY 3

/**
 * There is no driver, or no such GPU.
 */
#define KEEL_ERROR_NO_DEVICE 4

/**
 * NVRTC is missing or, for the cpu device, the C++ compiler.
 */
#define KEEL_ERROR_NO_COMPILER 5

/**
 * A kernel does not compile or load.
 */
#define KEEL_ERROR_COMPILE 6

/**
 * A file is missing, damaged, too large, or cannot be written.
 */
#define KEEL_ERROR_FILE 7

/**
 * The request makes sense, but this device or release cannot do it.
 */
#define KEEL_ERROR_UNSUPPORTED 8

/**
 * The CUDA driver failed.
 */
#define KEEL_ERROR_DRIVER 9

/**
 * A kernel faulted. On cuda:N, that ends CUDA for the whole process; an isolated device starts a new worker.
 */
#define KEEL_ERROR_KERNEL_FAULT 10

/**
 * Another library reset the GPU, or an isolated device started a new worker, and this object did not survive.
 */
#define KEEL_ERROR_CONTEXT_LOST 11

/**
 * Something is still in use.
 */
#define KEEL_ERROR_BUSY 12

/**
 * The process has begun to exit.
 */
#define KEEL_ERROR_EXITING 13

/**
 * This process was forked from one that had used Keel.
 */
#define KEEL_ERROR_FORKED 14

/**
 * A bug in Keel.
 */
#define KEEL_ERROR_INTERNAL 15

/**
 * The time that was allowed ran out.
 */
#define KEEL_ERROR_TIMEOUT 16

/**
 * cuFFT, cuBLAS or cuSOLVER is needed, and is missing or too old.
 */
#define KEEL_ERROR_NO_LIBRARY 17

/**
 * A matrix is singular, or nearly so, or is not positive definite.
 */
#define KEEL_ERROR_SINGULAR 18

#define KEEL_LANGUAGE_C 0

#define KEEL_LANGUAGE_CSHARP 1

#define KEEL_LANGUAGE_MATLAB 2

/**
 * One byte, 0 or 1.
 */
#define KEEL_BOOL 1

#define KEEL_I8 2

#define KEEL_I16 3

#define KEEL_I32 4

#define KEEL_I64 5

#define KEEL_U8 6

#define KEEL_U16 7

#define KEEL_U32 8

#define KEEL_U64 9

#define KEEL_F16 10

#define KEEL_F32 11

#define KEEL_F64 12

/**
 * Two f32: the real part, then the imaginary.
 */
#define KEEL_COMPLEX_F32 13

#define KEEL_COMPLEX_F64 14

/**
 * The last index runs fastest, as in C.
 */
#define KEEL_ROW_MAJOR 0

/**
 * The first index runs fastest, as in MATLAB.
 */
#define KEEL_COLUMN_MAJOR 1

#define KEEL_ARG_ARRAY 1

#define KEEL_ARG_HOST 2

#define KEEL_ARG_INT 3

#define KEEL_ARG_UINT 4

#define KEEL_ARG_FLOAT 5

#define KEEL_ARG_COMPLEX 6

#define KEEL_ARG_STRUCT 7

#define KEEL_ARG_POINTER 8

#define KEEL_ARG_TEXTURE 9

#define KEEL_ARG_INDEX 10

/**
 * The array is copied to the device only, and what the kernel writes is dropped.
 */
#define KEEL_IN 1

/**
 * The array is copied back only, and the kernel starts from zeros.
 */
#define KEEL_OUT 2

#define KEEL_INOUT 3

/**
 * The value is rounded to the nearest integer that the type holds. Halves go to even, and NaN becomes 0.
 */
#define KEEL_CONVERT_SATURATE 0

/**
 * As a cast in C: integers wrap and floats lose their fraction. A float that does not fit gives any value.
 */
#define KEEL_CONVERT_PLAIN 1

/**
 * The operation's default.
 */
#define KEEL_BORDER_DEFAULT 0

/**
 * vvv|abcd|vvv, where v is the border's value.
 */
#define KEEL_BORDER_CONSTANT 1

/**
 * aaa|abcd|ddd
 */
#define KEEL_BORDER_REPLICATE 2

/**
 * cba|abcd|dcb
 */
#define KEEL_BORDER_REFLECT 3

/**
 * dcb|abcd|cba
 */
#define KEEL_BORDER_REFLECT_101 4

/**
 * Red, green, blue.
 */
#define KEEL_COLOR_RGB 0

/**
 * Blue first, as in a 24-bit bitmap.
 */
#define KEEL_COLOR_BGR 1

/**
 * RGB and alpha.
 */
#define KEEL_COLOR_RGBA 2

/**
 * BGR and alpha, as in a 32-bit bitmap and WPF's back buffer.
 */
#define KEEL_COLOR_BGRA 3

/**
 * One channel.
 */
#define KEEL_COLOR_GRAY 4

/**
 * Hue, saturation and value. As in OpenCV, a float's hue is in degrees, and a u8's is in units of 2 degrees.
 * For u16 a whole turn is 65536.
 */
#define KEEL_COLOR_HSV 5

/**
 * CIE L*a*b* of sRGB, for D65. For an integer type, the type's whole range stands for L from 0 to 100, and for
 * a and b from -128 to 127.
 */
#define KEEL_COLOR_LAB 6

/**
 * Red first. OpenCV calls it BayerBG.
 */
#define KEEL_BAYER_RGGB 1

/**
 * Red second.
 */
#define KEEL_BAYER_GRBG 2

/**
 * Blue second.
 */
#define KEEL_BAYER_GBRG 3

/**
 * Blue first.
 */
#define KEEL_BAYER_BGGR 4

/**
 * Each missing colour is the mean of the neighbours that have it.
 */
#define KEEL_DEMOSAIC_BILINEAR 0

/**
 * Malvar, He and Cutler's method, which MATLAB's demosaic uses. It is sharper, with less false colour.
 */
#define KEEL_DEMOSAIC_MALVAR 1

/**
 * Both kinds.
 */
#define KEEL_POLARITY_ANY 0

/**
 * From dark to light.
 */
#define KEEL_POLARITY_RISING 1

/**
 * From light to dark.
 */
#define KEEL_POLARITY_FALLING 2

/**
 * The one with the most contrast.
 */
#define KEEL_EDGE_STRONGEST 0

/**
 * The first that it meets.
 */
#define KEEL_EDGE_FIRST 1

/**
 * The last that it meets.
 */
#define KEEL_EDGE_LAST 2

/**
 * The image is made as large as fits with its aspect ratio, and centred.
 */
#define KEEL_FIT_CENTER 0

/**
 * Like KEEL_FIT_CENTER, but the image lies in the top left corner.
 */
#define KEEL_FIT_TOP_LEFT 1

/**
 * It fills the result, with no padding.
 */
#define KEEL_FIT_STRETCH 2

/**
 * |dx| + |dy|, which is OpenCV's default.
 */
#define KEEL_GRADIENT_MANHATTAN 0

/**
 * Its length, which is the same in every direction.
 */
#define KEEL_GRADIENT_EUCLIDEAN 1

/**
 * Marks an unused entry in a list of limits.
 */
#define KEEL_REGION_NONE 0

/**
 * How many pixels it has.
 */
#define KEEL_REGION_AREA 1

/**
 * Its first column.
 */
#define KEEL_REGION_LEFT 2

/**
 * Its first row.
 */
#define KEEL_REGION_TOP 3

/**
 * The width of its bounding box.
 */
#define KEEL_REGION_WIDTH 4

/**
 * The height of its bounding box.
 */
#define KEEL_REGION_HEIGHT 5

/**
 * The mean of its pixels' x.
 */
#define KEEL_REGION_CENTROID_X 6

/**
 * The mean of their y.
 */
#define KEEL_REGION_CENTROID_Y 7

/**
 * The length of the ellipse that has the second moments of its pixels' centres.
 */
#define KEEL_REGION_MAJOR_AXIS 8

/**
 * The width of that ellipse.
 */
#define KEEL_REGION_MINOR_AXIS 9

/**
 * The angle of the major axis, in radians from x towards y, above -pi / 2 and up to pi / 2.
 */
#define KEEL_REGION_ORIENTATION 10

/**
 * The eccentricity of that ellipse: 0 for a circle, and 1 for a line.
 */
#define KEEL_REGION_ECCENTRICITY 11

/**
 * The length of its outline and those of its holes, by Crofton's formula in four directions.
 */
#define KEEL_REGION_PERIMETER 12

/**
 * 4 pi area / perimeter^2, which is about 1 for a disc.
 */
#define KEEL_REGION_CIRCULARITY 13

/**
 * How many holes it has. Another region inside it counts as one.
 */
#define KEEL_REGION_HOLES 14

/**
 * Its mean intensity.
 */
#define KEEL_REGION_MEAN 15

/**
 * The intensity's standard deviation, which divides by the area.
 */
#define KEEL_REGION_DEVIATION 16

/**
 * Its least intensity.
 */
#define KEEL_REGION_MINIMUM 17

/**
 * Its greatest intensity.
 */
#define KEEL_REGION_MAXIMUM 18

/**
 * The diameter of a disc that has its area.
 */
#define KEEL_REGION_DIAMETER 19

/**
 * The number of pixels between its bounding box and the nearest edge of the image. A lower limit of 1 leaves
 * out the regions that touch the border.
 */
#define KEEL_REGION_BORDER_DISTANCE 20

/**
 * Labels if it is i32, and otherwise a mask.
 */
#define KEEL_REGIONS_BY_TYPE 0

/**
 * A mask, whose regions are the connected parts of its nonzero pixels.
 */
#define KEEL_REGIONS_OF_MASK 1

/**
 * Labels. A region is all the pixels that have one positive label, whatever they touch.
 */
#define KEEL_REGIONS_OF_LABELS 2

/**
 * The marker is dilated, and stays at or below the limit.
 */
#define KEEL_RECONSTRUCT_BY_DILATION 0

/**
 * The marker is eroded, and stays at or above the limit.
 */
#define KEEL_RECONSTRUCT_BY_EROSION 1

/**
 * Nothing: they touch.
 */
#define KEEL_BASINS_TOUCH 0

/**
 * A line of zeros.
 */
#define KEEL_BASINS_HAVE_LINES 1

/**
 * A pixel above the level becomes the maximum, and any other becomes 0.
 */
#define KEEL_THRESHOLD_BINARY 0

/**
 * A pixel above the level becomes 0, and any other becomes the maximum.
 */
#define KEEL_THRESHOLD_BINARY_INVERSE 1

/**
 * A pixel above the level becomes the level, and any other is kept.
 */
#define KEEL_THRESHOLD_TRUNCATE 2

/**
 * A pixel above the level is kept, and any other becomes 0.
 */
#define KEEL_THRESHOLD_TO_ZERO 3

/**
 * A pixel above the level becomes 0, and any other is kept.
 */
#define KEEL_THRESHOLD_TO_ZERO_INVERSE 4

/**
 * All pixels of the window have the same weight.
 */
#define KEEL_ADAPTIVE_MEAN 0

/**
 * The weights follow a Gaussian, so nearer pixels count for more.
 */
#define KEEL_ADAPTIVE_GAUSSIAN 1

/**
 * Four pixels in five bytes, low bits first.
 */
#define KEEL_MONO10P 1

/**
 * Two pixels in three bytes, low bits first.
 */
#define KEEL_MONO12P 2

/**
 * GigE Vision's: the first and third bytes are two pixels' high bits, and the second holds their low four.
 */
#define KEEL_MONO12_PACKED 3

/**
 * GigE Vision's: as KEEL_MONO12_PACKED, with the low two bits of each pixel at bits 0 and 4 of the middle byte.
 */
#define KEEL_MONO10_PACKED 4

/**
 * Four pixels in seven bytes, low bits first.
 */
#define KEEL_MONO14P 5

/**
 * 4:2:2, as Y U Y V. It is also known as YUY2 and YUV422_8.
 */
#define KEEL_YUYV 1

/**
 * 4:2:2, as U Y V Y. It is also known as YUV422Packed.
 */
#define KEEL_UYVY 2

/**
 * 4:2:0: the rows of Y, and then half as many rows of U V.
 */
#define KEEL_NV12 3

/**
 * Like KEEL_NV12, but with V before U.
 */
#define KEEL_NV21 4

/**
 * BT.601, with Y from 16 to 235, as OpenCV takes it.
 */
#define KEEL_YUV_BT601 0

/**
 * BT.709, with Y from 16 to 235, as HD video has it.
 */
#define KEEL_YUV_BT709 1

/**
 * BT.601 with all 256 levels, as JPEG and most industrial cameras have it.
 */
#define KEEL_YUV_FULL_RANGE 2

/**
 * From the two neighbours along each axis.
 */
#define KEEL_INTERPOLATE_LINEAR 0

/**
 * The pixel whose centre is nearest; a tie goes to the later one. It is exact, and takes any real type.
 */
#define KEEL_INTERPOLATE_NEAREST 1

/**
 * The mean of the area that a pixel covers, which is best for shrinking. Warps do not take it.
 */
#define KEEL_INTERPOLATE_AREA 2

/**
 * Cubic convolution. Images take OpenCV's a = -0.75, and keel_interpolate takes MATLAB's a = -0.5.
 */
#define KEEL_INTERPOLATE_CUBIC 3

/**
 * The lesser of m and n.
 */
#define KEEL_FACTOR_REDUCED 0

/**
 * It is square.
 */
#define KEEL_FACTOR_FULL 1

/**
 * Nothing.
 */
#define KEEL_MATRIX_PLAIN 0

/**
 * They are transposed.
 */
#define KEEL_MATRIX_TRANSPOSED 1

/**
 * They are transposed and conjugated.
 */
#define KEEL_MATRIX_ADJOINT 2

/**
 * They are conjugated.
 */
#define KEEL_MATRIX_CONJUGATED 3

/**
 * With all of their bits.
 */
#define KEEL_PRECISION_FULL 0

/**
 * A GPU that has TF32 may round them to 11 bits first, which is several times as fast.
 */
#define KEEL_PRECISION_TF32 1

/**
 * The operation's default.
 */
#define KEEL_PAD_DEFAULT 0

/**
 * vvv|abcd|vvv, where v is the padding's value.
 */
#define KEEL_PAD_CONSTANT 1

/**
 * aaa|abcd|ddd
 */
#define KEEL_PAD_REPLICATE 2

/**
 * cba|abcd|dcb
 */
#define KEEL_PAD_REFLECT 3

/**
 * dcb|abcd|cba
 */
#define KEEL_PAD_REFLECT_101 4

/**
 * bcd|abcd|abc
 */
#define KEEL_PAD_WRAP 5

/**
 * Their sum. Integers give i64 or u64, and floats their own type (f32 for f16). It is kept in 64 or 128 bits, or
 * in f64.
 */
#define KEEL_REDUCE_SUM 1

/**
 * Their mean. Integers give f64, here and in the next two.
 */
#define KEEL_REDUCE_MEAN 2

/**
 * Their standard deviation.
 */
#define KEEL_REDUCE_DEVIATION 3

/**
 * Both in one pass. The result has a new first axis, of length 2.
 */
#define KEEL_REDUCE_MEAN_AND_DEVIATION 4

/**
 * The least.
 */
#define KEEL_REDUCE_MIN 5

/**
 * The greatest.
 */
#define KEEL_REDUCE_MAX 6

/**
 * The first position of the least, as i64, counted from 0 through the reduced axes in row-major order.
 */
#define KEEL_REDUCE_MIN_POSITION 7

/**
 * The first position of the greatest.
 */
#define KEEL_REDUCE_MAX_POSITION 8

/**
 * How many are not zero, as i64.
 */
#define KEEL_REDUCE_COUNT 9

/**
 * Whether any is not zero.
 */
#define KEEL_REDUCE_ANY 10

/**
 * Whether none is zero.
 */
#define KEEL_REDUCE_ALL 11

/**
 * Their product, of the type of their sum. Only the result can overflow, and an integer one then saturates.
 */
#define KEEL_REDUCE_PRODUCT 12

/**
 * The sum of their absolute values. Integers give f64, here and in the next three.
 */
#define KEEL_REDUCE_NORM_1 13

/**
 * The square root of the sum of their absolute values' squares. Only the result can overflow.
 */
#define KEEL_REDUCE_NORM_2 14

/**
 * The greatest absolute value.
 */
#define KEEL_REDUCE_NORM_MAX 15

/**
 * The middle one in order of size, or the mean of the middle two.
 */
#define KEEL_REDUCE_MEDIAN 16

/**
 * The last of the values.
 */
#define KEEL_PUT_REPLACE 0

/**
 * The sum of itself and the values. Integers saturate.
 */
#define KEEL_PUT_ADD 1

/**
 * The least of itself and the values, or NaN if one is.
 */
#define KEEL_PUT_MIN 2

/**
 * The greatest.
 */
#define KEEL_PUT_MAX 3

/**
 * Before them.
 */
#define KEEL_SEARCH_LEFT 0

/**
 * After them.
 */
#define KEEL_SEARCH_RIGHT 1

/**
 * At p (n - 1), between the two nearest elements. It is NumPy's default.
 */
#define KEEL_QUANTILE_LINEAR 0

/**
 * At p n - 0.5, between the two nearest elements. It is MATLAB's default.
 */
#define KEEL_QUANTILE_HAZEN 1

/**
 * The element at p (n - 1), rounded down.
 */
#define KEEL_QUANTILE_LOWER 2

/**
 * The element at p (n - 1), rounded up.
 */
#define KEEL_QUANTILE_HIGHER 3

/**
 * All n + m - 1 results.
 */
#define KEEL_CONVOLVE_FULL 0

/**
 * The middle n, which begin at (m - 1) / 2, rounded down.
 */
#define KEEL_CONVOLVE_SAME 1

/**
 * The n - m + 1 for which every weight meets an element. There are none if m is more than n.
 */
#define KEEL_CONVOLVE_VALID 2

/**
 * By FFT where that is faster and its library is there, and otherwise directly.
 */
#define KEEL_CONVOLVE_AUTOMATIC 0

/**
 * As a sum for each element.
 */
#define KEEL_CONVOLVE_DIRECT 1

/**
 * By FFT, whose rounding errors are in proportion to the largest elements of the result.
 */
#define KEEL_CONVOLVE_FFT 2

/**
 * The inverse does.
 */
#define KEEL_FFT_BACKWARD 0

/**
 * Both divide by its square root.
 */
#define KEEL_FFT_ORTHONORMAL 1

/**
 * The forward transform does.
 */
#define KEEL_FFT_FORWARD 2

/**
 * The least first, and NaN last.
 */
#define KEEL_SORT_ASCENDING 0

/**
 * NaN first, and then the greatest.
 */
#define KEEL_SORT_DESCENDING 1

/**
 * Above it.
 */
#define KEEL_TRIANGLE_UPPER 1

/**
 * Below it.
 */
#define KEEL_TRIANGLE_LOWER 2

/**
 * The nearest texel.
 */
#define KEEL_ADDRESS_CLAMP 0

/**
 * The texture repeats. It needs normalized coordinates.
 */
#define KEEL_ADDRESS_WRAP 1

/**
 * The texture repeats, with every other copy reversed. It needs normalized coordinates.
 */
#define KEEL_ADDRESS_MIRROR 2

/**
 * Zeros.
 */
#define KEEL_ADDRESS_BORDER 3

#define KEEL_BUSY_WAIT 0

/**
 * It waits up to timeout_ms, then fails with KEEL_ERROR_TIMEOUT.
 */
#define KEEL_BUSY_TIME_OUT 1

/**
 * It succeeds at once, with ticket 0.
 */
#define KEEL_BUSY_DROP 2

/**
 * Its outputs are ready, and so are those of every earlier frame.
 */
#define KEEL_STAGE_DONE 0

/**
 * The buffers that it was submitted from are free again.
 */
#define KEEL_STAGE_CONSUMED 1

#define KEEL_READ 1

/**
 * Allows writing as well as reading. The memory starts with the array's contents.
 */
#define KEEL_WRITE 2

/**
 * DLManagedTensorVersioned, of DLPack 1; Python's capsule "dltensor_versioned".
 */
#define KEEL_DLPACK_VERSIONED 0

/**
 * DLManagedTensor; Python's capsule "dltensor". It cannot say that a tensor is read-only.
 */
#define KEEL_DLPACK_LEGACY 1

/**
 * In `handle`: the expression that a keel.Array holds, or an array.
 */
#define KEEL_TOOLBOX_HANDLE 1

/**
 * In `host`, which is dense and column-major.
 */
#define KEEL_TOOLBOX_HOST 2

#define KEEL_TOOLBOX_TEXT 3

/**
 * In `handle`: the number of an element that arrayfun is tracing.
 */
#define KEEL_TOOLBOX_TERM 4

/**
 * In `text`: the name of a class that Keel does not take.
 */
#define KEEL_TOOLBOX_OTHER 5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Gives the message of this thread's last failed call, which is valid until its next failure. It is never NULL.
 */
const char *keel_last_error(void);

/**
 * Gives a status's name as a static string, such as "out_of_memory".
 */
const char *keel_status_name(keel_status status);

/**
 * Like keel_last_error, but the message uses that language's names for operations, their parameters and their
 * constants. The text is valid until this thread's next call of this function.
 */
const char *keel_last_error_in(keel_language language);

/**
 * Gives the version of the library. A process keeps the first copy that it loads, so a plug-in should check that this
 * is at least its KEEL_VERSION.
 */
uint32_t keel_version(void);

/**
 * Releases every lingering context now. Gives KEEL_ERROR_BUSY while a client is open. Keel can be used again
 * afterwards, and calling this is never required.
 */
keel_status keel_shutdown(void);

/**
 * Reads a process-wide counter, such as "handles" or "device_bytes". It needs no client. The error for an
 * unknown name lists them all.
 */
keel_status keel_counter(const char *name, uint64_t *value);

/**
 * Sets a process-wide setting, such as "linger_ms", in place of its variable (KEEL_LINGER_MS). A NULL value
 * undoes that.
 */
keel_status keel_setting_set(const char *name, const char *value);

/**
 * Gives a setting's current value, valid until this thread asks for another.
 */
keel_status keel_setting_get(const char *name, const char **value);

/**
 * Gives the path of the nvcc that Keel uses, which is valid until this thread asks again. If there is none, the error
 * says where Keel has looked and how to get one.
 */
keel_status keel_nvcc_path(const char **path);

/**
 * Releases any handle, from any thread. Releasing a client closes it. An object is freed once it has no handle, view
 * or queued work left. Releasing 0 does nothing.
 */
keel_status keel_release(keel_handle handle);

/**
 * Gives `client` a handle of its own to the same object, which then outlives the client that made it.
 */
keel_status keel_retain(keel_client client, keel_handle handle, keel_handle *retained);

/**
 * Notes which handles the client has now, for keel_release_to_mark.
 */
keel_status keel_mark(keel_client client, uint64_t *mark);

/**
 * Releases every handle that the client has gained since the mark, on whichever thread.
 */
keel_status keel_release_to_mark(keel_client client, uint64_t mark);

/**
 * Exempts a handle from keel_release_to_mark, so that a call can release its temporaries and keep its result. The
 * handle still belongs to its client, and an array from a workspace is still freed at the end of its cycle.
 */
keel_status keel_keep(keel_handle handle);

/**
 * Opens a client. The first client on a device creates its context, and later ones take microseconds. Any thread may
 * use it, and its calls run in order.
 */
keel_status keel_open(const struct keel_open_options *options, keel_client *client);

/**
 * Closes a client. It invalidates the client's handles, waits for its queued work, and frees whatever no other client
 * holds. Closing 0 does nothing.
 */
keel_status keel_close(keel_client client);

/**
 * Waits until all of the client's work has finished. A kernel's fault is reported here, if no earlier call has
 * reported it.
 */
keel_status keel_synchronize(keel_client client);

/**
 * Switches one of the client's warnings on or off: "host_copy", "small_grid", "unread_result", "cpu_fallback",
 * "workspace_off", "blobs_dropped", "channel_broadcast", "bayer_offset", "memory_spill", "negative_strides", or "all".
 */
keel_status keel_warning_enable(keel_client client, const char *id, int32_t on);

/**
 * Takes the oldest warning of a client opened with KEEL_QUEUE_WARNINGS. Both outputs are NULL when there is none,
 * and otherwise valid until this thread takes another.
 */
keel_status keel_warning_next(keel_client client, const char **id, const char **message);

/**
 * Counts the devices: each GPU, then cpu. It makes no context, but loads the driver.
 */
keel_status keel_device_count(int32_t *count);

/**
 * Describes one of the devices that keel_device_count counts.
 */
keel_status keel_device_describe(int32_t index, struct keel_device_info *info);

/**
 * Describes the client's device.
 */
keel_status keel_client_device(keel_client client, struct keel_device_info *info);

/**
 * Gives the free and total memory of the client's device, as its driver sees them. Either output may be NULL. Memory
 * that Keel's pool keeps for reuse does not count as free.
 */
keel_status keel_memory_info(keel_client client, uint64_t *free_bytes, uint64_t *total_bytes);

/**
 * Gives the size of one element in bytes, or 0 if the value is not an element type.
 */
size_t keel_dtype_size(keel_dtype dtype);

/**
 * Makes a dense array whose contents are not set. An array of rank 0 has one element. A length may be 0.
 */
keel_status keel_array_empty(keel_client client,
                             keel_dtype dtype,
                             int32_t rank,
                             const int64_t *shape,
                             keel_order order,
                             keel_array *array);

/**
 * Makes a dense array of zeros.
 */
keel_status keel_array_zeros(keel_client client,
                             keel_dtype dtype,
                             int32_t rank,
                             const int64_t *shape,
                             keel_order order,
                             keel_array *array);

/**
 * Gives an array's type, shape and strides.
 */
keel_status keel_array_describe(keel_array array, struct keel_array_info *info);

/**
 * Makes a view of `count` elements along one axis, from index `start`, `step` apart. A negative step runs
 * backwards. A view shares its array's memory and keeps it alive.
 */
keel_status keel_array_slice(keel_client client,
                             keel_array array,
                             int32_t axis,
                             int64_t start,
                             int64_t count,
                             int64_t step,
                             keel_array *view);

/**
 * Makes a view of the same elements, taken in `order`, with a new shape. One length may be -1, and is then worked out
 * from the others. It never copies, so it fails if the array's strides do not allow the shape.
 */
keel_status keel_array_reshape(keel_client client,
                               keel_array array,
                               int32_t rank,
                               const int64_t *shape,
                               keel_order order,
                               keel_array *view);

/**
 * Makes a view whose axis i is the array's axis axes[i].
 */
keel_status keel_array_permute(keel_client client,
                               keel_array array,
                               int32_t rank,
                               const int32_t *axes,
                               keel_array *view);

/**
 * Describes dense, row-major host memory. Set the result's strides for any other layout.
 */
KEEL_ONLY_NOTES_DATA
struct keel_host_array keel_host(const void *data,
                                 keel_dtype dtype,
                                 int32_t rank,
                                 const int64_t *shape);

/**
 * Describes dense, column-major host memory.
 */
KEEL_ONLY_NOTES_DATA
struct keel_host_array keel_host_column_major(const void *data,
                                              keel_dtype dtype,
                                              int32_t rank,
                                              const int64_t *shape);

/**
 * Copies host memory to a new dense array: column-major if the host's strides rise from axis to axis, else row-major.
 * As with every transfer, the copy has finished when the call returns.
 */
keel_status keel_upload(keel_client client, const struct keel_host_array *host, keel_array *array);

/**
 * Copies host memory into an array or view of the same type and shape.
 */
keel_status keel_upload_into(keel_client client, const struct keel_host_array *host, keel_array destination);

/**
 * Copies an array or view to host memory of the same type and shape, after all work that writes it.
 */
keel_status keel_download(keel_client client, keel_array array, const struct keel_host_array *host);

/**
 * Allocates zeroed, page-aligned host memory that dense transfers use with no staging. `*data` is valid until
 * the handle is released, even across a reset of the GPU.
 */
keel_status keel_pinned_allocate(keel_client client, size_t bytes, void **data, keel_pinned *pinned);

/**
 * Pins the caller's own buffer. Release the handle before freeing the buffer. Pinning is slow, so it pays for
 * a buffer that is used many times.
 */
keel_status keel_pinned_register(keel_client client, void *data, size_t bytes, keel_pinned *pinned);

/**
 * A dense array, for a pointer to its element type.
 */
struct keel_arg keel_arg_array(keel_array array);

/**
 * A host array, copied to the device and, unless the parameter is const, back. `host` must outlive the launch call.
 */
struct keel_arg keel_arg_host(const struct keel_host_array *host);

/**
 * A host array that is copied only as the hint says.
 */
struct keel_arg keel_arg_host_hinted(const struct keel_host_array *host, keel_hint hint);

/**
 * An integer, for any number type that holds it exactly.
 */
struct keel_arg keel_arg_int(int64_t number);

/**
 * Like keel_arg_int, for values up to UINT64_MAX.
 */
struct keel_arg keel_arg_uint(uint64_t number);

/**
 * A float, rounded to a narrower one if need be. A whole number also serves for an integer.
 */
struct keel_arg keel_arg_float(double number);

/**
 * A complex number, for float2, double2 and cuComplex.
 */
struct keel_arg keel_arg_complex(double real, double imaginary);

/**
 * A struct or vector by value; its size must be the parameter's. `data` must outlive the launch call.
 */
struct keel_arg keel_arg_struct(const void *data, size_t size);

/**
 * A device address from elsewhere, or 0 for a null pointer. Keel checks only its alignment, and neither keeps its
 * memory alive nor orders work on it.
 */
struct keel_arg keel_arg_pointer(uint64_t address);

/**
 * A texture, for a cudaTextureObject_t.
 */
struct keel_arg keel_arg_texture(keel_texture texture);

/**
 * For an operand of keel_map: each element's index along an axis of the result, as an i64. In an image, axis 0 gives a
 * pixel's y, and axis 1 its x.
 */
struct keel_arg keel_arg_index(int32_t axis);

/**
 * Reads a .npy file, or a PNG, TIFF, JPEG, BMP, PGM or PPM picture. A picture is row-major: height x width for gray, and
 * otherwise height x width x channels (2 for gray and alpha, 3 for RGB, 4 for RGBA). A palette becomes RGB or RGBA. A
 * TIFF of several pages has an axis for them, which comes first.
 */
keel_status keel_array_load(keel_client client,
                            const char *path,
                            keel_array *array);

/**
 * Writes a .npy, .png, .tif, .jpg, .bmp, .pgm or .ppm file, as the name's ending says. A picture holds bool as 0 and 255.
 * A failure leaves any old file as it was.
 */
keel_status keel_array_save(keel_client client,
                            keel_array array,
                            const char *path);

/**
 * Gives the number of bytes that keel_array_write_npy needs for this array.
 */
keel_status keel_array_npy_size(keel_array array, size_t *bytes);

/**
 * Writes an array to memory in .npy format. `*written`, which may be NULL, is where the next one would start.
 */
keel_status keel_array_write_npy(keel_client client, keel_array array, void *buffer, size_t capacity, size_t *written);

/**
 * Reads the first array of .npy data in memory. `*consumed`, which may be NULL, is where the next one starts.
 */
keel_status keel_array_read_npy(keel_client client,
                                const void *data,
                                size_t bytes,
                                size_t *consumed,
                                keel_array *array);

/**
 * Helps to read .npy data from a stream. It gives the total number of bytes that are needed, as far as the first
 * `bytes` of them show. Start with no bytes, and keep reading up to `*needed` until that stops growing.
 */
keel_status keel_npy_bytes_needed(const void *data, size_t bytes, size_t *needed);

/**
 * Evaluates a CUDA C expression, such as "sqrt(a*a + b*b) > t", for every element, in one kernel. Arrays have any
 * strides, and broadcast as NumPy's do. Changing a number's value does not recompile the kernel. `dtype` is the
 * result's type, and may be 0 if there is a destination. The destination may be exactly the same view as an operand,
 * but must not overlap one in any other way.
 */
keel_status keel_map(keel_client client,
                     const char *expression,
                     const struct keel_operand *operands,
                     size_t count,
                     keel_dtype dtype,
                     const struct keel_map_options *options,
                     keel_array destination,
                     keel_array *result);

/**
 * Computes a running reduction, such as the cumulative sum: each element of the result reduces the source's
 * elements up to its own along `axis`. It takes every reduction but the deviations and the median, and may work in
 * place.
 */
keel_status keel_accumulate(keel_client client,
                            keel_array source,
                            keel_reduction reduction,
                            int32_t axis,
                            const struct keel_accumulate_options *options,
                            keel_array destination,
                            keel_array *result);

/**
 * Copies to a destination of the same type and shape; the two may overlap. With destination 0 it makes a new
 * dense array. `*result` is the destination or the new array, and `result` may be NULL when there is a destination.
 */
keel_status keel_copy(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Sets every element of an array or view to a number, converted as a kernel's argument would be.
 */
keel_status keel_fill(keel_client client, keel_array array, struct keel_arg value);

/**
 * Takes elements along one axis: for axis 1, result[i, j, k] = source[i, indices[i, j, k], k]. An index that is
 * outside the axis gives 0. `indices` is either a vector, which serves every line, or has the source's number of
 * axes. In that case a length of 1 along any other axis broadcasts.
 */
keel_status keel_take_along(keel_client client,
                            keel_array source,
                            keel_array indices,
                            int32_t axis,
                            keel_array destination,
                            keel_array *result);

/**
 * Equalises the histograms of `columns` x `rows` tiles and blends between them, as OpenCV's CLAHE does. No level counts for
 * more than `clip_limit` times the mean, unless that is 0. The source has one channel of u8 or u16, whose data has `bits`
 * bits, or 0 for all. Floats go from 0 to 1, and are counted in 2^bits levels, or 256.
 */
keel_status keel_image_clahe(keel_client client,
                             keel_array source,
                             double clip_limit,
                             int32_t columns,
                             int32_t rows,
                             int32_t bits,
                             keel_array destination,
                             keel_array *result);

/**
 * Converts between gray, RGB, BGR, RGBA, BGRA, HSV and Lab. Gray is BT.601's; a new alpha is opaque. A gray source may
 * have a second channel, its alpha, as a PNG gives it. HSV and Lab take u8, u16, and floats whose white is 1.
 */
keel_status keel_image_convert_color(keel_client client,
                                     keel_array source,
                                     keel_color_format from,
                                     keel_color_format to,
                                     keel_array destination,
                                     keel_array *result);

/**
 * Multiplies each pixel by a row-major matrix. It has a row for each of the result's channels, and a column for
 * each of the source's, or one more for offsets.
 *
 * `dtype` is the result's type. With 0 it is the destination's, or else the source's (f32 for bool).
 */
keel_status keel_image_color_matrix(keel_client client,
                                    keel_array source,
                                    const double *matrix,
                                    int32_t rows,
                                    int32_t columns,
                                    keel_dtype dtype,
                                    keel_array destination,
                                    keel_array *result);

/**
 * Replaces each value with that entry of a table, whose type the result takes. A table is entries, or entries x
 * channels: one for each of the source's, or up to 4 to colour a gray image. An index is rounded, and clamped.
 */
keel_status keel_image_lookup(keel_client client,
                              keel_array source,
                              keel_array table,
                              keel_array destination,
                              keel_array *result);

/**
 * Does what keel_image_letterbox does to each box of a table, whose rows begin with left, top, width and height.
 * The first pixel's box is (0, 0, 1, 1). The result is boxes x channels x height x width. What lies outside the
 * image is padding, and so is all of a box that is empty or NaN. A size of 0 x 0 takes the destination's size.
 */
keel_status keel_image_crop_boxes(keel_client client,
                                  keel_array source,
                                  keel_array boxes,
                                  int32_t width,
                                  int32_t height,
                                  const struct keel_letterbox_options *options,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Makes a colour image from a Bayer mosaic of one channel. For a view, the pattern starts at the view's first pixel.
 */
keel_status keel_image_demosaic(keel_client client,
                                keel_array source,
                                keel_bayer_pattern pattern,
                                const struct keel_demosaic_options *options,
                                keel_array destination,
                                keel_array *result);

/**
 * Rescales u8 or u16 data of `bits` bits, so that white stays white. The result has `result_bits` bits in u8 or
 * u16, or is a float whose white is 1. A bit count of 0 means all of the type's bits. A level above white becomes
 * white. `dtype` is the result's type. With 0 it is the destination's, or else u8 for up to 8 bits and u16 for
 * more.
 */
keel_status keel_image_convert_depth(keel_client client,
                                     keel_array source,
                                     int32_t bits,
                                     int32_t result_bits,
                                     keel_dtype dtype,
                                     keel_array destination,
                                     keel_array *result);

/**
 * Draws the outermost pixels of each box of a table, whose rows begin with left, top, width and height.
 *
 * Every keel_draw_* function changes `image` in place, and skips rows of NaN and anything outside the image. With
 * a `pose`, a table is in the part's coordinates.
 */
keel_status keel_draw_boxes(keel_client client,
                            keel_array image,
                            keel_array boxes,
                            keel_array pose,
                            const struct keel_pen_options *options);

/**
 * Draws a cross of `size` pixels at each point of a table, whose rows begin with x and y.
 */
keel_status keel_draw_crosses(keel_client client,
                              keel_array image,
                              keel_array points,
                              double size,
                              keel_array pose,
                              const struct keel_pen_options *options);

/**
 * Draws a line of `length` pixels for each row of a table, which begins with the x and y of its middle, and its angle.
 */
keel_status keel_draw_lines(keel_client client,
                            keel_array image,
                            keel_array lines,
                            double length,
                            keel_array pose,
                            const struct keel_pen_options *options);

/**
 * Draws a circle for each row of a table, which begins with the x and y of its centre, and its radius.
 */
keel_status keel_draw_circles(keel_client client,
                              keel_array image,
                              keel_array circles,
                              keel_array pose,
                              const struct keel_pen_options *options);

/**
 * Draws the outermost pixels of each region of a mask or a label image, which has the image's size.
 */
keel_status keel_draw_outlines(keel_client client,
                               keel_array image,
                               keel_array labels,
                               const struct keel_pen_options *options);

/**
 * Tints each region of a label image with a colour of its own. The image has 3 or 4 channels, and `opacity` is 0 to 1.
 */
keel_status keel_draw_labels(keel_client client, keel_array image, keel_array labels, double opacity);

/**
 * Computes (source - dark) * gain / (flat - dark), or 0 where flat is not above dark. Either field may be left
 * out. A field has the source's height and width, its channels or one, and any real type. A gain of 0 is the mean
 * of flat - dark. It may work in place.
 *
 * Pass 0 for a field that is left out.
 */
keel_status keel_image_flat_field(keel_client client,
                                  keel_array source,
                                  keel_array dark,
                                  keel_array flat,
                                  const struct keel_flat_field_options *options,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Finds the first `count` edges that the line from (x0, y0) to (x1, y1) crosses, in order. The result is an f64
 * table of x, y, the contrast, which is negative for a falling edge, and the distance along the line. Rows beyond
 * the last edge are NaN. With a `pose` the line is in the part's coordinates. The results are always in the
 * frame's.
 */
keel_status keel_image_edges_along_line(keel_client client,
                                        keel_array source,
                                        double x0,
                                        double y0,
                                        double x1,
                                        double y1,
                                        int32_t count,
                                        double min_contrast,
                                        keel_array pose,
                                        const struct keel_caliper_options *options,
                                        keel_array destination,
                                        keel_array *result);

/**
 * Like keel_image_edges_along_line, but along an arc round (x, y). It begins at the angle `start` and turns
 * through `sweep`, in radians from x towards y.
 */
keel_status keel_image_edges_along_arc(keel_client client,
                                       keel_array source,
                                       double x,
                                       double y,
                                       double radius,
                                       double start,
                                       double sweep,
                                       int32_t count,
                                       double min_contrast,
                                       keel_array pose,
                                       const struct keel_caliper_options *options,
                                       keel_array destination,
                                       keel_array *result);

/**
 * Looks for an edge that runs near the line from (x0, y0) to (x1, y1), with `count` calipers spaced evenly along it.
 * Each scans from `reach` pixels on the line's left to as far on its right, as the screen shows it. The result has a
 * row for each, which is NaN if it finds nothing: x, y, the contrast, and the distance to the right of the line.
 */
keel_status keel_image_edges_across_line(keel_client client,
                                         keel_array source,
                                         double x0,
                                         double y0,
                                         double x1,
                                         double y1,
                                         int32_t count,
                                         double reach,
                                         double min_contrast,
                                         keel_array pose,
                                         const struct keel_caliper_options *options,
                                         keel_array destination,
                                         keel_array *result);

/**
 * Like keel_image_edges_across_line, for an edge that runs near an arc. Each caliper scans outwards.
 */
keel_status keel_image_edges_across_arc(keel_client client,
                                        keel_array source,
                                        double x,
                                        double y,
                                        double radius,
                                        double start,
                                        double sweep,
                                        int32_t count,
                                        double reach,
                                        double min_contrast,
                                        keel_array pose,
                                        const struct keel_caliper_options *options,
                                        keel_array destination,
                                        keel_array *result);

/**
 * Gives the profile along the line from (x0, y0) to (x1, y1), as f32: a sample for each pixel of its length, from
 * its start. Each is the mean of `width` pixels across the line, or NaN if one of those is outside the image.
 */
keel_status keel_image_project(keel_client client,
                               keel_array source,
                               double x0,
                               double y0,
                               double x1,
                               double y1,
                               int32_t width,
                               keel_array pose,
                               keel_array destination,
                               keel_array *result);

/**
 * Fits a line to a table whose rows begin with x and y. It leaves out rows of NaN, and points further than `tolerance`
 * from the line. The result is five f64: x and y of the mean of the other points, the line's angle in radians, their
 * root mean square distance from it, and their number. It serves as a pose, and is NaN without two distinct points.
 */
keel_status keel_fit_line(keel_client client,
                          keel_array source,
                          double tolerance,
                          keel_array destination,
                          keel_array *result);

/**
 * Like keel_fit_line, but fits a circle. The first three numbers are its centre and its radius. They are NaN
 * without three points that are not on one line.
 */
keel_status keel_fit_circle(keel_client client,
                            keel_array source,
                            double tolerance,
                            keel_array destination,
                            keel_array *result);

/**
 * Transforms the x and y that begin each row of a table from a part's coordinates to the frame's. The result is an
 * f64 table of two columns.
 */
keel_status keel_points_to_frame(keel_client client,
                                 keel_array source,
                                 keel_array pose,
                                 keel_array destination,
                                 keel_array *result);

/**
 * The inverse of keel_points_to_frame.
 */
keel_status keel_points_to_part(keel_client client,
                                keel_array source,
                                keel_array pose,
                                keel_array destination,
                                keel_array *result);

/**
 * Cuts an upright view of a part out of the frame. The result's first pixel is at (left, top) of the part's
 * coordinates. If the pose is NaN, all of the result is the border's value. A size of 0 x 0 takes the
 * destination's size, or else the source's.
 */
keel_status keel_image_align(keel_client client,
                             keel_array source,
                             keel_array pose,
                             double left,
                             double top,
                             int32_t width,
                             int32_t height,
                             const struct keel_warp_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * The inverse of keel_image_align: it puts a view of a part, such as a mask of where to look, into a frame of
 * `width` x `height`.
 */
keel_status keel_image_place(keel_client client,
                             keel_array source,
                             keel_array pose,
                             double left,
                             double top,
                             int32_t width,
                             int32_t height,
                             const struct keel_warp_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Unwraps a ring round (x, y). Column i of the result is at the angle start + sweep * i / width, in radians from x
 * towards y. Its rows go from `first_radius` to `last_radius`, both included. With a `pose`, the centre and the
 * angles are the part's. A size of 0 x 0 takes the destination's size, or else gives about one sample for each
 * pixel.
 */
keel_status keel_image_unwrap_polar(keel_client client,
                                    keel_array source,
                                    double x,
                                    double y,
                                    double first_radius,
                                    double last_radius,
                                    double start,
                                    double sweep,
                                    int32_t width,
                                    int32_t height,
                                    keel_array pose,
                                    const struct keel_warp_options *options,
                                    keel_array destination,
                                    keel_array *result);

/**
 * Removes a lens's distortion. `camera` and the 4, 5, 8, 12 or 14 `coefficients` are those of OpenCV's
 * calibration. `new_camera` is the result's matrix, which is often the same. A size of 0 x 0 takes the
 * destination's size, or else the source's.
 */
keel_status keel_image_undistort(keel_client client,
                                 keel_array source,
                                 const double *camera,
                                 const double *coefficients,
                                 int32_t count,
                                 const double *new_camera,
                                 int32_t width,
                                 int32_t height,
                                 const struct keel_warp_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Resizes, so that the outer edges of the two images coincide. A size of 0 x 0 takes the destination's size.
 */
keel_status keel_image_resize(keel_client client,
                              keel_array source,
                              int32_t width,
                              int32_t height,
                              keel_interpolation interpolation,
                              keel_array destination,
                              keel_array *result);

/**
 * Flips by KEEL_FLIP_HORIZONTAL, KEEL_FLIP_VERTICAL or both.
 */
keel_status keel_image_flip(keel_client client,
                            keel_array source,
                            uint32_t flags,
                            keel_array destination,
                            keel_array *result);

/**
 * Rotates anticlockwise by any number of quarter turns; -1 is one clockwise.
 */
keel_status keel_image_rotate90(keel_client client,
                                keel_array source,
                                int32_t quarter_turns,
                                keel_array destination,
                                keel_array *result);

/**
 * Warps by a row-major 2 x 3 matrix, which takes the source's (x, y, 1) to the result's. The first pixel's centre
 * is (0, 0). A size of 0 x 0 takes the destination's size, or else the source's.
 */
keel_status keel_image_warp_affine(keel_client client,
                                   keel_array source,
                                   const double *matrix,
                                   int32_t width,
                                   int32_t height,
                                   const struct keel_warp_options *options,
                                   keel_array destination,
                                   keel_array *result);

/**
 * Warps by a 3 x 3 matrix, and is otherwise as keel_image_warp_affine.
 */
keel_status keel_image_warp_perspective(keel_client client,
                                        keel_array source,
                                        const double *matrix,
                                        int32_t width,
                                        int32_t height,
                                        const struct keel_warp_options *options,
                                        keel_array destination,
                                        keel_array *result);

/**
 * Each pixel of the result is the source at that pixel's (map_x, map_y). The maps are f32 images of one channel.
 */
keel_status keel_image_remap(keel_client client,
                             keel_array source,
                             keel_array map_x,
                             keel_array map_y,
                             const struct keel_warp_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Computes a histogram, as i64. Its shape is bins, or channels x bins. By default an integer has a bin for each
 * level, and a float 256 from 0 to 1.
 */
keel_status keel_image_histogram(keel_client client,
                                 keel_array source,
                                 const struct keel_histogram_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Makes a neural network's input in one pass: resized, padded, normalised, and channels x height x width. The
 * destination may be 1 x channels x height x width, as one image of a batch is. A size of 0 x 0 takes the
 * destination's size.
 */
keel_status keel_image_letterbox(keel_client client,
                                 keel_array source,
                                 int32_t width,
                                 int32_t height,
                                 const struct keel_letterbox_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Blurs with a Gaussian. Sides are odd, up to 511. A side of 0 follows from its sigma, and a sigma of 0 from its
 * side, as in OpenCV; sigma_y 0 takes sigma_x first.
 *
 * For every keel_image_* function, an image is height x width, or height x width x 1 to 4 channels, with any
 * strides: interleaved, planar, column-major, or a region of another. Its type is bool, or any integer or float;
 * but functions that weigh or interpolate pixels work in f32, and refuse types of 64 bits. A new result has its
 * source's layout. `destination` and `result` are as keel_copy's, but a destination must not overlap the source.
 */
keel_status keel_image_gaussian(keel_client client,
                                keel_array source,
                                int32_t width,
                                int32_t height,
                                double sigma_x,
                                double sigma_y,
                                const struct keel_filter_options *options,
                                keel_array destination,
                                keel_array *result);

/**
 * Gives the mean of a rectangle round each pixel, with sides up to 511.
 */
keel_status keel_image_box(keel_client client,
                           keel_array source,
                           int32_t width,
                           int32_t height,
                           const struct keel_filter_options *options,
                           keel_array destination,
                           keel_array *result);

/**
 * Computes Sobel's derivative of order dx across and dy down, each 0 to 2; size is 3, 5 or 7. By default u8, i8
 * and bool give i16, unless size is 7, and all else f32.
 */
keel_status keel_image_sobel(keel_client client,
                             keel_array source,
                             int32_t dx,
                             int32_t dy,
                             int32_t size,
                             const struct keel_filter_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Convolves along each row with `width` weights, and down each column with `height`; each is up to 511.
 */
keel_status keel_image_convolve_separable(keel_client client,
                                          keel_array source,
                                          const double *row_weights,
                                          int32_t width,
                                          const double *column_weights,
                                          int32_t height,
                                          const struct keel_filter_options *options,
                                          keel_array destination,
                                          keel_array *result);

/**
 * Convolves with `height` rows of `width` weights, up to 961 in all.
 */
keel_status keel_image_convolve(keel_client client,
                                keel_array source,
                                const double *weights,
                                int32_t width,
                                int32_t height,
                                const struct keel_filter_options *options,
                                keel_array destination,
                                keel_array *result);

/**
 * Finds Canny's edges, as bool. They are the ridges of the 3 x 3 Sobel gradient that are above `low`, and
 * connected to one that is above `high`. As in OpenCV, it does not smooth the image first.
 */
keel_status keel_image_canny(keel_client client,
                             keel_array source,
                             double low,
                             double high,
                             keel_gradient_norm norm,
                             keel_array destination,
                             keel_array *result);

/**
 * Computes the correlation coefficient, from -1 to 1, of `pattern` with each window of the source that has its
 * size. Result (x, y) is for the window whose first pixel is there, as in OpenCV's TM_CCOEFF_NORMED. Only the
 * nonzero pixels of `mask`, which has the pattern's size, count. A flat window or pattern gives 0. The result is
 * f32, or f64 for a source of 64 bits.
 */
keel_status keel_image_match_template(keel_client client,
                                      keel_array source,
                                      keel_array pattern,
                                      keel_array mask,
                                      keel_array destination,
                                      keel_array *result);

/**
 * Finds up to `count` copies of `pattern`, at any rotation, whatever the light. Only the nonzero pixels of `mask`,
 * which has the pattern's size, count. The result is an f64 table of poses, from the best: x and y of the pattern's
 * centre, the angle in radians from x towards y, and a score up to 1. Rows for which nothing is found are NaN.
 */
keel_status keel_image_locate(keel_client client,
                              keel_array source,
                              keel_array pattern,
                              int32_t count,
                              keel_array mask,
                              const struct keel_locate_options *options,
                              keel_array destination,
                              keel_array *result);

/**
 * Finds the `count` highest peaks, and gives an f64 table of x, y and the pixel's value, from the highest. A peak
 * is at least `min_score`, and is the greatest pixel within `radius` across and down, or the first of several. Its
 * position is given to a fraction of a pixel. Rows beyond the last peak are NaN.
 */
keel_status keel_image_find_peaks(keel_client client,
                                  keel_array source,
                                  int32_t count,
                                  int32_t radius,
                                  double min_score,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Measures the shift of the source's contents from those of `reference`, to a fraction of a pixel. The two images
 * have the same size. The result is a pose: four f64 that are x, y, an angle of 0, and a score from 0 to 1. It is
 * NaN if either image is flat. On a GPU this needs cuFFT.
 */
keel_status keel_image_phase_correlate(keel_client client,
                                       keel_array source,
                                       keel_array reference,
                                       keel_array destination,
                                       keel_array *result);

/**
 * Gives the median of a square window round each pixel. Its side is odd, up to 31. The default border is
 * KEEL_BORDER_REPLICATE.
 */
keel_status keel_image_median(keel_client client,
                              keel_array source,
                              int32_t size,
                              const struct keel_border_options *options,
                              keel_array destination,
                              keel_array *result);

/**
 * Erodes, which takes the minimum under a mask of `height` rows of `width` bytes, up to 127 a side, whose cell
 * (width / 2, height / 2) lies on the pixel. With no mask (NULL) it is a rectangle, up to 511 a side. By default,
 * pixels outside the image are ignored.
 */
keel_status keel_image_erode(keel_client client,
                             keel_array source,
                             const uint8_t *mask,
                             int32_t width,
                             int32_t height,
                             const struct keel_border_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Dilates, which takes the maximum under a mask or a rectangle, which are as for keel_image_erode. As in OpenCV,
 * the mask is not flipped.
 */
keel_status keel_image_dilate(keel_client client,
                              keel_array source,
                              const uint8_t *mask,
                              int32_t width,
                              int32_t height,
                              const struct keel_border_options *options,
                              keel_array destination,
                              keel_array *result);

/**
 * Erodes and then dilates, which removes small bright features.
 */
keel_status keel_image_open(keel_client client,
                            keel_array source,
                            const uint8_t *mask,
                            int32_t width,
                            int32_t height,
                            const struct keel_border_options *options,
                            keel_array destination,
                            keel_array *result);

/**
 * Dilates and then erodes, which fills small dark features.
 */
keel_status keel_image_close(keel_client client,
                             keel_array source,
                             const uint8_t *mask,
                             int32_t width,
                             int32_t height,
                             const struct keel_border_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Subtracts the image's opening from it, which leaves the small bright features on a flat background.
 */
keel_status keel_image_top_hat(keel_client client,
                               keel_array source,
                               const uint8_t *mask,
                               int32_t width,
                               int32_t height,
                               const struct keel_border_options *options,
                               keel_array destination,
                               keel_array *result);

/**
 * Subtracts the image from its closing, which shows the small dark features as bright ones on a flat background.
 */
keel_status keel_image_black_hat(keel_client client,
                                 keel_array source,
                                 const uint8_t *mask,
                                 int32_t width,
                                 int32_t height,
                                 const struct keel_border_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Computes Otsu's level, as f64 on the device. The result has no axes, or an element for each channel. Floats get
 * 256 bins between their finite extremes, and integers up to 65536.
 */
keel_status keel_image_otsu_level(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Computes each pixel's Euclidean distance to the nearest zero of a mask, as f32. It is exact but for rounding,
 * and infinite if the mask has no zero.
 */
keel_status keel_image_distance_transform(keel_client client,
                                          keel_array source,
                                          keel_array destination,
                                          keel_array *result);

/**
 * Gives each pixel the position of the nearest zero of a mask, as the i32 y * width + x. If several are equally
 * near, it gives one of them. If the mask has no zero, it gives -1.
 */
keel_status keel_image_nearest_zero(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Fills a mask's holes: the parts of its background that do not reach the image's border. The result is bool.
 * `connectivity` is the background's, 4 or 8, and 0 means 4.
 */
keel_status keel_image_fill_holes(keel_client client,
                                  keel_array source,
                                  int32_t connectivity,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Removes the parts of a mask that touch the image's border. The result is bool. `connectivity` is 4 or 8, and 0
 * means 8.
 */
keel_status keel_image_clear_border(keel_client client,
                                    keel_array source,
                                    int32_t connectivity,
                                    keel_array destination,
                                    keel_array *result);

/**
 * Measures those regions of a mask or a label image that are within the options' limits. The limits apply before the
 * table fills. `intensity` is an image of the same size, without which its four measures are NaN. With a `pose`, the
 * centroids and orientations are in the part's coordinates.
 */
keel_status keel_image_measure_regions(keel_client client,
                                       keel_array source,
                                       keel_array intensity,
                                       keel_array pose,
                                       const struct keel_region_options *options,
                                       const struct keel_regions *destinations,
                                       struct keel_regions *results);

/**
 * Paints as a mask those regions that keel_image_measure_regions would keep.
 */
keel_status keel_image_select_regions(keel_client client,
                                      keel_array source,
                                      keel_array intensity,
                                      keel_array pose,
                                      const struct keel_region_options *options,
                                      const struct keel_selection *destinations,
                                      struct keel_selection *results);

/**
 * Marks each connected set of equal pixels that has no greater neighbour. The result is bool, and is all true for
 * a flat image. A NaN is never marked, and is ignored as a neighbour. `connectivity` is 4 or 8, and 0 means 8.
 */
keel_status keel_image_regional_maxima(keel_client client,
                                       keel_array source,
                                       int32_t connectivity,
                                       keel_array destination,
                                       keel_array *result);

/**
 * Like keel_image_regional_maxima, for the sets that have no smaller neighbour.
 */
keel_status keel_image_regional_minima(keel_client client,
                                       keel_array source,
                                       int32_t connectivity,
                                       keel_array destination,
                                       keel_array *result);

/**
 * Dilates `source`, the marker, again and again, but never above `limit`, until it no longer changes. For masks, that
 * keeps the parts of `limit` that the marker touches. Both have one channel and the same type. A NaN is greater than
 * every number. `connectivity` is 4 or 8, and 0 means 8.
 */
keel_status keel_image_reconstruct(keel_client client,
                                   keel_array source,
                                   keel_array limit,
                                   int32_t connectivity,
                                   keel_reconstruction method,
                                   keel_array destination,
                                   keel_array *result);

/**
 * Floods `source`, as a relief, from the positive labels of `markers`. Each pixel gets the label whose flood reaches it
 * first, as i32. The flood keeps to the nonzero pixels of `mask`, if there is one, and what it does not reach is 0.
 * `connectivity` is 4 or 8, and 0 means 8.
 */
keel_status keel_image_watershed(keel_client client,
                                 keel_array source,
                                 keel_array markers,
                                 keel_array mask,
                                 int32_t connectivity,
                                 keel_boundaries boundaries,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Keeps up to `count` boxes, from the best score down to `min_score`. It drops each whose intersection over union with one
 * that it has kept, of the same class, is over `max_overlap`. The source's rows begin with left, top, width and height,
 * and `scores` and `classes` are vectors with an element for each. The result is an f64 table of those four, the score,
 * the class, and the row in the source. Rows beyond the last box are NaN.
 */
keel_status keel_suppress_boxes(keel_client client,
                                keel_array source,
                                keel_array scores,
                                int32_t count,
                                double max_overlap,
                                double min_score,
                                keel_array classes,
                                keel_array destination,
                                keel_array *result);

/**
 * Compares each pixel with a level: a number, an array that broadcasts to the source, such as an earlier result, or
 * an image of one channel with the source's height and width. All three thresholds may work in place.
 */
keel_status keel_image_threshold(keel_client client,
                                 keel_array source,
                                 struct keel_arg level,
                                 const struct keel_threshold_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Thresholds each channel at its Otsu level.
 */
keel_status keel_image_threshold_otsu(keel_client client,
                                      keel_array source,
                                      const struct keel_threshold_options *options,
                                      keel_array destination,
                                      keel_array *result);

/**
 * Thresholds each pixel at the mean of a square round it, less `offset`. The square's side is odd, up to 511.
 */
keel_status keel_image_threshold_adaptive(keel_client client,
                                          keel_array source,
                                          keel_adaptive_method method,
                                          int32_t size,
                                          double offset,
                                          const struct keel_threshold_options *options,
                                          keel_array destination,
                                          keel_array *result);

/**
 * Unpacks a camera's bytes to a u16 image, with the values in the low bits. A source with one axis holds the pixels
 * one after another; one with two has a row of bytes, which may be padded, for each row of pixels.
 */
keel_status keel_image_unpack(keel_client client,
                              keel_array source,
                              keel_packing packing,
                              int32_t width,
                              int32_t height,
                              keel_array destination,
                              keel_array *result);

/**
 * Makes a colour image from YUV, which is u8 with an even width. For 4:2:2 the source is height x width x 2, or
 * height x twice the width. For 4:2:0 it has one channel, and half as many rows again as the result. `format` is RGB, BGR,
 * RGBA or BGRA.
 */
keel_status keel_image_decode_yuv(keel_client client,
                                  keel_array source,
                                  keel_yuv_packing packing,
                                  keel_yuv_standard standard,
                                  keel_color_format format,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Gathers elements, so that result[i] = source[indices[i]]. Both have one axis, with any stride. Indices are of
 * any integer type and count from 0; one that is outside the source gives 0. `destination` and `result` are as
 * keel_copy's, with no overlap.
 */
keel_status keel_take(keel_client client,
                      keel_array source,
                      keel_array indices,
                      keel_array destination,
                      keel_array *result);

/**
 * Scatters elements, so that target[indices[i]] = values[i]. `values` may also be one element, which is used for
 * every index. Among equal indices the last wins, and an index outside the target is skipped.
 */
keel_status keel_put(keel_client client, keel_array values, keel_array indices, keel_array target);

/**
 * Finds the positions of the first `limit` nonzeros of an array with one axis. The result is `limit` i64, in
 * ascending order. Where there are fewer, the rest are -1. KEEL_REDUCE_COUNT says how many there are.
 */
keel_status keel_find(keel_client client, keel_array source, int64_t limit, keel_array destination, keel_array *result);

/**
 * Factors each matrix a with partial pivoting, so that row i of lower * upper is row rows[i] of a. A singular
 * matrix has such factors too.
 */
keel_status keel_lu(keel_client client,
                    keel_array source,
                    const struct keel_lu_arrays *destinations,
                    struct keel_lu_arrays *results);

/**
 * Computes the determinant of each square matrix.
 */
keel_status keel_determinant(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Computes the Cholesky factor of each Hermitian matrix. The lower factor L gives the matrix as L times its
 * adjoint, and the upper factor is that adjoint. Only the chosen triangle of the matrix is read. Without `status`,
 * the call waits for the device, and fails if a matrix is not positive definite. Otherwise that matrix's factor is
 * NaN, and `status`, which has an i32 for each matrix, gets 0 or the order of the first leading minor that is not
 * positive.
 */
keel_status keel_cholesky(keel_client client,
                          keel_array source,
                          keel_triangle_side side,
                          keel_array status,
                          keel_array destination,
                          keel_array *result);

/**
 * Factors each matrix as q * r.
 */
keel_status keel_qr(keel_client client,
                    keel_array source,
                    keel_factor_size size,
                    const struct keel_qr_arrays *destinations,
                    struct keel_qr_arrays *results);

/**
 * Multiplies each matrix of `source` by one of `other`, which has the same type: f32, f64 or complex. Matrices lie
 * along the last two axes, and the axes before those broadcast. A vector counts as a row on the left and as a
 * column on the right, and the result then lacks that axis.
 */
keel_status keel_matmul(keel_client client,
                        keel_array source,
                        keel_array other,
                        const struct keel_matmul_options *options,
                        keel_array destination,
                        keel_array *result);

/**
 * Solves a x = b for each matrix a of `source`. `right_sides` is a vector b, or has matrices whose columns are such
 * vectors; their batches broadcast. With more rows than columns, x has the least squared error. With fewer, it is the
 * shortest solution. Without `status`, the call waits for the device, and fails if a matrix is singular or nearly
 * so. Otherwise `status`, which has an i32 for each matrix, gets 0 or the reason.
 */
keel_status keel_solve(keel_client client,
                       keel_array source,
                       keel_array right_sides,
                       keel_array status,
                       keel_array destination,
                       keel_array *result);

/**
 * Computes the inverse of each square matrix. `status` is as for keel_solve.
 */
keel_status keel_inverse(keel_client client,
                         keel_array source,
                         keel_array status,
                         keel_array destination,
                         keel_array *result);

/**
 * Computes the singular values of each matrix, in descending order. Here and for eigenvalues, a matrix gives NaN
 * if it has an element that is not finite, or if the method does not converge.
 */
keel_status keel_singular_values(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Factors each matrix as u * diag(values) * vh.
 */
keel_status keel_svd(keel_client client,
                     keel_array source,
                     keel_factor_size size,
                     const struct keel_svd_arrays *destinations,
                     struct keel_svd_arrays *results);

/**
 * Computes the real eigenvalues of each symmetric or Hermitian matrix, in ascending order. Only its lower triangle
 * is used.
 */
keel_status keel_hermitian_eigenvalues(keel_client client,
                                       keel_array source,
                                       keel_array destination,
                                       keel_array *result);

/**
 * Like keel_hermitian_eigenvalues, and gives the eigenvectors too.
 */
keel_status keel_hermitian_eigen(keel_client client,
                                 keel_array source,
                                 const struct keel_hermitian_eigen_arrays *destinations,
                                 struct keel_hermitian_eigen_arrays *results);

/**
 * Computes the complex eigenvalues of each square matrix, in no set order.
 */
keel_status keel_eigenvalues(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Like keel_eigenvalues, and gives the right eigenvectors too.
 */
keel_status keel_eigen(keel_client client,
                       keel_array source,
                       const struct keel_eigen_arrays *destinations,
                       struct keel_eigen_arrays *results);

/**
 * Adds elements at the ends of each axis, by default zeros. `widths` has two numbers for each axis in turn: how many
 * go before it, and how many after.
 */
keel_status keel_pad(keel_client client,
                     keel_array source,
                     const int64_t *widths,
                     int32_t count,
                     const struct keel_pad_options *options,
                     keel_array destination,
                     keel_array *result);

/**
 * Shifts an array circularly. `shifts` says for each axis how far its elements move towards its end, and may be
 * negative.
 */
keel_status keel_roll(keel_client client,
                      keel_array source,
                      const int64_t *shifts,
                      int32_t count,
                      keel_array destination,
                      keel_array *result);

/**
 * Subtracts from each element the one before it along `axis`. That axis of the result is shorter by one. Integers
 * saturate.
 */
keel_status keel_difference(keel_client client,
                            keel_array source,
                            int32_t axis,
                            keel_array destination,
                            keel_array *result);

/**
 * Computes the sum of conj(source) * other over the chosen axes. The two have one shape, and one type that is not
 * an integer. The options and the result are as for KEEL_REDUCE_SUM.
 */
keel_status keel_dot(keel_client client,
                     keel_array source,
                     keel_array other,
                     const struct keel_reduce_options *options,
                     keel_array destination,
                     keel_array *result);

/**
 * Fills `target`, which is f32 or f64, with numbers that are uniform between `low` and `high`. `generator` is two
 * u64: a seed, and a counter that starts as 0 and that each draw advances.
 */
keel_status keel_random_uniform(keel_client client, keel_array generator, keel_array target, double low, double high);

/**
 * Like keel_random_uniform, with numbers from a normal distribution.
 */
keel_status keel_random_normal(keel_client client,
                               keel_array generator,
                               keel_array target,
                               double mean,
                               double deviation);

/**
 * Like keel_random_uniform, with whole numbers from `low` to `high`, both included. `target` is of any real type
 * that holds them all.
 */
keel_status keel_random_integers(keel_client client,
                                 keel_array generator,
                                 keel_array target,
                                 int64_t low,
                                 int64_t high);

/**
 * Reduces an array, whole or along some axes. The result is an array on the device, with no axes if all were reduced.
 * The same elements in the same layout give the same bits every time.
 */
keel_status keel_reduce(keel_client client,
                        keel_array source,
                        keel_reduction reduction,
                        const struct keel_reduce_options *options,
                        keel_array destination,
                        keel_array *result);

/**
 * Scatters along one axis: for axis 1, values[i, j, k] goes to target[i, indices[i, j, k], k]. An index that is
 * outside the axis is skipped. `indices` is as for keel_take_along, and `values`, of the target's type, broadcasts
 * to the shape that it would give. The same arrays give the same bits every time.
 */
keel_status keel_put_along(keel_client client,
                           keel_array values,
                           keel_array indices,
                           keel_array target,
                           int32_t axis,
                           keel_put_mode mode);

/**
 * For each element of `source`, finds the position at which it would go into `sorted`, as i64. `sorted` has one
 * axis and the source's type, which must be real. It must be in ascending order, with any NaN at its end.
 */
keel_status keel_search_sorted(keel_client client,
                               keel_array source,
                               keel_array sorted,
                               const struct keel_search_options *options,
                               keel_array destination,
                               keel_array *result);

/**
 * Computes the quantiles for `count` probabilities from 0 to 1, along a new first axis. The options and the
 * result's type are as for KEEL_REDUCE_MEDIAN.
 */
keel_status keel_quantiles(keel_client client,
                           keel_array source,
                           const double *probabilities,
                           int32_t count,
                           keel_quantile_method method,
                           const struct keel_reduce_options *options,
                           keel_array destination,
                           keel_array *result);

/**
 * Tests whether each element of `source` is in `members`, which is a vector of the same real type, in any order.
 * NaN never is.
 */
keel_status keel_is_member(keel_client client,
                           keel_array source,
                           keel_array members,
                           keel_array destination,
                           keel_array *result);

/**
 * Like keel_is_member, but gives each element's first position in `members` as i64, or -1.
 */
keel_status keel_index_in(keel_client client,
                          keel_array source,
                          keel_array members,
                          keel_array destination,
                          keel_array *result);

/**
 * Finds the distinct values of a real array with one axis. All of its results but the count are as long as the source.
 */
keel_status keel_unique(keel_client client,
                        keel_array source,
                        const struct keel_unique_options *options,
                        const struct keel_unique_arrays *destinations,
                        struct keel_unique_arrays *results);

/**
 * Convolves an array, which has zeros beyond its ends. `weights` has the source's type, which is f32, f64 or
 * complex, and its number of axes. Up to three of its axes may be longer than 1.
 */
keel_status keel_convolve(keel_client client,
                          keel_array source,
                          keel_array weights,
                          keel_convolution_extent extent,
                          keel_convolution_method method,
                          keel_array destination,
                          keel_array *result);

/**
 * Computes the discrete Fourier transform of an array of any type. The result is complex. It may work in place.
 */
keel_status keel_fft(keel_client client,
                     keel_array source,
                     const struct keel_fft_options *options,
                     keel_array destination,
                     keel_array *result);

/**
 * The inverse of keel_fft.
 */
keel_status keel_inverse_fft(keel_client client,
                             keel_array source,
                             const struct keel_fft_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Computes the discrete Fourier transform of a real array. Along one of its axes, only the first n / 2 + 1 of the
 * n results are given, since the rest are their conjugates.
 */
keel_status keel_real_fft(keel_client client,
                          keel_array source,
                          const struct keel_fft_options *options,
                          keel_array destination,
                          keel_array *result);

/**
 * The inverse of keel_real_fft, which is real. Unless its length is given, the halved axis of m elements becomes
 * 2 * (m - 1) long.
 */
keel_status keel_inverse_real_fft(keel_client client,
                                  keel_array source,
                                  const struct keel_fft_options *options,
                                  keel_array destination,
                                  keel_array *result);

/**
 * Interpolates along the source's first one to three axes. `coordinates` is f32 or f64, and its first axis has a
 * position along each of those, counted in elements from 0. The result has the remaining axes of `coordinates`,
 * followed by the remaining axes of the source.
 */
keel_status keel_interpolate(keel_client client,
                             keel_array source,
                             keel_array coordinates,
                             const struct keel_interpolate_options *options,
                             keel_array destination,
                             keel_array *result);

/**
 * Filters each line along `axis`, as SciPy's lfilter and MATLAB's filter do. `dtype` is the result's type. With 0
 * it is the destination's, or else f32 or f64 as the source needs.
 *
 * `state` may be 0. Otherwise it holds each line's delays, and is updated, so that the next call carries on. It is
 * f64, or complex f64 for a complex source. It has the source's shape, but along the axis the filter's order,
 * which is one less than the longer list of coefficients. The order is at most 64, but for an FIR filter with no
 * state.
 */
keel_status keel_linear_filter(keel_client client,
                               keel_array source,
                               const double *numerator,
                               int32_t numerator_count,
                               const double *denominator,
                               int32_t denominator_count,
                               int32_t axis,
                               keel_array state,
                               keel_dtype dtype,
                               keel_array destination,
                               keel_array *result);

/**
 * Correlates each line along `axis` with `count` weights: result[i] is the sum of weights[k] * source[i + k - count / 2].
 */
keel_status keel_correlate_axis(keel_client client,
                                keel_array source,
                                const double *weights,
                                int32_t count,
                                int32_t axis,
                                const struct keel_separable_options *options,
                                keel_array destination,
                                keel_array *result);

/**
 * Smooths an array of any shape with a Gaussian. `sigmas` has a standard deviation for each axis, and 0 leaves that
 * axis alone. The weights reach `truncate` deviations from the centre; 0 stands for 4.
 */
keel_status keel_gaussian_filter(keel_client client,
                                 keel_array source,
                                 const double *sigmas,
                                 int32_t count,
                                 double truncate,
                                 const struct keel_separable_options *options,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Sorts each line along `axis`. The type must be real. The sort is stable, and takes 0 and -0 as equal.
 */
keel_status keel_sort(keel_client client,
                      keel_array source,
                      int32_t axis,
                      const struct keel_sort_options *options,
                      keel_array destination,
                      keel_array *result);

/**
 * For each element of keel_sort's result, gives the position along `axis` that it comes from, as i64.
 */
keel_status keel_sort_positions(keel_client client,
                                keel_array source,
                                int32_t axis,
                                const struct keel_sort_options *options,
                                keel_array destination,
                                keel_array *result);

/**
 * Keeps one side of a diagonal in each matrix, and puts zeros in the rest. The matrices lie along the last two axes.
 * `diagonal` is 0 for the main one, and positive above it. It may work in place.
 */
keel_status keel_triangle(keel_client client,
                          keel_array source,
                          keel_triangle_side side,
                          int64_t diagonal,
                          keel_array destination,
                          keel_array *result);

/**
 * Takes a diagonal of each matrix, as one axis in place of the last two. `diagonal` is as for keel_triangle.
 */
keel_status keel_diagonal(keel_client client,
                          keel_array source,
                          int64_t diagonal,
                          keel_array destination,
                          keel_array *result);

/**
 * Makes square matrices with the source's last axis on a diagonal, and zeros elsewhere. `diagonal` is as for
 * keel_triangle.
 */
keel_status keel_diagonal_matrix(keel_client client,
                                 keel_array source,
                                 int64_t diagonal,
                                 keel_array destination,
                                 keel_array *result);

/**
 * Makes an expression: a function, such as "subtract" or "abs", of `count` operands. An operand is a number, or
 * keel_arg_array of an array or of another expression. Their shapes broadcast as keel_map's do. Nothing runs until the
 * expression is evaluated, and each evaluation reads the arrays as they are then. docs/operations.md lists the
 * functions. Release it with keel_release; its operands may be released at once.
 */
keel_status keel_expression_apply(keel_client client,
                                  const char *function,
                                  const struct keel_arg *operands,
                                  size_t count,
                                  keel_expression *result);

/**
 * Evaluates an expression in one kernel. The result is rounded and saturated to `dtype`. With 0, that is the
 * destination's type, or else the expression's own. The destination may overlap the expression's arrays.
 */
keel_status keel_expression_evaluate(keel_client client,
                                     keel_expression expression,
                                     keel_dtype dtype,
                                     keel_array destination,
                                     keel_array *result);

/**
 * Reduces an expression. The result has the same bits as keel_reduce would give after keel_expression_evaluate. If its
 * arrays are dense and have one layout, those elements are never stored.
 */
keel_status keel_expression_reduce(keel_client client,
                                   keel_expression expression,
                                   keel_reduction reduction,
                                   const struct keel_reduce_options *options,
                                   keel_array destination,
                                   keel_array *result);

/**
 * Finds the connected regions of a mask's nonzero pixels, and measures them. The mask has one channel, and any real
 * type. `destinations` may be NULL, and Keel makes a new array for each member that is 0. `*results` gets all three
 * handles, with 0 for an array that the flags leave out. It may be NULL if no array is new.
 */
keel_status keel_image_components(keel_client client,
                                  keel_array mask,
                                  const struct keel_components_options *options,
                                  const struct keel_components *destinations,
                                  struct keel_components *results);

/**
 * Says where keel_image_letterbox puts the image, so that a network's boxes can be mapped back to the source.
 */
keel_status keel_letterbox_placement(int32_t source_width,
                                     int32_t source_height,
                                     int32_t width,
                                     int32_t height,
                                     keel_fit fit,
                                     struct keel_rectangle *placement);

/**
 * Compiles CUDA C text for the client's device, or takes it from the cache. `name` is as in C++ ("scale",
 * "filters::blur<float, 3>") or its mangled symbol; NULL means the source's only kernel.
 */
keel_status keel_kernel_compile(keel_client client,
                                const char *source,
                                const char *name,
                                const struct keel_compile_options *options,
                                keel_kernel *kernel);

/**
 * Like keel_kernel_compile, for a .cu file. Its folder is searched first for its includes.
 */
keel_status keel_kernel_compile_file(keel_client client,
                                     const char *path,
                                     const char *name,
                                     const struct keel_compile_options *options,
                                     keel_kernel *kernel);

/**
 * Loads PTX, a cubin or a fatbin, with no need for NVRTC. `name` is a C++ name, a symbol, or NULL for the only
 * kernel. `prototype` gives the parameters ("const float *in, float *out, int n"), and is checked against the
 * binary; it may be NULL for a kernel that is not extern "C", whose symbol spells them out.
 */
keel_status keel_kernel_load(keel_client client,
                             const void *code,
                             size_t bytes,
                             const char *name,
                             const char *prototype,
                             keel_kernel *kernel);

/**
 * Like keel_kernel_load, for a file.
 */
keel_status keel_kernel_load_file(keel_client client,
                                  const char *path,
                                  const char *name,
                                  const char *prototype,
                                  keel_kernel *kernel);

/**
 * Finds the one kernel in PTX or a cubin whose symbol has `part` in it, as MATLAB's CUDAKernel does. An exact name is
 * preferred to a longer one that contains it, and NULL means the only kernel. The symbol is valid until this thread
 * asks again.
 */
keel_status keel_kernel_find_symbol(const void *code, size_t bytes, const char *part, const char **symbol);

/**
 * Reads the prototype that keel_kernel_load needs from the kernel's .cu file, without compiling it. It is valid until this
 * thread asks again.
 */
keel_status keel_kernel_find_prototype(const char *path,
                                       const char *name,
                                       const char **prototype);

/**
 * Gives a kernel's name and limits.
 */
keel_status keel_kernel_describe(keel_kernel kernel, struct keel_kernel_info *info);

/**
 * Describes one of a kernel's parameters, counted from 0.
 */
keel_status keel_kernel_parameter(keel_kernel kernel, int32_t index, struct keel_parameter_info *info);

/**
 * Writes `bytes` bytes at byte `offset` of a __constant__ or __device__ variable, for later launches of this
 * kernel. Each compiled or loaded kernel has variables of its own.
 */
keel_status keel_kernel_set_constant(keel_client client,
                                     keel_kernel kernel,
                                     const char *name,
                                     size_t offset,
                                     const void *data,
                                     size_t bytes);

/**
 * A grid of at least x by y by z threads. It is rounded up to whole blocks, so the kernel must check its bounds.
 */
struct keel_grid keel_grid_cover(int64_t x, int64_t y, int64_t z);

/**
 * A grid of exactly these blocks, each of these threads, as in `<<<blocks, threads>>>`.
 */
struct keel_grid keel_grid_exact(int64_t blocks_x,
                                 int64_t blocks_y,
                                 int64_t blocks_z,
                                 int64_t threads_x,
                                 int64_t threads_y,
                                 int64_t threads_z);

/**
 * Checks the arguments against the kernel's signature, and queues it. With a host array among them it also waits
 * for the result. An empty grid runs nothing. Messages count arguments from 1.
 */
keel_status keel_launch(keel_client client,
                        keel_kernel kernel,
                        const struct keel_grid *grid,
                        const struct keel_arg *args,
                        size_t count);

/**
 * Makes a texture of 1 to 3 axes from a copy of the array, for a kernel's cudaTextureObject_t. It waits for the copy.
 * Releasing it waits for the kernels that read it.
 */
keel_status keel_texture_create(keel_client client,
                                keel_array array,
                                const struct keel_texture_options *options,
                                keel_texture *texture);

/**
 * Records an event, which completes when the work that the client has queued so far has finished.
 */
keel_status keel_event_record(keel_client client, keel_event *event);

/**
 * Waits for two events of one device, and gives the time from the first to the second.
 */
keel_status keel_event_elapsed(keel_event start, keel_event end, double *milliseconds);

/**
 * Creates a workspace for the client. Here and below, a NULL name is "default". Asking again with the same options
 * does nothing; other options are an error.
 */
keel_status keel_workspace_create(keel_client client, const char *name, const struct keel_workspace_options *options);

/**
 * Opens a scope in which this thread's new arrays come from the workspace, which is made with the default options if
 * need be. When its outermost scope closes, the cycle's arrays and their handles are freed, so they need no release.
 */
keel_status keel_workspace_open(keel_client client, const char *name, keel_scope *scope);

/**
 * Opens a scope in which new arrays come from a workspace that is open further out.
 */
keel_status keel_workspace_borrow(keel_client client, const char *name, keel_scope *scope);

/**
 * Opens a scope in which new arrays are ordinary ones.
 */
keel_status keel_scope_out(keel_client client, keel_scope *scope);

/**
 * Closes the client's innermost scope, from any thread, without waiting for the device. Closing 0 does nothing.
 */
keel_status keel_scope_close(keel_scope scope);

/**
 * Closes any of the client's open scopes, after closing those inside it. It is for destructors, which run in any
 * order.
 */
keel_status keel_scope_unwind(keel_scope scope);

/**
 * Hands the scope, and the rest of its client's stack, to the calling thread. Call it when work has moved to another
 * thread.
 */
keel_status keel_scope_enter(keel_scope scope);

/**
 * Gives the name of the workspace that this thread's next array would come from, or NULL. It is valid until this
 * thread asks again.
 */
keel_status keel_workspace_current(keel_client client, const char **name);

/**
 * Switches a workspace off or on. While it is off, its arrays are allocated separately, and do not count towards the
 * size that it learns.
 */
keel_status keel_workspace_enable(keel_client client, const char *name, int32_t on);

/**
 * Grows a closed workspace to fit its peak so far, and ends its learning.
 */
keel_status keel_workspace_initialize(keel_client client, const char *name);

/**
 * Gives a closed workspace's memory back to the driver. Its arrays expire, and it learns its size again.
 */
keel_status keel_workspace_trim(keel_client client, const char *name);

/**
 * Frees a closed workspace's memory, as keel_workspace_trim does, and removes the workspace.
 */
keel_status keel_workspace_destroy(keel_client client, const char *name);

/**
 * Destroys the workspace now or, if it is open, when its outermost scope closes, which then waits for the device.
 * Calling keel_workspace_create before then cancels this.
 */
keel_status keel_workspace_retire(keel_client client, const char *name);

/**
 * Gives a workspace's statistics.
 */
keel_status keel_workspace_describe(keel_client client, const char *name, struct keel_workspace_info *info);

/**
 * Copies an array to an ordinary one, which outlives every scope.
 */
keel_status keel_array_detach(keel_client client, keel_array array, keel_array *copy);

/**
 * Copies an array to an open workspace. Here a NULL name means the workspace that encloses the current one. If there
 * is none, the copy is an ordinary array.
 */
keel_status keel_array_leverage(keel_client client, keel_array array, const char *name, keel_array *copy);

/**
 * Copies an array to the current workspace, or to an ordinary array if there is none.
 */
keel_status keel_array_migrate(keel_client client, keel_array array, keel_array *copy);

/**
 * Gives the handle new memory of another shape and the same rank, from the same workspace. Elements keep their
 * indices, and new ones are zero. Views and retained handles keep the old memory.
 */
keel_status keel_array_resize(keel_client client, keel_array array, int32_t rank, const int64_t *shape);

/**
 * Begins to record a pipeline. From now on the client's operations, launches, copies and fills are recorded instead of
 * being run. The arrays that it makes are placeholders for each frame's arrays, and have no memory. Releasing the
 * recording abandons it.
 */
keel_status keel_record_begin(keel_client client, keel_recording *recording);

/**
 * Declares the pipeline's next input, for which each submit gives a value. An input of rank 0 is a number that can
 * change from frame to frame. It can be a threshold's level, an operand of an expression, or a kernel's argument of
 * that type, by value or by pointer.
 */
keel_status keel_record_input(keel_recording recording,
                              keel_dtype dtype,
                              int32_t rank,
                              const int64_t *shape,
                              keel_order order,
                              keel_array *array);

/**
 * Names an output: what this array or view holds at the end of each frame. `flags` is 0 or KEEL_STAY_ON_DEVICE.
 */
keel_status keel_record_output(keel_recording recording, const char *name, keel_array array, uint32_t flags);

/**
 * Makes the pipeline, with all of its device memory, and releases the recording. After a failure the recording stays
 * open. The pipeline keeps every kernel and array that it uses, so their handles may be released.
 */
keel_status keel_record_end(keel_recording recording,
                            const struct keel_pipeline_options *options,
                            keel_pipeline *pipeline);

/**
 * Submits one frame to a pipeline. `inputs` follow the order of keel_record_input: each is a host array in ordinary or
 * pinned memory, an array on the device, or for rank 0 a number; strides may be any. It has finished with host memory
 * when it returns. `stamp` is any number of your choice, and is returned by keel_ticket_describe. Release the ticket
 * to free the frame's slot.
 */
keel_status keel_pipeline_submit(keel_client client,
                                 keel_pipeline pipeline,
                                 const struct keel_arg *inputs,
                                 size_t count,
                                 uint64_t stamp,
                                 keel_ticket *ticket);

/**
 * Like keel_pipeline_submit, but it does not wait for the device to read pinned memory. Leave the buffers alone until
 * the ticket has reached KEEL_STAGE_CONSUMED.
 */
keel_status keel_pipeline_submit_async(keel_client client,
                                       keel_pipeline pipeline,
                                       const struct keel_arg *inputs,
                                       size_t count,
                                       uint64_t stamp,
                                       keel_ticket *ticket);

/**
 * Gives a pipeline's memory use and statistics.
 */
keel_status keel_pipeline_describe(keel_pipeline pipeline, struct keel_pipeline_info *info);

/**
 * Waits for the frame to reach a stage. It fails with KEEL_ERROR_TIMEOUT, after which it can be called again, or with
 * the frame's own error. A negative timeout waits for ever.
 */
keel_status keel_ticket_wait(keel_ticket ticket, keel_stage stage, int32_t timeout_ms);

/**
 * Sets `*has_reached` to 1 or 0 without waiting, or fails with the frame's own error.
 */
keel_status keel_ticket_poll(keel_ticket ticket, keel_stage stage, int32_t *has_reached);

/**
 * Gives a file descriptor for poll or epoll, or on Windows an event's HANDLE, which becomes ready when the frame
 * reaches the stage or fails; keel_ticket_poll then says which. The ticket owns it, so do not close it, or use it
 * after the ticket is released.
 */
keel_status keel_ticket_os_handle(keel_ticket ticket, keel_stage stage, int64_t *handle);

/**
 * Waits for the frame, and describes an output in the host memory that it was downloaded to, with no copy. That memory
 * is valid until the ticket is released.
 */
keel_status keel_ticket_output(keel_ticket ticket, const char *name, struct keel_host_array *output);

/**
 * Waits for the frame, and copies an output into host memory of the same type and shape, with any strides.
 */
keel_status keel_ticket_read(keel_ticket ticket, const char *name, const struct keel_host_array *host);

/**
 * Waits for the frame, and gives any output as an array on the device, with no copy. Releasing the ticket releases
 * the array too, once the work that uses it is done. A view of it, an access to it or a retained handle keeps the
 * frame's slot busy for longer.
 */
keel_status keel_ticket_array(keel_client client, keel_ticket ticket, const char *name, keel_array *array);

/**
 * Waits for the frame, and gives how many blobs it had, which may be more than their table has rows. `name` is an
 * output that is a table from keel_image_components, or that the pipeline computes from one.
 */
keel_status keel_ticket_blob_count(keel_ticket ticket, const char *name, int64_t *count);

keel_status keel_ticket_describe(keel_ticket ticket, struct keel_ticket_info *info);

/**
 * Gives the host access to the array through its mirror, a pinned copy on the host. The first call creates the mirror,
 * and later ones download only if it is stale. Until the mapping ends, the device may not write the array. With
 * KEEL_WRITE it may not read it either.
 */
keel_status keel_array_map(keel_client client,
                           keel_array array,
                           keel_mode mode,
                           struct keel_host_array *host,
                           keel_mapping *mapping);

/**
 * Ends a mapping. What the host wrote is uploaded when the device next needs it. Unmapping 0 does nothing.
 */
keel_status keel_array_unmap(keel_mapping mapping);

/**
 * Makes an array's memory constant for good, through all of its views: it can no longer be written, passed to a
 * non-const parameter, resized or relocated.
 */
keel_status keel_array_freeze(keel_array array);

/**
 * Moves an array's memory, with all of its views, to the client's device. Handles stay valid and keep their owners. An
 * array from a workspace moves into the client's current workspace, or becomes an ordinary array if there is none. A
 * failure leaves it where it was, and an array that is on that device already stays as it is.
 */
keel_status keel_array_relocate(keel_client client, keel_array array);

/**
 * Waits for the client's work, then gives the driver back what Keel keeps for reuse on its device: the pool's free
 * memory, idle staging buffers, and released kernels and pinned memory. Workspaces keep theirs. The driver may wait
 * for every kernel on the GPU before it takes those back.
 */
keel_status keel_trim(keel_client client);

/**
 * Gives a readable report that lists each client and workspace, with its arrays' sizes and shapes. The text is valid
 * until this thread asks again.
 */
keel_status keel_memory_report(const char **report);

/**
 * Makes an array over device memory that is not Keel's. `strides` are in bytes; NULL means dense and row-major.
 * The memory must stay valid until the last handle and view are released, which waits for Keel's work on it.
 * Order other code's work on it with keel_access_begin and keel_access_end.
 */
keel_status keel_array_wrap(keel_client client,
                            void *pointer,
                            keel_dtype dtype,
                            int32_t rank,
                            const int64_t *shape,
                            const int64_t *strides,
                            keel_array *array);

/**
 * Lends an array to other code that works on `stream`, a CUstream or cudaStream_t (NULL is the default stream).
 * That stream waits for Keel's work on the array, and `*pointer` is its element whose indices are all 0. The memory
 * stays valid until keel_access_end, and Keel refuses any use of its own that would race with the access.
 */
keel_status keel_access_begin(keel_client client,
                              keel_array array,
                              keel_mode mode,
                              void *stream,
                              void **pointer,
                              keel_access *access);

/**
 * Ends an access, without waiting: Keel's later work follows all that is on its stream now. The stream must still
 * exist. Ending 0 does nothing.
 */
keel_status keel_access_end(keel_access access);

/**
 * Gives the client's own CUstream, or NULL on the cpu device. It lasts until the client closes or the GPU is reset.
 */
keel_status keel_client_stream(keel_client client, void **stream);

/**
 * Makes the client's CUDA context current on this thread, for other libraries' calls, until keel_context_pop.
 */
keel_status keel_context_push(keel_client client);

/**
 * Undoes this thread's last keel_context_push.
 */
keel_status keel_context_pop(void);

/**
 * Shares an array with another library, with no copy. `stream`, the consumer's, waits for Keel's work so far.
 * The memory lives until the consumer calls the tensor's deleter, which waits for the device. Work by either side
 * after this call is ordered only by keel_access_begin and keel_access_end.
 */
keel_status keel_array_to_dlpack(keel_client client,
                                 keel_array array,
                                 keel_dlpack_kind kind,
                                 void *stream,
                                 void **tensor);

/**
 * Makes an array over another library's tensor, with no copy. Ask the producer for it on the client's stream
 * (keel_client_stream). On success Keel owns the tensor, and calls its deleter on the thread that releases the last
 * handle; on failure it is still the caller's. A read-only tensor gives a constant array.
 */
keel_status keel_array_from_dlpack(keel_client client, void *tensor, keel_dlpack_kind kind, keel_array *array);

/**
 * The keel_plugin functions serve the headers in keel_cuda/, and other code has no need of them. `plugin` is the
 * address of one of the plug-in's variables, which is never read. Opening a plug-in again changes nothing.
 */
keel_status keel_plugin_open(const void *plugin, uint32_t *flags);

/**
 * Frees the plug-in's memory, forgets its other objects and closes its clients.
 */
keel_status keel_plugin_close(const void *plugin);

/**
 * Gives the plug-in's own client on a GPU, which is opened at its first use. Do not close it.
 */
keel_status keel_plugin_client(const void *plugin, int32_t gpu, keel_client *client);

/**
 * Allocates device memory that the plug-in owns, and that any stream may use at once.
 */
keel_status keel_plugin_allocate(const void *plugin, int32_t gpu, size_t bytes, void **pointer);

/**
 * Notes that the plug-in owns an object. Its bytes count as Keel's, so this fails past the "memory_limit" setting.
 */
keel_status keel_plugin_adopt(const void *plugin, const struct keel_plugin_object *object);

/**
 * Frees memory from keel_plugin_allocate, or forgets another object. `*must_destroy` says whether the caller must
 * destroy the object. It is 1 for a handle that Keel does not know, and 0 for one that a reset has freed.
 */
keel_status keel_plugin_release(const void *plugin, int32_t gpu, uint32_t kind, uint64_t handle, int32_t *must_destroy);

/**
 * Frees what the plug-in owns on a GPU, newest first, until it comes to an object that the caller must destroy.
 * Call it until the object's destructor is 0.
 */
keel_status keel_plugin_reset(const void *plugin, int32_t gpu, struct keel_plugin_object *object);

/**
 * Like keel_memory_info, after Keel's pool has given its unused memory back to the driver.
 */
keel_status keel_plugin_memory_info(const void *plugin, int32_t gpu, uint64_t *free_bytes, uint64_t *total_bytes);

/**
 * If a copy is large, and between ordinary memory and the GPU, makes it by Keel's faster route, after all that is on
 * `stream`. `*is_done` says whether it has; any other copy is left to the caller.
 */
keel_status keel_plugin_copy(const void *plugin,
                             int32_t gpu,
                             void *to,
                             const void *from,
                             size_t bytes,
                             void *stream,
                             int32_t *is_done);

/**
 * For the MATLAB toolbox's gateway: starts one host's use of the toolbox. Release it with keel_release.
 */
keel_status keel_toolbox_open(keel_client client, uint32_t flags, keel_toolbox *toolbox);

/**
 * For the MATLAB toolbox's gateway: calls the function of that name, such as "plus", "subsref" or "sum". `wanted` is
 * nargout, and `outputs` has room for that many, or for one if it is 0. An output that is not given has the kind 0. A
 * handle among them is new, and a host array lasts until the next call.
 */
keel_status keel_toolbox_call(keel_toolbox toolbox,
                              const char *function,
                              const struct keel_toolbox_value *inputs,
                              size_t count,
                              struct keel_toolbox_value *outputs,
                              size_t wanted);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KEEL_H */
