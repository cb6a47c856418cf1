function J = convertColor(I, from, to)
    % keel.image.convertColor  Converts between 'gray', 'rgb', 'bgr', 'rgba', 'bgra', 'hsv' and 'lab'.
    %   Gray is 0.299 R + 0.587 G + 0.114 B. A new alpha is opaque. HSV and Lab have OpenCV's ranges, so a hue is
    %   in degrees for single, and in units of 2 degrees for uint8.
    %
    %   Example:
    %     RGB = keel.Array(uint8(255 * rand(48, 64, 3)));
    %     gray = keel.image.convertColor(RGB, 'rgb', 'gray');
    %
    %   See also keel.image.colorMatrix.
    narginchk(3, 3);
    formats = {'rgb', 'bgr', 'rgba', 'bgra', 'gray', 'hsv', 'lab'};
    J = keel.internal.onImage('keel_image_convert_color', I, keel.internal.choose('FROM', from, formats) - 1, ...
                              keel.internal.choose('TO', to, formats) - 1);
end
