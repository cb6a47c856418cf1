function varargout = false(varargin)
    % false  The host's own, which takes 'gpuArray' as its last input too. It is here through keel.replaceGpuArray.
    if nargin > 0 && any(strcmp(varargin{end}, {'gpuArray', 'keel.Array'}))
        varargout = {keel.false(varargin{1:end - 1})};
    else
        [varargout{1:nargout}] = builtin('false', varargin{:});
    end
end
