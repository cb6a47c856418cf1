classdef Refusals
    % Common functions that keel.Array lacks. Without these, the host's own would fail with no word of what to do.

    methods
        function varargout = typecast(varargin), varargout = refuse('typecast'); end
        function varargout = sparse(varargin), varargout = refuse('sparse'); end
    end
end

function nothing = refuse(name)
    nothing = {};
    keel.internal.unsupported(name);
end
