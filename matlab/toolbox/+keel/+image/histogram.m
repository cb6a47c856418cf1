function counts = histogram(I, bins, limits)
    % keel.image.histogram  Counts an image's values, in a column for each channel.
    %   COUNTS = keel.image.histogram(I, BINS, [LOW HIGH]) divides that range evenly, and leaves other values out. By default
    %   uint8 and uint16 have a bin for each level, and single has 256 from 0 to 1.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     counts = gather(keel.image.histogram(I));
    narginchk(1, 3);
    if nargin < 2
        bins = 0;
    end
    if nargin < 3
        limits = [0, 0];
    end
    limits = keel.internal.numbers('The range', limits, 2);
    bins = keel.internal.counts('The bins', bins, nargin > 1, 1);
    counts = double(keel.internal.onImage('keel_image_histogram', I, [bins, limits(:)']));
    if size(I, 3) > 1 || isrow(counts)
        counts = counts.';
    end
end
