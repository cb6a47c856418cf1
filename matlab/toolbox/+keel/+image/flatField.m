function J = flatField(I, dark, flat, varargin)
    % keel.image.flatField  Corrects a sensor's offsets and uneven light.
    %   J = keel.image.flatField(I, DARK, FLAT) is (I - DARK) * gain ./ (FLAT - DARK), and 0 where FLAT is not above DARK.
    %   Either field may be []. 'Gain' is by default the mean of FLAT - DARK. 'Class' is the result's class.
    %
    %   Example:
    %     I = keel.Array(uint8(255 * rand(48, 64)));
    %     J = keel.image.flatField(I, keel.ones(48, 64, 'uint8'), [], 'Class', 'single');
    narginchk(3, Inf);
    chosen = keel.internal.options(varargin, 'Gain', 0, 'Class', '');
    [given, fields] = deal({dark, flat}, {[], []});
    for i = find(~cellfun(@(field) isempty(field), given))
        fields{i} = keel.internal.checkedImage(given{i});
    end
    options = [keel.internal.resultType(chosen.Class), keel.internal.numbers('Gain', chosen.Gain, 1)];
    J = keel.internal.onImage('keel_image_flat_field', I, fields{:}, options);
end
