function array = NaN(varargin)
    array = keel.nan(varargin{:});
end
