/* probe(NAME) gives a counter, or "primary_active" or "resident_kib". It opens no client. */
#include <dlfcn.h>
#include <keel_mex.h>
#include <string.h>

static double primary_is_active(void) {
    int (*get_state)(int, unsigned *, int *) = (int (*)(int, unsigned *, int *))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxGetState");
    unsigned flags;
    int active;
    if (!get_state || get_state(0, &flags, &active)) mexErrMsgTxt("the driver does not answer");
    return active;
}

static double resident_kib(void) {
    long pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || fscanf(statm, "%*d %ld", &pages) != 1) mexErrMsgTxt("cannot read statm");
    fclose(statm);
    return 4.0 * (double)pages;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs, (void)nrhs;
    const char *name = mxArrayToString(prhs[0]);
    uint64_t value = 0;
    if (!strcmp(name, "primary_active")) value = primary_is_active();
    else if (!strcmp(name, "resident_kib")) value = resident_kib();
    else keel_mex_check(keel_counter(name, &value));
    plhs[0] = mxCreateDoubleScalar((double)value);
}
