function BW = adaptiveThreshold(I, side, varargin)
    % keel.image.adaptiveThreshold  True where a pixel is above the mean of a square round it.
    %   SIDE is odd. 'Offset' is taken from the mean first. 'Method' is 'mean' or 'gaussian'.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     BW = keel.image.adaptiveThreshold(I, 15, 'Offset', -5);
    %
    %   See also keel.image.otsu.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Offset', 0, 'Method', 'mean');
    method = keel.internal.choose('Method', chosen.Method, {'mean', 'gaussian'}) - 1;
    BW = keel.internal.onImage('keel_image_threshold_adaptive', I, method, keel.internal.counts('The side', side, 1, 1), ...
                               keel.internal.numbers('Offset', chosen.Offset, 1), [0, 0, keel.internal.typeNamed('logical')]);
end
