function mexWithNvcc(given)
    % What keel.mex does in the place of mexcuda: nvcc compiles each file against Keel's headers, and the host links them.
    options = keel.internal.mexOptions(given);
    nvcc = keel_gateway('nvcc');
    [folders, scratch] = deal(keel.internal.folders(), tempname());
    mkdir(scratch);
    cleaner = onCleanup(@() removeFolder(scratch));
    flags = [ownFlags(options, folders), options.Compile, architectures(nvcc, options)];
    compile = @(source, product, varargin) runNvcc(nvcc, options, [varargin, {source, '-o', product}]);
    if ~isempty(options.Folder) && ~isfolder(options.Folder)
        mkdir(options.Folder);
    end

    endings = {'.o', '.obj'};
    objects = cell(size(options.Sources));
    for i = 1:numel(options.Sources)
        [~, name] = fileparts(options.Sources{i});
        [objects{i}, step] = deal(fullfile(scratch, sprintf('%d%s', i, endings{1 + ispc()})), '-c');
        if strcmp(options.Product, 'c')
            objects{i} = fullfile(options.Folder, [name endings{1 + ispc()}]);
        elseif strcmp(options.Product, 'ptx')
            [objects{i}, step] = deal(fullfile(options.Folder, [name '.ptx']), '-ptx');
        end
        keel.internal.checkNotUtf16(options.Sources{i});
        compile(options.Sources{i}, objects{i}, step, '-DmexFunction=keel_mex_private_function', flags{:});
    end
    if ~strcmp(options.Product, 'mex')
        return
    end

    if options.IsDynamic
        given = [objects, options.Link(~cellfun(@isempty, regexp(options.Link, '\.o(bj)?$', 'once')))];
        objects{end + 1} = fullfile(scratch, ['device' endings{1 + ispc()}]);
        compile('-dlink', objects{end}, flags{:}, given{:}, ['-L"' libraryFolder(nvcc) '"']);
    end
    for name = [{'entry'}, repmat({'gpu_array'}, 1, ~options.UsesGpuArray)]
        objects{end + 1} = fullfile(scratch, [name{1} endings{1 + ispc()}]); %#ok<AGROW>
        own = ownFlags(options, folders);
        compile(fullfile(folders.Matlab, 'cuda', [name{1} '.cpp']), objects{end}, '-c', own{:});
    end
    link(nvcc, options, folders, objects);
end

function flags = ownFlags(options, folders)
    cuda = fullfile(folders.Matlab, 'cuda');
    includes = {fullfile(folders.Include, 'keel_cuda'), folders.Include, folders.Matlab};
    flags = {'-DMATLAB_MEX_FILE', sprintf('-DMX_HAS_INTERLEAVED_COMPLEX=%d', strcmp(options.Api, '-R2018a'))};
    if keel.internal.isOctave()
        includes = [includes, {fullfile(cuda, 'for_octave'), feval('__octave_config_info__', 'octincludedir')}];
    else
        includes{end + 1} = fullfile(matlabroot(), 'extern', 'include');
        apis = {'-R2018a', 'R2018a', '64'; '-compatibleArrayDims', 'R2017b', '32'; options.Api, 'R2017b', '64'};
        api = apis(find(strcmp(options.Api, apis(:, 1)), 1), :);
        flags = {flags{1}, '-DUSE_MEX_CMD', ['-DMATLAB_DEFAULT_RELEASE=' api{2}], ['-DMX_COMPAT_' api{3}]};
    end
    if ~options.UsesGpuArray
        [includes{end + 1}, flags{end + 1}] = deal(fullfile(cuda, 'gpu_array'), '-DKEEL_MEX_HAS_GPU_ARRAY');
    elseif keel.internal.isOctave()
        error('keel:unsupported', '-gpuArray needs MATLAB. Without it, mxGPUArray.h works on keel.Array.');
    else
        includes{end + 1} = fullfile(matlabroot(), 'toolbox', 'parallel', 'gpu', 'extern', 'include');
    end
    if ispc()
        flags = [flags, {'-Xcompiler=/MD,/EHs'}, visualStudio()];
    else
        flags{end + 1} = '-Xcompiler=-fPIC,-fexceptions,-pthread';
    end
    flags = [strcat('-I"', includes, '"'), flags, repmat({'-O2', '-DNDEBUG'}, 1, ~options.IsDebug), repmat({'-rdc=true'}, 1, options.IsDynamic)];
end

function flags = visualStudio()
    % nvcc needs cl.exe, which is on the path only in a developer's prompt.
    installer = fullfile(getenv('ProgramFiles(x86)'), 'Microsoft Visual Studio', 'Installer', 'vswhere.exe');
    [status, found] = system(['"' installer '" -latest -products * -find VC\Tools\MSVC\*\bin\Hostx64\x64\cl.exe']);
    found = strsplit(strtrim(found), newline);
    flags = repmat({['-ccbin=' fileparts(strtrim(found{end}))]}, 1, status == 0 && ~isempty(found{end}));
end

function flags = architectures(nvcc, options)
    % Those that were asked for and that this nvcc still knows; or else the GPU's own.
    known = regexp(runNvcc(nvcc, [], {'--list-gpu-arch'}), '\d+', 'match');
    isKnown = @(flag) all(ismember(regexp(flag, '(?<=_)\d+', 'match'), known));
    isKept = cellfun(isKnown, options.Architectures);
    if ~all(isKept)
        warning('keel:old_architecture', 'This nvcc does not build for %s, which is left out.', strjoin(options.Architectures(~isKept), ' '));
    end
    flags = options.Architectures(isKept);
    if isempty(flags)
        devices = keel_gateway('devices');
        own = sprintf('-arch=sm_%d', round(10 * devices{1}.ComputeCapability));
        flags = repmat({own}, 1, isKnown(own));
    end
end

function log = runNvcc(nvcc, options, words)
    % nvcc hands its arguments to a shell, in quotes that leave these characters their meaning.
    isUnsafe = ~ispc() & ~cellfun(@isempty, regexp(words, '[$`]', 'once'));
    if any(isUnsafe)
        error('keel:invalid_argument', 'nvcc cannot take $ or ` in a name or flag, as in %s. Rename it.', words{find(isUnsafe, 1)});
    elseif ispc()
        command = strjoin(strcat('"', strrep([{nvcc}, words], '"', '\"'), '"'));
    else
        % MATLAB puts its own old libraries on this path, which break the system's compiler.
        command = ['env -u LD_LIBRARY_PATH -u LD_PRELOAD ' strjoin(cellfun(@keel.internal.shellWord, [{nvcc}, words], 'UniformOutput', false))];
    end
    if ~isempty(options) && options.IsVerbose
        disp(command);
    end
    [status, log] = system([command ' 2>&1']);
    if status ~= 0 && ~isempty(strfind(log, 'texture is not a template'))
        error('keel:compile', 'The MEX file declares a texture reference, texture<...>, which CUDA 12 removed. Use a texture object instead.\n%s', log);
    elseif status ~= 0
        error('keel:compile', 'The MEX file does not build.\n%s', log);
    elseif nargout == 0
        fprintf('%s', log);
    end
end

function folder = libraryFolder(nvcc)
    folders = fullfile(fileparts(fileparts(nvcc)), {'lib64', 'lib/x64', 'targets/x86_64-linux/lib', 'lib/x86_64-linux-gnu', 'lib'});
    hasRuntime = cellfun(@(folder) ~isempty(dir(fullfile(folder, '*cudart_static.*'))), folders);
    hasRuntime(end) = true;
    folder = folders{find(hasRuntime, 1)};
end

function link(nvcc, options, folders, objects)
    toolkit = libraryFolder(nvcc);
    % The runtime is linked statically, so that the file needs only the driver.
    libraries = [options.Link(~strcmp(options.Link, '-lcudart')), repmat({'-lcudadevrt'}, 1, options.IsDynamic), {'-lcudart_static'}];
    output = fullfile(options.Folder, options.Name);
    if options.UsesGpuArray
        libraries = [libraries, {['-L' fullfile(matlabroot(), 'bin', computer('arch'))], '-lmwgpu'}];
    end
    if ispc() && keel.internal.isOctave()
        % Octave's own linker does not take what Visual Studio has compiled.
        imports = dir(fullfile(feval('__octave_config_info__', 'octlibdir'), 'liboct*.dll.a'));
        runNvcc(nvcc, options, [{'-shared', '-Xlinker=/EXPORT:mexFunction', '-o', [regexprep(output, '\.mex$', '') '.mex']}, visualStudio(), ...
                                objects, libraries, fullfile({imports.folder}, {imports.name}), {fullfile(folders.Library, 'keel.lib')}]);
        return
    end
    linker = {};
    if ~ispc()
        % NVIDIA's wheels have each library only under its versioned name. The host's libstdc++ may be older than g++'s.
        libraries = [cellfun(@(library) versioned(toolkit, library), libraries, 'UniformOutput', false), {'-ldl', '-lrt', '-lpthread'}];
        linker = {'-static-libstdc++', ['-Wl,-rpath,' toolkit], '-Wl,--exclude-libs,ALL'};
        if keel.internal.isOctave()
            linker{end + 1} = ['-Wl,--version-script=' fullfile(folders.Matlab, 'cuda', 'exports.map')];
        end
    end
    api = repmat({options.Api}, 1, strcmp(options.Api, '-R2018a') || ~keel.internal.isOctave());
    keel.internal.mexWithHost([api, objects, {['-L' toolkit]}, libraries, {'-output', output}], linker);
end

function library = versioned(folder, library)
    if strncmp(library, '-l', 2) && ~isfile(fullfile(folder, ['lib' library(3:end) '.so']))
        found = dir(fullfile(folder, ['lib' library(3:end) '.so.*']));
        if ~isempty(found)
            library = ['-l:' found(1).name];
        end
    end
end

function removeFolder(folder)
    for file = reshape(dir(fullfile(folder, '*.o*')), 1, [])
        delete(fullfile(folder, file.name));
    end
    [~] = rmdir(folder);
end
