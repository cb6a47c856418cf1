function gpuarray_names()
    % A program for gpuArray runs as it is, between two calls.
    warning('off', 'keel:small_grid');
    [before, early] = deal(path(), keel.Array(1:3));
    assert(~isa(early, 'gpuArray') && ~exist('gpuArray'));
    keel.replaceGpuArray();
    keel.replaceGpuArray();
    A = gpuArray(single(magic(3)));
    assert(isa(A, 'gpuArray') && isa(early, 'gpuArray') && isgpuarray(A) && existsOnGPU(A) && ~isa(1, 'gpuArray') && ~isgpuarray(1));
    made = {gpuArray.zeros(1, 2, 'single'), ones(1, 2, 'single', 'gpuArray'), zeros(1, 'gpuArray'), gpuArray.colon(2, 3), nan(1, 'gpuArray'), true(1, 'gpuArray')};
    assert(all(cellfun(@isgpuarray, made)));
    assert_equal([made{:}], single([0, 0, 1, 1, 0, 2, 3, NaN, 1]));
    assert_equal([NaN(1, 'gpuArray'), Inf(1, 'single', 'gpuArray'), ones(1, class(A)), gpuArray.logspace(0, 1, 2)], single([NaN, Inf, 1, 1, 10]));
    assert([NaN, Inf(1, 2), isaUnderlying(A, 'float'), isa(A, {'numeric', 'float', 'integer', 'single'})], [NaN, Inf, Inf, 1, 1, 1, 0, 0]);
    validateattributes(A, {'numeric'}, {'2d'});
    shuffled = gather(gpuArray.randperm(50));
    assert(isequal(sort(shuffled), 1:50) && ~issorted(shuffled) && numel(gpuArray.randperm(50, 3)) == 3);
    assert([zeros(1, 2), ones(1), eye(1), size(rand(2, 3)), size(randi(5, 1, 4)), zeros(1, 'like', 3)], [0, 0, 1, 1, 2, 3, 1, 4, 0]);
    assert_equal(zeros(2, 'like', A) + A(2) * eye(2, 'gpuArray'), single([3, 0; 0, 3]));

    gpurng(3);
    first = gather(rand(4, 'gpuArray'));
    parallel.gpu.rng(3);
    assert_equal(gpuArray.rand(4), first);
    assert_equal(arrayfun(@(x) x + isa(x, 'single'), A), single(magic(3)) + 1);

    device = gpuDevice(gpuDeviceCount());
    assert(device.Index == 1 && device.AvailableMemory > 0 && device.AvailableMemory <= device.TotalMemory && ischar(device.ComputeCapability));
    assert(parallel.gpu.GPUDevice.isAvailable() && parallel.gpu.GPUDevice.count() == gpuDeviceCount());
    wait(gpuDevice);
    wait(parallel.gpu.GPUDevice.current());
    reset(device);
    assert(canUseGPU() && gputimeit(@() A + 1) > 0);
    k = parallel.gpu.CUDAKernel('__global__ void twice(float *x) { x[threadIdx.x] *= 2; }');
    k.ThreadBlockSize = 9;
    assert_equal(feval(k, A), 2 * single(magic(3)));
    assert_error(@() mexcuda('absent.cu'), 'keel:file', 'absent.cu');
    scope = keel.workspace('brief');
    brief = A + 1;
    clear scope
    assert(~existsOnGPU(brief));

    keel.replaceGpuArray('off');
    assert(strcmp(path(), before) && ~isa(A, 'gpuArray'));

    % Octave never forgets a class that it has read, so a function stands for MathWorks' own.
    theirs = tempname();
    mkdir(theirs);
    file = fopen(fullfile(theirs, 'gpuArray.m'), 'w');
    fprintf(file, 'function r = gpuArray(~)\nr = ''theirs'';\nend\n');
    fclose(file);
    addpath(theirs);
    assert_error(@() keel.replaceGpuArray(), 'keel:busy', 'force');
    keel.replaceGpuArray('force');
    assert(isa(gpuArray(1), 'keel.Array'));
    keel.replaceGpuArray('off');
    assert(gpuArray(1), 'theirs');
    delete(fullfile(theirs, 'gpuArray.m'));
    rmdir(theirs);
end
