function J = remap(I, X, Y, varargin)
    % keel.image.remap  Samples an image at any positions, as interp2(I, X, Y) does.
    %   X and Y are matrices of the result's size. 'Method' and 'Padding' are as for keel.image.warp.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     [X, Y] = meshgrid(1:64, 1:48);
    %     rippled = keel.image.remap(I, X + sin(Y / 3), Y);
    %
    %   See also keel.image.warp.
    narginchk(3, Inf);
    chosen = keel.internal.options(varargin, 'Method', 'linear', 'Padding', 0);
    maps = cellfun(@(map) keel.Array(arrayfun(@(v) single(v - 1), keel.Array(map))), {X, Y}, 'UniformOutput', false);
    J = keel.internal.onImage('keel_image_remap', I, maps{:}, keel.internal.warping(chosen));
end
