namespace Keel;

/// <summary>Products, solves and factorisations. Matrices lie along an array's last two axes.</summary>
public static partial class Matrices;

/// <summary>What a solve or an inverse writes to its status array for each matrix.</summary>
public enum SolveStatus
{
    /// <summary>It was solved.</summary>
    Solved = 0,
    /// <summary>The matrix is so nearly singular that its result may have no correct digit.</summary>
    IllConditioned = (int)KEEL_MATRIX_ILL_CONDITIONED,
    /// <summary>The matrix is singular, or has an element that is not finite. Its result is NaN.</summary>
    Singular = (int)KEEL_MATRIX_SINGULAR,
}
