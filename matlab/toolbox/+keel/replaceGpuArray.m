function replaceGpuArray(choice)
    % keel.replaceGpuArray  Makes gpuArray, and the names that go with it, mean Keel's.
    %   After keel.replaceGpuArray, a program that was written for gpuArray runs as it is. The names are gpuArray and its
    %   static methods, zeros(..., 'gpuArray') and its kin, isa(A, 'gpuArray'), isgpuarray, existsOnGPU, gpuDevice with
    %   wait and reset, gpuDeviceCount, canUseGPU, gputimeit, gpurng, parallel.gpu.CUDAKernel and mexcuda.
    %
    %   It puts two folders at the front of the path, and keel.replaceGpuArray('off') takes them away again. If MathWorks'
    %   gpuArray is installed, it refuses to hide that unless it is called as keel.replaceGpuArray('force'), which takes
    %   its folder off the path until 'off'.
    %
    %   Example:
    %     keel.replaceGpuArray('force');
    %     A = gpuArray(magic(4)) + gpuArray.ones(4);
    %     keel.replaceGpuArray('off');
    persistent hidden
    if nargin < 1
        choice = 'on';
    end
    folders = keel.internal.folders();
    [choice, folder] = deal(keel.internal.choose('The choice', choice, {'on', 'off', 'force'}), fullfile(folders.Matlab, 'gpuarray'));
    % NaN.m and Inf.m are apart, since on Windows they would be the same files as nan.m and inf.m.
    capitals = fullfile(folder, 'capitals');
    if choice == 2
        if keel.internal.isReplacingGpuArray()
            rmpath(folder, capitals);
        end
        if ~isempty(hidden)
            addpath(hidden);
            hidden = [];
            munlock();
        end
        return
    elseif ~isempty(which('gpuArray')) && ~keel.internal.isReplacingGpuArray()
        if choice == 1
            error('keel:busy', 'There is a gpuArray already, in %s. To hide it, call keel.replaceGpuArray(''force'').', which('gpuArray'));
        end
        % From here on, Keel must not ask gpuDevice which device to use.
        about = keel.device();
        keel.device(about.Id);
        % A class in an @ folder comes before a function of its name, wherever each is on the path.
        hidden = regexprep(fileparts(which('gpuArray')), '[/\\]@gpuArray$', '');
        mlock();
        rmpath(hidden);
    end
    before = warning('off', 'MATLAB:dispatcher:nameConflict');
    addpath(folder, capitals);
    warning(before);
end
