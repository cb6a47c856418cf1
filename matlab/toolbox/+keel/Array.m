classdef Array < keel.internal.OctaveLibrary & keel.internal.Reductions & keel.internal.Shapes & keel.internal.Creation & ...
                 keel.internal.Ordering & keel.internal.Algebra & keel.internal.Transforms & keel.internal.Signals & ...
                 keel.internal.Formulas & keel.internal.Stencils & keel.internal.Images & keel.internal.Segmentation & ...
                 keel.internal.Output
    % keel.Array  An array on the device, which is used like any other.
    %   A = keel.Array(X) uploads a numeric or logical array, and gather(A) brings it back. Its memory is freed with
    %   its last copy, and survives "clear mex". Result classes, saturation, rounding and NaN are as on the host.
    %
    %   It has MATLAB's operators and subscripts, and about 300 of its functions, which docs/matlab-functions.md lists.
    %   The element-wise steps of a statement on large arrays run as one kernel, and so does all of arrayfun(F, A, ...).
    %
    %   A result that is one logical value comes to the host, so that "if any(A(:) > 1)" works.
    %
    %   Example:
    %     A = keel.Array(magic(4));
    %     A(A > 10) = 0;
    %     B = arrayfun(@(a, b) sqrt(a .* a + b .* b), A, A');
    %     largest = gather(max(B(:)))
    %
    %   See also keel.replaceGpuArray, keel.zeros, keel.where, keel.Kernel, keel.workspace.

    % Hidden, not private: after "clear functions", Octave 7 denies an old object's own methods what is private.
    properties (Hidden, SetAccess = private)
        Id = uint64(0)
        Owner  % It releases the Id with the last copy.
    end

    methods
        function obj = Array(x, ~)
            % With two inputs it has no value yet, for keel.Array.of.
            if nargin == 0
                obj = keel.Array.of(keel_gateway('hold', []));
            elseif nargin == 1
                obj = keel.Array.of(keel_gateway('hold', x));
            end
        end

        function varargout = gather(varargin)
            % [X, ...] = gather(A, ...) copies arrays to the host, after all work that writes them.
            varargout = varargin;
            for i = 1:nargin
                if builtin('isa', varargin{i}, 'keel.Array')
                    varargout{i} = keel_gateway({'download', varargin{i}});
                else
                    varargout{i} = keel.internal.fromGpuArray(varargin{i});
                end
            end
        end

        function copy = detach(obj, name)
            % detach(A) is a copy of A that outlives every workspace.
            %   detach(A, NAME) is a copy in the workspace NAME, which must be open further out.
            if nargin < 2
                copy = keel.internal.make('detach', obj);
            else
                copy = keel.internal.make('leverage', obj, keel.internal.text('The name', name));
            end
        end

        function varargout = arrayfun(action, varargin)
            % [R, ...] = arrayfun(F, A, ...) does F to every element, on the device. The arrays are expanded to a common size.
            %   F may use the element-wise functions, if, switch, for and while, other functions of yours, rand, randn
            %   and randi, and single elements of an array that it has captured.
            varargout = keel.internal.eachElement(action, varargin, max(nargout, 1));
        end

        function tf = isa(obj, name)
            % It is 'numeric', 'float' or 'integer' as its elements are, and a gpuArray after keel.replaceGpuArray.
            tf = builtin('isa', obj, name);
            if any(strcmp(name, 'gpuArray'))
                tf = tf | (strcmp(name, 'gpuArray') & keel.internal.isReplacingGpuArray());
            end
            if ~all(tf) && any(strcmp(name, 'numeric') | strcmp(name, 'float') | strcmp(name, 'integer'))
                tf = tf | (isaUnderlying(obj, name) & ~strcmp(name, underlyingType(obj)));
            end
        end

        function [lengths, varargout] = size(varargin)
            [lengths, varargout{1:nargout - 1}] = keel_gateway({'size', varargin{:}});
        end

        function n = numel(obj, varargin), n = prod(keel_gateway({'size', obj})); end
        function n = ndims(obj), n = numel(keel_gateway({'size', obj})); end
        function n = length(obj), lengths = keel_gateway({'size', obj}); n = max(lengths) * all(lengths); end
        function tf = isempty(obj), tf = ~all(keel_gateway({'size', obj})); end
        function tf = isscalar(obj), tf = all(keel_gateway({'size', obj}) == 1); end
        function tf = ismatrix(obj), tf = numel(keel_gateway({'size', obj})) == 2; end
        function tf = isrow(obj), lengths = keel_gateway({'size', obj}); tf = numel(lengths) == 2 && lengths(1) == 1; end
        function tf = iscolumn(obj), lengths = keel_gateway({'size', obj}); tf = numel(lengths) == 2 && lengths(2) == 1; end
        function tf = isvector(obj), lengths = keel_gateway({'size', obj}); tf = numel(lengths) == 2 && any(lengths == 1); end
        function tf = issparse(~), tf = false; end
        function obj = full(obj), end

        function [r, varargout] = subsref(obj, path)
            % "held" must stay a call: after "clear functions", Octave 7 runs an old object's old copy of this method.
            if strcmp([path.type], '()')
                r = held(keel_gateway({'subsref', obj, path.subs{:}}), obj);
                return
            end
            while ~isempty(path) && strcmp(path(1).type, '()')
                [obj, path] = deal(subsref(obj, path(1)), path(2:end));
            end
            outputs = {};
            if isempty(path)
                outputs = {obj};
            elseif strcmp(path(1).type, '.')
                [outputs{1:nargout}] = builtin('subsref', obj, path);
            else
                error('keel:invalid_argument', 'A keel.Array is indexed with parentheses, not braces.');
            end
            if ~isempty(outputs)
                [r, varargout] = deal(outputs{1}, outputs(2:end));
            end
        end

        function obj = subsasgn(obj, path, value)
            if ~(isscalar(path) && strcmp(path.type, '()'))
                error('keel:invalid_argument', 'A keel.Array is assigned to through one pair of parentheses.');
            elseif ~any(builtin('size', obj))
                % A new variable, which MATLAB gives as [] and Octave as no object, takes the value's class.
                obj = keel.Array.of(keel_gateway('subsasgn', '', value, path.subs{:}));
            elseif builtin('isa', value, 'double') && ~any(size(value))
                obj = keel.Array.of(keel_gateway('delete', obj, path.subs{:}));
            else
                obj = held(keel_gateway({'subsasgn', obj, value, path.subs{:}}), obj);
            end
        end

        function last = end(obj, position, count), last = keel_gateway({'end', obj, position, count}); end

        function saved = saveobj(obj)
            saved = struct('Version', 1, 'Values', gather(obj));
        end
    end

    % The commonest operators have "held" written out, since in Octave its call would be an eighth of their time.
    methods
        function r = plus(a, b)
            persistent blank isReady
            id = keel_gateway({'plus', a, b});
            if isReady && id > 1
                owner = onCleanup(@() keel_gateway('drop', id));
                r = blank; r.Id = id; r.Owner = @() owner;
            else
                [r, blank, isReady] = deal(held(id, a, b), keel.Array([], []), true);
            end
        end

        function r = minus(a, b)
            persistent blank isReady
            id = keel_gateway({'minus', a, b});
            if isReady && id > 1
                owner = onCleanup(@() keel_gateway('drop', id));
                r = blank; r.Id = id; r.Owner = @() owner;
            else
                [r, blank, isReady] = deal(held(id, a, b), keel.Array([], []), true);
            end
        end

        function r = times(a, b)
            persistent blank isReady
            id = keel_gateway({'times', a, b});
            if isReady && id > 1
                owner = onCleanup(@() keel_gateway('drop', id));
                r = blank; r.Id = id; r.Owner = @() owner;
            else
                [r, blank, isReady] = deal(held(id, a, b), keel.Array([], []), true);
            end
        end

        function r = mtimes(a, b)
            persistent blank isReady
            id = keel_gateway({'mtimes', a, b});
            if isReady && id > 1
                owner = onCleanup(@() keel_gateway('drop', id));
                r = blank; r.Id = id; r.Owner = @() owner;
            else
                [r, blank, isReady] = deal(held(id, a, b), keel.Array([], []), true);
            end
        end
    end

    methods (Static)
        function obj = loadobj(saved)
            keel.internal.checkSaved('keel.Array', saved, 1);
            obj = keel.Array(saved.Values);
        end
    end

    methods (Static, Hidden)
        function value = of(id)
            % What the gateway has given: a uint64 is an array's handle, an int64 is a Term's number, and all else is itself.
            persistent blank hasBlank
            if isa(id, 'uint64')
                if isempty(hasBlank)
                    [blank, hasBlank] = deal(keel.Array([], []), true);
                end
                value = held(id, blank);
            elseif isa(id, 'int64')
                value = keel.internal.Term.make(id);
            else
                value = id;
            end
        end
    end

    methods (Hidden)
        function n = numArgumentsFromSubscript(~, ~, ~), n = 1; end

        function value = held(id, varargin)
            % keel.Array.of for the operators, whose inputs only choose this class. Octave finds a method faster than a
            % package's name, and copies an object several times as fast as it constructs one.
            persistent blank hasBlank
            if id > 1
                if hasBlank
                    value = blank;
                else
                    [value, blank, hasBlank] = deal(keel.Array([], []), keel.Array([], []), true);
                end
                value.Id = id;
                % Octave aborts if it finds a bare onCleanup in the variables of a function that has nested ones.
                owner = onCleanup(@() keel_gateway('drop', id));
                value.Owner = @() owner;
            elseif id < 0
                value = keel.internal.Term.make(id);
            else
                value = id;
            end
        end

        function indices = subsindex(obj)
            indices = gather(obj);
            if islogical(indices)
                indices = find(indices);
            end
            indices = double(indices) - 1;
        end
    end
end
