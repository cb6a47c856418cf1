function reload()
    % Prints the median time to load, call and clear free_memory, beside a MEX file that does nothing.
    rounds = 2000;
    names = {'free_memory', 'empty_mex'};
    times = zeros(rounds, 2);
    for turn = 1:rounds
        for side = 1:2
            start = tic;
            result = feval(names{side});
            clear(names{side});
            times(turn, side) = toc(start);
            assert(~is_mapped(names{side}) && (result > 0) == (side == 1));
        end
    end
    fprintf('{"name": "reload", "bytes": 0, "keel": %.9g, "peer": %.9g}\n', median(times));
end
