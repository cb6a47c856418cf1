namespace Keel;

/// <summary>What a texture gives outside its texels.</summary>
public enum AddressMode
{
    /// <summary>The nearest texel.</summary>
    Clamp = KEEL_ADDRESS_CLAMP,
    /// <summary>The texture repeats. It needs normalized coordinates.</summary>
    Wrap = KEEL_ADDRESS_WRAP,
    /// <summary>The texture repeats, with every other copy reversed. It needs normalized coordinates.</summary>
    Mirror = KEEL_ADDRESS_MIRROR,
    /// <summary>Zeros.</summary>
    Border = KEEL_ADDRESS_BORDER,
}

/// <summary>How a kernel samples a texture. By default it gets the nearest texel, at coordinates that count texels.</summary>
public sealed record TextureOptions
{
    /// <summary>Whether to interpolate between texels.</summary>
    public bool Linear { get; init; }
    /// <summary>Whether coordinates go from 0 to 1.</summary>
    public bool NormalizedCoordinates { get; init; }
    /// <summary>Whether integers of 8 or 16 bits are read as floats, with the largest as 1.</summary>
    public bool NormalizedValues { get; init; }
    /// <summary>Whether it is for tex1Dfetch, which counts through all of the texels.</summary>
    public bool Indexed { get; init; }
    /// <summary>The address mode for x, and for y and z unless they have their own.</summary>
    public AddressMode Address { get; init; }
    /// <summary>The address mode for y.</summary>
    public AddressMode? AddressY { get; init; }
    /// <summary>The address mode for z.</summary>
    public AddressMode? AddressZ { get; init; }
    /// <summary>2 or 4 takes the array's last axis as the channels of a float2, uchar4 or the like.</summary>
    public int Channels { get; init; } = 1;
}

/// <summary>A copy of an array that kernels sample, from <see cref="Gpu.CreateTexture"/>. Pass it for a cudaTextureObject_t.</summary>
public sealed class Texture : KeelObject
{
    internal Texture(Gpu gpu, ulong handle) : base(gpu, handle) { }
}

public sealed unsafe partial class Gpu
{
    /// <summary>Makes a texture from a copy of an array of 1 to 3 axes, of which the last is x.</summary>
    public Texture CreateTexture(DeviceArray array, TextureOptions? options = null)
    {
        options ??= new();
        var native = new keel_texture_options
        {
            size = (uint)sizeof(keel_texture_options),
            flags = (options.Linear ? KEEL_TEXTURE_LINEAR : 0) | (options.NormalizedCoordinates ? KEEL_TEXTURE_NORMALIZED_COORDINATES : 0)
                | (options.NormalizedValues ? KEEL_TEXTURE_NORMALIZED_VALUES : 0) | (options.Indexed ? KEEL_TEXTURE_INDEXED : 0),
            channels = options.Channels,
        };
        native.address_modes[0] = (int)options.Address;
        native.address_modes[1] = (int)(options.AddressY ?? options.Address);
        native.address_modes[2] = (int)(options.AddressZ ?? options.Address);
        var call = new Call(this);
        ulong texture;
        while (call.Again(keel_texture_create(call.Client, call.Use(Require.NotNull(array, nameof(array))), &native, &texture))) { }
        return new Texture(this, texture);
    }
}
