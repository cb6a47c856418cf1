function found = folders()
    % Where the headers and the library are: in the toolbox's archive, or in a checkout that has been built.
    found.Matlab = fileparts(fileparts(fileparts(fileparts(mfilename('fullpath')))));
    root = fileparts(found.Matlab);
    [found.Include, found.Library] = deal(fullfile(found.Matlab, 'include'), fullfile(found.Matlab, 'lib'));
    if ~isfolder(found.Include)
        [found.Include, found.Library] = deal(fullfile(root, 'include'), fullfile(root, 'target', 'release'));
    end
    names = {'libkeel.so.0', 'keel.lib'};
    if ~isfile(fullfile(found.Library, names{1 + ispc()}))
        error('keel:file', ['Keel''s library is not in %s. Use the toolbox''s archive, which has it, ' ...
                            'or on Linux run "make" in the checkout first.'], found.Library);
    end
end
