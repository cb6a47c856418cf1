namespace Keel;

/// <summary>The devices, settings and reports that belong to the whole process.</summary>
public static unsafe class KeelRuntime
{
    /// <summary>The version of the native library.</summary>
    public static Version Version
    {
        get
        {
            Library.Load();
            return Library.ToVersion(keel_version());
        }
    }

    /// <summary>Lists each GPU, and then the cpu device. It creates no context.</summary>
    public static IReadOnlyList<DeviceInfo> GetDevices()
    {
        Library.Load();
        int count;
        Call.Check(keel_device_count(&count));
        return Enumerable.Range(0, count).Select(index =>
        {
            var info = new keel_device_info { size = (uint)sizeof(keel_device_info) };
            Call.Check(keel_device_describe(index, &info));
            return new DeviceInfo(&info);
        }).ToArray();
    }

    /// <summary>A setting's current value, such as that of "memory_limit".</summary>
    public static string GetSetting(string name)
    {
        Library.Load();
        byte* value;
        fixed (byte* key = Text.ToNative(name, nameof(name))) Call.Check(keel_setting_get(key, &value));
        return Text.From(value);
    }

    /// <summary>Sets a setting, in place of its KEEL_* variable. Null undoes that.</summary>
    public static void SetSetting(string name, string? value)
    {
        Library.Load();
        fixed (byte* key = Text.ToNative(name, nameof(name)), text = Text.OrNull(value, nameof(value))) Call.Check(keel_setting_set(key, text));
    }

    /// <summary>A readable report of each client and workspace, with its arrays.</summary>
    public static string GetMemoryReport()
    {
        Library.Load();
        byte* report;
        Call.Check(keel_memory_report(&report));
        return Text.From(report);
    }

    /// <summary>Releases every lingering context now. It is never required, and is refused while a <see cref="Gpu"/> is open.</summary>
    public static void Shutdown()
    {
        Library.Load();
        Call.Check(keel_shutdown());
    }
}
