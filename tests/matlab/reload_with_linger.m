function reload_with_linger(cycles)
    warm_up = 200;
    for cycle = 1:warm_up + cycles
        free = free_memory();
        assert(is_mapped('free_memory') && probe('clients') == 1);
        clear free_memory
        assert(~is_mapped('free_memory') && probe('clients') == 0);
        if cycle == warm_up
            free_at_start = free;
            resident_at_start = probe('resident_kib');
        end
    end
    growth = probe('resident_kib') - resident_at_start;
    fprintf('%d unloads: %d device bytes lost, host memory grew %d KiB\n', cycles, free_at_start - free, growth);
    assert(free == free_at_start && probe('contexts_created') == 1 && growth < 512);
end
