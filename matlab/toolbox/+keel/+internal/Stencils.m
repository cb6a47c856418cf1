classdef Stencils
    % The functions that give each element a value from its neighbours along a dimension.

    methods
        function r = del2(varargin), r = keel.internal.orOnHost('del2', @(varargin) laplacian(varargin{:}), varargin); end
        function r = movsum(varargin), r = movingSum(varargin{:}); end

        function varargout = gradient(varargin)
            [varargout{1:max(nargout, 1)}] = keel.internal.orOnHost('gradient', @(varargin) slopes(varargin{:}), varargin);
        end

        function r = movmean(varargin)
            [sums, counts] = movingSum(varargin{:});
            r = sums ./ counts;
        end
    end
end

function [dimensions, grids] = gridsOf(f, given)
    % The dimensions in the order x, y, z, and the place of each point along them.
    dimensions = [2, 1, 3:ndims(f)];
    if isvector(f)
        dimensions = 1 + isrow(f);
    end
    if isempty(given) || isscalar(given)
        given = repmat([given, repmat({1}, isempty(given))], size(dimensions));
    end
    if ~isfloat(f) || numel(f) < 2 || numel(given) ~= numel(dimensions)
        keel.internal.unsupported('differences of integers or of one element, or without a spacing for each dimension');
    end
    grids = cell(size(dimensions));
    for k = 1:numel(dimensions)
        grids{k} = keel.internal.numbers('A spacing', given{k}, [1, size(f, dimensions(k))]);
    end
end

function widths = between(grid, earlier, later, dimension)
    % The grid is a spacing, or the places themselves.
    if isscalar(grid)
        widths = grid * (later - earlier);
    else
        widths = grid(later) - grid(earlier);
    end
    widths = reshape(widths, [ones(1, dimension - 1), numel(widths), 1]);
end

function varargout = slopes(f, varargin)
    [dimensions, grids] = gridsOf(f, varargin);
    if nargout > numel(dimensions)
        error('keel:invalid_argument', 'gradient has one output for each dimension.');
    end
    varargout = cell(1, nargout);
    for k = 1:nargout
        [axis, count] = deal(dimensions(k), size(f, dimensions(k)));
        [earlier, later] = deal(max(0:count - 1, 1), min(2:count + 1, count));
        if count > 1
            varargout{k} = (keel.internal.taken(f, axis, later) - keel.internal.taken(f, axis, earlier)) ./ between(grids{k}, earlier, later, axis);
        else
            varargout{k} = zeros(size(f), 'like', keel.Array(f));
        end
    end
end

function r = laplacian(f, varargin)
    [dimensions, grids] = gridsOf(f, varargin);
    if ~all(cellfun(@isscalar, grids))
        keel.internal.unsupported('del2 with the places of its points');
    end
    r = zeros(size(f), 'like', keel.Array(f));
    for k = find(arrayfun(@(axis) size(f, axis), dimensions) > 2)
        [axis, last] = deal(dimensions(k), size(f, dimensions(k)) - 2);
        inner = diff(keel.Array(f), 2, axis) / (2 * ndims(f) * grids{k} ^ 2);
        % Each end is extrapolated from the two values next to it.
        beyond = @(near, far) 2 * keel.internal.taken(inner, axis, near) - keel.internal.taken(inner, axis, far);
        r = r + cat(axis, beyond(1, min(2, last)), inner, beyond(last, max(last - 1, 1)));
    end
end

function [sums, counts] = movingSum(x, window, varargin)
    % The window shrinks at the ends.
    if nargin > 3 || any(cellfun(@keel.internal.isText, varargin)) || ~isreal(window) || ~any(numel(window) == [1, 2])
        keel.internal.unsupported('a moving sum or mean with options');
    end
    reach = keel.internal.counts('The window', window, double(isscalar(window)));
    if isscalar(reach)
        reach = floor([reach, reach - 1] / 2);
    end
    x = keel.internal.asFloat(x);
    [view, axis, lengths] = keel.internal.along(x, varargin);
    [count, reach] = deal(lengths(axis), min(reach, lengths(axis)));
    sums = keel.internal.convolved(reshape(x, view{2}), ones(1, sum(reach) + 1));
    sums = reshape(keel.internal.taken(sums, 2, reach(2) + (1:count)), lengths);
    counts = reshape(min((1:count) + reach(2), count) - max((1:count) - reach(1), 1) + 1, [ones(1, axis - 1), count, 1]);
end
