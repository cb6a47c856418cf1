/* Between MATLAB's values and Keel's. */
#pragma once
#include <keel_mex.h>

/* Raises keel:invalid_argument unless `holds`. */
void require(int holds, const char *message);

keel_handle handle_from(const mxArray *value);

/* NULL for an empty value. MATLAB frees the text when the call ends. */
const char *text_from(const mxArray *value);

/* Describes the value's own memory; nothing is copied. */
keel_host_array host_from(const mxArray *value);

/* A cell holding a handle is a device array; anything else must be a number. */
keel_arg argument_from(const mxArray *value);

/* An uninitialised host array that `info` fits, and its description. */
mxArray *create_like(const keel_array_info *info, keel_host_array *host);

/* The name of the class that holds this type, or "" if there is none. */
const char *class_name(keel_dtype dtype);
