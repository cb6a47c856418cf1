classdef Handle < handle
    % Releases one of the gateway's handles when its last reference goes.

    properties (SetAccess = private, Transient)
        Id = uint64(0)
    end

    methods
        function obj = Handle(varargin)
            % Takes the handle that the gateway gives for these arguments.
            if nargin > 0
                obj.Id = keel_gateway(varargin{:});
            end
        end

        function delete(obj)
            % Octave may call this twice.
            id = obj.Id;
            obj.Id = uint64(0);
            if id ~= 0
                keel_gateway('release', id);
            end
        end
    end
end
