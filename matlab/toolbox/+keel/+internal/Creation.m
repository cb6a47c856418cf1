classdef Creation
    % The functions that make an array on the device: with 'like' and a keel.Array, or from ends and axes that are there.

    methods
        function r = zeros(varargin), r = made(@keel.zeros, 'zeros', varargin); end
        function r = ones(varargin), r = made(@keel.ones, 'ones', varargin); end
        function r = nan(varargin), r = made(@keel.nan, 'nan', varargin); end
        function r = NaN(varargin), r = made(@keel.nan, 'nan', varargin); end
        function r = inf(varargin), r = made(@keel.inf, 'inf', varargin); end
        function r = Inf(varargin), r = made(@keel.inf, 'inf', varargin); end
        function r = eye(varargin), r = made(@keel.eye, 'eye', varargin); end
        function r = rand(varargin), r = made(@keel.rand, 'rand', varargin); end
        function r = randn(varargin), r = made(@keel.randn, 'randn', varargin); end
        function r = randi(varargin), r = made(@keel.randi, 'randi', varargin); end
        function r = true(varargin), r = keel.true(varargin{1:end - 2 * isLike(varargin)}); end
        function r = false(varargin), r = keel.false(varargin{1:end - 2 * isLike(varargin)}); end

        function r = colon(varargin)
            % Its length must be known, so the ends come to the host. It stays there if only its last value was on the
            % device, since "for i = 1:n" can take no object.
            staysOnHost = ~any(cellfun('isclass', varargin(1:end - 1), 'keel.Array'));
            [varargin{:}] = gather(varargin{:});
            r = colon(varargin{:});
            if ~staysOnHost
                r = keel.Array(r);
            end
        end

        function r = linspace(first, last, count)
            if nargin < 3
                count = 100;
            end
            if ~isscalar(first) || ~isscalar(last)
                keel.internal.unsupported('linspace between arrays');
            end
            count = floor(keel.internal.numbers('The count', count, 1));
            [first, last] = keel.internal.asFloat(first, last);
            steps = keel.Array(0:count - 1);
            r = keel.where(steps == count - 1, last, first + steps .* ((last - first) / (count - 1)));
        end

        function varargout = ndgrid(varargin)
            if nargin == 1
                varargin = repmat(varargin, 1, max(nargout, 1));
            end
            lengths = [cellfun(@(axis) numel(axis), varargin), 1];
            varargout = cell(1, max(nargout, 1));
            for k = 1:numel(varargout)
                times = lengths;
                times(k) = 1;
                varargout{k} = repmat(reshape(keel.Array(varargin{k}), [ones(1, k - 1), lengths(k), 1]), times);
            end
        end

        function varargout = meshgrid(varargin)
            if nargin == 1
                varargin = repmat(varargin, 1, max(nargout, 2));
            end
            order = [2, 1, 3:numel(varargin)];
            [grids{1:numel(order)}] = ndgrid(varargin{order});
            varargout = grids(order(1:max(nargout, 1)));
        end
    end
end

function tf = isLike(given)
    tf = numel(given) > 1 && keel.internal.isText(given{end - 1}) && strcmpi(given{end - 1}, 'like');
end

function r = made(onDevice, name, given)
    % As with gpuArray, a size that is on the device does not put the result there. zeros and ones always have.
    if any(strcmp(name, {'zeros', 'ones'})) || (isLike(given) && isa(given{end}, 'keel.Array'))
        r = onDevice(given{:});
    else
        [given{:}] = gather(given{:});
        r = feval(name, given{:});
    end
end
