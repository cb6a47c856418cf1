function scope = workspace(name, varargin)
    % keel.workspace  Opens a scope in which new arrays take no memory from the driver, and are all freed at once.
    %   SCOPE = keel.workspace(NAME) gives an onCleanup. The scope closes when that is cleared, or when its function
    %   returns or fails. The arrays made in it then expire: gather or detach those that must last.
    %
    %   A workspace learns its size from its first cycle. Options, which must be the same at each use of a name:
    %     'InitialSize', 'MinimumSize', 'MaximumSize'   bytes
    %     'Overallocation'   the fraction added to a size; 0.3
    %     'LearningCycles'   how many cycles it learns from; 1, or 0 for none
    %     'Spill'            what does not fit is 'external', makes it 'reallocate', or makes the call 'fail'
    %     'RingSlots'        with N, an array lasts until the Nth cycle after its own opens
    %
    %   Example:
    %     for frame = 1:3
    %         scope = keel.workspace('frames');
    %         brightest = detach(max(keel.image.gaussian(rand(64, 'single'), 2), [], 'all'));
    %         clear scope
    %     end
    %
    %   See also keel.workspaceInfo, keel.workspaceDestroy, keel.Array/detach.
    if nargout == 0
        error('keel:invalid_argument', 'Keep the result, as in scope = keel.workspace(...); the scope lasts as long as it.');
    elseif nargin == 0
        name = 'default';
    end
    name = keel.internal.text('The name', name);
    if nargin > 1
        create(name, varargin);
    end
    handle = keel.internal.Handle('open_workspace', name);
    % This is handle.delete(), in the form that keel.internal.Handle asks of a destructor.
    call = struct('type', {'.', '()'}, 'subs', {'delete', {}});
    scope = onCleanup(@() builtin('subsref', handle, call));
end

function create(name, given)
    chosen = keel.internal.options(given, 'InitialSize', 0, 'MinimumSize', 0, 'MaximumSize', 0, 'Overallocation', 0.3, ...
                                   'LearningCycles', 1, 'Spill', 'external', 'RingSlots', 0);
    count = @(option) keel.internal.counts(option, chosen.(option), 0, 1);
    cycles = count('LearningCycles');
    learning = [(cycles > 1) + 2 * (cycles == 0), cycles * (cycles > 1)];
    keel_gateway('create_workspace', name, [count('InitialSize'), count('MinimumSize'), count('MaximumSize'), ...
                 keel.internal.numbers('Overallocation', chosen.Overallocation, 1), learning, ...
                 keel.internal.choose('Spill', chosen.Spill, {'external', 'reallocate', 'fail'}) - 1, count('RingSlots')]);
end
