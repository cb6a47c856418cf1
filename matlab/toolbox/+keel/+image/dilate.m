function J = dilate(I, mask)
    % keel.image.dilate  Dilates, as imdilate does: it takes the maximum under the flipped mask.
    %   MASK is a matrix of zeros and ones, such as true(5). I may be logical. Pixels outside I are ignored.
    %
    %   Example:
    %     BW = keel.Array(rand(48, 64) > 0.7);
    %     thicker = keel.image.dilate(BW, [0 1 0; 1 1 1; 0 1 0]);
    %
    %   See also keel.image.erode, keel.image.close.
    narginchk(2, 2);
    J = keel.internal.onImage('keel_image_dilate', I, rot90(keel.internal.window(mask, false), 2).' ~= 0, []);
end
