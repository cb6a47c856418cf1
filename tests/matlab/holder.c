/* holder(X) keeps X on the device and never releases it; holder() gives it back. */
#include <keel_mex.h>

static keel_array held;
static int64_t count;

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs;
    if (nrhs == 1) {
        count = (int64_t)mxGetNumberOfElements(prhs[0]);
        const keel_host_array host = keel_host(mxGetData(prhs[0]), KEEL_F64, 1, &count);
        keel_mex_check(keel_upload(keel_mex_client(), &host, &held));
    } else {
        plhs[0] = mxCreateDoubleMatrix(1, count, mxREAL);
        const keel_host_array host = keel_host(mxGetData(plhs[0]), KEEL_F64, 1, &count);
        keel_mex_check(keel_download(keel_mex_client(), held, &host));
    }
}
