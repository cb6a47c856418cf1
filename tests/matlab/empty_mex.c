/* What loading, calling and clearing any MEX file costs. */
#include <mex.h>

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs, (void)nrhs, (void)prhs;
    plhs[0] = mxCreateDoubleScalar(0);
}
