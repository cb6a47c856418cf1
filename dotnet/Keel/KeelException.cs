using System;

namespace Keel;

/// <summary>Why a call failed. Later releases may add values.</summary>
public enum KeelStatus
{
    /// <summary>Nothing failed.</summary>
    Ok,
    /// <summary>An argument is out of range, or does not go with the others.</summary>
    InvalidArgument,
    /// <summary>An object was disposed, or its <see cref="Gpu"/> was.</summary>
    InvalidHandle,
    /// <summary>The device or the host has too little memory.</summary>
    OutOfMemory,
    /// <summary>There is no driver, or no such GPU.</summary>
    NoDevice,
    /// <summary>NVRTC is missing or, for the cpu device, the C++ compiler.</summary>
    NoCompiler,
    /// <summary>A kernel does not compile or load.</summary>
    Compile,
    /// <summary>A file is missing, damaged, too large, or cannot be written.</summary>
    File,
    /// <summary>This device or release cannot do it.</summary>
    Unsupported,
    /// <summary>The CUDA driver failed.</summary>
    Driver,
    /// <summary>A kernel faulted. On a GPU, that ends CUDA for the whole process.</summary>
    KernelFault,
    /// <summary>Another library reset the GPU, and this object did not survive.</summary>
    ContextLost,
    /// <summary>Something is still in use.</summary>
    Busy,
    /// <summary>The process has begun to exit.</summary>
    Exiting,
    /// <summary>This process was forked from one that had used Keel.</summary>
    Forked,
    /// <summary>A bug in Keel.</summary>
    Internal,
}

/// <summary>A failed call, with the native library's message.</summary>
public class KeelException : Exception
{
    internal KeelException(KeelStatus status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public KeelStatus Status { get; }
}
