function levels = project(I, track, varargin)
    % keel.image.project  The profile along the line [X0 Y0 X1 Y1], as a column with a sample for each pixel.
    %   'Width' is how many pixels are averaged across the line, and is 1 by default. With a 'Pose', the line is in the part's coordinates.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     levels = keel.image.project(I, [8 24 56 24], 'Width', 9);
    %
    %   See also keel.image.edgesAlong.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Width', 1, 'Pose', []);
    [pose, origin] = keel.internal.poseFromZero(chosen.Pose);
    ends = num2cell(keel.internal.row('The line', track, 4) - origin);
    levels = reshape(keel.internal.onImage('keel_image_project', I, ends{:}, keel.internal.counts('Width', chosen.Width, 1, 1), pose), [], 1);
end
