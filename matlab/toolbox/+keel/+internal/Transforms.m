classdef Transforms
    % Fourier transforms. As with gpuArray, an inverse is complex unless it is told that its input is 'symmetric'.

    methods
        function y = fft(varargin), y = held(keel_gateway({'fft', varargin{:}}), varargin{:}); end
        function y = fft2(varargin), y = held(keel_gateway({'fft2', varargin{:}}), varargin{:}); end
        function y = fftn(varargin), y = held(keel_gateway({'fftn', varargin{:}}), varargin{:}); end
        function y = ifft(varargin), y = held(keel_gateway({'ifft', varargin{:}}), varargin{:}); end
        function y = ifft2(varargin), y = held(keel_gateway({'ifft2', varargin{:}}), varargin{:}); end
        function y = ifftn(varargin), y = held(keel_gateway({'ifftn', varargin{:}}), varargin{:}); end
    end
end
