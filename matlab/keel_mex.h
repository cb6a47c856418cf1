/* Keel for MEX files. Include this in place of mex.h and keel.h, and link with libkeel.
 *
 * Each MEX file gets one client, opened on first use and closed when the file is cleared, so everything made
 * through it is freed then. It takes the file's one mexAtExit slot: do not call mexAtExit yourself. */
#ifndef KEEL_MEX_H
#define KEEL_MEX_H

#include <keel.h>
#include <mex.h>
#include <stdio.h>

/* One for each MEX file, however many of its source files include this header. */
#ifdef _WIN32
__declspec(selectany)
#else
__attribute__((weak, visibility("hidden")))
#endif
keel_client keel_mex_open_client = 0;

static inline void keel_mex_close(void) {
    keel_close(keel_mex_open_client);
    keel_mex_open_client = 0;
}

/* Passes Keel's warnings on, and raises an error unless the status is KEEL_OK. Identifiers begin with "keel:". */
static inline void keel_mex_check(keel_status status) {
    char identifier[64];
    const char *id, *message;
    if (status != KEEL_OK) {
        snprintf(identifier, sizeof identifier, "keel:%s", keel_status_name(status));
        mexErrMsgIdAndTxt(identifier, "%s", keel_last_error());
    }
    while (keel_mex_open_client && keel_warning_next(keel_mex_open_client, &id, &message) == KEEL_OK && id) {
        snprintf(identifier, sizeof identifier, "keel:%s", id);
        mexWarnMsgIdAndTxt(identifier, "%s", message);
    }
}

/* This MEX file's client. */
static inline keel_client keel_mex_client(void) {
    if (!keel_mex_open_client) {
        const keel_open_options options = {sizeof options, KEEL_QUEUE_WARNINGS, NULL, mexFunctionName()};
        if (keel_version() < KEEL_VERSION)
            mexErrMsgIdAndTxt("keel:version",
                              "this MEX file needs Keel version %d, but the process has already loaded %d; "
                              "update that copy and restart",
                              KEEL_VERSION, (int)keel_version());
        mexAtExit(keel_mex_close);
        keel_mex_check(keel_open(&options, &keel_mex_open_client));
    }
    return keel_mex_open_client;
}

#endif
