classdef Elementwise < keel.internal.Refusals
    % The element-wise functions, which a keel.Array runs and a keel.internal.Term traces.
    % In Octave each further call would cost an operator 10 microseconds, so each goes straight to the gateway, with
    % its inputs in a cell.

    methods
        function r = plus(a, b), r = held(keel_gateway({'plus', a, b}), a, b); end
        function r = minus(a, b), r = held(keel_gateway({'minus', a, b}), a, b); end
        function r = times(a, b), r = held(keel_gateway({'times', a, b}), a, b); end
        function r = rdivide(a, b), r = held(keel_gateway({'rdivide', a, b}), a, b); end
        function r = power(a, b), r = held(keel_gateway({'power', a, b}), a, b); end
        function r = eq(a, b), r = held(keel_gateway({'eq', a, b}), a, b); end
        function r = ne(a, b), r = held(keel_gateway({'ne', a, b}), a, b); end
        function r = lt(a, b), r = held(keel_gateway({'lt', a, b}), a, b); end
        function r = le(a, b), r = held(keel_gateway({'le', a, b}), a, b); end
        function r = gt(a, b), r = held(keel_gateway({'gt', a, b}), a, b); end
        function r = ge(a, b), r = held(keel_gateway({'ge', a, b}), a, b); end
        function r = and(a, b), r = held(keel_gateway({'and', a, b}), a, b); end
        function r = or(a, b), r = held(keel_gateway({'or', a, b}), a, b); end
        function r = xor(a, b), r = held(keel_gateway({'xor', a, b}), a, b); end
        function r = mod(a, b), r = held(keel_gateway({'mod', a, b}), a, b); end
        function r = rem(a, b), r = held(keel_gateway({'rem', a, b}), a, b); end
        function r = atan2(a, b), r = held(keel_gateway({'atan2', a, b}), a, b); end
        function r = hypot(a, b), r = held(keel_gateway({'hypot', a, b}), a, b); end
        function r = bitand(a, b), r = held(keel_gateway({'bitand', a, b}), a, b); end
        function r = bitor(a, b), r = held(keel_gateway({'bitor', a, b}), a, b); end
        function r = bitxor(a, b), r = held(keel_gateway({'bitxor', a, b}), a, b); end
        function r = bitshift(a, b), r = held(keel_gateway({'bitshift', a, b}), a, b); end
        function r = ldivide(a, b), r = b ./ a; end

        function r = uminus(a), r = held(keel_gateway({'uminus', a}), a); end
        function r = not(a), r = held(keel_gateway({'not', a}), a); end
        function r = abs(a), r = held(keel_gateway({'abs', a}), a); end
        function r = sign(a), r = held(keel_gateway({'sign', a}), a); end
        function r = floor(a), r = held(keel_gateway({'floor', a}), a); end
        function r = ceil(a), r = held(keel_gateway({'ceil', a}), a); end
        function r = fix(a), r = held(keel_gateway({'fix', a}), a); end
        function r = real(a), r = held(keel_gateway({'real', a}), a); end
        function r = imag(a), r = held(keel_gateway({'imag', a}), a); end
        function r = conj(a), r = held(keel_gateway({'conj', a}), a); end
        function r = angle(a), r = held(keel_gateway({'angle', a}), a); end
        function r = isnan(a), r = held(keel_gateway({'isnan', a}), a); end
        function r = isinf(a), r = held(keel_gateway({'isinf', a}), a); end
        function r = isfinite(a), r = held(keel_gateway({'isfinite', a}), a); end
        function r = sqrt(a), r = held(keel_gateway({'sqrt', a}), a); end
        function r = exp(a), r = held(keel_gateway({'exp', a}), a); end
        function r = expm1(a), r = held(keel_gateway({'expm1', a}), a); end
        function r = log(a), r = held(keel_gateway({'log', a}), a); end
        function varargout = log2(a)
            if nargout > 1
                keel.internal.unsupported('log2 with two outputs');
            end
            varargout = {keel.Array.of(keel_gateway('log2', a))};
        end
        function r = log10(a), r = held(keel_gateway({'log10', a}), a); end
        function r = log1p(a), r = held(keel_gateway({'log1p', a}), a); end
        function r = erf(a), r = held(keel_gateway({'erf', a}), a); end
        function r = erfc(a), r = held(keel_gateway({'erfc', a}), a); end
        function r = erfinv(a), r = held(keel_gateway({'erfinv', a}), a); end
        function r = erfcinv(a), r = held(keel_gateway({'erfcinv', a}), a); end
        function r = erfcx(a), r = held(keel_gateway({'erfcx', a}), a); end
        function r = gamma(a), r = held(keel_gateway({'gamma', a}), a); end
        function r = gammaln(a), r = held(keel_gateway({'gammaln', a}), a); end
        function r = eps(a), r = held(keel_gateway({'eps', a}), a); end
        function r = sin(a), r = held(keel_gateway({'sin', a}), a); end
        function r = cos(a), r = held(keel_gateway({'cos', a}), a); end
        function r = tan(a), r = held(keel_gateway({'tan', a}), a); end
        function r = asin(a), r = held(keel_gateway({'asin', a}), a); end
        function r = acos(a), r = held(keel_gateway({'acos', a}), a); end
        function r = atan(a), r = held(keel_gateway({'atan', a}), a); end
        function r = sinh(a), r = held(keel_gateway({'sinh', a}), a); end
        function r = cosh(a), r = held(keel_gateway({'cosh', a}), a); end
        function r = tanh(a), r = held(keel_gateway({'tanh', a}), a); end
        function r = asinh(a), r = held(keel_gateway({'asinh', a}), a); end
        function r = acosh(a), r = held(keel_gateway({'acosh', a}), a); end
        function r = atanh(a), r = held(keel_gateway({'atanh', a}), a); end
        function r = complex(varargin), r = held(keel_gateway({'complex', varargin{:}}), varargin{:}); end

        function r = logical(a), r = held(keel_gateway({'logical', a}), a); end
        function r = int8(a), r = held(keel_gateway({'int8', a}), a); end
        function r = int16(a), r = held(keel_gateway({'int16', a}), a); end
        function r = int32(a), r = held(keel_gateway({'int32', a}), a); end
        function r = int64(a), r = held(keel_gateway({'int64', a}), a); end
        function r = uint8(a), r = held(keel_gateway({'uint8', a}), a); end
        function r = uint16(a), r = held(keel_gateway({'uint16', a}), a); end
        function r = uint32(a), r = held(keel_gateway({'uint32', a}), a); end
        function r = uint64(a), r = held(keel_gateway({'uint64', a}), a); end
        function r = single(a), r = held(keel_gateway({'single', a}), a); end
        function r = double(a), r = held(keel_gateway({'double', a}), a); end

        function r = cast(a, name, model)
            % cast(A, CLASS) and cast(A, 'like', MODEL). A host array that is cast like a keel.Array is uploaded.
            if nargin > 2
                keel.internal.choose('The second of three arguments', name, {'like'});
                name = keel.internal.classOf(model);
            end
            keel.internal.typeNamed(name);
            r = keel.Array.of(keel_gateway(lower(char(name)), a));
            if nargin > 2 && ~isreal(model)
                r = complex(r);
            end
        end

        function a = uplus(a)
            if islogical(a)
                a = double(a);
            end
        end

        function r = round(a, varargin)
            if nargin > 1
                keel.internal.unsupported('round to a number of digits');
            end
            r = held(keel_gateway({'round', a}), a);
        end

        function r = mtimes(a, b), r = held(keel_gateway({'mtimes', a, b}), a, b); end
        function r = bsxfun(action, a, b), r = action(a, b); end

        function name = underlyingType(obj)
            % underlyingType(A) is the class that gather(A) has.
            table = keel.internal.types();
            name = table.Class{keel_gateway({'type', obj})};
        end

        function tf = isreal(obj), tf = keel_gateway({'type', obj}) < 13; end
        function name = classUnderlying(obj), name = underlyingType(obj); end
        function tf = isUnderlyingType(obj, name), tf = strcmp(underlyingType(obj), name); end
        function tf = isaUnderlying(obj, name), tf = isa(cast(0, underlyingType(obj)), name); end
        function tf = islogical(obj), tf = isUnderlyingType(obj, 'logical'); end
        function tf = isbool(obj), tf = islogical(obj); end
        function tf = iscomplex(obj), tf = ~isreal(obj); end
        function tf = isfloat(obj), tf = isUnderlyingType(obj, 'single') || isUnderlyingType(obj, 'double'); end
        function tf = isnumeric(obj), tf = ~islogical(obj); end
        function tf = isinteger(obj), tf = isnumeric(obj) && ~isfloat(obj); end
    end
end
