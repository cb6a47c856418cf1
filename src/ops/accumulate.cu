// Running reductions, bound by memory. A team, which is a thread, a warp or a block, takes one part of one line.
// If lines have several parts, a first kernel gives each part's total. The order of addition never depends on timing.
constexpr int THREADS = 256;

struct Parts {
    Shape others;
    i64 lines, length, parts, per_part;
    char *totals;
};

template <int Team> struct OwnPart {
    i64 line, number, begin, end;

    INLINE OwnPart(const Parts &all) {
        const i64 team = ((i64)blockIdx.x * THREADS + threadIdx.x) / Team;
        number = team / all.lines, line = team - number * all.lines;
        begin = number * all.per_part, end = min(begin + all.per_part, all.length);
    }
};

template <class State, class F> INLINE State shuffled(State state, F shuffle) {
    struct Words { u64 at[sizeof(State) / 8]; };
    Words words = bit_cast<Words>(state);
#pragma unroll
    for (u64 &word : words.at) word = shuffle(word);
    return bit_cast<State>(words);
}

template <class State> INLINE State merged(State earlier, const State &later) { return earlier.merge(later), earlier; }

// The states of the team's earlier members, merged; and in `all`, those of every member.
template <int Team, class State> INLINE State merged_before(State own, State &all) {
    if constexpr (Team == 1) return all = own, State{};
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int reach = 1; reach < 32; reach *= 2) {
        const State earlier = shuffled(own, [&](u64 word) { return __shfl_up_sync(~0u, word, reach); });
        if (lane >= reach) own = merged(earlier, own);
    }
    State before = shuffled(own, [](u64 word) { return __shfl_up_sync(~0u, word, 1); });
    if (lane == 0) before = State{};
    if constexpr (Team <= 32) all = shuffled(own, [](u64 word) { return __shfl_sync(~0u, word, 31); });
    else {
        __shared__ State of_warps[Team / 32];
        if (lane == 31) of_warps[threadIdx.x / 32] = own;
        __syncthreads();
        State earlier_warps{};
        all = State{};
#pragma unroll
        for (int warp = 0; warp < Team / 32; warp++) {
            if (warp == threadIdx.x / 32) earlier_warps = all;
            all.merge(of_warps[warp]);
        }
        __syncthreads();
        before = merged(earlier_warps, before);
    }
    return before;
}

template <class T, int N, class State> INLINE void add_until(State &state, const Packed<T, N> &values, i64 first, i64 end) {
#pragma unroll
    for (int i = 0; i < N; i++)
        if (first + i < end) state.add((Widened<T>)values[i], first + i);
}

// The last part's total is of no use.
template <class T, int N, int Team, class State>
__global__ void __launch_bounds__(THREADS) total_parts(PARAMETER Parts all, PARAMETER Lines source) {
    const OwnPart<Team> part(all);
    follow_previous_kernel();
    if (part.number >= all.parts - 1) return;
    State own{}, total;
    source.line(all.others, part.line).template in_rounds<T, N, Team>(part.begin, part.end, [&](const Packed<T, N> &values, i64 first) {
        add_until(own, values, first, part.end);
    });
    merged_before<Team>(own, total);
    if (threadIdx.x % Team == 0) ((State *)all.totals)[part.number * all.lines + part.line] = total;
}

template <class T, int N, int Team, class Out, class State>
__global__ void __launch_bounds__(THREADS) accumulate(PARAMETER Parts all, PARAMETER Lines source, PARAMETER Lines destination) {
    const OwnPart<Team> part(all);
    follow_previous_kernel();
    if (part.number >= all.parts) return;
    State carried{};
    if (part.number > 0) {
        State own{};
        for (i64 earlier = threadIdx.x % Team; earlier < part.number; earlier += Team) own.merge(((const State *)all.totals)[earlier * all.lines + part.line]);
        merged_before<Team>(own, carried);
    }
    const Line to = destination.line(all.others, part.line);
    source.line(all.others, part.line).template in_rounds<T, N, Team>(part.begin, part.end, [&](const Packed<T, N> &values, i64 first) {
        State running = carried;
        if constexpr (Team > 1) {
            State own{}, round;
            add_until(own, values, first, part.end);
            running.merge(merged_before<Team>(own, round)), carried.merge(round);
        }
        Out results[N];
#pragma unroll
        for (int i = 0; i < N; i++) running.add((Widened<T>)values[i], first + i), results[i] = as_result<Out>(running.result(0, first + i + 1));
        if constexpr (Team == 1) carried = running;
        to.store(first, part.end, results);
    });
}
