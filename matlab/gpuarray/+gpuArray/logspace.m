function array = logspace(varargin)
    array = keel.Array(logspace(varargin{:}));
end
