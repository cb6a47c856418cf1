classdef Array
    % keel.Array  An array on the device, with value semantics.
    %   A = keel.Array(X) uploads a numeric or logical array. gather(A) brings it back.
    %   Its memory is freed with its last copy, and survives "clear mex".
    %
    %   Example:
    %     A = keel.Array(magic(4));
    %     X = gather(A);
    %
    %   See also keel.Kernel.

    properties (Hidden, SetAccess = private)
        Handle
        Size
        Class
        IsComplex
    end

    methods
        function obj = Array(x)
            if nargin == 0
                x = [];
            end
            if isa(x, 'keel.Array')
                obj = x;
                return
            end
            obj.Handle = keel.internal.Handle('upload', x);
            obj.Size = size(x);
            obj.Class = class(x);
            obj.IsComplex = ~isreal(x);
        end

        function x = gather(obj)
            % X = gather(A) copies A to the host, after all work that writes it.
            x = keel_gateway('download', obj.Handle.Id);
            if obj.IsComplex && isreal(x)
                % Under Octave the gateway gives the parts as two rows.
                x = complex(reshape(x(1, :), obj.Size), reshape(x(2, :), obj.Size));
            end
        end

        function varargout = size(obj, varargin)
            % size(A), size(A, DIM) and [M, N] = size(A), as for a host array.
            if nargin > 1
                padded = [obj.Size, ones(1, max([varargin{:}]))];
                lengths = padded([varargin{:}]);
            elseif nargout > 1
                padded = [obj.Size, ones(1, nargout)];
                lengths = [padded(1:nargout - 1), prod(padded(nargout:end))];
            else
                lengths = obj.Size;
            end
            if nargout > 1
                varargout = num2cell(lengths);
            else
                varargout = {lengths};
            end
        end

        function n = numel(obj, varargin)
            % numel(A) is the number of elements.
            n = prod(obj.Size);
        end

        function n = ndims(obj)
            % ndims(A) is the number of dimensions.
            n = length(obj.Size);
        end

        function n = length(obj)
            % length(A) is the longest dimension, or 0 if A is empty.
            n = max(obj.Size) * all(obj.Size);
        end

        function tf = isempty(obj)
            % isempty(A) is true if A has no elements.
            tf = ~all(obj.Size);
        end

        function tf = isreal(obj)
            % isreal(A) is true unless A is complex.
            tf = ~obj.IsComplex;
        end

        function name = underlyingType(obj)
            % underlyingType(A) is the class that gather(A) has.
            name = obj.Class;
        end

        function disp(obj)
            % disp(A) shows A's size and class.
            lengths = sprintf('%dx', obj.Size);
            fprintf('  %s %s%s keel.Array\n', lengths(1:end - 1), repmat('complex ', 1, obj.IsComplex), obj.Class);
        end
    end

    methods (Hidden)
        function obj = withOwnMemory(obj)
            obj.Handle = keel.internal.Handle('copy', obj.Handle.Id);
        end
    end
end
