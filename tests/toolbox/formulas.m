function formulas()
    % The functions that are built from element-wise steps and slices.
    rand('state', 8);
    warning('error', 'keel:host_copy');
    [cube, angles] = deal(rand(4, 5, 3) - 0.5, [0, 30, 90, 180, -180, 270, -450, 1000, NaN]);
    assert_each_as_host({@sind, @cosd, @(a) tand(a + 20), @atand, @(a) atan2d(a, 2), @(a) asind(a / 1000), @(a) acosd(a / 1000)}, {angles}, 16);
    assert_each_as_host({@sec, @csc, @cot, @(a) nthroot(a, 3), @(a) nthroot(abs(a), -2), @(a) polyval([1, -2, 3], a), @(a) polyval(a(1, :, 1), 2), ...
                         @(a) polyval([], a), @(a) polyval([1, 2], a, [], [1, 4])}, {cube}, 64);
    exact = single([0, 1e-20, 90, 180, -540]);
    for found = {[sind(keel.Array(exact)); cosd(keel.Array(exact))], [arrayfun(@translated_sind, keel.Array(exact)); cosd(keel.Array(exact))]}
        assert(gather(found{1}), single([0, 1e-20 * pi / 180, 1, 0, 0; 1, 1, 0, -1, -1]), -2 * eps('single'));
    end
    assert_equal(tand(keel.Array([90, 270, -90, 180])), [Inf, -Inf, -Inf, 0]);
    assert_equal(nthroot(keel.Array([-125, 0, 1000]), 3), [-5, 0, 10]);
    assert_error(@() nthroot(keel.Array(-4), 2), 'keel:invalid_argument', 'odd');

    assert_each_as_host({@gradient, @(a) gradient(a, 2), @(a) gradient(a, 1, 2, 3), @(a) gradient(a, (1:5) .^ 2, 1:4, [0, 1, 5])}, {cube}, 64, 3);
    assert_each_as_host({@(a) gradient(a(:), 0.5), @del2, @(a) del2(a(:, :, 1), 2, 3), @(a) del2(a(1:3, 1:2, 1)), @(a) movsum(a(:), 5), ...
                         @(a) movmean(a(:, :, 1), [2, 1], 2), @(a) movmean([a(:); NaN; a(:)], 21)}, {cube}, 256);
    % An even window has one more element before its middle than after it.
    assert_equal(movsum(keel.Array(1:5), 2), [1, 3, 5, 7, 9]);
    assert_equal(movmean(keel.Array(single(1:3)), 99), single([2, 2, 2]));
    assert_error(@() movmean(keel.Array(1:5), 3, 'Endpoints', 'fill'), 'keel:unsupported', 'options');
    assert_error(@() typecast(keel.Array(1), 'uint64'), 'keel:unsupported', 'typecast');
end

function y = translated_sind(x)
    % The branch makes arrayfun read this source.
    y = x;
    if x ~= 0
        y = sind(x);
    end
end
