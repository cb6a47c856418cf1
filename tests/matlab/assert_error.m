function assert_error(action, identifier, text)
    try
        action();
    catch failure
        assert(failure.identifier, identifier);
        assert(~isempty(strfind(failure.message, text)), failure.message);
        return
    end
    error('there was no %s error', identifier);
end
