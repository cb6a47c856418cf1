function order = permutation(count, chosen)
    % randperm, on the device.
    count = keel.internal.counts('The count', count, 0, 1);
    [~, order] = sort(keel.rand(1, count));
    if nargin > 1
        order = keel.internal.taken(order, 2, 1:keel.internal.counts('The number to choose', chosen, 0, 1));
    end
end
