classdef Ordering
    % Sorting, sets, quantiles and counts.

    methods
        function [sorted, indices] = sort(x, varargin)
            isText = cellfun(@keel.internal.isText, varargin);
            if nnz(isText) > 1
                keel.internal.unsupported('sort with MissingPlacement or ComparisonMethod');
            end
            order = 0;
            if any(isText)
                order = keel.internal.choose('The direction', varargin{isText}, {'ascend', 'descend'}) - 1;
            end
            [view, ~, lengths] = keel.internal.along(x, varargin(~isText));
            if isreal(x) && nargout < 2
                sorted = reshape(keel.internal.make('keel_sort', view, 1, order), lengths);
                return
            end
            keys = {x};
            if ~isreal(x)
                keys = {angle(x), abs(x)};
            end
            positions = positionsBy(keys, view{2}, order * ones(size(keys)));
            sorted = reshape(takenAlong(x, positions, view{2}), lengths);
            indices = reshape(double(positions), lengths) + 1;
        end

        function [sorted, indices] = sortrows(x, varargin)
            columns = 1:size(x, 2);
            if nargin > 1 && isnumeric(varargin{1})
                [columns, varargin] = deal(keel.internal.counts('The columns', varargin{1}, -Inf), varargin(2:end));
            end
            if ~isreal(x) || ~ismatrix(x) || isempty(columns) || numel(varargin) > 1
                keel.internal.unsupported('sortrows with options, or of anything but a real matrix');
            elseif ~isempty(varargin)
                orders = cellfun(@(each) keel.internal.choose('The direction', each, {'ascend', 'descend'}), cellstr(varargin{1}));
                columns = abs(columns) .* (3 - 2 * reshape(orders, 1, []));
            end
            columns = fliplr(columns);
            keys = cell(size(columns));
            for k = 1:numel(columns)
                keys{k} = keel.Array(keel.internal.make('subsref', x, ':', abs(columns(k))));
            end
            indices = reshape(double(positionsBy(keys, [1, size(x, 1), 1], double(columns < 0))), [], 1) + 1;
            sorted = keel.internal.make('subsref', x, indices, ':');
        end

        function [r, indices] = mink(x, count, varargin), [r, indices] = extremes(x, count, varargin, 'ascend'); end
        function [r, indices] = maxk(x, count, varargin), [r, indices] = extremes(x, count, varargin, 'descend'); end

        function [r, count, varargout] = mode(x, varargin) %#ok<STOUT>
            if nargout > 2 || nargin > 2 || isempty(x) || ~isreal(x) || any(cellfun(@keel.internal.isText, varargin))
                keel.internal.unsupported('mode of no values or of complex ones, with ''all'', or with three outputs');
            end
            % How far each sorted value is into its run. The first of the longest runs has the least value.
            [view, axis, lengths] = keel.internal.along(x, varargin);
            [sorted, places] = deal(sort(reshape(keel.Array(x), view{2}), 2), 1:lengths(axis));
            starts = cummax(keel.Array((sorted ~= circshift(sorted, 1, 2) | places == 1) .* places), 2);
            [count, last] = max(keel.Array((places - starts + 1) .* (sorted == sorted)), [], 2);
            lengths(axis) = 1;
            r = reshape(keel.internal.make('keel_take_along', {sorted, view{2}}, {int64(last - 1), view{2} ./ [1, numel(places), 1]}, 1), lengths);
            count = reshape(count, lengths);
        end

        function [values, first, places] = unique(x, varargin)
            flags = {'sorted', 'stable', 'first', 'last', 'rows', 'legacy'};
            chosen = cellfun(@(flag) keel.internal.choose('A flag of unique', flag, flags), varargin);
            if any(chosen == 6) || ~isreal(x)
                keel.internal.unsupported('unique with ''legacy'', or of complex values');
            elseif any(chosen == 5)
                [~, first, places] = unique(ranksOfRows(x), varargin{chosen ~= 5});
                values = keel.internal.taken(x, 1, first);
                return
            end
            [isStable, takesLast, flat] = deal(any(chosen == 2), any(chosen == 4), reshape(x, [], 1));
            if takesLast
                flat = flipud(flat);
            end
            % KEEL_UNIQUE_POSITIONS, _INVERSE and _DISTINCT_NAN.
            [count, values, first, places] = keel.internal.make('keel_unique', {flat, numel(flat)}, 1 + 2 + 4);
            used = (1:double(gather(count)))';
            values = keel.Array(keel.internal.make('subsref', values, used));
            first = double(keel.internal.make('subsref', first, used)) + 1;
            places = double(places) + 1;
            if takesLast
                [first, places] = deal(numel(x) + 1 - first, flipud(places));
            elseif isStable
                [first, order] = sort(first);
                values = keel.Array(keel.internal.make('subsref', values, order));
                if nargout > 2
                    [~, ranks] = sort(order);
                    places = keel.internal.make('subsref', ranks, places);
                end
            end
            if isrow(x)
                values = reshape(values, 1, []);
            end
            if keel.internal.isOctave() && isempty(x) && ~isvector(x)
                values = reshape(values, 0, double(any(size(x))));
            end
        end

        function [tf, places] = ismember(x, members, varargin)
            if nargin > 2 || ~isreal(x) || ~isreal(members) || ischar(x) || ischar(members)
                keel.internal.unsupported('ismember of rows, text or complex values');
            end
            [x, members] = deal(keel.Array(x), keel.Array(members));
            if ~strcmp(underlyingType(x), underlyingType(members))
                if any(strcmp('int64', regexprep({underlyingType(x), underlyingType(members)}, '^u', '')))
                    keel.internal.unsupported('ismember of 64-bit integers with another class');
                elseif isfloat(x) && isfloat(members)
                    [x, members] = keel.internal.asFloat(x, members);
                else
                    [x, members] = deal(double(x), double(members));
                end
            end
            places = double(keel.internal.make('keel_index_in', x, {members, numel(members)})) + 1;
            tf = places > 0;
        end

        function r = iqr(x, varargin), r = quantile(x, 0.75, varargin{:}) - quantile(x, 0.25, varargin{:}); end

        function r = quantile(x, shares, varargin)
            if nargin < 2 || nargin > 3
                keel.internal.unsupported('quantile without probabilities, or with a method');
            end
            shares = keel.internal.numbers('The probabilities', shares);
            if isscalar(shares) && shares > 1 && shares == fix(shares)
                shares = (1:shares) / (shares + 1);
            end
            if nargin > 2 && keel.internal.isText(varargin{1})
                keel.internal.choose('The dimension', varargin{1}, {'all'});
                [x, varargin] = deal(reshape(x, [], 1), {1});
            end
            [view, axis, lengths] = keel.internal.along(x, varargin);
            % By KEEL_QUANTILE_HAZEN, along axis 1, with KEEL_SKIP_NAN.
            r = keel.internal.make('keel_quantiles', view, shares, 1, [2, 0, 2]);
            lengths(axis) = numel(shares);
            r = reshape(permute(r, [2, 1, 3]), lengths);
            if isvector(r) && isvector(shares) && ~isscalar(shares) && (isempty(varargin) || keel.internal.isOctave())
                r = reshape(r, size(shares));
            end
        end

        function r = prctile(x, percentages, varargin)
            if nargin < 2
                keel.internal.unsupported('prctile without percentages');
            end
            percentages = keel.internal.numbers('The percentages', percentages);
            if any(percentages > 100)
                error('keel:invalid_argument', 'A percentage must be 0 to 100.');
            end
            r = quantile(keel.Array(x), percentages / 100, varargin{:});
        end

        function r = accumarray(subscripts, values, lengths, action, fill, varargin)
            if nargin < 4 || isempty(action)
                action = @sum;
            end
            mode = find(strcmp(func2str(action), {'sum', 'min', 'max'}));
            if iscell(subscripts)
                subscripts = cellfun(@(each) double(keel.Array(reshape(each, [], 1))), subscripts, 'UniformOutput', false);
                subscripts = horzcat(subscripts{:});
            end
            if isempty(mode) || nargin > 5 || ~ismatrix(subscripts)
                keel.internal.unsupported('accumarray with a sparse result, or a function other than sum, min and max');
            end
            subscripts = keel.Array(subscripts);
            if nargin < 3 || isempty(lengths)
                lengths = zeros(1, size(subscripts, 2));
                if ~isempty(subscripts)
                    lengths = gather(max(subscripts, [], 1));
                end
            end
            lengths = [keel.internal.counts('The size', lengths, 0), 1];
            columns = arrayfun(@(k) keel.internal.make('subsref', subscripts, ':', k), 1:size(subscripts, 2), 'UniformOutput', false);
            positions = int64(sub2ind(lengths, columns{:}) - 1);
            values = keel.Array(values);
            if mode == 1 && ~isfloat(values)
                values = double(values);
            end
            r = scattered(values, positions, prod(lengths), mode);
            if nargin > 4 && ~isempty(fill)
                r = keel.where(scattered(keel.true(1), positions, prod(lengths), 3), r, fill);
            end
            r = reshape(r, lengths);
        end

        function [counts, bins] = histc(x, edges, varargin)
            [view, axis, lengths] = keel.internal.along(x, varargin);
            [bins, last] = binsOf(x, edges);
            bins = keel.where(bins == numel(edges) & x ~= last, 0, bins);
            lengths(axis) = numel(edges);
            counts = reshape(counted(bins, view{2}, numel(edges)), lengths);
        end

        function [counts, edges, bins] = histcounts(x, edges, varargin)
            if nargin ~= 2 || isscalar(edges) || keel.internal.isText(edges)
                keel.internal.unsupported('histcounts without edges, or with options');
            end
            [bins, last] = binsOf(x, edges);
            bins = keel.where(bins == numel(edges), (x == last) * (numel(edges) - 1), bins);
            counts = reshape(counted(bins, [1, numel(x), 1], numel(edges) - 1), 1, []);
            edges = reshape(edges, 1, []);
        end

        function [counts, centres] = hist(x, centres, varargin)
            if nargin < 2
                centres = 10;
            end
            if nargout == 0
                [x, centres] = gather(x, centres);
                hist(x, centres, varargin{:});
                return
            elseif nargin > 2 || ~ismatrix(x) || isempty(x)
                keel.internal.unsupported('hist with options, or of anything but a matrix');
            end
            x = keel.internal.asFloat(x);
            [centres, edges] = histogramBins(x, keel.internal.numbers('The bins', centres));
            % A value on an edge belongs to the bin below it.
            bins = double(keel.internal.make('keel_search_sorted', double(x), {edges, numel(edges)}, 0)) + 1;
            [view, ~, lengths] = keel.internal.along(x, {});
            counts = counted(keel.where(isnan(x), 0, bins), view{2}, numel(centres));
            if isvector(x)
                counts = reshape(counts, 1, []);
            else
                [counts, centres] = deal(reshape(counts, [], lengths(2)), centres(:));
            end
            centres = keel.Array(centres);
        end
    end
end

function positions = positionsBy(keys, shape, orders)
    % Each sort is stable, so the last key counts most.
    positions = keel.internal.make('keel_sort_positions', {keys{1}, shape}, 1, orders(1));
    for k = 2:numel(keys)
        next = keel.internal.make('keel_sort_positions', {takenAlong(keys{k}, positions, shape), shape}, 1, orders(k));
        positions = takenAlong(positions, next, shape);
    end
end

function ranks = ranksOfRows(x)
    % Equal rows get the same number, and the numbers rise as sortrows orders the rows.
    [sorted, order] = sortrows(x);
    [~, back] = sort(order);
    isNew = any(keel.Array(sorted ~= circshift(sorted, 1, 1)), 2);
    ranks = keel.internal.taken(cumsum(keel.Array(isNew)), 1, back);
end

function [r, indices] = extremes(x, count, given, direction)
    if numel(given) > 1 || ~isreal(x)
        keel.internal.unsupported('mink or maxk with options, or of complex values');
    end
    [view, axis, lengths] = keel.internal.along(x, given);
    % NaN comes last in either direction.
    x = keel.Array(x);
    positions = positionsBy({x, keel.Array(x ~= x)}, view{2}, [strcmp(direction, 'descend'), 0]);
    kept = 1:min(keel.internal.counts('The count', count, 0, 1), lengths(axis));
    r = keel.internal.taken(reshape(takenAlong(x, positions, view{2}), lengths), axis, kept);
    indices = double(keel.internal.taken(reshape(positions, lengths), axis, kept)) + 1;
end

function taken = takenAlong(x, positions, shape)
    taken = keel.internal.make('keel_take_along', {x, shape}, {positions, shape}, 1);
end

function r = scattered(values, positions, count, mode)
    % The mode is a keel_put_mode. A minimum or maximum starts from one of its own values, and passes over NaN.
    r = zeros(count, 1, 'like', values);
    put = @(values, positions, mode) keel_gateway('keel_put_along', {values, numel(values)}, {positions, numel(positions)}, {r, count}, 0, mode);
    if mode > 1
        put(values, positions, 0);
    end
    if mode > 1 && isfloat(values)
        positions = keel.where(isnan(reshape(values, [], 1)), -1, positions);
        put(values, positions, 0);
    end
    put(values, positions, mode);
end

function [bins, last] = binsOf(x, edges)
    % How many edges are not above each value, or 0 for NaN.
    if ~isreal(x) || ~isreal(edges) || isempty(edges)
        keel.internal.unsupported('counts of complex values, or between no edges');
    end
    edges = double(reshape(keel.Array(edges), [], 1));
    if ~keel_gateway('is_recording') && ~all(diff(edges, 1, 1) >= 0)
        keel.internal.unsupported('edges that do not rise');
    end
    last = keel.internal.make('subsref', edges, numel(edges));
    bins = double(keel.internal.make('keel_search_sorted', double(keel.Array(x)), {edges, numel(edges)}, 1)) .* ~isnan(x);
end

function counts = counted(bins, shape, count)
    % Along the middle axis of that shape. Bin 0 is not counted.
    before = reshape(0:shape(1) - 1, [], 1) + shape(1) * count * reshape(0:shape(3) - 1, 1, 1, []);
    bins = reshape(bins, shape);
    keys = int32(keel.where(bins > 0, (bins - 1) * shape(1) + before, -1));
    total = shape(1) * count * shape(3);
    if total > 65536 || isempty(keys) || total == 0
        counts = scattered(keel.ones(1), reshape(keys, [], 1), total, 1);
    else
        counts = double(keel.internal.make('keel_image_histogram', {keys, [numel(keys), 1]}, [total, 0, total]));
    end
end

function [centres, edges] = histogramBins(x, given)
    centres = reshape(given, 1, []);
    if isscalar(given)
        finite = keel.where(isfinite(x), x, NaN);
        ends = double(gather([min(finite, [], 'all'), max(finite, [], 'all')]));
        if ends(1) == ends(2)
            ends = ends(1) + [-floor(given / 2), ceil(given / 2)] - 0.5 + (keel.internal.isOctave() && mod(given, 2) == 0);
        end
        centres = ends(1) + (ends(2) - ends(1)) * ((1:given) - 0.5) / given;
    end
    edges = (centres(1:end - 1) + centres(2:end)) / 2;
    centres = cast(centres, underlyingType(x));
end
