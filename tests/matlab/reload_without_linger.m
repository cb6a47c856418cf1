function reload_without_linger(cycles, has_driver)
    for cycle = 1:cycles
        free(cycle) = free_memory();
        holder(1:100000);
        clear free_memory holder
        assert(~is_mapped('free_memory') && ~is_mapped('holder'));
        assert([probe('contexts_live'), probe('device_bytes'), probe('threads'), probe('contexts_created')], [0 0 0 cycle]);
        assert(~has_driver || ~probe('primary_active'));
    end
    assert(~has_driver || all(free == free(1)));
    fprintf('%d contexts: %d device bytes lost\n', cycles, free(1) - free(end));
end
