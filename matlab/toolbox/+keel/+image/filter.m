function J = filter(I, weights, varargin)
    % keel.image.filter  Filters with a matrix of weights, as imfilter does.
    %   J = keel.image.filter(I, H) correlates each channel of I with H, which may have up to 961 weights. Options:
    %     'Padding'   'replicate', 'symmetric', 'reflect' (which does not repeat the edge), or a number
    %     'Class'     the result's class: 'uint8', 'uint16', 'int16' or 'single'; by default that of I
    %     'Convolve'  true flips H first, as a convolution does
    %
    %   Every keel.image function takes a keel.Array or a host array, of height x width, or height x width x 1 to 4, in
    %   any real class that the operation suits. The result is a keel.Array.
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
