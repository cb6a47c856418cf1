function post_install(package)
    % For Octave's pkg install: builds the gateway where it will stay. pkg load sets the path.
    before = path();
    restore = onCleanup(@() path(before));
    addpath(package.dir);
    keel_setup();
end
