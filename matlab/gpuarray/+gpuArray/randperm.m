function array = randperm(varargin)
    array = keel.internal.permutation(varargin{:});
end
