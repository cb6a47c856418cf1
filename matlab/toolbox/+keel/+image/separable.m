function J = separable(I, column, row, varargin)
    % keel.image.separable  Filters down each column and along each row.
    %   J = keel.image.separable(I, COLUMN, ROW) is keel.image.filter(I, COLUMN(:) * ROW(:)'), with the same options, but
    %   faster. Each vector may have up to 511 weights.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     smooth = keel.image.separable(I, [1 2 1] / 4, [1 4 6 4 1] / 16);
    %
    %   See also keel.image.filter.
    narginchk(3, Inf);
    [options, chosen] = keel.internal.filtering(varargin, 'Convolve', false);
    J = keel.internal.onImage('keel_image_convolve_separable', I, keel.internal.window(row(:), chosen.Convolve), ...
                              keel.internal.window(column(:), chosen.Convolve), options);
end
