function tf = is_mapped(name)
    % Whether a MEX file is in memory. "clear mex" does nothing in Octave, so tests must look.
    tf = ~isempty(strfind(fileread('/proc/self/maps'), ['/' name '.mex']));
end
