function images(file)
    % Against Octave and its image package, on a photograph. The operations themselves are tested in depth through C.
    if ~exist('bwlabel', 'file')
        pkg load image
    end
    RGB = imread(file);
    assert_equal(keel.load(file), RGB);
    RGB = RGB(101:193, 151:271, :);
    [I, F] = deal(RGB(:, :, 2), single(RGB(:, :, 2)) / 255);

    lopsided = [1, 2, 0, -1; 3, 1, 2, 0] / 8;
    for padding = {'replicate', 'symmetric', 7}
        assert_equal(keel.image.filter(RGB, lopsided, 'Padding', padding{1}), imfilter(RGB, lopsided, padding{1}), 1);
    end
    assert_equal(keel.image.filter(F, lopsided, 'Padding', 0), filter2(lopsided, F), 8);
    assert_equal(keel.image.filter(F, lopsided, 'Padding', 0, 'Convolve', true), conv2(F, lopsided, 'same'), 8);
    assert_equal(keel.image.separable(I, [1, 2], [3, 1, -1], 'Padding', 0, 'Class', 'single'), filter2([1; 2] * [3, 1, -1], single(I)));
    bell = @(sigma, radius) exp(-(-radius:radius) .^ 2 / (2 * sigma ^ 2)) / sum(exp(-(-radius:radius) .^ 2 / (2 * sigma ^ 2)));
    assert_equal(keel.image.gaussian(RGB, [1, 2]), imfilter(RGB, bell(1, 2)' * bell(2, 4), 'replicate'), 1);
    assert_equal(keel.image.box(I, [3, 7]), imfilter(I, ones(3, 7) / 21, 'replicate'), 1);
    [Gx, Gy] = keel.image.sobel(I);
    assert_equal([Gx, Gy], int16([imfilter(double(I), [1; 2; 1] * [-1, 0, 1], 'replicate'), imfilter(double(I), [-1; 0; 1] * [1, 2, 1], 'replicate')]));
    assert_equal(keel.image.median(I, 5, 'Padding', 0), medfilt2(I, [5, 5]));

    BW = I > 120;
    for mask = {true(3, 5), logical([1, 1, 0; 0, 1, 0; 0, 1, 1; 0, 0, 1])}
        assert_equal([keel.image.erode(I, mask{1}), keel.image.dilate(I, mask{1})], [imerode(I, mask{1}), imdilate(I, mask{1})]);
    end
    assert_equal([keel.image.open(BW, true(2)), keel.image.close(BW, true(2))], [imopen(BW, true(2)), imclose(BW, true(2))]);

    levels = uint16(4095 * rand(6, 4));
    pairs = double(reshape(levels', 2, []));
    bytes = uint8([mod(pairs(1, :), 256); floor(pairs(1, :) / 256) + 16 * mod(pairs(2, :), 16); floor(pairs(2, :) / 16)]);
    assert_equal(keel.image.unpack(bytes, 'Mono12p', [6, 4]), levels);
    colour = keel.image.demosaic(repmat(uint8([20, 200; 90, 20]), 4, 5), 'grbg');
    assert_equal(colour(3:6, 3:8, :), repmat(uint8(cat(3, 200, 20, 90)), 4, 6));
    assert_equal(keel.image.flatField(F, F / 2, ones(size(F), 'single'), 'Gain', 2), F ./ (1 - F / 2), 8);
    assert_equal(keel.image.convertColor(RGB, 'rgb', 'gray'), rgb2gray(RGB), 1);
    assert_equal(keel.image.convertColor(RGB, 'rgb', 'bgr'), flip(RGB, 3));
    assert_equal(keel.image.colorMatrix(RGB, [0, 1, 0, 5; 0, 0, 2, 0; 1, 0, 0, 0]), cat(3, I + 5, 2 * RGB(:, :, 3), RGB(:, :, 1)));
    table = single(rand(256, 3));
    assert_equal(keel.image.lookup(I, table), reshape(table(double(I) + 1, :), [size(I), 3]));
    assert_equal(keel.image.lookup(RGB, uint8(255:-1:0)), 255 - RGB);

    assert_equal(keel.image.resize(I, [186, 363], 'Method', 'nearest'), repelem(I, 2, 3));
    assert_equal(keel.image.resize(F(1:92, 1:120), 0.5, 'Method', 'area'), conv2(F, ones(2) / 4, 'valid')(1:2:end, 1:2:end), 8);
    [X, Y] = meshgrid(1:40, 1:30);
    T = [0.9, 0.2, -30; -0.1, 0.8, -20; 0.001, 0, 1];
    from = T \ [X(:), Y(:), ones(numel(X), 1)]';
    [U, V] = deal(reshape(from(1, :) ./ from(3, :), size(X)), reshape(from(2, :) ./ from(3, :), size(X)));
    expected = uint8(interp2(double(I), U, V));
    assert_equal([keel.image.warp(I, T, 'OutputSize', [30, 40]), keel.image.remap(I, U, V)], [expected, expected], 1);
    assert_equal(keel.image.warp(I, [0, 1, 0; 1, 0, 0], 'OutputSize', fliplr(size(I))), I');
    [J, box] = keel.image.letterbox(RGB, [99, 121], 'Mean', [0.1, 0.2, 0.3], 'Deviation', 0.5, 'Padding', 255);
    assert_equal(J, (single(padarray(RGB, [3, 0], 255)) / 255 - cat(3, 0.1, 0.2, 0.3)) / 0.5, 8);
    assert(box, [0.5, 3.5, 121, 93]);

    assert_equal(keel.Array(I) > keel.image.otsu(I), I > 255 * graythresh(I));
    assert_equal(size(keel.image.otsu(RGB)), [1, 1, 3]);
    means = imfilter(double(I), ones(7) / 49, 'replicate');
    assert_equal(keel.image.adaptiveThreshold(I, 7, 'Offset', 3), double(I) > round(means) - 3);
    assert_equal(keel.image.histogram(RGB), histc(double(reshape(RGB, [], 3)), 0:255));
    assert_equal(keel.image.histogram(I, 4, [0, 128]), histc(double(I(I < 128)), 0:32:96 + 32)(1:4));

    dots = false(150);
    dots(1:2:end, 1:2:end) = true;
    for mask = {BW, double(xor(BW, rand(size(BW)) < 0.1)), dots, false(3)}
        for connectivity = [4, 8]
            [L, count] = keel.image.label(mask{1}, connectivity);
            components = bwconncomp(mask{1} ~= 0, connectivity);
            assert(count, components.NumObjects);
            assert_equal(L, int32(labelmatrix(components)));
            found = keel.image.regions(mask{1}, connectivity);
            assert(size(found), [count, 1]);
            if count > 0 && count < 2000
                expected = regionprops(components, 'Area', 'Centroid', 'BoundingBox');
                assert([found.Area, found.Centroid, found.BoundingBox], [expected.Area, expected.Centroid, expected.BoundingBox], 1e-9);
            end
        end
    end

    [table, count] = keel.image.blobs(dots, 8, 10);
    assert({size(table), gather(count)}, {[10, 7], int32(75 ^ 2)});

    % Labels touch, one is in two parts, and none is 4. Masks of any one value are not label images.
    L = [1, 1, 2, 2, 0, 5; 1, 3, 3, 2, 0, 0; 0, 0, 3, 0, 0, 1];
    measures = @(found) [vertcat(found.Area), vertcat(found.Centroid), vertcat(found.BoundingBox)];
    for labels = {L, uint8(L), keel.Array(int32(L)), L(1, :), keel.image.label(eye(3), 4)}
        assert(measures(keel.image.regions(labels{1})), measures(regionprops(double(gather(labels{1})))), 1e-12);
    end
    for mask = {uint8(255 * (L > 0)), double(L > 0), L / 4, -L}
        assert(measures(keel.image.regions(mask{1})), measures(regionprops(L > 0)), 1e-12);
    end
    assert_error(@() keel.image.regions([1, 1e9]), 'keel:invalid_argument', 'I ~= 0');

    assert_error(@() keel.image.gaussian(rand(5), 1), 'keel:unsupported', 'use single(I)');
    assert_error(@() keel.image.gaussian(I, 1, 'Pading', 0), 'keel:invalid_argument', 'one of: Padding');
    assert_error(@() keel.image.box(I, 4), 'keel:invalid_argument', 'odd');
    assert_error(@() keel.image.median(I, 33), 'keel:invalid_argument', 'keel.image.median: size is 33');
    assert_error(@() keel.image.warp(I, zeros(2, 3)), 'keel:invalid_argument', 'singular');
    assert_error(@() keel.image.demosaic(I, 'rgbg'), 'keel:invalid_argument', 'one of: rggb');
end
