function J = resize(I, sides, varargin)
    % keel.image.resize  Resizes by a factor, or to [height width].
    %   'Method' is 'linear', 'nearest', 'cubic' or 'area'. Only 'area' smooths as it shrinks.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     half = keel.image.resize(I, 0.5, 'Method', 'area');
    %
    %   See also keel.image.warp.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Method', 'linear');
    if isscalar(sides)
        sides = ceil(keel.internal.numbers('The factor', sides) * [size(I, 1), size(I, 2)]);
    end
    sides = keel.internal.sides('The size', sides);
    J = keel.internal.onImage('keel_image_resize', I, sides(2), sides(1), keel.internal.interpolation(chosen.Method));
end
