function device = current()
    device = gpuDevice();
end
