function copies(kind)
    % The host's memory does not peak above the input on the way up, nor above one more array on the way down.
    keel.Array(ones(4096, 1024));
    clear ans
    seeds = struct('real', 0.5, 'complex', 0.5 + 1i, 'single', single(2i), 'logical', true);
    x = resize(seeds.(kind), 2^15 / sizeof(seeds.(kind)), 2^13);
    x(end) = seeds.(kind);
    peak = @() getfield(getrusage(), 'maxrss') / 1024;
    on_device = 256 * strcmp(getenv('KEEL_DEVICE'), 'cpu');

    % A process inherits its parent's peak, which would hide any rise below it. Ballast lifts the use above it.
    ballast = ones(2^17, ceil(peak()));
    start = peak();
    A = keel.Array(x);
    up = peak() - start;
    y = gather(A);
    down = peak() - start - up;
    fprintf('%.0f MiB up, %.0f MiB down\n', up, down);
    assert(isequal(x, y) && up < on_device + 100 && down > 156 && down < 356);
    clear ballast
end
