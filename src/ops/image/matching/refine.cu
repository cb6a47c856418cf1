// Refines a pattern's candidate poses on one level of the pyramids, by Gauss and Newton's method. A block takes one
// candidate, so the latency of its reads bounds it. The pattern is cut into patches, each with a gain and an offset of its
// own, so uneven light does not pull the pose. A patch that does not match, such as one with a defect, has little weight.
// Eight threads take a patch. x is the user's.
constexpr int THREADS = 512, TEAM = 8, MAX_ROUNDS = 10;

struct Level {
    float centre_x, centre_y; // the pattern's
    float radius;             // a turn is counted by how far it moves a point this far from the centre
    float min_score;
    int scale, patch_side, patch_step, across, down, unused;
};

// The sums of products of: 1, the pattern, the frame, and the pattern's three derivatives by the pose.
struct Products {
    enum { ONE, PATTERN, FRAME, SLOPES, TERMS = SLOPES + 3 };
    float sums[TERMS][TERMS];

    template <class F> INLINE void each(F visit) {
#pragma unroll
        for (int a = 0; a < TERMS; a++)
#pragma unroll
            for (int b = a; b < TERMS; b++) visit(sums[a][b], a, b);
    }
    INLINE float covariance(int a, int b) const { return sums[a][b] - sums[ONE][a] * sums[ONE][b] / sums[ONE][ONE]; }
};

// The six of the normal matrix, the three of its right side, and the score's sum and weight.
enum { RIGHT_SIDE = 6, SCORE = 9, CONTRAST, TOTALS };

INLINE void add_patch(const Products &patch, bool is_in_frame, float (&totals)[TOTALS]) {
    constexpr int T = Products::PATTERN, I = Products::FRAME, J = Products::SLOPES;
    const float tt = patch.covariance(T, T), ti = patch.covariance(T, I), ii = patch.covariance(I, I);
    if (!(tt > 1e-5f * patch.sums[T][T])) return;
    totals[CONTRAST] += tt;
    if (!is_in_frame || !(ii > 1e-5f * patch.sums[I][I] && isfinite(ii))) return;
    const float correlation = ti * rsqrtf(tt) * rsqrtf(ii);
    totals[SCORE] += tt * correlation;
    if (correlation <= 0) return;

    // The weight is the inverse of what the fit leaves unexplained, within a bound.
    const float gain = ti / tt, weight = gain / (ii * (1.02f - correlation * correlation));
#pragma unroll
    for (int a = 0, cell = 0; a < 3; a++) {
        totals[RIGHT_SIDE + a] += weight * (patch.covariance(I, J + a) - gain * patch.covariance(T, J + a));
#pragma unroll
        for (int b = a; b < 3; b++) totals[cell++] += weight * gain * (patch.covariance(J + a, J + b) - patch.covariance(T, J + a) * (patch.covariance(T, J + b) / tt));
    }
}

template <class T> __global__ void __launch_bounds__(THREADS) refine_candidates(PARAMETER Image frame, PARAMETER Image pattern, PARAMETER Table candidates, PARAMETER Level level) {
    __shared__ float of_teams[THREADS / TEAM][TOTALS], of_block[TOTALS];
    follow_previous_kernel();
    const auto on_level = [&](int column) { return (candidates.at(blockIdx.x, column) + 0.5) / level.scale - 0.5; };
    if (isnan(on_level(0))) return;
    // The whole pixels are kept apart, so that a float is as fine at the far corner of a frame as at its origin.
    const int whole_x = on_level(0), whole_y = on_level(1), team = threadIdx.x / TEAM, side = level.patch_side;
    float x = on_level(0) - whole_x, y = on_level(1) - whole_y, angle = candidates.at(blockIdx.x, 2), score = 0;

    for (int round = 0; round < MAX_ROUNDS; round++) {
        const float sine = sinf(angle), cosine = cosf(angle), per_radius = 1 / level.radius;
        bool is_outside = false;
        const auto sample = [&](float u, float v, bool counts) {
            const float across = x + cosine * u - sine * v, down = y + sine * u + cosine * v, s = across - floorf(across), t = down - floorf(down);
            const int left = whole_x + (int)floorf(across), top = whole_y + (int)floorf(down);
            is_outside |= counts & ((u32)(left + 1) > frame.width | (u32)(top + 1) > frame.height);
            return bilinear<T>(frame, left, top, s, t);
        };

        float totals[TOTALS] = {};
        for (int first = 0; first < level.across * level.down; first += THREADS / TEAM) {
            const int number = first + team, left = 1 + number % level.across * level.patch_step, top = 1 + number / level.across * level.patch_step;
            const int right = min(left + side, pattern.width - 1), bottom = number < level.across * level.down ? min(top + side, pattern.height - 1) : 0;
            // Both images are taken from their values at the patch's corner, which keeps the sums of squares small.
            const float corner = top < bottom ? pattern.at<float>(left, top, 0) : 0, pattern_base = isfinite(corner) ? corner : 0;
            const float frame_base = sample(left - level.centre_x, top - level.centre_y, false);
            Products patch = {};
            is_outside = false;
            // No branch parts one pixel's reads from the next one's, so several are in flight at once.
            for (int px = left + threadIdx.x % TEAM; px < right; px += TEAM)
#pragma unroll 4
                for (int py = top; py < bottom; py++) {
                    const auto at = [&](int dx, int dy) { return pattern.at<float>(px + dx, py + dy, 0); };
                    const float u = px - level.centre_x, v = py - level.centre_y, gx = (at(1, 0) - at(-1, 0)) / 2, gy = (at(0, 1) - at(0, -1)) / 2;
                    const bool counts = isfinite(at(0, 0) + gx + gy);
                    float terms[] = {1, at(0, 0) - pattern_base, sample(u, v, counts) - frame_base, gx, gy, (u * gy - v * gx) * per_radius};
#pragma unroll
                    for (float &term : terms) term = counts ? term : 0;
                    patch.each([&](float &sum, int a, int b) { sum += terms[a] * terms[b]; });
                }
            patch.each([](float &sum, int, int) {
#pragma unroll
                for (int apart = 1; apart < TEAM; apart *= 2) sum += __shfl_xor_sync(~0u, sum, apart);
            });
            // A coarse patch is large, and is worth having even if a part of it is outside.
            const bool sticks_out = __ballot_sync(~0u, is_outside) >> (team * TEAM % 32) & ((1 << TEAM) - 1);
            add_patch(patch, level.scale > 1 || !sticks_out, totals);
        }
#pragma unroll
        for (int i = 0; i < TOTALS; i++)
            if (threadIdx.x % TEAM == 0) of_teams[team][i] = totals[i];
        __syncthreads();
        if (threadIdx.x < TOTALS) {
            float sum = 0;
            for (int other = 0; other < THREADS / TEAM; other++) sum += of_teams[other][threadIdx.x];
            of_block[threadIdx.x] = sum;
        }
        __syncthreads();

        // The damping holds still what the pattern does not settle, such as the angle of a disc.
        const float trace = of_block[0] + of_block[3] + of_block[5];
        float equations[SCORE], move[3];
#pragma unroll
        for (int i = 0; i < SCORE; i++) equations[i] = of_block[i] / trace + (i == 0 || i == 3 || i == 5 ? 1e-3f : 0);
        solve3(equations, equations + RIGHT_SIDE, move);
        const float distance = sqrtf(move[0] * move[0] + move[1] * move[1] + move[2] * move[2]), share = fminf(1, 1 / distance);
        score = of_block[SCORE] / of_block[CONTRAST];
        if (!isfinite(distance)) break;
        x -= share * (cosine * move[0] - sine * move[1]), y -= share * (sine * move[0] + cosine * move[1]), angle -= share * move[2] / level.radius;
        if (distance < (level.scale > 1 ? 0.05f : 0.01f) || (round >= 2 && score < level.min_score)) break;
    }
    if (threadIdx.x) return;
    const auto in_frame = [&](int whole, float rest) { return (whole + 0.5 + rest) * level.scale - 0.5; };
    if (score >= level.min_score) candidates.put(blockIdx.x, in_frame(whole_x, x), in_frame(whole_y, y), angle, fminf(score, 1));
    else candidates.clear(blockIdx.x);
}

// One block. It takes the best candidate that is left, and drops those near it, until the table is full.
__global__ void __launch_bounds__(THREADS) pick_poses(PARAMETER Table candidates, PARAMETER Table poses, f64 min_distance, f64 middle_angle, f64 angle_reach) {
    __shared__ u64 best;
    follow_previous_kernel();
    Vector taken = {not_found(), not_found()};
    int row = 0;
    for (; row < poses.rows(); row++) {
        if (threadIdx.x == 0) best = 0;
        __syncthreads();
        for (int own = threadIdx.x; own < candidates.rows(); own += THREADS) {
            f64 &score = candidates.at(own, 3);
            if (!(score > 0)) continue;
            const bool is_near = hypot(candidates.at(own, 0) - taken.x, candidates.at(own, 1) - taken.y) < min_distance;
            if (is_near || fabs(wrapped(candidates.at(own, 2) - middle_angle, 2 * PI)) > angle_reach) score = 0;
            else atomicMax(&best, (u64)__float_as_uint(score) << 32 | ~(u32)own);
        }
        __syncthreads();
        if (best == 0) break;
        const int winner = ~(u32)best;
        taken = {candidates.at(winner, 0), candidates.at(winner, 1)};
        if (threadIdx.x == 0) poses.put(row, taken.x, taken.y, wrapped(candidates.at(winner, 2), 2 * PI), candidates.at(winner, 3));
        __syncthreads();
    }
    for (row += threadIdx.x; row < poses.rows(); row += THREADS) poses.clear(row);
}
