function mirror(varargin)
    % keel.mirror  Keeps a copy of arrays on the host, from which they come back after a fault.
    %   On an isolated device, a kernel's fault loses every other array. The copy lasts as long as the array, but
    %   launchInPlace makes it stale: call keel.mirror again.
    %
    %   Example:
    %     A = keel.Array(magic(4));
    %     keel.mirror(A);
    %
    %   See also keel.device.
    for k = 1:nargin
        if ~isa(varargin{k}, 'keel.Array')
            error('keel:invalid_argument', 'keel.mirror takes only keel.Array, but argument %d is %s.', k, class(varargin{k}));
        end
        keel_gateway('mirror', varargin{k});
    end
end
