function varargout = orOnHost(name, action, inputs)
    % For the functions that Octave has too. It takes more kinds of input than MathWorks documents, and
    % those go to the host, with a warning.
    try
        [varargout{1:max(nargout, 1)}] = action(inputs{:});
    catch failure
        if ~keel.internal.isOctave() || ~exist(name, 'file') || keel_gateway('is_recording') || ...
           (strncmp(failure.identifier, 'keel:', 5) && ~any(strcmp(failure.identifier, {'keel:unsupported', 'keel:invalid_argument'})))
            rethrow(failure);
        end
        try
            varargout = keel.internal.viaHost(name, inputs, nargout);
        catch
            rethrow(failure);
        end
    end
end
