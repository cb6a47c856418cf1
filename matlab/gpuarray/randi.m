function array = randi(varargin)
    % randi  The host's own, which takes 'gpuArray' as its last input too. It is here through keel.replaceGpuArray.
    persistent octaves
    if nargin > 0 && any(strcmp(varargin{end}, {'gpuArray', 'keel.Array'}))
        array = keel.randi(varargin{1:end - 1});
    elseif exist('randi', 'builtin')
        array = builtin('randi', varargin{:});
    else
        % Octave's is a file, which can be reached only while this one is off the path.
        if isempty(octaves)
            before = path();
            rmpath(fileparts(mfilename('fullpath')));
            octaves = str2func('randi');
            path(before);
        end
        array = octaves(varargin{:});
    end
end
