function programs(folder)
    % Times gpuArray code on the toolbox. program_cases.py writes the inputs to FOLDER, and checks the results there.
    warning('off', 'keel:small_grid');
    input = @(name) keel.load(fullfile(folder, [name, '.npy']));
    [A, B] = deal(input('a'), input('b'));
    measure(folder, 'chain', @() sqrt(A .* A + 2 * A + 1));
    measure(folder, 'squares', @() sum((A(:) - B(:)) .^ 2));
    [C, D] = deal(double(reshape(A(1:4001 * 4001), 4001, [])), double(reshape(B(1:4001 * 4001), 4001, [])));
    measure(folder, 'odd_chain', @() sqrt(C .* C + 2 * C + 1));
    measure(folder, 'odd_squares', @() sum((C(:) - D(:)) .^ 2));
    measure(folder, 'heat_steps', @() heat_steps(reshape(A, 512, 512, 256), 10));
    for count = [2 ^ 10, 2 ^ 26]
        report(sprintf('assignment_%d', count), time_to_assign(count), 0);
    end
    mandelbrot();
    measure(folder, 'large_heat', @() gather(heat(reshape(A, 512, 512, 256))));
    measure(folder, 'large_richardson_lucy', @() gather(richardson_lucy(reshape(A, 512, 512, 256), reshape(B, 512, 512, 256))));

    whole = {'heat', @heat, {input('volume')}; 'richardson_lucy', @richardson_lucy, {input('stack'), input('psf')}
             'monte_carlo', @monte_carlo, {input('u'), input('v')}};
    for i = 1:size(whole, 1)
        [name, program, inputs] = whole{i, :};
        onHost = cellfun(@gather, inputs, 'UniformOutput', false);
        start = tic;
        expected = program(onHost{:});
        hostTime = toc(start);
        keel.save(fullfile(folder, [name, '_host.npy']), keel.Array(expected));
        measure(folder, name, @() gather(program(inputs{:})), hostTime);
    end
end

function measure(folder, name, action, hostTime)
    if nargin < 4
        hostTime = 0;
    end
    [time, result] = median_time(action);
    report([name, '_empty'], empty_call_time(), 0);
    keel.save(fullfile(folder, [name, '.npy']), keel.Array(result));
    report(name, time, hostTime);
end

function time = empty_call_time()
    % It shows the speed that the host's core had for a job, which changes on a shared machine.
    call = @() empty_mex();
    call();
    start = tic;
    for repeat = 1:500
        call();
    end
    time = toc(start) / 500;
end

function [time, result] = median_time(action)
    times = zeros(1, 12);
    for turn = 1:numel(times)
        result = []; %#ok<NASGU>
        keel.wait();
        start = tic;
        result = action();
        keel.wait();
        times(turn) = toc(start);
    end
    time = median(times(4:end));
end

function report(name, ours, peer)
    fprintf('{"name": "%s", "bytes": 0, "keel": %.9g, "peer": %.9g}\n', name, ours, peer);
end

function time = time_to_assign(count)
    A = keel.zeros(count / 4, 4, 'single');
    for turn = 1:3
        keel.wait();
        start = tic;
        for i = 1:200
            A(i, 1) = i;
        end
        keel.wait();
        time = toc(start) / 200;
    end
    assert(gather(sum(A(:))), single(sum(1:200)));
end

function mandelbrot()
    k = keel.Kernel(['__global__ void escape(double *counts, const double *re, const double *im, int limit, int n) {', ...
                     '  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0; if (i >= n) return;', ...
                     '  double a = re[i], b = im[i], x = a, y = b;', ...
                     '  for (; count < limit && x * x + y * y <= 4; count++) { double t = x * x - y * y + a; y = 2 * x * y + b; x = t; }', ...
                     '  counts[i] = count; }']);
    [re, im] = meshgrid(keel.Array(linspace(-2, 0.6, 4096)), keel.Array(linspace(-1.2, 1.2, 4096)));
    [k.ThreadBlockSize, k.GridSize, counts] = deal(256, numel(re) / 256, keel.zeros(size(re)));
    byHand = median_time(@() launched(k, counts, re, im));
    for each = {'mandelbrot', @escape; 'real_mandelbrot', @escape_in_reals}'
        [name, action] = each{:};
        [time, found] = median_time(@() arrayfun(action, re, im, 500));
        % Rounding differs, and changes the count of a few points at the edge of the set.
        assert(gather(mean(found(:) ~= counts(:))) < 1e-4);
        report(name, time, byHand);
    end
end

function counts = launched(k, counts, re, im)
    launchInPlace(k, counts, re, im, 500, numel(re));
end

function count = escape(a, b, limit)
    c = complex(a, b);
    z = c;
    count = 0;
    while count < limit && abs(z) <= 2
        z = z * z + c;
        count = count + 1;
    end
end

function count = escape_in_reals(a, b, limit)
    x = a;
    y = b;
    count = 0;
    while count < limit && x * x + y * y <= 4
        t = x * x - y * y + a;
        y = 2 * x * y + b;
        x = t;
        count = count + 1;
    end
end

function T = heat_steps(T, steps)
    [i, j, k] = deal(2:size(T, 1) - 1, 2:size(T, 2) - 1, 2:size(T, 3) - 1);
    for step = 1:steps
        T(i, j, k) = T(i, j, k) + 0.1 * (T(i - 1, j, k) + T(i + 1, j, k) + T(i, j - 1, k) + T(i, j + 1, k) + ...
                                         T(i, j, k - 1) + T(i, j, k + 1) - 6 * T(i, j, k));
    end
end

function out = heat(T)
    T(:, :, 1) = 100;
    [c, k] = deal(2:size(T, 1) - 1, 2:size(T, 3) - 1);
    history = zeros(1, 15, 'like', T);
    for step = 1:15
        laplacian = T(c - 1, c, k) + T(c + 1, c, k) + T(c, c - 1, k) + T(c, c + 1, k) + T(c, c, k - 1) + T(c, c, k + 1) - 6 * T(c, c, k);
        T(c, c, k) = T(c, c, k) + 0.1 * laplacian;
        T(:, :, end) = T(:, :, end - 1);
        history(step) = max(abs(laplacian(:)));
        if history(step) < 1e-3
            break
        end
    end
    out = [squeeze(mean(mean(T, 1), 2)); history(:)];
end

function out = richardson_lucy(data, psf)
    psf = psf / sum(psf(:));
    otf = fftn(ifftshift(psf));
    estimate = ones(size(data), 'like', data) * mean(data(:));
    for iteration = 1:8
        model = real(ifftn(fftn(estimate) .* otf));
        ratio = data ./ max(model, eps('single'));
        estimate = estimate .* real(ifftn(fftn(ratio) .* conj(otf)));
        estimate(estimate < 0) = 0;
    end
    out = max(estimate, [], 3);
end

function out = monte_carlo(u, v)
    [spot, strike, barrier, rate, vol, dt] = deal(100, 100, 130, 0.03, 0.25, 1 / size(u, 1));
    z = sqrt(-2 * log(u)) .* cos(2 * pi * v);
    z = [z, -z];
    S = spot * exp(cumsum((rate - vol ^ 2 / 2) * dt + vol * sqrt(dt) * z, 1));
    asian = exp(-rate) * max(mean(S, 1) - strike, 0);
    knockOut = exp(-rate) * max(S(end, :) - strike, 0) .* all(S < barrier, 1);
    losses = sort(spot - S(end, :));
    out = [mean(asian), std(asian) / sqrt(size(z, 2)), mean(knockOut), losses(ceil(0.95 * end)), median(S(end, :))];
end
