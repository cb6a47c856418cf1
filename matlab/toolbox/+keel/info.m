function about = info()
    % keel.info  Keel's version, and the devices that it can use.
    %   keel.info prints them. S = keel.info() gives a struct with Version, Devices, and Selected, the Id of the
    %   device in use.
    %
    %   Example:
    %     keel.info
    %
    %   See also keel.device.
    number = keel_gateway('version');
    devices = keel_gateway('devices');
    selected = keel.device();
    found = struct('Version', sprintf('%d.%d.%d', mod(floor(number ./ [1e6, 1e3, 1]), 1e3)), ...
                   'Devices', [devices{:}], 'Selected', selected.Id);
    if nargout > 0
        about = found;
        return
    end
    fprintf('Keel %s\n', found.Version);
    marks = ' *';
    for each = found.Devices
        fprintf('%c %-8s %s, %.1f GiB\n', marks(1 + strcmp(each.Id, strrep(found.Selected, 'isolated:', ''))), each.Id, each.Name, each.TotalMemory / 2^30);
    end
end
