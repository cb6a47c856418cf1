function array = gpuArray(values)
    % gpuArray  Keel's, through keel.replaceGpuArray: gpuArray(X) is keel.Array(X).
    if nargin > 0
        array = keel.Array(values);
        return
    end
    % A host that does not look in +gpuArray for gpuArray.zeros calls this, and takes a field of its result.
    array = struct('colon', @(first, varargin) colon(keel.Array(first), varargin{:}), 'randperm', @keel.internal.permutation, ...
                   'linspace', @(varargin) keel.Array(linspace(varargin{:})), 'logspace', @(varargin) keel.Array(logspace(varargin{:})));
    for name = {'zeros', 'ones', 'nan', 'inf', 'true', 'false', 'eye', 'rand', 'randn', 'randi'}
        array.(name{1}) = str2func(['keel.', name{1}]);
    end
    [array.NaN, array.Inf] = deal(array.nan, array.inf);
end
