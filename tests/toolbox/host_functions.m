function host_functions(limit)
    % Each of the host's functions gives its own answer for a keel.Array, or keel:unsupported. Of the calls that are
    % valid on plain arrays, the first LIMIT are tried.
    % These are methods with tests of their own. They take the arguments that MathWorks documents, and Octave takes more.
    own = ['accumarray all and angle any bitshift cat chol complex cummax cummin cumprod cumsum det diag diff dot eig eps false fft fft2 ' ...
           'filter filter2 find graythresh hypot ifft ifft2 imhist imresize imrotate interp1 interp2 inv iqr kron lu mean mtimes numel ' ...
           'ones or pinv plus prctile prod qr quantile rank repmat rgb2gray size sort std sum svd times trace tril triu true var ' ...
           'vecnorm xor zeros'];
    % These work on the device for their usual arguments, and fail with Octave's own error for others.
    partial = ['deconv empirical_rnd entropy expm freqz hsv2rgb idivide im2bw imadd imdivide immultiply imsubtract lab2xyz mmgradm ' ...
               'polygcd range roicolor rref spdiags stft xyz2lab'];
    % Octave 7 reduces an empty array, or along a vector of dimensions, in a way of its own. del2 and rescale give double for single.
    % They must agree in the first three calls, which are on plain doubles.
    different = 'del2 kurtosis mad periodogram polyout range rescale rref skewness trapz';

    warning('off', 'all');
    % The real one runs makeinfo.
    eval('function print_usage(varargin), error(''Invalid call''); end');
    [calls, faults] = deal(host_calls(), {});
    uploaded = cellfun(@upload, calls(:, 1), calls(:, 2), 'UniformOutput', false);
    counts = struct('same', 0, 'unsupported', 0, 'wrong', 0, 'baffling', 0);
    for each = setdiff(host_function_names(), strsplit(own))
        [name, tried] = deal(each{1}, 0);
        for i = 1:numel(uploaded)
            [verdict, detail] = host_verdict(@() feval(name, calls{i, 1}{:}), @() feval(name, uploaded{i}{:}), 1);
            if strcmp(verdict, 'invalid')
                continue
            elseif (strcmp(verdict, 'wrong') && ~(is_in(name, different) && i > 3)) || (strcmp(verdict, 'baffling') && ~is_in(name, partial))
                faults{end + 1} = sprintf('%s, call %d, is %s: %s', name, i, verdict, detail); %#ok<AGROW>
            end
            [counts.(verdict), tried] = deal(counts.(verdict) + 1, tried + 1);
            if tried == limit
                break
            end
        end
    end
    assert(isempty(faults), '%s', strjoin(faults, newline));
    assert(counts.same > 150 && counts.unsupported > 150, '%s', disp(counts));
end

function values = upload(values, chosen)
    values(chosen) = cellfun(@keel.Array, values(chosen), 'UniformOutput', false);
end

function tf = is_in(name, list)
    tf = any(strcmp(name, strsplit(list)));
end
