function type = elementTypeOf(value)
    % The keel_dtype of an array, wherever it is.
    if isa(value, 'keel.internal.Elementwise')
        type = keel_gateway({'type', value});
    elseif isa(value, 'gpuArray')
        type = keel.internal.typeNamed(classUnderlying(value)) + 2 * ~isreal(value);
    else
        type = keel.internal.typeOf(value);
    end
end
