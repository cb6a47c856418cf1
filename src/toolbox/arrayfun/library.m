% The functions that a translation builds from others.
function y = uplus(x), y = x + 0; end
function y = transpose(x), y = x; end
function y = ctranspose(x), y = conj(x); end
function y = mtimes(a, b), y = a .* b; end
function y = mrdivide(a, b), y = a ./ b; end
function y = ldivide(a, b), y = b ./ a; end
function y = mldivide(a, b), y = b ./ a; end
function y = mpower(a, b), y = a .^ b; end
function y = realsqrt(x), y = sqrt(x); end
function y = reallog(x), y = log(x); end
function y = realpow(a, b), y = a .^ b; end
function y = pow2(x), y = 2 .^ x; end
function y = sec(x), y = 1 ./ cos(x); end
function y = csc(x), y = 1 ./ sin(x); end
function y = cot(x), y = 1 ./ tan(x); end
function y = sech(x), y = 1 ./ cosh(x); end
function y = csch(x), y = 1 ./ sinh(x); end
function y = coth(x), y = 1 ./ tanh(x); end
function y = asec(x), y = acos(1 ./ x); end
function y = acsc(x), y = asin(1 ./ x); end
function y = acot(x), y = atan(1 ./ x); end
function y = deg2rad(x), y = x .* (pi / 180); end
function y = rad2deg(x), y = x .* (180 / pi); end
function y = asind(x), y = rad2deg(asin(x)); end
function y = acosd(x), y = rad2deg(acos(x)); end
function y = atand(x), y = rad2deg(atan(x)); end
function y = atan2d(a, b), y = rad2deg(atan2(a, b)); end
function y = cosd(x), y = sind(90 - abs(rem(x, 360))); end
function y = tand(x), y = sind(x) ./ cosd(x); end

function y = sind(x)
    x = rem(x, 360);
    y = sin(deg2rad(x)) .* (abs(x) ~= 180);
end
