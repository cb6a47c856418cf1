function J = gaussian(I, sigma, varargin)
    % keel.image.gaussian  Blurs with a Gaussian, as imgaussfilt does.
    %   SIGMA is one number, or [down across]. 'FilterSize' is odd, and by default 2 * ceil(2 * SIGMA) + 1.
    %   'Padding' and 'Class' are as for keel.image.filter.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     smooth = keel.image.gaussian(I, 1.5);
    %
    %   See also keel.image.filter.
    narginchk(2, Inf);
    sigma = reshape(keel.internal.numbers('Sigma', sigma, 1:2), 1, []) .* [1, 1];
    if ~all(sigma > 0 & isfinite(sigma))
        error('keel:invalid_argument', 'Sigma must be positive.');
    end
    [options, chosen] = keel.internal.filtering(varargin, 'FilterSize', 2 * ceil(2 * sigma) + 1);
    sides = keel.internal.sides('FilterSize', chosen.FilterSize);
    J = keel.internal.onImage('keel_image_gaussian', I, sides(2), sides(1), sigma(2), sigma(1), options);
end
