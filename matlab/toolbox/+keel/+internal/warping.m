function lowered = warping(chosen)
    % The options of a warp as the gateway takes them.
    padding = keel.internal.padding(chosen.Padding);
    lowered = [keel.internal.interpolation(chosen.Method), padding(1), 0, padding(2)];
end
