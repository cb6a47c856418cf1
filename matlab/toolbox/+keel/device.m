function about = device(name)
    % keel.device  Describes the device that Keel uses, or chooses another.
    %   D = keel.device() gives a struct with its Id, Name, TotalMemory and limits.
    %   keel.device(NAME) chooses 'cpu', 'cuda:0', 'cuda:1' and so on. A number is as for gpuDevice: 1 is 'cuda:0'.
    %   On 'isolated:cuda:0' a kernel that faults loses the arrays on the device, and MATLAB needs no restart.
    %   No variable is ever reset, so while any is on the old device the change is refused.
    %
    %   The default is the KEEL_DEVICE variable, then gpuDevice's GPU if the Parallel Computing Toolbox is in use
    %   already, then the first GPU, then cpu.
    %
    %   Example:
    %     d = keel.device();
    %     disp(d.Name)
    %
    %   See also keel.info.
    if nargin > 0
        if isnumeric(name)
            name = sprintf('cuda:%d', keel.internal.counts('A GPU''s number', name, 1, 1) - 1);
        end
        keel_gateway('select_device', keel.internal.text('The device', name));
    end
    if nargin == 0 || nargout > 0
        about = keel_gateway('device');
    end
end
