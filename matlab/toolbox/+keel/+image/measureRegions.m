function [table, L, count] = measureRegions(BW, varargin)
    % keel.image.measureRegions  Measures the regions of a mask or a label image, without waiting for the device.
    %   TABLE has a row for each region that is kept, and NaN in the rest. L numbers those regions from 1, and COUNT is how
    %   many there are, or -1 if a label is over half of the number of pixels and over 65535. The columns are:
    %     1      the label in BW             12      Eccentricity
    %     2      Area                        13, 14  Perimeter (Crofton's), Circularity
    %     3:6    Left, Top, Width, Height    15      Holes
    %     7:8    CentroidX, CentroidY        16:19   Mean, Deviation, Minimum, Maximum
    %     9, 10  MajorAxis, MinorAxis        20      Diameter, of a disc with its area
    %     11     Orientation, in radians     21      BorderDistance, from its box
    %   A measure's name, with [LOW HIGH], keeps only the regions within that range. The other options are:
    %     'Intensity'     the image for columns 16 to 19
    %     'Pose'          with it, centroids and orientations are in the part's coordinates
    %     'IsLabels'      whether BW holds labels; by default, only if it is int32
    %     'Connectivity'  8 or 4
    %     'Rows'          the number of rows in TABLE; 4096 by default
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     table = keel.image.measureRegions(I > 200, 'Intensity', I, 'Area', [2 Inf], 'Rows', 100);
    %
    %   See also keel.image.selectRegions, regionprops.
    narginchk(1, Inf);
    [inputs, isPosed] = keel.internal.regionInputs(BW, varargin);
    [count, L, table] = keel.internal.make('keel_image_measure_regions', inputs{:});
    table = keel.internal.shifted(table, 3:4, 0.5);
    if ~isPosed
        table = keel.internal.shifted(table, 7:8, 1);
    end
end
