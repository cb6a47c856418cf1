function two_mex_files()
    holder(1:1000);
    x = keel.Array(single(1:10));
    free_memory();
    assert(probe('clients'), 3);

    clear free_memory
    assert(~is_mapped('free_memory'));
    assert(holder(), 1:1000);

    clear holder
    assert(~is_mapped('holder'));
    assert(probe('device_bytes'), 40);
    assert_error(@() disp(holder()), 'keel:invalid_handle', 'none');
    assert(gather(x), single(1:10));
end
