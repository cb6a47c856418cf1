function array = randi(range, varargin)
    % keel.randi  A keel.Array of uniformly distributed whole numbers.
    %   keel.randi(HIGH, ...) draws from 1 to HIGH, and keel.randi([LOW, HIGH], ...) from LOW. The rest is as for keel.zeros.
    %
    %   Example:
    %     throws = keel.randi(6, 1, 100, 'uint8');
    [type, sizes] = keel.internal.typeAndSizes(varargin, 'double');
    range = [1, keel.internal.counts('The range of randi', range, -Inf, 1:2)];
    array = keel.internal.make('randi', type, range(end - 1:end), sizes{:});
end
