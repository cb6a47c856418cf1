classdef Kernel < handle
    % keel.Kernel  A CUDA kernel, called like parallel.gpu.CUDAKernel.
    %   K = keel.Kernel(SOURCE) compiles CUDA C text, or the file SOURCE if that ends in .cu.
    %   K = keel.Kernel(SOURCE, NAME) chooses among several kernels, or a template: 'scale<float>'.
    %
    %   Set Threads to cover that many threads, or set GridSize and ThreadBlockSize.
    %
    %   Example:
    %     k = keel.Kernel('__global__ void twice(double *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }');
    %     k.Threads = 5;
    %     y = gather(feval(k, 1:5, 5));
    %
    %   See also keel.Array.

    properties
        Threads = []               % Threads to cover, in up to three dimensions. Setting GridSize clears it.
        GridSize = [1 1 1]         % Blocks in the grid.
        ThreadBlockSize = [1 1 1]  % Threads in a block. With Threads set, [1 1 1] lets Keel choose.
        SharedMemorySize = 0       % Bytes of dynamic shared memory in a block.
    end

    properties (Access = private)
        Handle
        Parameters
    end

    methods
        function obj = Kernel(source, name)
            if nargin < 2
                name = '';
            end
            if nargin < 1 || ~(ischar(source) || isa(source, 'string')) || isempty(source)
                error('keel:invalid_argument', 'keel.Kernel needs CUDA C text, or the name of a .cu file.');
            end
            source = char(source);
            command = 'compile';
            if ~isempty(regexpi(source, '^[^\n{]*\.cu$', 'once'))
                command = 'compile_file';
            end
            obj.Handle = keel.internal.Handle(command, source, char(name));
            obj.Parameters = keel_gateway('parameters', obj.Handle.Id);
        end

        function set.Threads(obj, value)
            if ~isempty(value)
                value = triple('Threads', value);
            end
            obj.Threads = value;
        end

        function set.GridSize(obj, value)
            obj.GridSize = triple('GridSize', value);
            obj.Threads = []; %#ok<MCSUP>
        end

        function set.ThreadBlockSize(obj, value)
            obj.ThreadBlockSize = triple('ThreadBlockSize', value);
        end

        function set.SharedMemorySize(obj, value)
            if ~(isscalar(value) && areCounts(value))
                error('keel:invalid_argument', 'SharedMemorySize must be a whole number of bytes.');
            end
            obj.SharedMemorySize = double(value);
        end

        function varargout = feval(obj, varargin)
            % [OUT1, ...] = feval(K, IN1, ...) runs the kernel.
            %   The outputs are the non-const pointer arguments, in order, as keel.Array. The inputs stay as they
            %   were. A host array is cast to the parameter's type and uploaded.
            parameters = obj.Parameters;
            if length(varargin) ~= length(parameters)
                error('keel:invalid_argument', 'The kernel takes %d arguments, but %d were given.', ...
                      length(parameters), length(varargin));
            end
            isOutput = [parameters.IsPointer] & ~[parameters.IsConst];
            if nargout > nnz(isOutput)
                error('keel:invalid_argument', 'The kernel has %d non-const pointers, so it cannot give %d outputs.', ...
                      nnz(isOutput), nargout);
            end

            values = varargin;
            lowered = varargin;
            for i = 1:length(parameters)
                if parameters(i).IsPointer
                    array = toDevice(varargin{i}, parameters(i), i);
                    values{i} = array;
                    lowered{i} = {array.Handle.Id};
                else
                    lowered{i} = toScalar(varargin{i}, i);
                end
            end
            keel_gateway('launch', obj.Handle.Id, launchShape(obj), lowered);
            varargout = values(find(isOutput, max(nargout, 1)));
        end
    end

    methods (Access = private)
        function shape = launchShape(obj)
            if isempty(obj.Threads)
                shape = int64([obj.GridSize, obj.ThreadBlockSize, obj.SharedMemorySize, true]);
            else
                block = obj.ThreadBlockSize * any(obj.ThreadBlockSize ~= 1);
                shape = int64([obj.Threads, block, obj.SharedMemorySize, false]);
            end
        end
    end
end

function tf = areCounts(value)
    tf = isnumeric(value) && isreal(value) && all(isfinite(value(:)) & value(:) >= 0 & value(:) == fix(value(:)));
end

function lengths = triple(name, value)
    if ~(areCounts(value) && any(numel(value) == 1:3))
        error('keel:invalid_argument', '%s must be one to three whole numbers.', name);
    end
    lengths = [double(value(:)'), ones(1, 3 - numel(value))];
end

function array = toDevice(value, parameter, position)
    if isa(value, 'keel.Array')
        array = value;
        if ~parameter.IsConst
            array = withOwnMemory(value);
        end
        return
    end
    if ~(isnumeric(value) || islogical(value))
        error('keel:invalid_argument', 'Argument %d must be a numeric array or a keel.Array, not %s.', position, class(value));
    end
    isPair = parameter.Lanes == 2 && any(strcmp(parameter.Class, {'single', 'double'}));
    if ~isempty(parameter.Class) && ~isa(value, parameter.Class)
        value = cast(value, parameter.Class);
    end
    if isPair && isreal(value)
        % MATLAB drops an imaginary part of zeros, and the kernel would read half as many elements.
        value = complex(value);
    end
    array = keel.Array(value);
end

function value = toScalar(value, position)
    if isa(value, 'keel.Array') && numel(value) == 1
        value = gather(value);
    end
    if ~((isnumeric(value) || islogical(value)) && numel(value) == 1)
        error('keel:invalid_argument', 'Argument %d is passed by value, so it must be one number.', position);
    end
end
