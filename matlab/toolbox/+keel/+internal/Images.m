classdef Images
    % The Image Processing Toolbox's functions, with its defaults. They take any class, and stacks of images.

    methods
        function J = imerode(varargin), J = morphology('imerode', varargin); end
        function J = imdilate(varargin), J = morphology('imdilate', varargin); end
        function J = imopen(varargin), J = morphology('imopen', varargin); end
        function J = imclose(varargin), J = morphology('imclose', varargin); end
        function J = imtophat(varargin), J = morphology('imtophat', varargin); end
        function J = imbothat(varargin), J = morphology('imbothat', varargin); end
        function J = imfilter(varargin), J = keel.internal.orOnHost('imfilter', @keel.internal.filtered, varargin); end
        function J = imrotate(varargin), J = keel.internal.orOnHost('imrotate', @keel.internal.rotated, varargin); end
        function J = imresize(varargin), J = keel.internal.orOnHost('imresize', @keel.internal.resized, varargin); end
        function J = imgaussfilt(I, varargin), J = smoothed(I, 2, varargin); end
        function J = imgaussfilt3(I, varargin), J = smoothed(I, 3, varargin); end
        function J = im2double(I, varargin), J = rescaled(I, 'double', varargin); end
        function J = im2single(I, varargin), J = rescaled(I, 'single', varargin); end
        function J = im2uint8(I, varargin), J = rescaled(I, 'uint8', varargin); end
        function J = im2uint16(I, varargin), J = rescaled(I, 'uint16', varargin); end
        function J = im2int16(I, varargin), J = rescaled(I, 'int16', varargin); end

        function J = imcomplement(I)
            if islogical(I)
                J = ~I;
            elseif isfloat(I)
                J = 1 - I;
            else
                J = (intmax(underlyingType(I)) + intmin(underlyingType(I))) - I;
            end
        end

        function J = imabsdiff(I, K, varargin)
            if nargin > 2 || ~isequal(size(I), size(K)) || ~strcmp(keel.internal.classOf(I), keel.internal.classOf(K)) || ~isreal(I) || ~isreal(K) || islogical(I)
                keel.internal.unsupported('imabsdiff of anything but two real, numeric images of one size and class');
            end
            J = keel.where(I > K, I - K, K - I);
        end

        function J = medfilt2(I, varargin)
            [sides, padding] = deal([3, 3], 0);
            for each = varargin
                if keel.internal.isText(each{1})
                    paddings = {0, 'symmetric', 'replicate', double(strcmp(keel.internal.classOf(I), 'double'))};
                    padding = paddings{keel.internal.choose('The padding', each{1}, {'zeros', 'symmetric', 'replicate', 'indexed'})};
                elseif numel(each{1}) == 2 && ~islogical(each{1})
                    sides = keel.internal.counts('The size of the window', each{1}, 1);
                else
                    keel.internal.unsupported('medfilt2 with a mask, or a number for its padding');
                end
            end
            I = keel.Array(I);
            if sides(1) == sides(2) && mod(sides(1), 2) && sides(1) <= 31
                J = keel.internal.byPlanes('keel_image_median', I, sides(1), keel.internal.padding(padding));
            else
                J = medianOfShifts(I, sides, padding);
            end
        end

        function [J, view] = imwarp(I, varargin)
            [J, view] = keel.internal.warpedByTransform(keel.Array(I), nargout > 1, varargin{:});
        end

        function J = rgb2gray(I)
            if size(I, 3) ~= 3
                keel.internal.unsupported('rgb2gray of anything but red, green and blue along the third dimension');
            end
            rest = repmat({':'}, 1, ndims(I) - 3);
            plane = @(k) keel.internal.asFloat(keel.internal.make('subsref', I, ':', ':', k, rest{:}));
            J = keel.internal.inClassOf(I, 0.298936021293775 * plane(1) + 0.587043074451121 * plane(2) + 0.114020904255103 * plane(3));
        end

        function [counts, levels] = imhist(I, count)
            if nargin < 2
                count = 256 - 254 * islogical(I);
            elseif ~isscalar(count)
                keel.internal.unsupported('imhist of an indexed image');
            end
            if nargout == 0
                imhist(gather(I), gather(count));
                return
            end
            [count, range] = deal(keel.internal.counts('The number of bins', count, 1), rangeOf(keel.internal.classOf(I)));
            bins = int32(min(max(round((double(keel.Array(I)) - range(1)) * ((count - 1) / diff(range))), 0), count - 1));
            counts = double(keel.internal.make('keel_image_histogram', {bins, [numel(bins), 1]}, [count, 0, count]));
            levels = keel.Array(linspace(range(1), range(2), count)');
        end

        function [level, effectiveness] = graythresh(I, varargin)
            % Only the 256 counts come to the host.
            if nargin > 1
                keel.internal.unsupported('graythresh with a method');
            end
            shares = gather(imhist(im2uint8(I)));
            shares = shares / sum(shares);
            [below, moments] = deal(cumsum(shares), cumsum(shares .* (1:256)'));
            between = (moments(end) * below - moments) .^ 2 ./ (below .* (1 - below));
            between(below < eps | below > 1 - 256 * eps) = NaN;
            [level, effectiveness] = deal(0);
            if any(between > 0)
                level = (mean(find(between == max(between))) - 1) / 255;
                effectiveness = max(between) / (sum(shares .* (1:256)' .^ 2) - moments(end) ^ 2);
            end
        end

        function BW = imbinarize(I, level, varargin)
            if nargin > 2 || (nargin > 1 && keel.internal.isText(level) && ~strcmpi(level, 'global'))
                keel.internal.unsupported('imbinarize with ''adaptive''; keel.image.adaptiveThreshold is like it');
            elseif nargin < 2 || keel.internal.isText(level)
                level = graythresh(I);
            end
            range = rangeOf(keel.internal.classOf(I));
            BW = I > range(1) + diff(range) * level;
        end

        function [L, count] = bwlabel(BW, varargin)
            if ~ismatrix(BW) || (nargin > 1 && ~any(gather(varargin{1}) == [4, 8]))
                keel.internal.unsupported('bwlabel of a stack, or with a connectivity other than 4 and 8');
            end
            [L, count] = deal(keel.zeros(size(BW)), 0);
            if ~isempty(BW)
                L = double(keel.image.label(BW, varargin{:}));
            end
            if nargout > 1 && ~isempty(BW)
                count = gather(max(L, [], 'all'));
            end
        end
    end
end

function J = morphology(name, inputs)
    J = keel.internal.orOnHost(name, @(varargin) keel.internal.morphed(name, varargin{:}), inputs);
end

function range = rangeOf(name)
    % The values of black and white.
    range = [0, 1];
    if ~any(strcmp(name, {'logical', 'single', 'double'}))
        range = double([intmin(name), intmax(name)]);
    end
end

function J = rescaled(I, name, given)
    own = underlyingType(I);
    if ~isempty(given) || ~any(strcmp(own, {'logical', 'uint8', 'uint16', 'int16', 'single', 'double'}))
        keel.internal.unsupported(['im2', name, ' of an indexed image, or of ', own]);
    end
    [from, to] = deal(rangeOf(own), rangeOf(name));
    if isequal(from, to)
        J = cast(I, name);
    elseif isequal(to, [0, 1])
        J = (cast(I, name) - from(1)) / diff(from);
    else
        J = cast(max(round((double(I) - from(1)) * (diff(to) / diff(from))), 0) + to(1), name);
    end
end

function J = smoothed(I, rank, given)
    sigmas = 0.5;
    if ~isempty(given) && ~keel.internal.isText(given{1})
        [sigmas, given] = deal(reshape(keel.internal.numbers('Sigma', given{1}, [1, rank]), 1, []), given(2:end));
    end
    chosen = keel.internal.options(given, 'FilterSize', 2 * ceil(2 * sigmas) + 1, 'Padding', 'replicate', 'FilterDomain', 'auto');
    [sigmas, sides] = deal(sigmas .* ones(1, rank), keel.internal.counts('FilterSize', chosen.FilterSize, 1, [1, rank]) .* ones(1, rank));
    if ~all(sigmas > 0 & isfinite(sigmas)) || ~all(mod(sides, 2))
        error('keel:invalid_argument', 'Sigma must be positive, and FilterSize odd.');
    end
    padding = keel.internal.padMode(chosen.Padding);
    [J, lengths] = deal(keel.Array(I), [size(I), ones(1, rank - ndims(I))]);
    type = keel.internal.typeNamed('single') + strcmp(underlyingType(J), 'double');
    for axis = 1:rank
        weights = exp(-((1:sides(axis)) - (sides(axis) + 1) / 2) .^ 2 / (2 * sigmas(axis) ^ 2));
        J = keel.internal.make('keel_correlate_axis', {J, lengths}, weights / sum(weights), axis - 1, [padding, type + 2 * ~isreal(J)]);
    end
    J = keel.internal.inClassOf(I, J);
end

function J = medianOfShifts(I, sides, padding)
    % For the windows that the library's filter does not take. It needs a copy of the image for each cell of the window.
    padded = keel.internal.paddedUnevenly(I, floor((sides - 1) / 2), floor(sides / 2), padding);
    [down, across] = ndgrid(0:sides(1) - 1, 0:sides(2) - 1);
    shifted = @(y, x) reshape(keel.Array(keel.internal.make('subsref', padded, y + (1:size(I, 1)), x + (1:size(I, 2)), ':')), 1, []);
    rows = arrayfun(shifted, down, across, 'UniformOutput', false);
    J = median(keel.internal.asFloat(vertcat(rows{:})), 1);
    if isinteger(I) || islogical(I)
        J = fix(J);
    end
    J = reshape(keel.internal.inClassOf(I, J), size(I));
end
