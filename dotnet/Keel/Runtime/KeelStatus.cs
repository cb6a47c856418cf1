namespace Keel;

/// <summary>Why a call failed. Later releases may add values.</summary>
public enum KeelStatus
{
    /// <summary>Nothing failed.</summary>
    Ok = KEEL_OK,
    /// <summary>An argument is out of range, or does not go with the others.</summary>
    InvalidArgument = KEEL_ERROR_INVALID_ARGUMENT,
    /// <summary>An object was freed with its workspace's cycle, its ticket or its client.</summary>
    InvalidHandle = KEEL_ERROR_INVALID_HANDLE,
    /// <summary>The device or the host has too little memory, even after a collection.</summary>
    OutOfMemory = KEEL_ERROR_OUT_OF_MEMORY,
    /// <summary>There is no driver, or no such GPU.</summary>
    NoDevice = KEEL_ERROR_NO_DEVICE,
    /// <summary>NVRTC is missing or, for the cpu device, the C++ compiler.</summary>
    NoCompiler = KEEL_ERROR_NO_COMPILER,
    /// <summary>A kernel does not compile or load.</summary>
    Compile = KEEL_ERROR_COMPILE,
    /// <summary>A file or stream is missing, damaged, too large, or cannot be written.</summary>
    File = KEEL_ERROR_FILE,
    /// <summary>This device or release cannot do it.</summary>
    Unsupported = KEEL_ERROR_UNSUPPORTED,
    /// <summary>The CUDA driver failed.</summary>
    Driver = KEEL_ERROR_DRIVER,
    /// <summary>A kernel faulted. On a GPU, that ends CUDA for the whole process.</summary>
    KernelFault = KEEL_ERROR_KERNEL_FAULT,
    /// <summary>Another library reset the GPU, and this object did not survive.</summary>
    ContextLost = KEEL_ERROR_CONTEXT_LOST,
    /// <summary>Something is still in use.</summary>
    Busy = KEEL_ERROR_BUSY,
    /// <summary>The process has begun to exit.</summary>
    Exiting = KEEL_ERROR_EXITING,
    /// <summary>This process was forked from one that had used Keel.</summary>
    Forked = KEEL_ERROR_FORKED,
    /// <summary>A bug in Keel.</summary>
    Internal = KEEL_ERROR_INTERNAL,
    /// <summary>The time that was allowed ran out.</summary>
    Timeout = KEEL_ERROR_TIMEOUT,
    /// <summary>cuFFT, cuBLAS or cuSOLVER is needed, and is missing or too old.</summary>
    NoLibrary = KEEL_ERROR_NO_LIBRARY,
    /// <summary>A matrix is singular, or nearly so, or is not positive definite.</summary>
    Singular = KEEL_ERROR_SINGULAR,
}
