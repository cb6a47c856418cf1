function J = erode(I, mask)
    % keel.image.erode  Erodes, as imerode does: it takes the minimum under the mask.
    %   MASK is a matrix of zeros and ones, such as true(5). I may be logical. Pixels outside I are ignored.
    %
    %   Example:
    %     BW = keel.Array(rand(48, 64) > 0.7);
    %     thinner = keel.image.erode(BW, true(3));
    %
    %   See also keel.image.dilate, keel.image.open.
    narginchk(2, 2);
    J = keel.internal.onImage('keel_image_erode', I, keel.internal.window(mask, false).' ~= 0, []);
end
