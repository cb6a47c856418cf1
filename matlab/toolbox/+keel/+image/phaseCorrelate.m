function pose = phaseCorrelate(I, reference)
    % keel.image.phaseCorrelate  Measures an image's shift from a reference, as the pose [X Y 0 SCORE].
    %   keel.image.align(I, POSE, [1 1], size(I)) then lies on the reference.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     pose = keel.image.phaseCorrelate(circshift(I, [2 5]), I);
    %
    %   See also keel.image.align.
    narginchk(2, 2);
    pose = reshape(keel.internal.onImage('keel_image_phase_correlate', I, keel.internal.checkedImage(reference)), 1, []);
end
