function n = count()
    n = gpuDeviceCount();
end
