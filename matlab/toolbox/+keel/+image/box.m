function J = box(I, sides, varargin)
    % keel.image.box  The mean of a rectangle round each pixel, as imboxfilt gives.
    %   SIDES is one odd number, or [height width]. 'Padding' and 'Class' are as for keel.image.filter.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     smooth = keel.image.box(I, [3 9]);
    %
    %   See also keel.image.filter.
    narginchk(2, Inf);
    sides = keel.internal.sides('The size', sides);
    if ~all(mod(sides, 2))
        error('keel:invalid_argument', 'The sides must be odd; for others, use keel.image.separable.');
    end
    J = keel.internal.onImage('keel_image_box', I, sides(2), sides(1), keel.internal.filtering(varargin));
end
