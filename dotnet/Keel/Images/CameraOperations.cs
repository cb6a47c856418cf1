namespace Keel;

/// <summary>From a sensor's bytes to a corrected colour image.</summary>
public static partial class CameraOperations
{
    /// <summary>Unpacks a camera's bytes: one axis of them, or a row of them, which may be padded, for each row of pixels.</summary>
    public static DeviceArray<ushort> Unpack(this DeviceArray<byte> source, Packing packing, int width, int height, DeviceArray<ushort>? into = null) =>
        RunUnpack(source, packing, width, height, into);

    /// <summary>Replaces each value with that entry of a table of entries, or of entries x channels.</summary>
    public static DeviceArray<TResult> Lookup<TResult>(
        this DeviceArray source, DeviceArray<TResult> table, DeviceArray<TResult>? into = null) where TResult : unmanaged => RunLookup(source, table, into);
}
