function [handle, entry] = loadKernel(given)
    % The kernel that the arguments of keel.Kernel name, and its entry point if it came from a binary.
    names = {'IncludePaths', 'Defines', 'Flags'};
    isOption = cellfun(@(value) keel.internal.isText(value) && any(strcmpi(value, names)), given);
    first = min([find(isOption(1:end - 1), 1), numel(given) + 1]);
    chosen = keel.internal.options(given(first:end), names{1}, {}, names{2}, {}, names{3}, {});
    lists = cellfun(@(name) textList(name, chosen.(name)), names, 'UniformOutput', false);
    lists{1} = cellfun(@keel.internal.withHome, lists{1}, 'UniformOutput', false);
    texts = cellfun(@(value) keel.internal.text('An argument of keel.Kernel', value), given(1:first - 1), 'UniformOutput', false);

    isBinary = ~isempty(texts) && (isFileName(texts{1}, 'ptx|cubin|fatbin') || matches(texts{1}, '^\s*\.version\s'));
    if isempty(texts) || isempty(texts{1}) || numel(texts) > 2 + isBinary
        error('keel:invalid_argument', 'keel.Kernel takes (SOURCE, NAME), (PTX, CU, NAME) or (PTX, PROTOTYPE, NAME).');
    end
    texts(end + 1:3) = {''};
    entry = '';
    if isBinary
        [handle, entry] = fromBinary(texts{:}, lists);
    elseif isFileName(texts{1}, 'cu')
        handle = keel.internal.Handle('compile_file', keel.internal.findFile(texts{1}), texts{2}, lists);
    else
        handle = keel.internal.Handle('compile', texts{1}, texts{2}, lists);
    end
end

function list = textList(name, value)
    if ~iscell(value)
        value = {value};
    end
    list = cellfun(@(each) keel.internal.text(name, each), value, 'UniformOutput', false);
end

function tf = matches(text, pattern)
    tf = ~isempty(regexpi(asciiOf(text), pattern, 'once', 'lineanchors'));
end

function tf = isFileName(text, endings)
    tf = ~any(text == newline | text == '{') && matches(text, ['\.(' endings ')$']);
end

function text = asciiOf(codes)
    % All that matters in PTX or a prototype is ASCII. Lines end in a line feed, however they were saved.
    text = regexprep(char(reshape(codes(codes > 0 & codes < 128), 1, [])), '\r\n?', '\n');
end

function [handle, entry] = fromBinary(binary, second, name, lists)
    [cu, prototype] = deal('', second);
    if isFileName(binary, 'ptx|cubin|fatbin')
        file = keel.internal.findFile(binary);
        [code, cu] = deal(keel.internal.readBytes(file, Inf), regexprep(file, '\w+$', 'cu'));
    else
        code = uint8(asciiOf(binary));
    end
    if isFileName(second, 'cu')
        [cu, prototype] = deal(keel.internal.findFile(second), '');
        if ~isfile(cu)
            error('keel:file', 'Cannot read %s.', cu);
        end
    end
    entry = name;
    if ~isFileName(binary, 'cubin|fatbin')
        entry = keel_gateway('find_symbol', code, name);
    end

    device = keel.device();
    if device.LoadsBinaries
        % A C++ symbol spells its parameters out, but that of an extern "C" kernel does not.
        if isFileName(second, 'cu') && ~strncmp(entry, '_Z', 2)
            prototype = keel_gateway('find_prototype', cu, entry);
        end
        handle = keel.internal.Handle('load_kernel', code, entry, prototype);
    elseif isfile(cu)
        handle = keel.internal.Handle('compile_file', cu, entry, lists);
    else
        error('keel:unsupported', 'The %s device runs no PTX. Give the .cu file too, or put it beside the PTX.', device.Id);
    end
end
