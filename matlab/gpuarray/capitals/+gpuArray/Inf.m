function array = Inf(varargin)
    array = keel.inf(varargin{:});
end
