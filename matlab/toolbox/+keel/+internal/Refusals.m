classdef Refusals
    % Common functions that keel.Array lacks. Without these, the host's own would fail with no word of what to do.

    methods
        function varargout = accumarray(varargin), varargout = refuse('accumarray'); end
        function varargout = chol(varargin), varargout = refuse('chol'); end
        function varargout = circshift(varargin), varargout = refuse('circshift'); end
        function varargout = colon(varargin), varargout = refuse('colon'); end
        function varargout = conv(varargin), varargout = refuse('conv'); end
        function varargout = conv2(varargin), varargout = refuse('conv2'); end
        function varargout = cross(varargin), varargout = refuse('cross'); end
        function varargout = cummax(varargin), varargout = refuse('cummax'); end
        function varargout = cummin(varargin), varargout = refuse('cummin'); end
        function varargout = cumprod(varargin), varargout = refuse('cumprod'); end
        function varargout = cumsum(varargin), varargout = refuse('cumsum'); end
        function varargout = det(varargin), varargout = refuse('det'); end
        function varargout = diag(varargin), varargout = refuse('diag'); end
        function varargout = diff(varargin), varargout = refuse('diff'); end
        function varargout = dot(varargin), varargout = refuse('dot'); end
        function varargout = eig(varargin), varargout = refuse('eig'); end
        function varargout = fft(varargin), varargout = refuse('fft'); end
        function varargout = fft2(varargin), varargout = refuse('fft2'); end
        function varargout = fftn(varargin), varargout = refuse('fftn'); end
        function varargout = filter(varargin), varargout = refuse('filter'); end
        function varargout = filter2(varargin), varargout = refuse('filter2'); end
        function varargout = gamma(varargin), varargout = refuse('gamma'); end
        function varargout = histc(varargin), varargout = refuse('histc'); end
        function varargout = ifft(varargin), varargout = refuse('ifft'); end
        function varargout = ifft2(varargin), varargout = refuse('ifft2'); end
        function varargout = ifftn(varargin), varargout = refuse('ifftn'); end
        function varargout = interp1(varargin), varargout = refuse('interp1'); end
        function varargout = interp2(varargin), varargout = refuse('interp2'); end
        function varargout = inv(varargin), varargout = refuse('inv'); end
        function varargout = ismember(varargin), varargout = refuse('ismember'); end
        function varargout = kron(varargin), varargout = refuse('kron'); end
        function varargout = lu(varargin), varargout = refuse('lu'); end
        function varargout = median(varargin), varargout = refuse('median'); end
        function varargout = mode(varargin), varargout = refuse('mode'); end
        function varargout = norm(varargin), varargout = refuse('norm'); end
        function varargout = pinv(varargin), varargout = refuse('pinv'); end
        function varargout = prod(varargin), varargout = refuse('prod'); end
        function varargout = qr(varargin), varargout = refuse('qr'); end
        function varargout = rank(varargin), varargout = refuse('rank'); end
        function varargout = sort(varargin), varargout = refuse('sort'); end
        function varargout = sparse(varargin), varargout = refuse('sparse'); end
        function varargout = svd(varargin), varargout = refuse('svd'); end
        function varargout = trace(varargin), varargout = refuse('trace'); end
        function varargout = tril(varargin), varargout = refuse('tril'); end
        function varargout = triu(varargin), varargout = refuse('triu'); end
        function varargout = unique(varargin), varargout = refuse('unique'); end
    end
end

function nothing = refuse(name)
    nothing = {};
    keel.internal.unsupported(name);
end
