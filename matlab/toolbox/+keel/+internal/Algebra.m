classdef Algebra
    % Solves, factorisations and the other functions of matrices. The product is among the operators.

    methods
        function r = pagemtimes(varargin)
            if nargin == 2
                varargin = {varargin{1}, 'none', varargin{2}, 'none'};
            end
            if numel(varargin) == 4 && (isscalar(varargin{1}) || isscalar(varargin{3}))
                r = turned(varargin{1:2}) .* turned(varargin{3:4});
            else
                r = keel.internal.make('pagemtimes', varargin{:});
            end
        end

        function x = mldivide(a, b)
            if isscalar(a)
                x = b ./ a;
                return
            end
            [a, b] = matrices('\', a, b);
            [x, isDoubtful] = solved('keel_solve', a, b);
            % MATLAB gives one of the solutions with the least error for an oblong matrix, and Octave for any.
            if isDoubtful && (size(a, 1) ~= size(a, 2) || keel.internal.isOctave()) && ~nnz(~isfinite(a))
                x = pinv(a) * b;
            end
        end

        function x = mrdivide(a, b)
            if isscalar(b)
                x = held(keel_gateway({'rdivide', a, b}), a, b);
            else
                x = (b' \ a')';
            end
        end

        function r = mpower(a, n)
            if isscalar(a) && isscalar(n)
                r = a .^ n;
                return
            elseif ~isscalar(n) || ~isreal(n) || n ~= fix(n)
                keel.internal.unsupported('a matrix power other than by a whole number');
            end
            [a, n] = deal(square('^', a), keel.internal.numbers('The power', n));
            if n < 0
                a = inv(a);
            end
            r = keel.eye(size(a), 'like', a);
            [n, isFirst] = deal(abs(n), true);
            while n > 0
                if mod(n, 2) && isFirst
                    [r, isFirst] = deal(a, false);
                elseif mod(n, 2)
                    r = r * a;
                end
                n = floor(n / 2);
                if n > 0
                    a = a * a;
                end
            end
        end

        function [r, varargout] = inv(a) %#ok<STOUT>
            if nargout > 1
                keel.internal.unsupported('inv with two outputs');
            end
            a = square('inv', a);
            [r, isDoubtful] = solved('keel_inverse', a);
            if isDoubtful && ~nnz(isnan(a))
                r = keel.where(isnan(r), Inf, r);
            end
        end

        function r = pageinv(a), r = solved('keel_inverse', keel.internal.asFloat(a)); end
        function x = pagemldivide(a, b), [a, b] = keel.internal.asFloat(a, b); x = solved('keel_solve', a, b); end
        function x = pagemrdivide(a, b), x = pagectranspose(pagemldivide(pagectranspose(keel.Array(b)), pagectranspose(keel.Array(a)))); end
        function r = det(a), r = keel.internal.make('keel_determinant', square('det', a)); end
        function r = trace(a), r = sum(reshape(diag(square('trace', a)), [], 1)); end

        function varargout = pagefun(action, varargin)
            name = func2str(action);
            if any(strcmp(name, {'mtimes', 'mldivide', 'mrdivide', 'inv', 'transpose', 'ctranspose'}))
                action = str2func(['page', name]);
            elseif ~any(strcmp(name, [methods('keel.internal.Elementwise')', {'min', 'max', 'flipud', 'fliplr', 'rot90'}])) || ...
                   (any(strcmp(name, {'min', 'max'})) && nargin ~= 3)
                keel.internal.unsupported(['pagefun with ', name]);
            end
            [varargout{1:max(nargout, 1)}] = action(varargin{:});
        end

        function [r, failure] = chol(a, side)
            isLower = nargin > 1 && keel.internal.choose('The side', side, {'upper', 'lower'}) == 2;
            [a, status] = deal(square('chol', a), keel.zeros(1, 'int32'));
            r = keel.internal.make('keel_cholesky', a, 1 + isLower, {status, []});
            if keel_gateway('is_recording')
                failure = double(status);
                return
            end
            failure = double(gather(status));
            if failure > 0 && nargout < 2
                error('keel:singular', 'The matrix of chol must be positive definite; its leading minor of order %d is not.', failure);
            elseif failure > 0
                r = keel.internal.make('keel_cholesky', keel.internal.make('subsref', a, 1:failure - 1, 1:failure - 1), 1 + isLower, []);
            end
        end

        function [l, u, p] = lu(a, form)
            givesVector = nargin > 1 && keel.internal.choose('The form of lu''s permutation', form, {'matrix', 'vector'}) == 2;
            [l, u, rows] = keel.internal.make('keel_lu', matrices('lu', a));
            rows = double(rows) + 1;
            if nargout < 2
                [sides, shared] = deal(size(a), size(u, 1));
                l = padarray(tril(l, -1), [0, sides(2) - shared], 'post') + padarray(u, [sides(1) - shared, 0], 'post');
            elseif nargout == 2
                [~, back] = sort(rows);
                l = keel.internal.make('subsref', l, back, ':');
            elseif givesVector
                p = rows.';
            else
                p = cast(keel.Array(rows == 1:numel(rows)), underlyingType(u));
            end
        end

        function [q, r, varargout] = qr(a, varargin) %#ok<STOUT>
            if nargout > 2
                keel.internal.unsupported('qr with pivoting');
            end
            [q, r] = keel.internal.make('keel_qr', matrices('qr', a), double(~isEconomical('qr', varargin)));
            if nargout < 2
                q = r;
            end
        end

        function [u, s, v] = svd(a, varargin)
            [a, givesVector] = deal(matrices('svd', a), nargout < 2);
            if nargin > 1 && any(strcmpi(varargin{end}, {'vector', 'matrix'}))
                [givesVector, varargin] = deal(strcmpi(varargin{end}, 'vector'), varargin(1:end - 1));
            end
            % In MATLAB, 0 cuts only a tall matrix's factor.
            isCut = isEconomical('svd', varargin) && (~isnumeric(varargin{1}) || size(a, 1) > size(a, 2) || keel.internal.isOctave());
            if nargout < 2
                s = keel.internal.make('keel_singular_values', a);
            else
                [u, s, v] = keel.internal.make('keel_svd', a, double(~isCut));
                v = v';
            end
            if ~givesVector
                s = padarray(diag(s), (size(a) - numel(s)) * ~isCut, 'post');
            end
            if nargout < 2
                u = s;
            end
        end

        function [v, d, varargout] = eig(a, form, varargin) %#ok<STOUT>
            if nargin > 2 || nargout > 2 || (nargin > 1 && ~any(strcmpi(form, {'vector', 'matrix'})))
                keel.internal.unsupported('eig of two matrices, with options or with left eigenvectors');
            end
            a = square('eig', a);
            names = {'keel_eigenvalues', 'keel_eigen'; 'keel_hermitian_eigenvalues', 'keel_hermitian_eigen'};
            if nnz(~isfinite(a))
                error('keel:invalid_argument', 'The matrix of eig must not have NaN or Inf.');
            end
            [found{1:1 + (nargout > 1)}] = keel.internal.make(names{1 + isequal(a, a'), 1 + (nargout > 1)}, a);
            if isreal(a) && ~isreal(found{1}) && ~any(imag(found{1}))
                found = cellfun(@real, found, 'UniformOutput', false);
            end
            [d, v] = deal(found{1}, found{end});
            if (nargin > 1 && strcmpi(form, 'matrix')) || (nargin < 2 && nargout > 1)
                d = diag(d);
            end
            if nargout < 2
                v = d;
            end
        end

        function r = norm(a, kind, varargin)
            if nargin < 2
                kind = 2;
            elseif nargin > 2
                keel.internal.unsupported('norm with a third input');
            elseif keel.internal.isText(kind)
                kinds = {'fro', Inf, -Inf};
                kind = kinds{keel.internal.choose('The kind of norm', kind, {'fro', 'inf', '-inf'})};
            end
            if ischar(kind) || isempty(a)
                r = vecnorm(reshape(a, [], 1), 2, 1);
            elseif isvector(a)
                r = vecnorm(a, kind);
            elseif isequal(kind, 1) || isequal(kind, Inf)
                r = max(vecnorm(matrices('norm', a), 1, 1 + isequal(kind, Inf)), [], 'all', 'includenan');
            elseif isequal(kind, 2)
                largest = vecnorm(reshape(a, [], 1), Inf);
                r = keel.where(isfinite(largest), max(svd(a)), largest);
            else
                keel.internal.unsupported('a matrix norm other than 1, 2, Inf and ''fro''');
            end
        end

        function r = rank(a, varargin)
            s = svd(a);
            r = nnz(s > tolerance(a, s, varargin));
        end

        function r = pinv(a, varargin)
            [u, s, v] = svd(a, 'econ', 'vector');
            r = (v .* keel.where(s > tolerance(a, s, varargin), 1 ./ s, 0).') * u';
        end

        function r = kron(a, b, varargin)
            [m, n] = size(a);
            [p, q] = size(b);
            r = reshape(keel.Array(reshape(a, 1, m, 1, n) .* reshape(b, p, 1, q, 1)), m * p, n * q);
            if nargin > 2
                r = kron(r, varargin{:});
            end
        end

        function r = cross(a, b, dimension)
            if nargin < 3 && isvector(a) && isvector(b) && isrow(a) ~= isrow(b)
                keel.internal.unsupported('cross of a row and a column');
            elseif nargin < 3
                dimension = find(size(a) == 3, 1);
            end
            if isempty(dimension) || size(a, dimension) ~= 3 || ~isequal(size(a), size(b))
                keel.internal.unsupported('cross of arrays that differ in size, or have no dimension of length 3');
            end
            r = circshift(a .* circshift(b, -1, dimension) - b .* circshift(a, -1, dimension), -1, dimension);
        end
    end
end

function x = turned(x, how)
    actions = {@(x) x, @pagetranspose, @pagectranspose};
    x = actions{keel.internal.choose('What is done to a factor', how, {'none', 'transpose', 'ctranspose'})}(keel.Array(x));
end

function varargout = matrices(name, varargin)
    if ~all(cellfun(@(a) ismatrix(a) && ~isinteger(a), varargin))
        error('keel:invalid_argument', '%s takes matrices of single or double.', name);
    end
    [varargout{1:nargin - 1}] = keel.internal.asFloat(varargin{:});
end

function a = square(name, a)
    a = matrices(name, a);
    if size(a, 1) ~= size(a, 2)
        error('keel:invalid_argument', 'The matrix of %s must be square.', name);
    end
end

function tf = isEconomical(name, given)
    tf = ~isempty(given);
    if tf && ~(isscalar(given) && (isequal(given{1}, 0) || any(strcmpi(given{1}, {'econ', '0'}))))
        keel.internal.unsupported([name, ' with options other than 0 and ''econ''']);
    end
end

function limit = tolerance(a, s, given)
    if isempty(given)
        limit = max(size(a)) * eps(max([s; 0]));
    else
        limit = keel.internal.numbers('The tolerance', given{1}, 1);
    end
end

function [x, isDoubtful] = solved(command, varargin)
    % Page by page. The library has the pages' axes first. A singular matrix gives the warning that the host gives.
    rank = max(cellfun(@(a) ndims(a), varargin));
    sizes = cell2mat(cellfun(@(a) keel.internal.folded(size(a), rank), varargin(:), 'UniformOutput', false));
    order = [3:rank, 1, 2];
    views = cellfun(@(a, lengths) {a, lengths, order}, varargin(:), num2cell(sizes, 2), 'UniformOutput', false);
    pages = max(sizes(:, 3:end), [], 1) .* all(sizes(:, 3:end), 1);
    status = keel.zeros([pages, 1, 1], 'int32');
    x = ipermute(keel.internal.make(command, views{:}, {status, pages}), order);
    isDoubtful = ~keel_gateway('is_recording') && any(gather(reshape(status, [], 1)));
    if isDoubtful
        identifiers = {'MATLAB:singularMatrix', 'Octave:singular-matrix'};
        warning(identifiers{1 + keel.internal.isOctave()}, 'The matrix is singular to working precision, or lacks full rank.');
    end
end
