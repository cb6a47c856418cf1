classdef Reductions
    % The functions that give a value for each line of an array, or that run along it.

    methods
        function r = sum(varargin), r = held(keel_gateway({'sum', varargin{:}}), varargin{:}); end
        function r = prod(varargin), r = held(keel_gateway({'prod', varargin{:}}), varargin{:}); end
        function r = mean(varargin), r = held(keel_gateway({'mean', varargin{:}}), varargin{:}); end
        function r = median(varargin), r = held(keel_gateway({'median', varargin{:}}), varargin{:}); end
        function r = any(varargin), r = held(keel_gateway({'any', varargin{:}}), varargin{:}); end
        function r = all(varargin), r = held(keel_gateway({'all', varargin{:}}), varargin{:}); end
        function r = cumsum(varargin), r = held(keel_gateway({'cumsum', varargin{:}}), varargin{:}); end
        function r = cumprod(varargin), r = held(keel_gateway({'cumprod', varargin{:}}), varargin{:}); end
        function r = diff(varargin), r = held(keel_gateway({'diff', varargin{:}}), varargin{:}); end
        function varargout = std(varargin), [varargout{1:max(nargout, 1)}] = keel.internal.make('std', varargin{:}); end
        function varargout = var(varargin), [varargout{1:max(nargout, 1)}] = keel.internal.make('var', varargin{:}); end
        function varargout = cummin(varargin), [varargout{1:max(nargout, 1)}] = keel.internal.make('cummin', varargin{:}); end
        function varargout = cummax(varargin), [varargout{1:max(nargout, 1)}] = keel.internal.make('cummax', varargin{:}); end

        function [r, positions] = min(varargin)
            if nargout < 2
                r = held(keel_gateway({'min', varargin{:}}), varargin{:});
            else
                [r, positions] = keel.internal.make('min', varargin{:});
            end
        end

        function [r, positions] = max(varargin)
            if nargout < 2
                r = held(keel_gateway({'max', varargin{:}}), varargin{:});
            else
                [r, positions] = keel.internal.make('max', varargin{:});
            end
        end

        function n = nnz(obj)
            % nnz(A) is how many elements are not zero, as a number on the host.
            n = keel_gateway('nnz', obj);
        end

        function [rows, columns, values] = find(obj, limit, direction)
            % find(A), find(A, N) and find(A, N, 'last') give indices. They wait for the device, to learn how many.
            if nargin < 2
                limit = [];
            end
            if nargin > 2 && keel.internal.choose('The direction of find', direction, {'first', 'last'}) == 2
                backwards = reshape(flip(reshape(obj, [], 1)), size(obj));
                positions = numel(obj) - 1 - flip(keel.internal.make('find', backwards, limit));
            else
                positions = keel.internal.make('find', obj, limit);
            end
            rows = double(positions) + 1;
            if nargout > 1
                columns = ceil(rows / size(obj, 1));
                rows = rows - (columns - 1) * size(obj, 1);
                values = reshape(keel.internal.make('keel_take', {obj, numel(obj)}, {positions, numel(positions)}), size(positions));
            end
        end

        function tf = isequal(varargin), tf = differNowhere(@(a, b) a ~= b, varargin); end
        function tf = isequaln(varargin), tf = differNowhere(@(a, b) a ~= b & ~(isnan(a) & isnan(b)), varargin); end

        function [z, centre, spread] = zscore(x, weight, varargin)
            if nargin < 2
                weight = 0;
            end
            x = keel.internal.asFloat(x);
            [spread, centre] = std(x, weight, varargin{:});
            z = (x - centre) ./ (spread + (spread == 0));
        end

        function r = dot(a, b, varargin)
            if isempty(varargin) && isvector(a) && isvector(b)
                [a, b] = deal(reshape(a, [], 1), reshape(b, [], 1));
            end
            if ~isequal(size(a), size(b))
                error('keel:invalid_argument', 'The arrays of dot must have one size, or be vectors of one length.');
            elseif ~isreal(a)
                a = conj(a);
            end
            r = sum(a .* b, varargin{:});
        end

        function r = vecnorm(x, p, varargin)
            if nargin < 2 || isempty(p)
                p = 2;
            end
            p = keel.internal.numbers('The kind of norm', p, 1);
            names = {'norm_1', 'norm_2', 'norm_max'};
            if any(p == [1, 2, Inf])
                r = keel.internal.make(names{p == [1, 2, Inf]}, x, varargin{:});
            elseif p == -Inf
                r = min(abs(x), [], varargin{:}, 'includenan');
            elseif p == 0
                r = cast(sum(x ~= 0, varargin{:}), underlyingType(x));
            else
                % Scaled, so that no power overflows.
                largest = vecnorm(x, Inf, varargin{:});
                scale = keel.where(largest > 0 & largest < Inf, largest, 1);
                r = sum((abs(x) ./ scale) .^ p, varargin{:}) .^ (1 / p) .* scale;
            end
        end
    end
end

function tf = differNowhere(differ, values)
    values = cellfun(@keel.internal.fromGpuArray, values, 'UniformOutput', false);
    % Characters count as their codes.
    isChar = cellfun('isclass', values, 'char');
    values(isChar) = cellfun(@double, values(isChar), 'UniformOutput', false);
    a = values{1};
    isSame = @(b) (isnumeric(b) || islogical(b)) && isequal(size(a), size(b)) && nnz(differ(a, b)) == 0;
    tf = (isnumeric(a) || islogical(a)) && all(cellfun(isSame, values(2:end)));
end
