/* A plug-in that needs keel.dll, as a MEX file does. */
#include <keel.h>
#include <windows.h>

static keel_client gpu;

__declspec(dllexport) keel_status work(int value) {
    static int values[1 << 20];
    keel_array array;
    const keel_host_array host = keel_host(values, KEEL_I32, 1, (int64_t[]){1 << 20});
    keel_status status = gpu ? KEEL_OK : keel_open(NULL, &gpu);
    values[12345] = value;
    status = status ? status : keel_upload(gpu, &host, &array);
    values[12345] = 0;
    status = status ? status : keel_download(gpu, array, &host);
    status = status ? status : keel_release(array);
    return status || values[12345] == value ? status : -1;
}

__declspec(dllexport) keel_status finish(void) { return keel_close(gpu); }

/* At exit this runs as a static destructor would: after the other threads have been killed. */
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *is_exiting) {
    (void)self;
    if (reason == DLL_PROCESS_DETACH && is_exiting) {
        const int is_quiet = keel_synchronize(gpu) == KEEL_ERROR_EXITING && keel_close(gpu) == KEEL_OK && keel_shutdown() == KEEL_OK;
        DWORD written;
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), is_quiet ? "quiet" : "noisy", 5, &written, NULL);
    }
    return TRUE;
}
