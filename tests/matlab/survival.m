function survival()
    k = keel.Kernel('__global__ void k(double *x) { *x += 1; }');
    x = keel.Array(41);
    clear mex
    clear keel_gateway
    assert(probe('clients'), 1);
    assert(gather(feval(k, x)), 42);
    assert(gather(x(1) + x(end) + x(:)), 123);

    clear functions
    assert(gather(x), 41);
    assert(gather(k.feval(x) + x), 83);
    assert(gather(x(1) + x(end) + x(:)), 123);

    clear functions
    clear k x
    clear keel_gateway
    assert([probe('clients'), probe('handles'), probe('device_bytes')], [0, 0, 0]);
    assert(gather(keel.Array(3) + 1), 4);

    % Arrays that have expired with their workspace, and tickets, hold the gateway no longer than their variables last.
    scope = keel.workspace();
    expired = keel.ones(3);
    clear scope
    pipeline = keel.Pipeline(@(x) x, 1:3);
    ticket = submit(pipeline, 1:3);
    clear functions
    clear expired pipeline ticket
    clear keel_gateway
    assert(probe('clients'), 0);
end
