function J = convertDepth(I, bits, result)
    % keel.image.convertDepth  Rescales uint8 or uint16 data that has BITS bits, so that white stays white.
    %   RESULT is a number of bits, which gives uint8 up to 8 and otherwise uint16, or 'single' or 'double'. It is 8 by default.
    %
    %   Example:
    %     J = keel.image.convertDepth(keel.Array(uint16(4095 * rand(48, 64))), 12);
    narginchk(2, 3);
    [resultBits, type] = deal(8, 0);
    if nargin > 2 && keel.internal.isText(result)
        [resultBits, type] = deal(0, keel.internal.typeNamed(char(result)));
    elseif nargin > 2
        resultBits = keel.internal.counts('The result''s bits', result, 1, 1);
    end
    J = keel.internal.onImage('keel_image_convert_depth', I, keel.internal.counts('The bits', bits, 1, 1), resultBits, type);
end
