// Sobel's 3 x 3 gradient, where at(dx, dy) gives a pixel's neighbour. Exchanging the image's axes exchanges its two parts,
// to the last bit.
template <class F> INLINE float2 sobel(F at) {
    const float falling = at(1, 1) - at(-1, -1), rising = at(1, -1) - at(-1, 1);
    return make_float2(falling + rising + 2 * (at(1, 0) - at(-1, 0)), falling - rising + 2 * (at(0, 1) - at(0, -1)));
}
