function edges = edgesAlong(I, track, count, minContrast, varargin)
    % keel.image.edgesAlong  The first COUNT edges that a line or an arc crosses, to a fraction of a pixel.
    %   TRACK is [X0 Y0 X1 Y1] for a line, or [X Y RADIUS START SWEEP] for an arc, in radians, clockwise on the screen.
    %   Each row of EDGES is [X Y CONTRAST DISTANCE], or NaN after the last. A falling edge has a negative contrast. Options:
    %     'Pose'      with it, TRACK is in the part's coordinates
    %     'Polarity'  'any', 'rising' or 'falling'
    %     'Width'     the pixels that are averaged across the scan; 5 by default
    %     'Sigma'     the deviation of the Gaussian that smooths along it; 1 by default
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     edges = keel.image.edgesAlong(I, [8 24 56 24], 10, 20);
    %
    %   See also keel.image.edgesAcross, keel.image.project.
    narginchk(4, Inf);
    edges = keel.internal.calipers('along', I, track, count, {}, minContrast, varargin);
end
