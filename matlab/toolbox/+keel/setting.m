function value = setting(name, newValue)
    % keel.setting  Reads or changes one of the process's settings, such as 'memory_limit' or 'cache_dir'.
    %   TEXT = keel.setting(NAME) reads it. keel.setting(NAME, VALUE) overrides its KEEL_* variable; [] undoes that.
    %
    %   Example:
    %     keel.setting('memory_limit', '2GiB');
    %     keel.setting('memory_limit', []);
    narginchk(1, 2);
    name = keel.internal.text('The name', name);
    if nargin == 1
        value = keel_gateway('get_setting', name);
    elseif isnumeric(newValue)
        keel_gateway('set_setting', name, num2str(newValue, '%d'));
    else
        keel_gateway('set_setting', name, keel.internal.text('The value', newValue));
    end
end
