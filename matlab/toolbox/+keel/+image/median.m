function J = median(I, side, varargin)
    % keel.image.median  The median of a square round each pixel, as medfilt2 gives.
    %   SIDE is odd, up to 31, and by default 3. I may be logical. 'Padding' is as for keel.image.filter.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     clean = keel.image.median(I, 3);
    narginchk(1, Inf);
    if nargin < 2
        side = 3;
    end
    chosen = keel.internal.options(varargin, 'Padding', 'replicate');
    side = keel.internal.counts('The side', side, 1, 1);
    J = keel.internal.onImage('keel_image_median', I, side, keel.internal.padding(chosen.Padding));
end
