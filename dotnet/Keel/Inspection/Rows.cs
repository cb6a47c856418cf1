namespace Keel;

/// <summary>A row of a table of doubles. It is all NaN if nothing was found for it.</summary>
public interface ITableRow
{
    /// <summary>Whether something was found for this row.</summary>
    bool IsFound { get; }
}

/// <summary>Where a part lies, from <see cref="Matching.Locate"/> or <see cref="Matching.PhaseCorrelate"/>.</summary>
/// <param name="X">The x of the part's origin in the frame.</param>
/// <param name="Y">The y of the part's origin in the frame.</param>
/// <param name="Angle">In radians, from x towards y, which is clockwise on the screen.</param>
/// <param name="Score">How well it matches, up to 1.</param>
public readonly record struct Pose(double X, double Y, double Angle, double Score) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(X);
}

/// <summary>A row from <see cref="Matching.FindPeaks"/>.</summary>
/// <param name="X">The peak's x, to a fraction of a pixel.</param>
/// <param name="Y">The peak's y, to a fraction of a pixel.</param>
/// <param name="Score">The value of the peak's pixel.</param>
public readonly record struct Peak(double X, double Y, double Score) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(X);
}

/// <summary>An edge that a caliper found.</summary>
/// <param name="X">The edge's x in the frame.</param>
/// <param name="Y">The edge's y in the frame.</param>
/// <param name="Contrast">The height of a sharp step with its slope. It is negative from light to dark.</param>
/// <param name="Position">Its distance along the path, or aside from it for a caliper that lies across.</param>
public readonly record struct EdgePoint(double X, double Y, double Contrast, double Position) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(X);
}

/// <summary>The result of <see cref="Gauging.FitLine"/>.</summary>
/// <param name="X">The mean x of the inliers, which are the points that lie near the line.</param>
/// <param name="Y">The mean y of the inliers.</param>
/// <param name="Angle">In radians, from x towards y.</param>
/// <param name="Deviation">The root mean square of those points' distances from it.</param>
/// <param name="Inliers">The number of those points.</param>
public readonly record struct FittedLine(double X, double Y, double Angle, double Deviation, double Inliers) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(X);

    /// <summary>How far a point lies from it.</summary>
    public double DistanceTo(double x, double y) => Math.Abs((y - Y) * Math.Cos(Angle) - (x - X) * Math.Sin(Angle));
}

/// <summary>The result of <see cref="Gauging.FitCircle"/>.</summary>
/// <param name="X">The x of its centre.</param>
/// <param name="Y">The y of its centre.</param>
/// <param name="Radius">Its radius in pixels.</param>
/// <param name="Deviation">The root mean square distance of the points that lie near it.</param>
/// <param name="Inliers">The number of those points.</param>
public readonly record struct FittedCircle(double X, double Y, double Radius, double Deviation, double Inliers) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(X);
}

/// <summary>A box that <see cref="Matching.SuppressBoxes"/> kept.</summary>
/// <param name="Left">The box's left edge.</param>
/// <param name="Top">The box's top edge.</param>
/// <param name="Width">The box's width.</param>
/// <param name="Height">The box's height.</param>
/// <param name="Score">The score that it was given.</param>
/// <param name="Class">Its class, or 0 if no classes were given.</param>
/// <param name="Row">Its row among the boxes that were given.</param>
public readonly record struct KeptBox(double Left, double Top, double Width, double Height, double Score, double Class, double Row) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(Left);
}

/// <summary>A row from <see cref="Regions.MeasureRegions"/>: the region's label in the source, and each <see cref="RegionMeasure"/>.</summary>
public readonly record struct MeasuredRegion(
    double Label, double Area, double Left, double Top, double Width, double Height, double CentroidX, double CentroidY,
    double MajorAxis, double MinorAxis, double Orientation, double Eccentricity, double Perimeter, double Circularity, double Holes,
    double Mean, double Deviation, double Minimum, double Maximum, double Diameter, double BorderDistance) : ITableRow
{
    /// <inheritdoc/>
    public bool IsFound => !double.IsNaN(Label);
}
