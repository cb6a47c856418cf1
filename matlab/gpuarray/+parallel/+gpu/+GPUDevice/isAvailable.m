function tf = isAvailable(index)
    tf = canUseGPU() && (nargin == 0 || index <= gpuDeviceCount());
end
