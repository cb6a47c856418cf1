function varargout = eye(varargin)
    % eye  The host's own, which takes 'gpuArray' as its last input too. It is here through keel.replaceGpuArray.
    if nargin > 0 && any(strcmp(varargin{end}, {'gpuArray', 'keel.Array'}))
        varargout = {keel.eye(varargin{1:end - 1})};
    else
        [varargout{1:nargout}] = builtin('eye', varargin{:});
    end
end
