function operators()
    [column, row, pages] = deal(single([1; -2; 3.5]), [4, 0, -1, 2], reshape(uint8([3, 200]), 1, 1, 2));
    assert_as_host(@(c, r, p) (c + r) .* p - 1, {column, row, pages});
    assert_as_host(@(c) [2 * c, c * 2, c / 4, 4 \ c, c .\ 3, +c, -c, c + c(2) ^ 2], {column});
    assert_as_host(@(c) (c + row) ./ [1; 2; 4], {column});
    assert_as_host(@(c, r) c > 0 & r ~= 0 | ~(c < 2), {column, row});
    assert_as_host(@(a) a + ones(0, 3), {ones(1, 3)});
    assert_as_host(@(a, b) a + b, {ones(2, 3), ones(3, 2)});
    assert_as_host(@(a, b) a + b, {int8(1:2), int16(1:2)});
    assert_as_host(@(a, b) a < b, {intmax('int64') - int64(0:1), uint64(2)^63 - uint64([0; 2])});
    assert_as_host(@(a) a == 0.1, {single([0.1, 0.2])});
    assert_as_host(@(a) a & 1, {[1, NaN]});
    assert_as_host(@(a) logical(a), {[1, NaN]});
    assert_as_host(@(a, b) a .^ b, {int8([2; -2; 1; -1; 3]), int8([-1, -2, 7])});
    assert_as_host(@(a) [2 .^ a, 10 .^ a], {0:15});
    assert_as_host(@(a) [cast(a, 'uint8'), cast(a, 'like', uint8(1))], {[-1, 2.5, 300]});

    % A new value of a number compiles nothing.
    A = keel.Array(row);
    assert_equal(A * 2, row * 2);
    before = keel.counter('compilations');
    assert_equal(A * 3.25, row * 3.25);
    assert(keel.counter('compilations'), before);

    % One logical value is the host's, so that control flow sees it.
    steps = 0;
    while any(A > 0) && A(1) > 0
        [A, steps] = deal(A - 1, steps + 1);
    end
    assert(steps, 4);
    assert(isequal(A, row - 4, keel.Array(single(row - 4))) && ~isequal(A, row) && ~isequal(A, A') && ~isequal(A, {}));

    for action = {@(x) 2 ^ diag(x), @sparse, @(x) round(x, 2), @(x) asin(x), @(x) mod(complex(x), 2), ...
                  @(x) int8(complex(x)), @(x) reshape(x, [ones(1, 8), 4])}
        assert_error(@() action{1}(A), 'keel:unsupported', 'gather');
    end
    assert_error(@() A + 'a', 'keel:invalid_argument', 'not char');
    assert_error(@() A + {1, 2}, 'keel:invalid_argument', 'not cell');
end
