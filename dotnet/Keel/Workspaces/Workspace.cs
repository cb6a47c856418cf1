namespace Keel;

/// <summary>An arena for a frame's temporaries, from <see cref="Gpu.GetWorkspace"/>. Disposing it gives its memory back.</summary>
public sealed unsafe class Workspace : IDisposable
{
    internal readonly byte[] NativeName;

    internal Workspace(Gpu gpu, string name) => (Gpu, Name, NativeName) = (gpu, name, Text.ToNative(name, nameof(name)));

    /// <summary>The client that has it.</summary>
    public Gpu Gpu { get; }

    /// <summary>Its name within that client.</summary>
    public string Name { get; }

    /// <summary>Its size and use so far.</summary>
    public WorkspaceStatistics Statistics
    {
        get
        {
            var info = new keel_workspace_info { size = (uint)sizeof(keel_workspace_info) };
            fixed (byte* name = NativeName) new Call(Gpu).Once(keel_workspace_describe(Gpu.NativeHandle, name, &info));
            return new WorkspaceStatistics(info);
        }
    }

    /// <summary>
    /// Until the scope is disposed, this thread's new arrays come from here. They then all go, with no Dispose of their own;
    /// <see cref="DeviceArray{T}.Detach"/> is the way out.
    /// </summary>
    public Scope Open()
    {
        var call = new Call(Gpu);
        ulong scope;
        fixed (byte* name = NativeName) while (call.Again(keel_workspace_open(call.Client, name, &scope))) { }
        return new Scope(Gpu, scope);
    }

    /// <summary>Makes new arrays come from here again, inside another workspace's scope. It must be open further out.</summary>
    public Scope Borrow()
    {
        ulong scope;
        fixed (byte* name = NativeName) new Call(Gpu).Once(keel_workspace_borrow(Gpu.NativeHandle, name, &scope));
        return new Scope(Gpu, scope);
    }

    /// <summary>Switches it off or on. While it is off, its arrays are allocated separately, and do not count towards its size.</summary>
    public void Enable(bool isOn)
    {
        fixed (byte* name = NativeName) new Call(Gpu).Once(keel_workspace_enable(Gpu.NativeHandle, name, isOn ? 1 : 0));
    }

    /// <summary>Grows it, while it is closed, to fit its peak so far, and ends its learning.</summary>
    public void Initialize()
    {
        var call = new Call(Gpu);
        fixed (byte* name = NativeName) while (call.Again(keel_workspace_initialize(call.Client, name))) { }
    }

    /// <summary>Gives its memory back while it is closed. It then learns its size again.</summary>
    public void Trim()
    {
        fixed (byte* name = NativeName) new Call(Gpu).Once(keel_workspace_trim(Gpu.NativeHandle, name));
    }

    /// <summary>Forgets it and frees its memory: at once or, if it is open, when its scope closes.</summary>
    public void Dispose() => Gpu.Workspaces.Retire(this);
}

/// <summary>Where new arrays come from, until it is disposed. That closes any scope inside it too.</summary>
public sealed class Scope : KeelObject
{
    internal Scope(Gpu gpu, ulong handle) : base(gpu, handle) => EndOnlyWhenDisposed();

    /// <summary>Hands it to the calling thread. Call this after an await, or that thread's arrays bypass it.</summary>
    public void Enter()
    {
        var call = new Call(Gpu);
        int status = keel_scope_enter(call.Use(this));
        // It went with a scope outside it.
        call.Once(status != KEEL_ERROR_INVALID_HANDLE ? status : throw new ObjectDisposedException(nameof(Scope)));
    }

    private protected override void Release()
    {
        _ = keel_scope_unwind(unchecked((ulong)(long)Handle.DangerousGetHandle()));
        Handle.SetHandleAsInvalid();
    }
}

/// <summary>A client's workspaces, so that a name gives one object until that is disposed.</summary>
internal sealed unsafe class WorkspaceTable(ulong client)
{
    private readonly Dictionary<string, Workspace> workspaces = [];

    /// <summary>With no options, one that exists is given as it is.</summary>
    public Workspace Get(Gpu gpu, string name, WorkspaceOptions? options)
    {
        lock (workspaces)
        {
            if (workspaces.TryGetValue(name, out Workspace? workspace) && options is null) return workspace;
            workspace ??= new Workspace(gpu, name);
            keel_workspace_options native = (options ?? new()).ToNative();
            var call = new Call(gpu);
            fixed (byte* key = workspace.NativeName) while (call.Again(keel_workspace_create(call.Client, key, &native))) { }
            return workspaces[name] = workspace;
        }
    }

    public void Retire(Workspace workspace)
    {
        lock (workspaces)
        {
            if (!workspaces.TryGetValue(workspace.Name, out Workspace? known) || known != workspace) return;
            workspaces.Remove(workspace.Name);
            fixed (byte* name = workspace.NativeName) _ = keel_workspace_retire(client, name);
        }
    }
}

public sealed unsafe partial class Gpu
{
    /// <summary>The name of the workspace that this thread's next array would come from, or null.</summary>
    public string? CurrentWorkspace
    {
        get
        {
            byte* name;
            new Call(this).Once(keel_workspace_current(NativeHandle, &name));
            return name == null ? null : Text.From(name);
        }
    }

    internal WorkspaceTable Workspaces { get; }

    /// <summary>This client's workspace of that name, which is made if need be. Options, if given, must be the ones that it has.</summary>
    public Workspace GetWorkspace(string name = "default", WorkspaceOptions? options = null) => Workspaces.Get(this, Require.NotNull(name, nameof(name)), options);

    /// <summary>Until the scope is disposed, new arrays are ordinary ones.</summary>
    public Scope OutsideWorkspaces()
    {
        ulong scope;
        new Call(this).Once(keel_scope_out(NativeHandle, &scope));
        return new Scope(this, scope);
    }
}
