function J = open(I, mask)
    % keel.image.open  Erodes, then dilates, which removes small bright features.
    %
    %   Example:
    %     BW = keel.Array(rand(48, 64) > 0.7);
    %     tidy = keel.image.open(BW, true(3));
    %
    %   See also keel.image.erode, keel.image.close.
    narginchk(2, 2);
    J = keel.image.dilate(keel.image.erode(I, mask), mask);
end
