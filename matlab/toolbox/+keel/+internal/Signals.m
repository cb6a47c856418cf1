classdef Signals
    % Convolution, filtering and interpolation.

    methods
        function r = convn(a, b, varargin), r = keel.internal.convolved(a, b, varargin{:}); end
        function r = filter2(h, x, varargin), r = conv2(x, rot90(h, 2), firstOf([varargin, {'same'}])); end
        function r = interp2(varargin), r = onGrid(2, true, varargin); end
        function r = interp3(varargin), r = onGrid(3, true, varargin); end

        function r = conv2(a, b, varargin)
            if nargin > 2 && ~keel.internal.isText(varargin{1})
                r = conv2(conv2(keel.Array(varargin{1}), reshape(a, [], 1), varargin{2:end}), reshape(b, 1, []), varargin{2:end});
            elseif ismatrix(a) && ismatrix(b)
                r = keel.internal.convolved(a, b, varargin{:});
            else
                error('keel:invalid_argument', 'conv2 takes matrices; use convn.');
            end
        end

        function r = conv(a, b, varargin)
            if ~isvector(a) || ~isvector(b)
                error('keel:invalid_argument', 'conv takes vectors.');
            end
            r = keel.internal.convolved(reshape(a, [], 1), reshape(b, [], 1), varargin{:});
            isFull = nargin < 3 || strcmpi(varargin{1}, 'full');
            if isFull && numel(a) <= numel(b)
                a = b;
            end
            if isrow(a)
                r = r.';
            end
        end

        function [y, state] = filter(b, a, x, state, varargin)
            % The coefficients are parameters, and come to the host.
            if ~isreal(b) || ~isreal(a)
                keel.internal.unsupported('filter with complex coefficients');
            end
            hasState = nargout > 1 || (nargin > 3 && ~isempty(state));
            if nargin < 4 || isempty(state)
                state = 0;
            end
            x = keel.internal.asFloat(x, zeros(0, 'like', b), zeros(0, 'like', a), state);
            [view, axis, lengths] = keel.internal.along(x, varargin);
            [b, a] = deal(keel.internal.numbers('The numerator', b), keel.internal.numbers('The denominator', a));
            [order, shape, delays] = deal(max(numel(a), numel(b)) - 1, view{2}, []);
            if hasState
                % The host has each line's delays first.
                if isscalar(state) || (isvector(state) && numel(state) == order)
                    state = reshape(state, [], 1) + zeros(order, shape(1) * shape(3));
                end
                state = keel.internal.asFloat(double(state), complex(zeros(0, 'like', double(x))));
                if isreal(x)
                    state = real(state);
                end
                state = keel.internal.make('copy', reshape(state, order, shape(1), shape(3)));
                delays = {state, [order, shape([1, 3])], [2, 1, 3]};
            end
            y = reshape(keel.internal.make('keel_linear_filter', view, b, a, 1, delays, 0), lengths);
            if hasState
                lengths(axis) = [];
                state = reshape(cast(state, underlyingType(x)), [order, lengths]);
            end
        end

        function r = interp1(varargin)
            count = find([cellfun(@keel.internal.isText, varargin), true], 1) - 1;
            if count == 2
                varargin = [{1:max(size(varargin{1}, 1), isvector(varargin{1}) * numel(varargin{1}))}, varargin];
            elseif count ~= 3
                keel.internal.unsupported('interp1 with a number in place of its method');
            end
            r = alongLine(varargin{:});
        end

        function r = interpn(varargin)
            count = find([cellfun(@keel.internal.isText, varargin), true], 1) - 1;
            rank = ndims(varargin{1});
            if count ~= rank + 1 || isvector(varargin{1})
                rank = (count - 1) / 2;
            end
            r = onGrid(rank, false, varargin);
        end
    end
end

function value = firstOf(values)
    value = values{1};
end

function name = methodNamed(name)
    % Older programs write 'bilinear', or '*linear' for an even grid.
    name = regexprep(lower(char(name)), '^\*?(bi)?', '');
end

function r = alongLine(x, v, q, method, outside)
    if nargin < 4
        method = 'linear';
    end
    method = methodNamed(method);
    if ~any(strcmp(method, {'linear', 'nearest', 'previous', 'next', 'v5cubic'})) && (~strcmp(method, 'cubic') || keel.internal.isOctave())
        keel.internal.unsupported(['interp1 with the method ', method]);
    end
    extrapolates = nargin > 4 && keel.internal.isText(outside) && keel.internal.choose('Extrapolation', outside, {'extrap'});
    if nargin < 5 || extrapolates
        outside = NaN;
    end
    if isvector(v)
        v = reshape(v, [], 1);
    end
    [lengths, count, v] = deal(size(v), numel(x), keel.internal.asFloat(v, zeros(0, 'like', x), zeros(0, 'like', q)));
    if count ~= lengths(1) || count < 2
        error('keel:invalid_argument', 'interp1 needs two points or more, and a row of values for each.');
    end
    [x, order] = sort(double(reshape(keel.Array(x), [], 1)));
    if ~keel_gateway('is_recording') && ~all(diff(x) > 0)
        keel.internal.unsupported('interp1 on points that are repeated or NaN');
    end
    rows = @(array, positions) keel.internal.make('keel_take_along', {array, [count, numel(array) / count]}, {int64(positions), numel(positions)}, 0);
    [v, at] = deal(rows(v, order - 1), double(reshape(keel.Array(q), [], 1)));
    [before, share] = placed(x, at);
    switch method
        case 'linear'
            [low, high] = deal(rows(v, before), rows(v, before + 1));
            r = keel.where(share == 0, low, keel.where(share == 1, high, low + share .* (high - low)));
        case 'nearest'
            r = rows(v, before + (share >= 0.5));
        case 'previous'
            r = keel.where(share < 0, NaN, rows(v, before + (share >= 1)));
        case 'next'
            r = keel.where(share > 1, NaN, rows(v, before + (share > 0)));
        otherwise
            checkEven(x);
            r = keel.internal.make('keel_interpolate', v, (before + share).', [3, NaN]);
    end
    if ~extrapolates
        r = keel.where(share < 0 | share > 1, outside, r);
    end
    r = keel.where(isnan(at), NaN, r);
    if numel(v) == count
        r = reshape(r, size(q));
    elseif isvector(q)
        r = reshape(r, [numel(q), lengths(2:end)]);
    else
        r = reshape(r, [size(q), lengths(2:end)]);
    end
end

function [before, share] = placed(x, at)
    % The interval of the rising points X that each value is in or nearest to, counted from 0, and its share of the way across.
    before = min(max(double(keel.internal.make('keel_search_sorted', at, {x, numel(x)}, 1)) - 1, 0), numel(x) - 2);
    taken = @(positions) reshape(keel.internal.make('keel_take', {x, numel(x)}, {int64(positions), numel(positions)}), size(at));
    low = taken(before);
    share = (at - low) ./ (taken(before + 1) - low);
end

function checkEven(x)
    steps = diff(x);
    if ~keel_gateway('is_recording') && max(steps) - min(steps) > 1e-4 * max(steps)
        keel.internal.unsupported('cubic interpolation on a grid that is not evenly spaced');
    end
end

function r = onGrid(rank, isMeshed, given)
    % In a mesh, the first coordinate runs along the second dimension.
    count = find([cellfun(@keel.internal.isText, given), true], 1) - 1;
    options = [given(count + 1:end), {'linear', NaN}];
    options = options([1, 2 + (numel(given) == count + 1)]);
    method = find(strcmp(methodNamed(options{1}), {'linear', 'nearest', '', 'cubic'})) - 1;
    if isempty(method) || ~any(rank == 1:3) || ~any(count == [1, 2, rank + 1, 2 * rank + 1])
        keel.internal.unsupported('interpolation by this method, with these inputs, or in more than three dimensions');
    end
    [hasGrid, dimensions] = deal(count == 2 * rank + 1, 1:rank);
    if isMeshed
        dimensions(1:2) = [2, 1];
    end
    v = given{1 + rank * hasGrid};
    lengths = keel.internal.folded(size(v), rank + 1);
    if count <= 2
        times = keel.internal.counts('The number of halvings', firstOf([given(2:count), {1}]), 0, 1);
        points = arrayfun(@(n) 1:2 ^ -times:n, lengths(dimensions), 'UniformOutput', false);
    else
        points = given(count - rank + 1:count);
    end
    models = cellfun(@(each) zeros(0, 'like', each), given(1:count), 'UniformOutput', false);
    v = keel.internal.asFloat(v, models{:});
    % Vectors that lie in different ways are the axes of a grid.
    sizes = cellfun(@(each) size(each), points, 'UniformOutput', false);
    isGrid = count <= 2 || (all(cellfun(@(each) sum(each ~= 1) <= 1, sizes)) && ~isequal(sizes{[1, 1:end]}));
    places = cell(1, rank);
    for k = 1:rank
        at = double(keel.Array(points{k}));
        if isGrid
            at = reshape(at, [ones(1, dimensions(k) - 1), numel(at), 1]);
        end
        places{dimensions(k)} = at - 1;
        if hasGrid
            places{dimensions(k)} = placeOnAxis(given{k}, dimensions(k), lengths(dimensions(k)), at, method == 3);
        end
    end
    % Adding nothing expands each to the size of them all.
    nothing = 0;
    for k = 1:rank
        nothing = nothing + zeros(size(places{k}), 'like', places{k});
    end
    coordinates = cellfun(@(place) reshape(place + nothing, 1, []), places, 'UniformOutput', false);
    r = keel.internal.make('keel_interpolate', {v, lengths}, vertcat(coordinates{:}), [method, keel.internal.numbers('The value outside', options{2}, 1)]);
    r = reshape(r, [size(nothing), lengths(end)]);
end

function place = placeOnAxis(grid, dimension, count, at, mustBeEven)
    if ~isvector(grid)
        line = num2cell(ones(1, max(ndims(grid), dimension)));
        line{dimension} = ':';
        grid = subsref(grid, substruct('()', line));
    end
    x = double(reshape(keel.Array(grid), [], 1));
    if numel(x) ~= count || count < 2
        error('keel:invalid_argument', 'The grid needs two points or more along each dimension, and one for each value.');
    end
    direction = sign(keel.internal.make('subsref', x, 2) - keel.internal.make('subsref', x, 1));
    [x, at] = deal(x .* direction, at .* direction);
    if ~keel_gateway('is_recording') && ~all(diff(x) > 0)
        error('keel:invalid_argument', 'The points of the grid must rise or fall along each dimension.');
    elseif mustBeEven
        checkEven(x);
    end
    [before, share] = placed(x, at);
    place = before + share;
end
