classdef Formulas
    % The element-wise functions that are short formulas in the others.

    methods
        function r = tand(x), r = sind(x) ./ cosd(x); end
        function r = asind(x), r = asin(x) * (180 / pi); end
        function r = acosd(x), r = acos(x) * (180 / pi); end
        function r = atand(x), r = atan(x) * (180 / pi); end
        function r = atan2d(y, x), r = atan2(y, x) * (180 / pi); end
        function r = sec(x), r = 1 ./ cos(x); end
        function r = csc(x), r = 1 ./ sin(x); end
        function r = cot(x), r = 1 ./ tan(x); end

        function r = sind(x)
            x = withinHalfTurn(x);
            r = sin(x * (pi / 180)) .* (abs(x) ~= 180);
        end

        function r = cosd(x)
            x = withinHalfTurn(x);
            r = sind(90 - keel.where(real(x) < 0, -x, x));
        end

        function r = nthroot(x, n)
            n = keel.internal.numbers('The order of the root', n);
            if ~isscalar(n) || n == 0 || ~isfinite(n) || ~isfloat(x) || ~isreal(x)
                keel.internal.unsupported('nthroot of anything but real singles or doubles, by one number');
            elseif mod(n, 2) ~= 1 && nnz(x < 0)
                error('keel:invalid_argument', 'The root of a negative number must be of an odd order.');
            end
            r = abs(keel.Array(x)) .^ (1 / n);
            % A whole root comes out exactly.
            r = keel.where(round(r) .^ n == abs(x), round(r), r);
            r = keel.where(x < 0, -r, r);
        end

        function [r, varargout] = polyval(coefficients, x, varargin) %#ok<STOUT>
            if nargout > 1 || nargin == 3 || nargin > 4 || isinteger(coefficients) || isinteger(x)
                keel.internal.unsupported('polyval of integers, or with an estimate of its error');
            elseif ~isvector(coefficients) && ~isempty(coefficients)
                error('keel:invalid_argument', 'The coefficients of polyval must be a vector.');
            elseif nargin == 4
                scaling = keel.internal.numbers('The mean and deviation', varargin{2}, 2);
                x = (x - scaling(1)) / scaling(2);
            end
            r = zeros(size(x), 'like', keel.internal.asFloat(x, zeros(0, 'like', coefficients)));
            for k = 1:numel(coefficients)
                if k > 1
                    r = r .* x;
                end
                r = r + subsref(coefficients, substruct('()', {k}));
            end
        end
    end
end

function degrees = withinHalfTurn(degrees)
    % Whole turns come off exactly, so that right angles give exact zeros and small angles lose no bits.
    if isinteger(degrees)
        keel.internal.unsupported('angles that are integers');
    end
    degrees = degrees - 360 * round(real(degrees) / 360);
end
