function RGB = demosaic(I, pattern, varargin)
    % keel.image.demosaic  Makes a colour image from a Bayer mosaic.
    %   PATTERN is 'rggb', 'grbg', 'gbrg' or 'bggr'. 'Method' is 'malvar', which is the default and that of MATLAB's
    %   demosaic, or 'bilinear'.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     RGB = keel.image.demosaic(I, 'rggb');
    narginchk(2, Inf);
    chosen = keel.internal.options(varargin, 'Method', 'malvar');
    RGB = keel.internal.onImage('keel_image_demosaic', I, keel.internal.choose('The pattern', pattern, {'rggb', 'grbg', 'gbrg', 'bggr'}), ...
                                keel.internal.choose('Method', chosen.Method, {'bilinear', 'malvar'}) - 1);
end
