// Erosion and dilation. A rectangle costs the same at any size, and is bound by memory. A mask is bound by comparisons.
template <bool IsDilation> struct Pick {
    template <class V> INLINE V operator()(V a, V b) const { return IsDilation ? most(a, b) : least(a, b); }
};

template <class T, int Step, int Columns, int Rows, bool IsDilation> struct Rectangle {
    typedef T Middle;
    typedef T Out;
    typedef Lanes<T> L;
    char unused;

    template <int Length, class Put> INLINE void down(const Packed<T, L::WORD> (&column)[Length], Put put) const {
        typename L::Register values[L::PER_WORD][Length];
#pragma unroll
        for (int x = 0; x < L::PER_WORD; x++) {
#pragma unroll
            for (int y = 0; y < Length; y++) values[x][y] = L::at(column[y], x);
            slide<Rows, 1>(values[x], Pick<IsDilation>());
        }
#pragma unroll
        for (int y = 0; y + Rows <= Length; y++) put(y, L::template pack<L::WORD>([&](int x) { return values[x][y]; }));
    }

    template <int N, class Span> INLINE Packed<T, N> along(const Span &span) const {
        typename L::Register values[Span::LENGTH];
#pragma unroll
        for (int x = 0; x < Span::LENGTH; x++) values[x] = L::at(span, x);
        slide<Columns, Step>(values, Pick<IsDilation>());
        return L::template pack<N>([&](int x) { return values[x]; });
    }
};

template <int... Values> struct List {
    static constexpr int COUNT = sizeof...(Values);
    static constexpr int at(int i) {
        constexpr int all[] = {Values...};
        return all[i];
    }
};
template <int I> struct Index { static constexpr int VALUE = I; };

// Calls work(Index<I>()) for each I below Count.
template <int Count, class F> INLINE void for_each_index(F work) {
    if constexpr (Count > 0) for_each_index<Count - 1>(work), work(Index<Count - 1>());
}

// A mask's rows come in a few shapes, and in a disc or a diamond each is the last with a little more. So shape s is
// shape Bases[s], or nothing for -1, and the columns whose bits are in Extras[s]. Row r has shape Rows[r], or -1.
template <class T, int Step, bool IsDilation, class Bases, class Extras, class Rows> struct Masked {
    typedef T Out;
    typedef Lanes<T> L;
    typedef typename L::Register Register;
    char unused;

    template <class Span> static INLINE void fold_shapes(const Span &span, int x, Register (&shapes)[Bases::COUNT]) {
        for_each_index<Bases::COUNT>([&](auto index) {
            constexpr int S = decltype(index)::VALUE, BASE = Bases::at(S), EXTRA = Extras::at(S);
            if constexpr (BASE >= 0) shapes[S] = shapes[BASE];
#pragma unroll
            for (int k = 0; EXTRA >> k; k++) {
                const bool is_first = BASE < 0 && (EXTRA & ((1 << k) - 1)) == 0;
                if (EXTRA >> k & 1) shapes[S] = is_first ? L::at(span, x + k * Step) : Pick<IsDilation>()(shapes[S], L::at(span, x + k * Step));
            }
        });
    }

    template <int R, int N, class Get, class Put> INLINE void patch(Get row_at, Put put) const {
        Register shapes[N][R + Rows::COUNT - 1][Bases::COUNT];
        static_assert(N == L::WORD);
#pragma unroll
        for (int row = 0; row < R + Rows::COUNT - 1; row++) {
            const auto span = row_at(row);
            for_each_index<L::PER_WORD>([&](auto x) { fold_shapes(span, x.VALUE, shapes[x.VALUE][row]); });
        }
#pragma unroll
        for (int y = 0; y < R; y++)
            put(y, L::template pack<N>([&](int x) { return fold_rows(shapes[x] + y); }));
    }

    static INLINE Register fold_rows(const Register (*shapes)[Bases::COUNT]) {
        Register folded{};
        bool is_first = true;
        for_each_index<Rows::COUNT>([&](auto index) {
            constexpr int ROW = decltype(index)::VALUE, SHAPE = Rows::at(ROW);
            if constexpr (SHAPE >= 0) folded = is_first ? shapes[ROW][SHAPE] : Pick<IsDilation>()(folded, shapes[ROW][SHAPE]), is_first = false;
        });
        return folded;
    }
};
