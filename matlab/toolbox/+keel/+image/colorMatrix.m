function J = colorMatrix(I, matrix, varargin)
    % keel.image.colorMatrix  Multiplies each pixel's column of channels by a matrix.
    %   The matrix has a row for each channel of the result, and may have a last column of offsets. 'Class' is the result's class.
    %
    %   Example:
    %     RGB = keel.Array(uint8(255 * rand(48, 64, 3)));
    %     balanced = keel.image.colorMatrix(RGB, diag([1.2 1 1.6]));
    %
    %   See also keel.image.convertColor.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Class', '');
    matrix = keel.internal.numbers('The matrix', matrix);
    J = keel.internal.onImage('keel_image_color_matrix', I, matrix(:, :).', keel.internal.resultType(chosen.Class));
end
