function part = taken(array, dimension, indices)
    % The array at these indices along one dimension, and whole along the others.
    subscripts = repmat({':'}, 1, max(ndims(array), dimension));
    subscripts{dimension} = indices;
    part = keel.Array(keel.internal.make('subsref', keel.Array(array), subscripts{:}));
end
