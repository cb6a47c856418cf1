namespace Keel;

/// <summary>How a dense array lies in memory.</summary>
public enum Order
{
    /// <summary>The last index runs fastest, as in C#.</summary>
    RowMajor = KEEL_ROW_MAJOR,
    /// <summary>The first index runs fastest, as in MATLAB.</summary>
    ColumnMajor = KEEL_COLUMN_MAJOR,
}

/// <summary>What other code does with an array.</summary>
public enum AccessMode
{
    /// <summary>The other code only reads the array.</summary>
    Read = KEEL_READ,
    /// <summary>The other code writes the array, and may read it too.</summary>
    Write = KEEL_WRITE,
}

/// <summary>Which of DLPack's two structs a tensor is.</summary>
public enum DLPackKind
{
    /// <summary>DLManagedTensorVersioned, of DLPack 1.</summary>
    Versioned = KEEL_DLPACK_VERSIONED,
    /// <summary>DLManagedTensor.</summary>
    Legacy = KEEL_DLPACK_LEGACY,
}
