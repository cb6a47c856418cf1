function varargout = make(varargin)
    % The arrays that the gateway makes from these arguments.
    [varargout{1:max(nargout, 1)}] = keel_gateway(varargin);
    for i = 1:numel(varargout)
        varargout{i} = keel.Array.of(varargout{i});
    end
end
