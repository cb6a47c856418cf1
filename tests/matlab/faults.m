function faults()
    stray = keel.Kernel('__global__ void stray(double *x) { x[1LL << 40] = 1; }');
    kept = keel.Array(magic(4));
    lost = kept + 1;
    keel.mirror(kept);
    for attempt = 1:2
        assert_error(@() gather(feval(stray, kept)), 'keel:kernel_fault', 'stray');
        assert(gather(kept * 2), magic(4) * 2);
        assert_error(@() gather(lost), 'keel:context_lost', 'stray');
    end
    assert_error(@() keel.mirror(1), 'keel:invalid_argument', 'keel.Array');
end
