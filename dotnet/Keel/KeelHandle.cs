using System;
using System.Runtime.InteropServices;

namespace Keel;

/// <summary>Any of Keel's handles. They are 64-bit integers, which fit because Keel needs a 64-bit process.</summary>
internal sealed class KeelHandle : SafeHandle
{
    public KeelHandle() : base(IntPtr.Zero, ownsHandle: true) { }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        // An error here means that closing the client has freed it already.
        _ = Native.keel_release(handle);
        return true;
    }
}
