classdef Shapes
    % The functions that give an array's elements in another shape or order.

    methods
        function r = reshape(varargin), r = held(keel_gateway({'reshape', varargin{:}}), varargin{:}); end
        function r = permute(obj, order), r = held(keel_gateway({'permute', obj, order}), obj, order); end
        function r = ipermute(obj, order), r = held(keel_gateway({'ipermute', obj, order}), obj, order); end
        function r = squeeze(obj), r = held(keel_gateway({'squeeze', obj}), obj); end
        function r = transpose(obj), r = held(keel_gateway({'transpose', obj}), obj); end
        function r = ctranspose(obj), r = held(keel_gateway({'ctranspose', obj}), obj); end
        function r = repmat(varargin), r = held(keel_gateway({'repmat', varargin{:}}), varargin{:}); end
        function r = flip(varargin), r = held(keel_gateway({'flip', varargin{:}}), varargin{:}); end
        function r = flipud(obj), r = flip(obj, 1); end
        function r = fliplr(obj), r = flip(obj, 2); end
        function r = cat(varargin), r = held(keel_gateway({'cat', varargin{:}}), varargin{:}); end
        function r = vertcat(varargin), r = held(keel_gateway({'cat', 1, varargin{:}}), varargin{:}); end
        function r = horzcat(varargin), r = held(keel_gateway({'cat', 2, varargin{:}}), varargin{:}); end
        function r = pagetranspose(obj), r = permute(obj, [2, 1, 3:ndims(obj)]); end
        function r = padarray(varargin), r = keel.internal.orOnHost('padarray', @keel.internal.padded, varargin); end
        function r = repelem(varargin), r = keel.internal.orOnHost('repelem', @(varargin) repeated(varargin{:}), varargin); end
        function r = tril(varargin), r = triangle(2, varargin{:}); end
        function r = triu(varargin), r = triangle(1, varargin{:}); end
        function r = circshift(varargin), r = held(keel_gateway({'circshift', varargin{:}}), varargin{:}); end
        function r = fftshift(varargin), r = held(keel_gateway({'fftshift', varargin{:}}), varargin{:}); end
        function r = ifftshift(varargin), r = held(keel_gateway({'ifftshift', varargin{:}}), varargin{:}); end

        function r = pagectranspose(obj)
            r = pagetranspose(obj);
            if ~isreal(r)
                r = conj(r);
            end
        end

        function x = rot90(x, turns)
            if nargin < 2
                turns = 1;
            end
            turns = mod(keel.internal.counts('The number of turns', turns, -Inf, 1), 4);
            reversed = {[], 2, [1, 2], 1};
            x = keel.internal.make('flip_each', x, reversed{turns + 1});
            if mod(turns, 2)
                x = pagetranspose(x);
            end
        end

        function [x, count] = shiftdim(x, count)
            lengths = size(x);
            if nargin < 2
                count = max([0, find(lengths ~= 1, 1) - 1]);
            end
            count = keel.internal.counts('The shift', count, -Inf, 1);
            if count < 0
                x = reshape(x, [ones(1, -count), lengths]);
            else
                x = permute(x, circshift(1:numel(lengths), [0, -count]));
            end
        end

        function blocks = mat2cell(x, varargin)
            % The host splits the indices, and checks the sizes.
            [varargin{:}] = gather(varargin{:});
            varargin(end + 1:ndims(x)) = num2cell(size(x, nargin:ndims(x)));
            ranges = cellfun(@(lengths, k) mat2cell(1:size(x, k), 1, lengths), varargin, num2cell(1:numel(varargin)), 'UniformOutput', false);
            blocks = cell([cellfun('length', ranges), 1]);
            for i = 1:numel(blocks)
                [places{1:numel(ranges)}] = ind2sub(size(blocks), i);
                subscripts = cellfun(@(range, place) range{place}, ranges, places, 'UniformOutput', false);
                blocks{i} = keel.internal.make('subsref', keel.Array(x), subscripts{:});
            end
        end

        function r = diag(x, offset)
            if nargin < 2
                offset = 0;
            end
            offset = keel.internal.counts('The diagonal', offset, -Inf, 1);
            if isvector(x)
                r = keel.internal.make('keel_diagonal_matrix', {x, numel(x)}, offset);
            elseif ~ismatrix(x)
                error('keel:invalid_argument', 'diag takes a vector or a matrix.');
            elseif ~any(size(x))
                r = x;
            else
                r = keel.internal.make('keel_diagonal', x, offset);
            end
        end

        function varargout = ind2sub(lengths, indices)
            lengths = keel.internal.folded(keel.internal.counts('The size', lengths, 0), max(nargout, 1));
            rest = checkedIndices(indices, prod(lengths)) - 1;
            varargout = cell(size(lengths));
            for k = 1:numel(lengths) - 1
                varargout{k} = mod(rest, lengths(k)) + 1;
                rest = floor(rest / lengths(k));
            end
            varargout{end} = rest + 1;
        end

        function indices = sub2ind(lengths, varargin)
            lengths = keel.internal.folded(keel.internal.counts('The size', lengths, 0), nargin - 1);
            [indices, strides] = deal(1, cumprod([1, lengths]));
            for k = 1:numel(lengths)
                indices = indices + (checkedIndices(varargin{k}, lengths(k)) - 1) * strides(k);
            end
        end
    end
end

function r = triangle(side, x, offset, varargin)
    if nargin < 3
        offset = 0;
    elseif nargin > 3
        keel.internal.unsupported('a packed triangle');
    end
    if ~ismatrix(x)
        error('keel:invalid_argument', 'tril and triu take a matrix.');
    end
    r = keel.internal.make('keel_triangle', x, side, keel.internal.counts('The diagonal', offset, -Inf, 1));
end

function x = repeated(x, varargin)
    if nargin == 2 && isvector(x)
        varargin = circshift([varargin, {1}], [0, isrow(x)]);
    elseif nargin < 3
        error('keel:invalid_argument', 'repelem needs the repeats along each dimension, unless it is given a vector.');
    end
    for k = 1:numel(varargin)
        times = keel.internal.counts('The repeats', varargin{k}, 0, [1, size(x, k)]);
        x = keel.internal.taken(x, k, repelem(1:size(x, k), times));
    end
end

function indices = checkedIndices(indices, last)
    indices = double(keel.Array(indices));
    if ~keel_gateway('is_recording') && nnz(~(indices >= 1 & indices <= last & indices == fix(indices)))
        error('keel:invalid_argument', 'An index is not a whole number from 1 to %d.', last);
    end
end
