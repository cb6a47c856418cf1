namespace Keel;

/// <summary>A failed call, with the native library's message. Most causes have a class of their own.</summary>
public class KeelException : Exception
{
    internal KeelException(KeelStatus status, string message, Exception? cause = null) : base(message, cause) => Status = status;

    /// <summary>The kind of failure.</summary>
    public KeelStatus Status { get; }

    internal static KeelException For(KeelStatus status, string message) => status switch
    {
        KeelStatus.InvalidArgument => new KeelInvalidArgumentException(message),
        KeelStatus.InvalidHandle => new KeelInvalidHandleException(message),
        KeelStatus.OutOfMemory => new KeelOutOfMemoryException(message),
        KeelStatus.NoDevice => new KeelNoDeviceException(message),
        KeelStatus.NoCompiler => new KeelNoCompilerException(message),
        KeelStatus.Compile => new KeelCompileException(message),
        KeelStatus.File => new KeelFileException(message),
        KeelStatus.Unsupported => new KeelUnsupportedException(message),
        KeelStatus.Driver => new KeelDriverException(message),
        KeelStatus.KernelFault => new KeelKernelFaultException(message),
        KeelStatus.ContextLost => new KeelContextLostException(message),
        KeelStatus.Busy => new KeelBusyException(message),
        KeelStatus.Timeout => new KeelTimeoutException(message),
        KeelStatus.NoLibrary => new KeelNoLibraryException(message),
        KeelStatus.Singular => new KeelSingularException(message),
        _ => new KeelException(status, message),
    };
}

/// <summary>The process is 32-bit, or the native library is missing or too old.</summary>
public sealed class KeelLibraryException(string message, Exception? cause = null) : KeelException(KeelStatus.Unsupported, message, cause);

/// <inheritdoc cref="KeelStatus.InvalidArgument"/>
public sealed class KeelInvalidArgumentException(string message) : KeelException(KeelStatus.InvalidArgument, message);

/// <inheritdoc cref="KeelStatus.InvalidHandle"/>
public sealed class KeelInvalidHandleException(string message) : KeelException(KeelStatus.InvalidHandle, message);

/// <inheritdoc cref="KeelStatus.OutOfMemory"/>
public sealed class KeelOutOfMemoryException(string message) : KeelException(KeelStatus.OutOfMemory, message);

/// <inheritdoc cref="KeelStatus.NoDevice"/>
public sealed class KeelNoDeviceException(string message) : KeelException(KeelStatus.NoDevice, message);

/// <inheritdoc cref="KeelStatus.NoCompiler"/>
public sealed class KeelNoCompilerException(string message) : KeelException(KeelStatus.NoCompiler, message);

/// <inheritdoc cref="KeelStatus.Compile"/>
public sealed class KeelCompileException(string message) : KeelException(KeelStatus.Compile, message);

/// <inheritdoc cref="KeelStatus.File"/>
public sealed class KeelFileException(string message) : KeelException(KeelStatus.File, message);

/// <inheritdoc cref="KeelStatus.Unsupported"/>
public sealed class KeelUnsupportedException(string message) : KeelException(KeelStatus.Unsupported, message);

/// <inheritdoc cref="KeelStatus.Driver"/>
public sealed class KeelDriverException(string message) : KeelException(KeelStatus.Driver, message);

/// <inheritdoc cref="KeelStatus.KernelFault"/>
public sealed class KeelKernelFaultException(string message) : KeelException(KeelStatus.KernelFault, message);

/// <inheritdoc cref="KeelStatus.ContextLost"/>
public sealed class KeelContextLostException(string message) : KeelException(KeelStatus.ContextLost, message);

/// <inheritdoc cref="KeelStatus.Busy"/>
public sealed class KeelBusyException(string message) : KeelException(KeelStatus.Busy, message);

/// <inheritdoc cref="KeelStatus.Timeout"/>
public sealed class KeelTimeoutException(string message) : KeelException(KeelStatus.Timeout, message);

/// <inheritdoc cref="KeelStatus.NoLibrary"/>
public sealed class KeelNoLibraryException(string message) : KeelException(KeelStatus.NoLibrary, message);

/// <inheritdoc cref="KeelStatus.Singular"/>
public sealed class KeelSingularException(string message) : KeelException(KeelStatus.Singular, message);
