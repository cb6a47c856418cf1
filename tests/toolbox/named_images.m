function named_images()
    % The Image Processing Toolbox's names, against Octave's image package or a plain formula.
    pkg load image
    rand('state', 6);
    warning('error', 'keel:host_copy');
    [gray, stack] = deal(uint8(255 * rand(23, 18)), rand(13, 11, 3));
    [disc, even] = deal(strel('disk', 2, 0), [1, 1; 0, 1; 1, 0]);
    for picture = {gray, stack}
        assert_each_as_host({@(I) imfilter(I, magic(3) / 45), @(I) imfilter(I, [1, 2; 3, 4] / 11, 'replicate'), @(I) imfilter(I, [1, 2, 4] / 7, 'conv', 'circular'), ...
                             @(I) imfilter(I, magic(3) / 45, 'full'), @(I) imerode(I, disc), @(I) imdilate(I, even), @(I) imerode(I, even), ...
                             @(I) imopen(I, ones(4)), @(I) imclose(I, disc), @(I) imtophat(I, disc), @(I) imbothat(I, disc), @(I) imdilate(I > I(1), disc), ...
                             @(I) padarray(I, [1, 2]), @(I) padarray(I, [2, 1, 1], 'symmetric', 'post'), @(I) padarray(I, 1, 9, 'pre'), ...
                             @imcomplement, @(I) imabsdiff(I, I(end:-1:1, :, :)), @im2single, @im2double, @im2uint8, @im2uint16, @(I) imresize(double(I), 2), @(I) imresize(I, [29, 30], 'bilinear'), ...
                             @(I) imresize(I, 0.5), @(I) imresize(I, 3, 'nearest'), @(I) imrotate(I(:, :, 1), -90)}, picture, 1 + 63 * isfloat(picture{1}));
    end
    assert_each_as_host({@medfilt2, @(I) medfilt2(I, [5, 5], 'symmetric'), @(I) medfilt2(I, [1, 3]), @(I) medfilt2(double(I)), @imhist, ...
                         @(I) imhist(I > 99), @(I) rgb2gray(cat(3, I, I / 2, 255 - I))}, {gray}, 0);
    % MATLAB numbers regions down the columns, and Octave does not.
    for connectivity = [4, 8]
        [found, count] = bwlabel(keel.Array(gray > 140), connectivity);
        expected = bwlabel(gray > 140, connectivity);
        [~, expected] = ismember(expected, unique(nonzeros(expected), 'stable'));
        assert_equal([found(:); count], [expected(:); max(expected(:))]);
    end
    assert_equal(graythresh(keel.Array(gray)), graythresh(gray), 4);
    assert_equal(imbinarize(keel.Array(gray)), double(gray) > 255 * graythresh(gray));
    assert_equal(imbinarize(keel.Array(stack), 0.3), stack > 0.3);
    assert_each_as_host({@(V) imerode(V, ones(3, 1, 3)), @(V) imdilate(V, cat(3, [0, 1, 1], [1, 1, 0], [0, 0, 1]))}, {stack}, 0);
    assert_equal(im2int16(keel.Array([NaN, 1])), int16([-32768, 32767]));
    pages = rand(7, 6, 5);
    for action = {@medfilt2, @(I) imerode(I, even), @(I) imfilter(I, even), @(I) imresize(I, 2)}
        found = action{1}(keel.Array(pages));
        assert_equal(found(:, :, 5), action{1}(pages(:, :, 5)), 64);
    end

    assert_equal(imgaussfilt(keel.Array(stack), 1.2), imfilter(stack, fspecial('gaussian', 7, 1.2), 'replicate'), 64);
    assert_equal(imgaussfilt(keel.Array(gray), 1, 'FilterSize', 3, 'Padding', 0), imfilter(gray, fspecial('gaussian', 3, 1)), 1);
    bell = exp(-2 * (-1:1) .^ 2) / sum(exp(-2 * (-1:1) .^ 2));
    assert_equal(imgaussfilt3(keel.Array(stack)), convn(padarray(stack, [1, 1, 1], 'replicate'), bell .* bell' .* reshape(bell, 1, 1, 3), 'valid'), 64);

    % A ramp is a plane, which linear and cubic interpolation keep, so each pixel tells where it came from.
    [x, y] = meshgrid(1:20, 1:14);
    ramps = keel.Array(cat(3, x, y));
    turned = gather(imrotate(ramps, 30, 'bilinear'));
    assert(size(turned), [ceil(20 * sind(30) + 14 * cosd(30)), ceil(20 * cosd(30) + 14 * sind(30)), 2]);
    assert(squeeze(turned(12, 15, :))', [10.5, 7.5] + 2 * [cosd(30), sind(30)], 1e-12);
    assert([turned(1, 1), size(imrotate(ramps, 30, 'crop'))], [0, 14, 20, 2]);
    moved = struct('T', [1, 0, 0; 0, 1, 0; 2.25, -1, 1]);
    view = struct('ImageSize', [14, 20], 'XWorldLimits', [0.5, 20.5], 'YWorldLimits', [0.5, 14.5]);
    found = gather(imwarp(ramps, moved, 'cubic', 'OutputView', view, 'FillValues', -1));
    assert(found(3:10, 6:18, :), cat(3, x - 2.25, y + 1)(3:10, 6:18, :), 1e-12);
    assert([found(1, 2, 1), found(14, 9, 2)], [-1, -1]);
    assert_equal(imwarp(keel.Array(gray), affine2d([2, 0, 0; 0, 3, 0; 5, 5, 1]), 'nearest'), repelem(gray, 3, 2));

    % What only Octave's functions take goes to the host, and says so.
    assert_error(@() imerode(keel.Array(gray), strel('arbitrary', ones(3), magic(3))), 'keel:unsupported', 'flat');
    warning('off', 'keel:host_copy');
    assert_as_host(@(I) imerode(I, strel('arbitrary', ones(3), magic(3))), {gray});
end
