/* Keel: CUDA for long-lived hosts. MIT OR Apache-2.0.
 *
 * These rules hold for every function:
 * - It returns KEEL_OK, or an error with a message in keel_last_error(). Outputs are written only on success.
 * - It may be called from any thread, and leaves that thread's current CUDA context as it was.
 * - A pointer need only be valid until it returns. NULL is an error unless the description allows it, or the
 *   length that goes with it is 0. Text and paths are UTF-8.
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
#define KEEL_VERSION 1000

/**
 * For keel_open_options.flags: keep warnings for keel_warning_next, in place of logging them.
 */
#define KEEL_QUEUE_WARNINGS 1

/**
 * In keel_device_info.capabilities: kernels take keel_arg_pointer.
 */
#define KEEL_CAN_TAKE_RAW_POINTERS 1

/**
 * In keel_device_info.capabilities: it runs PTX, cubin and fatbin.
 */
#define KEEL_CAN_LOAD_BINARIES 2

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
 * In keel_array_info.flags: it came from a workspace, and goes with its cycle.
 */
#define KEEL_ATTACHED 4

/**
 * In keel_array_info.flags: it is frozen.
 */
#define KEEL_CONSTANT 8

/**
 * In keel_array_info.flags: it has a host mirror. With neither of the next two, both sides are equal.
 */
#define KEEL_MIRRORED 16

#define KEEL_HOST_NEWER 32

#define KEEL_DEVICE_NEWER 64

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
 * For keel_workspace_options.spill: what does not fit is allocated apart, and freed with its cycle.
 */
#define KEEL_SPILL_EXTERNAL 0

/**
 * The same, and the workspace grows when the cycle closes.
 */
#define KEEL_SPILL_REALLOCATE 1

/**
 * What does not fit is an error.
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
 * Allocate every array apart, so that a memory checker sees each.
 */
#define KEEL_DEBUG_SPILL_EVERYTHING 2

/**
 * KEEL_OK or a KEEL_ERROR_* value. Later releases may add errors.
 */
typedef int32_t keel_status;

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
     * "auto", "cpu", "cuda" or "cuda:N". NULL takes the "device" setting.
     */
    const char *device;
    /**
     * What memory reports call this client. NULL numbers it.
     */
    const char *label;
} keel_open_options;

typedef struct keel_device_info {
    uint32_t size;
    uint32_t capabilities;
    /**
     * What keel_open takes: "cuda:0", "cpu".
     */
    char id[32];
    /**
     * For people: "NVIDIA H100 80GB HBM3".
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
     * On cpu, the cores.
     */
    uint32_t multiprocessors;
    uint32_t warp_size;
    uint32_t max_threads_per_block;
    /**
     * For one block, static and dynamic together.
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
 * Which way a host array is copied: KEEL_IN, KEEL_OUT or KEEL_INOUT. 0 means in, and back unless const.
 */
typedef int32_t keel_hint;

typedef struct keel_bytes {
    const void *data;
    size_t size;
} keel_bytes;

typedef union keel_arg_value {
    keel_array array;
    const struct keel_host_array *host;
    int64_t as_int;
    uint64_t as_uint;
    double as_float;
    double as_complex[2];
    struct keel_bytes bytes;
    uint64_t pointer;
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
     * Cut short if it is longer.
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
     * Threads in a block. In a covering grid, all zeros lets Keel choose by occupancy.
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
 * A moment in a client's queue, for timing.
 */
typedef keel_handle keel_event;

/**
 * Sizes are the bytes for one cycle; 0 is none.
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
     * 0 rewinds when a cycle closes. With N, an array lasts until the Nth cycle after its own opens.
     */
    uint32_t ring_slots;
    int32_t placement;
    int32_t debug;
} keel_workspace_options;

/**
 * An entry in a client's stack of workspace opens, borrows and scope-outs.
 */
typedef keel_handle keel_scope;

typedef struct keel_workspace_info {
    uint32_t size;
    /**
     * What one cycle can take from the arena.
     */
    uint64_t capacity;
    /**
     * What the open cycle has taken from it.
     */
    uint64_t offset;
    /**
     * The most that one cycle has asked for.
     */
    uint64_t peak;
    /**
     * Those that have closed.
     */
    uint64_t cycles;
    /**
     * All that it has now: the arena with every slot, and live arrays apart from it.
     */
    uint64_t reserved_bytes;
    /**
     * These four are totals so far. A ring holds what any other workspace spills.
     */
    uint64_t spilled_count;
    uint64_t spilled_bytes;
    uint64_t held_count;
    uint64_t held_bytes;
} keel_workspace_info;

/**
 * KEEL_READ or KEEL_WRITE.
 */
typedef int32_t keel_mode;

/**
 * The host's hold on an array's mirror.
 */
typedef keel_handle keel_mapping;

/**
 * Other code's use of an array on the device.
 */
typedef keel_handle keel_access;

/**
 * Which of DLPack's two structs: KEEL_DLPACK_VERSIONED or KEEL_DLPACK_LEGACY.
 */
typedef int32_t keel_dlpack_kind;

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
 * A kernel faulted. On a GPU, that ends CUDA for the whole process.
 */
#define KEEL_ERROR_KERNEL_FAULT 10

/**
 * Another library reset the GPU, and this object did not survive.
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

/**
 * To the device only; what the kernel writes is dropped.
 */
#define KEEL_IN 1

/**
 * Back only; the kernel starts from zeros.
 */
#define KEEL_OUT 2

#define KEEL_INOUT 3

#define KEEL_READ 1

/**
 * Writing, and reading too: the contents are there to begin with.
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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The message of this thread's last failed call, valid until its next one. Never NULL.
 */
const char *keel_last_error(void);

/**
 * A status as a static identifier, such as "out_of_memory".
 */
const char *keel_status_name(keel_status status);

/**
 * The version of the library. A process keeps the first copy that it loads, so a plug-in should check that this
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
 * Frees any handle, from any thread; a client is closed. The object goes when its last handle, view and queued
 * use have gone. Releasing 0 does nothing.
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
 * Opens a client. The first on a device makes its context; the rest take microseconds. Any thread may use it,
 * and its calls run in order.
 */
keel_status keel_open(const struct keel_open_options *options, keel_client *client);

/**
 * Invalidates the client's handles, waits for its queue, and frees what only it held. Closing 0 does nothing.
 */
keel_status keel_close(keel_client client);

/**
 * Waits until all of the client's work has finished. A kernel's fault shows here at the latest.
 */
keel_status keel_synchronize(keel_client client);

/**
 * Switches one of the client's warnings on or off: "host_copy", "small_grid", "unread_result", "cpu_fallback",
 * "workspace_off", or "all".
 */
keel_status keel_warning_enable(keel_client client, const char *id, int32_t on);

/**
 * Takes the oldest warning of a client opened with KEEL_QUEUE_WARNINGS. Both outputs are NULL when there is none,
 * and otherwise valid until this thread takes another.
 */
keel_status keel_warning_next(keel_client client, const char **id, const char **message);

/**
 * Counts the devices: each GPU, then cpu. It makes no context.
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
 * The free and total memory of the client's device, as its driver sees them. Either output may be NULL. Memory
 * that Keel's pool keeps for reuse does not count as free.
 */
keel_status keel_memory_info(keel_client client, uint64_t *free_bytes, uint64_t *total_bytes);

/**
 * The bytes in one element, or 0 if that is no element type.
 */
size_t keel_dtype_size(keel_dtype dtype);

/**
 * Makes a dense array whose contents are not set. Rank 0 is one element; a length may be 0.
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
 * Makes a view of the same elements, counted through in `order`, with a new shape. One length may be -1, for
 * the rest. It never copies: strides that do not allow the shape are an error.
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
 * Copies host memory to a new dense array: column-major if the host's strides rise from axis to axis, else
 * row-major. Like every transfer, it has finished when it returns.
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
 * The same, for values up to UINT64_MAX.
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
 * Sets every element of an array or view to a number, converted as a kernel's argument would be.
 */
keel_status keel_fill(keel_client client, keel_array array, struct keel_arg value);

/**
 * Copies to a destination of the same type and shape; the two may overlap. With destination 0 it makes a new
 * dense array. `*result` is the destination or the new array, and `result` may be NULL when there is a destination.
 */
keel_status keel_copy(keel_client client, keel_array source, keel_array destination, keel_array *result);

/**
 * Reads a .npy or PNG file. A picture is row-major u8 or u16: height x width for gray, and otherwise
 * height x width x channels (2 for gray and alpha, 3 for RGB, 4 for RGBA). A palette becomes RGB or RGBA.
 */
keel_status keel_array_load(keel_client client, const char *path, keel_array *array);

/**
 * Writes a .npy or .png file, as the name's ending says. A failure leaves any old file as it was.
 */
keel_status keel_array_save(keel_client client, keel_array array, const char *path);

/**
 * The bytes that keel_array_write_npy needs for this array.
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
 * Compiles CUDA C text for the client's device, or takes it from the cache. `name` is as in C++ ("scale",
 * "filters::blur<float, 3>"); NULL means the source's only kernel.
 */
keel_status keel_kernel_compile(keel_client client,
                                const char *source,
                                const char *name,
                                const struct keel_compile_options *options,
                                keel_kernel *kernel);

/**
 * The same from a .cu file, whose folder is searched first for its includes.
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
 * The same from a file.
 */
keel_status keel_kernel_load_file(keel_client client,
                                  const char *path,
                                  const char *name,
                                  const char *prototype,
                                  keel_kernel *kernel);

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
 * Makes an event that happens when the client's work so far has finished.
 */
keel_status keel_event_record(keel_client client, keel_event *event);

/**
 * Waits for two events of one device, and gives the time from the first to the second.
 */
keel_status keel_event_elapsed(keel_event start, keel_event end, double *milliseconds);

/**
 * Makes a workspace of the client's. Here and below, a NULL name is "default". Asking again with the same options
 * does nothing; other options are an error.
 */
keel_status keel_workspace_create(keel_client client, const char *name, const struct keel_workspace_options *options);

/**
 * Opens a scope in which this thread's new arrays come from the workspace, which is made with the default options
 * if need be. When its outermost scope closes, the cycle's arrays and their handles go, and need no release.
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
 * Hands the scope, and the rest of its client's stack, to the calling thread. It is for work that has moved.
 */
keel_status keel_scope_enter(keel_scope scope);

/**
 * The workspace that this thread's next array would come from, or NULL. It is valid until this thread asks again.
 */
keel_status keel_workspace_current(keel_client client, const char **name);

/**
 * Switches a workspace off or on. While it is off, its arrays are spills that teach it nothing.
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
 * The same, and forgets the workspace.
 */
keel_status keel_workspace_destroy(keel_client client, const char *name);

/**
 * Gives a workspace's statistics.
 */
keel_status keel_workspace_describe(keel_client client, const char *name, struct keel_workspace_info *info);

/**
 * Copies an array to an ordinary one, which outlives every scope.
 */
keel_status keel_array_detach(keel_client client, keel_array array, keel_array *copy);

/**
 * Copies an array to an open workspace. Here a NULL name is the one outside the current workspace, or with none
 * there an ordinary array.
 */
keel_status keel_array_leverage(keel_client client, keel_array array, const char *name, keel_array *copy);

/**
 * Copies an array to the current workspace, or with none to an ordinary array.
 */
keel_status keel_array_migrate(keel_client client, keel_array array, keel_array *copy);

/**
 * Gives the handle new memory of another shape and the same rank, from the same workspace. Elements keep their
 * indices, and new ones are zero. Views and retained handles keep the old memory.
 */
keel_status keel_array_resize(keel_client client, keel_array array, int32_t rank, const int64_t *shape);

/**
 * Describes the array's elements in its pinned host mirror, which is made at the first call and copied to only if
 * it is stale. Until the mapping ends, the device may not write the array, nor with KEEL_WRITE read it.
 */
keel_status keel_array_map(keel_client client,
                           keel_array array,
                           keel_mode mode,
                           struct keel_host_array *host,
                           keel_mapping *mapping);

/**
 * Ends a mapping. What the host wrote goes up when the device next needs it. Unmapping 0 does nothing.
 */
keel_status keel_array_unmap(keel_mapping mapping);

/**
 * Makes an array's memory constant for good, through all of its views: it can no longer be written, passed to a
 * non-const parameter, resized or relocated.
 */
keel_status keel_array_freeze(keel_array array);

/**
 * Moves an array's memory, with all of its views, to the client's device. Handles stay valid, and stay their
 * owners'. An array from a workspace lands in the client's current one, or with none becomes an ordinary array.
 * A failure leaves it where it was, and an array that is on that device already stays as it is.
 */
keel_status keel_array_relocate(keel_client client, keel_array array);

/**
 * Waits for the client's work, then gives the driver back what Keel keeps for reuse on its device: the pool's free
 * memory and idle staging buffers. Workspaces keep theirs.
 */
keel_status keel_trim(keel_client client);

/**
 * Says who holds what, for people: each client and workspace, with its arrays' sizes and shapes. The text is valid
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
 * The client's own CUstream, or NULL on cpu. It lasts until the client closes or the GPU is reset.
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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KEEL_H */
