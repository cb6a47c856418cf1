function indexing()
    cube = reshape(single(1:60), 3, 4, 5);
    reads = {@(a) a(2, 3, 4), @(a) a(:, 2:end, end), @(a) a(end:-1:1, 1:2:end, :), @(a) a(:), @(a) a(:, :), @(a) a(2, :), ...
             @(a) a(end), @(a) a(end, end), @(a) a(7:5:50), @(a) a([3, 1; 60, 3]), @(a) a([3, 1, 1], :, [5, 2, 3]), ...
             @(a) a(a > 40), @(a) a([true, false, true], 2), @(a) a(:, :, 2, 1, 1), @(a) a([], :), @(a) a([]), ...
             @(a) a(a(1:3)), @(a) a(:, a(2, 1:2) - 1), @(a) a(:, a(1, :, 1) > 3), @(a) a(a > 100), @(a) a(int8(2), :), ...
             @(a) a(61), @(a) a(0), @(a) a(1.5), @(a) a(4, 1), @(a) a(1, 1, 1, 2), @(a) a(a + 1), @(a) a(a - 1), @(a) a(a / 2), ...
             @(a) a([a(:); 1] > 0), @(a) a([a(:); 0] > 58), @(a) a(true(1, 61))};
    cellfun(@(read) assert_as_host(read, {cube}), reads);
    for values = {5, 1:4, (1:4)', reshape(1:4, 1, 1, 4), [1, 2; 3, 4], zeros(0, 3)}
        reads = {@(a) a([1, 1]), @(a) a([1; 1]), @(a) a(ones(2)), @(a) a(zeros(1, 0)), @(a) a(:), @(a) a(:, :), @(a) a(true), ...
                 @(a) a(false), @(a) a(a > 2), @(a) a(a > 9), @(a) find(a > 2), @(a) find(a > 9), @(a) find(a, 2), @(a) nnz(a - 2)};
        cellfun(@(read) assert_as_host(read, values), reads);
    end
    assert_as_host(@find, {[0, 2, 0; 4, 0, 6]}, 0, 3);
    for values = {[true, false, true], int16([1, 2, 3]), [1i, 2, 3]}
        assert_as_host(@(a) [a([3, 1, 2, 2]), a(3:-1:2)], values);
    end

    rand('state', 1);
    for trial = 1:150
        subscripts = random_subscripts(size(cube), 0);
        assert_as_host(@(a) a(subscripts{:}), {cube});
    end
    A = keel.Array(cube);
    [largest, place] = A(:, 2, 1).max();
    assert(gather([largest, place, A(:, :, 2)(2, :)(3)]), single([6, 3, 20]));
    assert(evalc('A(2).disp()'), evalc('disp(A(2))'));
    assert_error(@() A{1}, 'keel:invalid_argument', 'braces');
    assert_error(@() A(2, 21), 'keel:invalid_argument', 'Subscript 2 reaches index 21, but the array ends there at 20');
end
