function poses = locate(I, pattern, varargin)
    % keel.image.locate  Finds a pattern at any rotation, whatever the light.
    %   Each row of POSES is [X Y ANGLE SCORE], from the best, or NaN if nothing more is found. X and Y are those of the
    %   pattern's centre, which is the origin of the part's coordinates. ANGLE is in radians, clockwise on the screen. Options:
    %     'Count'        the number of rows in POSES; 1 by default
    %     'Mask'         only its nonzero pixels of the pattern count
    %     'MinScore'     0.5 by default
    %     'MinDistance'  between two results; by default half of the pattern's shorter side
    %     'Angles'       [LOW HIGH]; by default all
    %     'Levels'       of the pyramid; by default as many as suit the pattern
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     pose = keel.image.locate(rot90(I), I(11:30, 21:40));
    %
    %   See also keel.image.align, keel.image.edgesAcross.
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Count', 1, 'Mask', [], 'MinScore', 0, 'MinDistance', 0, 'Angles', [0, 0], 'Levels', 0);
    limits = [keel.internal.counts('Levels', chosen.Levels, 0, 1), keel.internal.numbers('MinScore', chosen.MinScore, 1), ...
              keel.internal.numbers('MinDistance', chosen.MinDistance, 1), keel.internal.row('Angles', chosen.Angles, 2)];
    poses = keel.internal.onImage('keel_image_locate', I, keel.internal.checkedImage(pattern), ...
                                  keel.internal.counts('Count', chosen.Count, 1, 1), chosen.Mask, limits);
    poses = keel.internal.shifted(poses, 1:2, 1);
end
