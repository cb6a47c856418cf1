namespace Keel;

/// <summary>What a compile takes besides its source.</summary>
public sealed record CompileOptions
{
    /// <summary>Folders to search for #include files.</summary>
    public IReadOnlyList<string>? IncludePaths { get; init; }

    /// <summary>Each is "NAME" or "NAME=VALUE".</summary>
    public IReadOnlyList<string>? Defines { get; init; }

    /// <summary>NVRTC's options, such as "--use_fast_math".</summary>
    public IReadOnlyList<string>? Flags { get; init; }
}

public sealed unsafe partial class Gpu
{
    /// <summary>Compiles CUDA C, or takes it from the cache.</summary>
    /// <param name="source">The text.</param>
    /// <param name="name">As in C++, such as "scale&lt;float&gt;"; null for the source's only kernel.</param>
    /// <param name="options">Includes, defines and flags.</param>
    public Kernel Compile(string source, string? name = null, CompileOptions? options = null) =>
        Compile(Text.ToNative(source, nameof(source)), isPath: false, name, options);

    /// <summary>Compiles a .cu file, whose folder is searched first for its includes.</summary>
    public Kernel CompileFile(string path, string? name = null, CompileOptions? options = null) =>
        Compile(Text.ToNative(path, nameof(path)), isPath: true, name, options);

    /// <summary>Loads PTX, a cubin or a fatbin, with no need for NVRTC.</summary>
    /// <param name="code">The binary.</param>
    /// <param name="name">A C++ name or a symbol; null for the only kernel.</param>
    /// <param name="prototype">Such as "const float *in, int n". Only an extern "C" kernel needs one.</param>
    public Kernel LoadKernel(byte[] code, string? name = null, string? prototype = null)
    {
        var call = new Call(this);
        ulong kernel;
        fixed (byte* bytes = Require.NotNull(code, nameof(code)), entry = Text.OrNull(name, nameof(name)), parameters = Text.OrNull(prototype, nameof(prototype)))
            while (call.Again(keel_kernel_load(call.Client, bytes, (nuint)code.Length, entry, parameters, &kernel))) { }
        return new Kernel(this, kernel);
    }

    /// <summary>Loads PTX, a cubin or a fatbin from a file.</summary>
    public Kernel LoadKernelFile(string path, string? name = null, string? prototype = null)
    {
        var call = new Call(this);
        ulong kernel;
        fixed (byte* file = Text.ToNative(path, nameof(path)), entry = Text.OrNull(name, nameof(name)), parameters = Text.OrNull(prototype, nameof(prototype)))
            while (call.Again(keel_kernel_load_file(call.Client, file, entry, parameters, &kernel))) { }
        return new Kernel(this, kernel);
    }

    /// <summary>Gives this client an object of its own for another client's kernel. It launches here, and outlives that client.</summary>
    public Kernel Retain(Kernel kernel) => new(this, Retained(kernel, nameof(kernel)));

    private Kernel Compile(byte[] sourceOrPath, bool isPath, string? name, CompileOptions? options)
    {
        using var texts = new TextList();
        var native = new keel_compile_options
        {
            size = (uint)sizeof(keel_compile_options),
            include_paths = texts.AddAll(options?.IncludePaths, nameof(options)),
            defines = texts.AddAll(options?.Defines, nameof(options)),
            flags = texts.AddAll(options?.Flags, nameof(options)),
        };
        var call = new Call(this);
        ulong kernel;
        fixed (byte* text = sourceOrPath, entry = Text.OrNull(name, nameof(name)))
            while (call.Again(isPath ? keel_kernel_compile_file(call.Client, text, entry, &native, &kernel) : keel_kernel_compile(call.Client, text, entry, &native, &kernel))) { }
        return new Kernel(this, kernel);
    }
}
