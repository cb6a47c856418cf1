function numerics()
    % Transforms, running sums, order, grids, filters and interpolation, under MATLAB's names.
    rand('state', 4);
    warning('error', 'keel:host_copy');
    [cube, row, ties] = deal(rand(4, 5, 3) - 0.5, rand(1, 9), [3, 1, NaN, 2; 3, NaN, 2, 2; -1, 1, 7, 0]);
    [z, square] = deal(complex(cube, rand(4, 5, 3)), cube(:, :, 1));

    assert_each_as_host({@fft, @(a) fft(a, 7), @(a) fft(a, 2, 2), @(a) fft(a, [], 3), @fft2, @(a) fft2(a, 3, 8), @fftn, @(a) fft(a(1, :)), ...
                         @(a) fftn(a, [5, 4, 2]), @(a) ifft(a * 1i), @(a) ifft2(a * 1i), @(a) ifftn(a * 1i), @(a) fft(a(:, [])), @(a) fft(a(1)), ...
                         @fftshift, @ifftshift, @(a) fftshift(a, 2), @(a) fft(single(a))}, {cube}, 64);
    A = keel.Array(cube);
    cellfun(@(back) assert_equal(back, cube, 16), {ifft(fft(A), 'symmetric'), ifft(fft(A, [], 2), [], 2, 'symmetric'), ...
                                                   ifft2(fft2(A), 'symmetric'), ifftn(fftn(A), 'symmetric')});
    assert_equal(ifftn(fftn(keel.Array(row)), 'symmetric'), row, 16);
    assert(isreal(ifft(fft(A), 'symmetric')) && ~isreal(ifft(fft(A))));

    assert_each_as_host({@cumsum, @(a) cumsum(a, 2), @(a) cumsum(a, 4), @(a) cumprod(a, 3), @prod, @(a) prod(a, 2), @diff, @(a) diff(a, 2, 2), ...
                         @(a) diff(a > 0), @(a) diff(a(1)), @median, @(a) median(a, 2), @(a) dot(a, a + 1), @(a) dot(a(:), a(:)'), @vecnorm, ...
                         @(a) vecnorm(a, 3, 2), @zscore, @(a) circshift(a, -1), @(a) circshift(a, [1, 7]), @(a) circshift(a(1, :), 2), ...
                         @(a) circshift(a, 1, 3), @(a) shiftdim(a, 1), @(a) shiftdim(a(1, 1, :)), @(a) shiftdim(a, -2), @(a) repmat(a, 2, 1, 2), ...
                         @(a) bsxfun(@max, a, a(:, 1)), @(a) cell2mat({a, a; a, -a}), @(a) cellfun(@(x) gather(sum(x(:))), {a, 2 * a}), @eps, ...
                         @(a) find(a > 0, 3, 'last'), @(a) find(a(1, :) > 0, 2, 'last'), @(a) cross(a, a .^ 2)}, {cube}, 64);
    assert_each_as_host({@(a) diff(a, 9, 2), @(a) diff(a(:, []), 1, 1), @(a) diff(uint8(9 * a), 1, 3), @(a) circshift(a, [-9, 2 ^ 40, 1]), ...
                         @(a) circshift(a(:, []), 1), @(a) ifftshift(a, 3), @(a) circshift(a(end:-1:1, :), 1, 2)}, {cube}, 0);
    assert_equal([size(diff(A, 1, 4)), size(diff(A(:, :, 1), 5)), size(diff(A, 1e9)), size(circshift(A, 1, 9))], [4, 5, 3, 0, 1, 3, 0, 0, 4, 5, 3]);
    assert_error(@() circshift(A, 0.5), 'keel:invalid_argument', 'whole');
    assert_error(@() circshift(A, [1, 2], 1), 'keel:invalid_argument', 'one number');
    assert_each_as_host({@sort, @(a) sort(a, 2, 'descend'), @(a) sort(a(1, :), 'descend'), @(a) sort(a > 1), @cummax, @(a) cummin(a, 2), ...
                         @(a) sortrows(a), @(a) sortrows(a, [-1, 4]), @(a) ismember(a, [2, 7, NaN, 2] - [0, 0, 0, 9]), ...
                         @(a) histc(a, 0:3), @(a) histc(a(1, :), [-Inf, 2, Inf]), @(a) hist(a(:), 4), @(a) hist(a, [0, 1, 3])}, {ties}, 4, 2);
    assert_each_as_host({@sort, @max, @(z) min(z, [], 3), @(z) max(z(:))}, {z}, 0, 2);
    assert_each_as_host({@(z) max(z, z(end:-1:1, :, :)), @(z) z > 0.6, @(z) z <= conj(z(1)), @cumsum, @(z) dot(z, z + 1), @(z) z(:, :, 1)'}, {z}, 16);
    assert_each_as_host({@unique, @(a) unique(a(1, :)), @(a) unique(a, 'stable'), @(a) unique(a > 1), @(a) unique(a([])), ...
                         @(a) quantile(a, [0.1, 0.5, 1]), @(a) quantile(a(:), 0.3), @(a) quantile(a, [0.25, 0.5], 2), @(a) prctile(a, [5; 50]), ...
                         @median, @(a) median(uint8(a)), @(a) cumsum(a > 1)}, {ties}, 8);
    [values, first, places] = unique(keel.Array([5, 2, 5, 9, 2]));
    assert_equal([values(:); first; places], [2, 5, 9, 2, 1, 4, 2, 1, 2, 3, 1]');
    [values, first, places] = unique(keel.Array([5; 2; 5; 9; 2]), 'stable');
    assert_equal([values; first; places], [5, 2, 9, 1, 2, 4, 1, 2, 1, 3, 2]');
    [~, last] = unique(keel.Array([5, 2, 5]), 'last');
    assert_equal(last, [2; 3]);
    repeats = [2, 1; 1, 5; 2, 1; 1, 3; 2, 0; 1, 3];
    assert_each_as_host({@(a) unique(a, 'rows', 'first'), @(a) unique(a(1, :), 'rows', 'first')}, {repeats}, 0, 3);
    assert_each_as_host({@mode, @(a) mode(a, 2), @(a) mode([a(:); NaN; NaN; NaN; NaN; NaN; NaN]), @(a) mode(uint8(a(1)))}, {repeats}, 0, 2);
    assert_equal(sortrows(keel.Array(repeats), [1, 2], {'descend', 'ascend'}), sortrows(repeats, [-1, 2]));
    assert_equal(sortrows(keel.Array(repeats), 'descend'), flipud(sortrows(repeats)));
    [values, places] = maxk(keel.Array([3, NaN, 7, -Inf, 7]), 9);
    assert_equal([values; places], [7, 7, 3, -Inf, NaN; 3, 5, 1, 4, 2]);
    assert_equal(mink(keel.Array(ties), 2, 2), [1, 2; 2, 2; -1, 0]);
    assert_each_as_host({@(a) quantile(a(:), [0.1, 0.9]), @(a) prctile(a(:)', [10; 90]), @(a) repelem(a, 2, [1, 0]), @(a) repelem(a(1, :), 3), ...
                         @(a) mat2cell(a, [2, 4], [1, 1]){2, 2}, @(a) accumarray({a(:, 1), a(:, 2) + 1}, a(:, 1))}, {repeats}, 4);
    assert_equal(cumsum(keel.Array([1, NaN, 3]), 'reverse', 'omitnan'), [4, 3, 3]);
    assert_equal(histcounts(keel.Array(ties), 0:3), [1, 2, 5]);

    subscripts = [1, 2; 3, 1; 1, 2; 2, 2; 3, 1];
    assert_each_as_host({@(s, v) accumarray(s, v), @(s, v) accumarray(s(:, 1), 1), @(s, v) accumarray(s(:, 2), v, [], @max), ...
                         @(s, v) sub2ind([3, 4], s(:, 1), s(:, 2)), ...
                         @(s, v) linspace(v(1), 2, 7), @(s, v) v(2):0.5:9}, {subscripts, [2; 4; -1; 3; 5]}, 2);
    [last, total] = deal(keel.Array(4), 0);
    for i = 1:last
        total = total + i;
    end
    assert(total == 10 && isequal(row(2:last), row(2:4)) && isa(last:9, 'keel.Array') && isa(0:last:9, 'keel.Array'));
    assert_equal(accumarray(keel.Array([1; 3; 1; 3]), [2; NaN; -1; 5], [4, 1], @min, 9), [-1; 9; 5; 9]);
    assert_each_as_host({@(a) ind2sub([2, 3, 4], a), @(a) meshgrid(a), @(a) meshgrid(a, 1:2), @(a) ndgrid(a, 1:2, 4:5), @(a) meshgrid(1:2, a, 1:4)}, {[7, 24, 1]}, 0, 2);
    assert_error(@() sub2ind([2, 2], keel.Array(3), 1), 'keel:invalid_argument', 'from 1 to 2');

    for shape = {'full', 'same', 'valid'}
        s = shape{1};
        assert_each_as_host({@(a, r) conv2(a, [1, 2; 3, 4], s), @(a, r) conv2(a, a(1:3, 1:3), s), @(a, r) conv2(1:3, [1, -1], a, s), ...
                             @(a, r) conv(r, r(1:4)', s), @(a, r) convn(cat(3, a, -a), ones(2, 3, 2), s), @(a, r) filter2([1, 2; 3, 4], a, s)}, {square, row}, 64);
    end
    assert_each_as_host({@(a) filter([1, 2, 3], 2, a), @(a) filter(1, [1, -0.5], a, [], 2), @(a) filter([1, 1], [1, 0.3], single(a(:)'))}, {cube}, 16);
    assert_each_as_host({@(a) filter([1, 2], [1, 0.5, 0.1], a), @(a) filter([1, 2], [1, 0.5, 0.1], a(:), [1; 2]), ...
                         @(a) filter([1, 2, 1], 1, a * 1i, ones(2, 4), 2)}, {square}, 16, 2);

    [x, q] = deal([0, 1, 1.5, 4], [-1, 0, 0.2, 1.25; 1.5, 3.9, 4, NaN]);
    for method = {'linear', 'nearest', 'previous', 'next'}
        m = method{1};
        assert_each_as_host({@(v, q) interp1(x, v(:, 1), q, m, NaN)}, {square, q}, 16);
        % MATLAB sorts the points first. Octave does not, so its 'previous' is the one before in the list.
        assert_equal(interp1(fliplr(x), keel.Array(flipud(square)), q(1, :), m, 7), interp1(x, square, q(1, :), m, 7), 16);
    end
    assert_each_as_host({@(v, q) interp1(v(1, :), q(2, 1:3)), @(v, q) interp1(x, v(:, 2), q(1, :), 'linear', 'extrap'), @(v, q) interp2(v, 1), ...
                         @(v, q) interp2(v, q(:, 1:3) + 1, q(:, 1:3) / 2 + 2, 'linear', 0), @(v, q) interp2(0:2:8, x, v, [0.5, 7], [0.2; 3; 4]), ...
                         @(v, q) interp2(v, [1.2, 4.7], [3.6, 1], '*nearest')}, {square, q}, 64);
    [X, Y, Z] = meshgrid(1:5, 2:2:8, [0, 1, 3]);
    [u, v, w] = deal(1 + 4 * rand(2, 3), 2 + 2 * rand(2, 3), 1 + 2 * rand(2, 3));
    assert_each_as_host({@(a) interp3(X, Y, Z, a, u, v, w), @(a) interp3(a, u, v, w), @(a) interpn(a, v, u, w)}, {cube}, 64);
    assert_equal(interp2(keel.Array(X(:, :, 1) .^ 2), u, v, 'cubic'), u .^ 2, 64);

    assert_equal([iqr(keel.Array([0.5; -6; 0.25])), trace(keel.Array([])), zscore(keel.Array(uint8([1, 2, 3])))], [4.875, 0, -1, 0, 1]);

    keel.rng(5);
    [first, state] = deal(rand(100, 50, 'like', single(A)), keel.rng());
    [normal, whole] = deal(randn(1, 5000, 'like', A), randi([-2, 2], 5000, 1, 'like', int8(A)));
    keel.rng(state);
    assert_equal(keel.randn(1, 5000), gather(normal));
    keel.rng(5);
    assert_equal(keel.rand(100, 50, 'single'), gather(first));
    assert(gather([mean(first(:)), std(normal), mean(normal)]), single([0.5, 1, 0]), 0.05);
    assert_equal(unique(whole), int8(-2:2)');
    frames = keel.Pipeline(@(x) x + rand(2, 'like', x), zeros(2));
    assert(nnz(run(frames, zeros(2)) == run(frames, zeros(2))), 0);
    assert_equal([eye(2, 3, 'like', A), nan(2, 1, 'like', A), Inf(2, 1, 'like', A), true(2, 1, 'like', A > 0)], [eye(2, 3), [NaN, Inf, 1] .* [1; 1]]);
end
