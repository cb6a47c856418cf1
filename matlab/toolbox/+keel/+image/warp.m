function J = warp(I, matrix, varargin)
    % keel.image.warp  Warps by an affine or perspective matrix.
    %   MATRIX is 2x3 or 3x3, and takes a pixel's [x; y; 1] in I to its place in J. The first pixel's centre is (1, 1). Options:
    %     'OutputSize'  [height width]; by default that of I
    %     'Method'      'linear', 'nearest' or 'cubic'
    %     'Padding'     as for keel.image.filter, but 0 by default
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     moved = keel.image.warp(I, [1 0 2.5; 0 1 -4]);
    %
    %   See also keel.image.remap.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'OutputSize', [size(I, 1), size(I, 2)], 'Method', 'linear', 'Padding', 0);
    matrix = keel.internal.numbers('The matrix', matrix);
    if isequal(size(matrix), [2, 3])
        matrix(3, :) = [0, 0, 1];
    elseif ~isequal(size(matrix), [3, 3])
        error('keel:invalid_argument', 'The matrix is %s, but must be 2x3 or 3x3.', keel.internal.sizeText(size(matrix)));
    end
    fromZero = [1, 0, -1; 0, 1, -1; 0, 0, 1] * matrix * [1, 0, 1; 0, 1, 1; 0, 0, 1];
    command = 'keel_image_warp_perspective';
    if isequal(fromZero(3, :), [0, 0, 1])
        [command, fromZero] = deal('keel_image_warp_affine', fromZero(1:2, :));
    end
    sides = keel.internal.sides('OutputSize', chosen.OutputSize);
    J = keel.internal.onImage(command, I, fromZero.', sides(2), sides(1), keel.internal.warping(chosen));
end
