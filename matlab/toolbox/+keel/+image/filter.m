function J = filter(I, weights, varargin)
    % keel.image.filter  Filters with a matrix of weights, as imfilter does.
    %   J = keel.image.filter(I, H) correlates each channel of I with H, which may have up to 961 weights. Options:
    %     'Padding'   'replicate', 'symmetric', 'reflect' (which does not repeat the edge), or a number
    %     'Class'     the result's: 'uint8', 'uint16', 'int16' or 'single'; by default that of I
    %     'Convolve'  true turns H half round first
    %
    %   Every keel.image function takes a keel.Array or a host array, of height x width, or height x width x 3 or 4, in
    %   uint8, uint16 or single. The result is a keel.Array.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     sharp = keel.image.filter(I, [0 -1 0; -1 5 -1; 0 -1 0]);
    %
    %   See also keel.image.separable, keel.image.gaussian, keel.image.box.
    narginchk(2, Inf);
    [options, chosen] = keel.internal.filtering(varargin, 'Convolve', false);
    weights = keel.internal.window(weights, chosen.Convolve);
    J = keel.internal.onImage('keel_image_convolve', I, weights.', options);
end
