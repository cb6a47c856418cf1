function varargout = nan(varargin)
    % nan  The host's own, which takes 'gpuArray' as its last input too. It is here through keel.replaceGpuArray.
    if nargin > 0 && any(strcmp(varargin{end}, {'gpuArray', 'keel.Array'}))
        varargout = {keel.nan(varargin{1:end - 1})};
    else
        [varargout{1:nargout}] = builtin('nan', varargin{:});
    end
end
