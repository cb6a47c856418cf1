function survival()
    k = keel.Kernel('__global__ void k(double *x) { *x += 1; }');
    x = keel.Array(41);
    clear keel_gateway
    assert(probe('clients'), 1);
    assert(gather(feval(k, x)), 42);

    clear k x
    clear keel_gateway
    assert(probe('clients'), 0);
    assert(gather(keel.Array(3)), 3);
end
