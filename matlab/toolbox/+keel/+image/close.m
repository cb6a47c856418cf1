function J = close(I, mask)
    % keel.image.close  Dilates, then erodes, which fills small dark features.
    %
    %   Example:
    %     BW = keel.Array(rand(48, 64) > 0.7);
    %     filled = keel.image.close(BW, true(3));
    %
    %   See also keel.image.dilate, keel.image.open.
    narginchk(2, 2);
    J = keel.image.erode(keel.image.dilate(I, mask), mask);
end
